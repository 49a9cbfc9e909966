package warehouse

import (
	"fmt"
	"regexp"
	"time"

	"github.com/reprise-flow/reprise/internal/lazy"
)

const markPrefix = ".mark-"

var validMark = lazy.Regexp(`^` + regexp.QuoteMeta(markPrefix) + idPattern + `$`)

func newMark() string { return markPrefix + NewID(time.Now()) }

// Mark writes a small file with a random name. A node that Sees it uses this very warehouse, and not a copy, which
// would have the same id.
func (w *Warehouse) Mark() (name string, remove func(), err error) {
	name = newMark()
	if err := w.store.write(name, []byte(w.id), true); err != nil {
		return "", nil, fmt.Errorf("cannot write to the warehouse %s: %w", w, err)
	}
	return name, func() { _ = w.store.remove(name) }, nil
}

// Sees reports whether the warehouse holds a mark.
func (w *Warehouse) Sees(name string) (bool, error) {
	if !validMark().MatchString(name) {
		return false, fmt.Errorf("%.80q is not the name of a mark", name)
	}
	return w.store.exists(name)
}
