package warehouse

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/storage"
)

const (
	warehouseFormat = 1
	markerName      = "warehouse.json"
)

// CatalogName is the default catalog's file in the warehouse.
const CatalogName = "catalog.db"

// Warehouse is a folder or S3 prefix of results.
type Warehouse struct {
	store store
	id    string
	// localCopy is nil unless KeepLocalCopy has made one.
	localCopy *localCopy
}

// marker is the content of the file markerName, which makes a folder or prefix a warehouse.
type marker struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
}

// Open opens the warehouse in a folder or under s3://bucket/prefix, and makes one if there is none. The context ends
// any wait for a busy server while it is opened. The gate may be nil.
func Open(ctx context.Context, root string, gate storage.Gate) (*Warehouse, error) {
	s, err := openStore(root)
	if err != nil {
		return nil, fmt.Errorf("cannot open the warehouse: %w", err)
	}
	if gate != nil {
		s = gated{s, gate}
	}
	w := &Warehouse{store: s}
	opening := w.RetryUntil(ctx)
	text, err := opening.store.read(markerName)
	if errors.Is(err, fs.ErrNotExist) {
		if err = opening.create(); err == nil {
			text, err = opening.store.read(markerName)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the warehouse %s: %w", root, err)
	}
	var m marker
	err = json.Unmarshal(text, &m)
	// A newer format may not decode, so its number is looked at before the error.
	if m.Format > warehouseFormat {
		return nil, fmt.Errorf("the warehouse %s is %w", root, storage.Newer(m.Format))
	}
	if err != nil || m.ID == "" {
		return nil, fmt.Errorf("%s is damaged or is another program's; name another warehouse, or delete it to start with an empty one", w.Path(markerName))
	}
	w.id = m.ID
	return w, nil
}

func openStore(root string) (store, error) {
	if IsS3(root) {
		object, err := s3.At(root)
		return bucket{object}, err
	}
	if scheme, _, isURL := strings.Cut(root, "://"); isURL {
		return nil, fmt.Errorf("it must be a folder or an s3:// URL, not %s://", scheme)
	}
	abs, err := filepath.Abs(root)
	return folder(abs), err
}

// create writes a marker with a new id, unless there is one. When several processes do so at once, one wins and all
// read its id.
func (w *Warehouse) create() error {
	text, err := json.Marshal(marker{Format: warehouseFormat, ID: strings.ToLower(rand.Text())})
	if err != nil {
		return err
	}
	return w.store.establish(append(text, '\n'))
}

// ID returns the warehouse's random id.
func (w *Warehouse) ID() string { return w.id }

// String returns the warehouse's root.
func (w *Warehouse) String() string { return w.Path() }

// Path returns the absolute path or s3:// URL of a location, or of a file in one.
func (w *Warehouse) Path(parts ...string) string { return w.store.path(path.Join(parts...)) }

// TempDir returns the local folder for spill files.
func (w *Warehouse) TempDir() string { return w.store.tempDir() }

// HasFiles reports whether a location holds any of a result's files, or may, because it cannot be listed.
func (w *Warehouse) HasFiles(location string) bool {
	if !IsLocation(location) {
		return false
	}
	found, err := w.store.list(location)
	return err != nil || slices.ContainsFunc(found.files, resultFile().MatchString)
}

// Remove deletes the files of a result, whole or not, and no others. It refuses a location that is not in the
// warehouse's own layout, and leaves a result of a newer format alone.
func (w *Warehouse) Remove(location string) error {
	if !IsLocation(location) {
		return fmt.Errorf("%q is not a result's location", location)
	}
	return w.store.removeResult(location)
}
