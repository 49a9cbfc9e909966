package storage

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	warehouseFormat = 1
	markerName      = "warehouse.json"
	// unkeyed stands in place of a key for results that no later run may reuse.
	unkeyed = "unkeyed"
)

// Warehouse is a folder of results.
type Warehouse struct{ root, id string }

type marker struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
}

// OpenWarehouse opens the warehouse in a folder, and makes one if there is none.
func OpenWarehouse(dir string) (*Warehouse, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	w := &Warehouse{root: root}
	text, err := os.ReadFile(w.Path(markerName))
	if errors.Is(err, fs.ErrNotExist) {
		if err = w.create(); err == nil {
			text, err = os.ReadFile(w.Path(markerName))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the warehouse %s: %w", dir, err)
	}
	var m marker
	if err := json.Unmarshal(text, &m); err != nil || m.ID == "" {
		return nil, fmt.Errorf("%s is damaged; delete it to start with an empty warehouse", w.Path(markerName))
	}
	if m.Format > warehouseFormat {
		return nil, fmt.Errorf("the warehouse %s was written by a newer version (format %d)", dir, m.Format)
	}
	w.id = m.ID
	return w, nil
}

// create writes the marker. When several processes do so at once, the first link wins and all read its id.
func (w *Warehouse) create() error {
	if err := os.MkdirAll(w.root, 0o700); err != nil {
		return err
	}
	if entries, err := os.ReadDir(w.root); err == nil && len(entries) == 0 {
		if err := os.WriteFile(w.Path(".gitignore"), []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	m := marker{Format: warehouseFormat, ID: strings.ToLower(rand.Text())}
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	draft := w.Path("." + m.ID)
	defer os.Remove(draft)
	if err := writeFile(draft, append(text, '\n'), true); err != nil {
		return err
	}
	if err := os.Link(draft, w.Path(markerName)); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	// Some file systems have no hard links. There a lost race costs only the reuse of one run's results.
	return os.Rename(draft, w.Path(markerName))
}

// ID returns the warehouse's random id.
func (w *Warehouse) ID() string { return w.id }

// Path returns the absolute path of a location, or of a file in one.
func (w *Warehouse) Path(parts ...string) string {
	return filepath.Join(w.root, filepath.FromSlash(path.Join(parts...)))
}

// TempDir returns the folder for spill files.
func (w *Warehouse) TempDir() string { return w.root }

var unsafeInName = regexp.MustCompile(`[^a-z0-9_-]+`)

// Home returns the folder that holds the results of a workflow's port key, or its unkeyed results if key is "".
// A result's location is a folder directly inside.
func Home(workflow, key string) string {
	const longest = 64
	folder := unsafeInName.ReplaceAllString(strings.ToLower(workflow), "_")
	if folder != workflow || folder == "" || len(folder) > longest {
		sum := sha256.Sum256([]byte(workflow))
		folder = fmt.Sprintf("%.*s~%x", longest, folder, sum[:6])
	}
	if key == "" {
		key = unkeyed
	}
	return folder + "/" + key
}

var validLocation = regexp.MustCompile(`^[a-z0-9_~-]+/([0-9a-f]{64}|` + unkeyed + `)/[a-z0-9][a-z0-9.-]*$`)

// Remove deletes a result, whole or not. It refuses a location that is not in the warehouse's own layout.
func (w *Warehouse) Remove(location string) error {
	if !validLocation.MatchString(location) {
		return fmt.Errorf("%q is not a result's location", location)
	}
	// The manifest goes first, so that a result that is half removed counts as absent.
	_ = os.Remove(w.Path(location, manifestName))
	if err := os.RemoveAll(w.Path(location)); err != nil {
		return err
	}
	_ = os.Remove(w.Path(path.Dir(location))) // only if it is empty
	return nil
}

// RemoveComplete deletes every complete result in a Home. What a live run is still writing stays.
func (w *Warehouse) RemoveComplete(home string) error {
	entries, err := os.ReadDir(w.Path(home))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if _, absent := os.Stat(w.Path(home, entry.Name(), manifestName)); absent == nil {
			err = errors.Join(err, w.Remove(path.Join(home, entry.Name())))
		}
	}
	return err
}

// makeLocation creates a result's folder. Remove may take away its empty home between two steps, so it tries again.
func (w *Warehouse) makeLocation(location string) (err error) {
	for range 3 {
		if err = os.MkdirAll(w.Path(location), 0o777); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

func writeFile(name string, content []byte, sync bool) error {
	f, err := os.Create(name)
	if err != nil {
		return err
	}
	if _, err = f.Write(content); err == nil && sync {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// String returns the warehouse's root.
func (w *Warehouse) String() string { return w.root }
