package storage

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
)

var validMark = regexp.MustCompile(`^\.mark-[a-z2-7]{26,64}$`)

// Mark writes a small file with a random name. Whoever Sees it has this very warehouse, and not a copy with its id.
func (w *Warehouse) Mark() (name string, remove func(), err error) {
	name = ".mark-" + strings.ToLower(rand.Text())
	if err := w.store.write(name, []byte(w.id), true); err != nil {
		return "", nil, fmt.Errorf("cannot write to the warehouse %s: %w", w, err)
	}
	return name, func() { _ = w.store.remove(name) }, nil
}

// Sees reports whether the warehouse holds a mark.
func (w *Warehouse) Sees(name string) (bool, error) {
	if !validMark.MatchString(name) {
		return false, fmt.Errorf("%.80q is not the name of a mark", name)
	}
	return w.store.exists(name)
}
