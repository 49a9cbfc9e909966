package warehouse

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// FounderName is the file that says which SQLite catalog's node may begin a cluster on the warehouse.
const FounderName = ".founder"

// Founder returns the first candidate that any process has proposed.
func (w *Warehouse) Founder(candidate string) (string, error) {
	text, err := w.store.read(FounderName)
	if errors.Is(err, fs.ErrNotExist) {
		if err = w.store.writeIfAbsent(FounderName, []byte(candidate+"\n")); err == nil {
			text, err = w.store.read(FounderName)
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot tell which node begins the cluster: %w", err)
	}
	return strings.TrimSuffix(string(text), "\n"), nil
}
