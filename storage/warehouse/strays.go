package warehouse

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/lazy"
)

const (
	// abandonedAfter is the age from which unfinished files that the catalog does not list count as left by a dead
	// process.
	abandonedAfter = 24 * time.Hour
	// otherCatalogMark stays in a folder that has been used with a catalog other than its own.
	otherCatalogMark = ".other-catalog"
)

var (
	// levels has a pattern for each of the three parts of a location that a run has made.
	levels = []func() *regexp.Regexp{
		lazy.Regexp(`^` + workflowFolder + `$`), lazy.Regexp(`^` + keyFolder + `$`), runFolder,
	}
	runFolder    = lazy.Regexp(`^` + idPattern + `(\.t\d+)?(\.\d+)?(\.r\d+)?$`)
	leftoverMark = lazy.Regexp(`^` + regexp.QuoteMeta(markPrefix) + idPattern + `(\.draft)?$`)
)

// abandoned reports whether a name matches a pattern that captures an id's time, and is older than abandonedAfter.
func abandoned(pattern func() *regexp.Regexp, name string) bool {
	match := pattern().FindStringSubmatch(name)
	if match == nil {
		return false
	}
	made, err := time.Parse(idTime, match[1])
	return err == nil && time.Since(made) > abandonedAfter
}

// walk returns the folders below dir whose names match the patterns, one for each level. It follows no symbolic link.
func (w *Warehouse) walk(ctx context.Context, dir string, levels []func() *regexp.Regexp) (locations []string, err error) {
	if len(levels) == 0 {
		return []string{dir}, nil
	}
	found, err := w.store.list(dir)
	for _, name := range found.folders {
		if err == nil && levels[0]().MatchString(name) {
			var below []string
			below, err = w.walk(ctx, path.Join(dir, name), levels[1:])
			locations = append(locations, below...)
		}
	}
	return locations, errors.Join(err, ctx.Err())
}

// Sweep describes a search for strays, which are leftovers that the catalog does not list.
type Sweep struct {
	// Listed returns the locations that the catalog knows. It is called after the warehouse has been walked, because a
	// location is listed before it has files.
	Listed func(context.Context) ([]string, error)
	// OwnCatalog says that the catalog is the file CatalogName in this warehouse.
	OwnCatalog bool
	// DryRun removes nothing.
	DryRun bool
}

// SweepStrays removes what is surely a leftover although the catalog does not list it, and returns the paths.
func (w *Warehouse) SweepStrays(ctx context.Context, s Sweep) (swept []string, err error) {
	sweep := func(name string, remove func(string) error) {
		swept = append(swept, w.Path(name))
		if !s.DryRun {
			err = errors.Join(err, remove(name))
		}
	}
	strays, err := w.strays(ctx, s)
	if err != nil {
		return nil, err
	}
	root, err := w.store.list("")
	for _, name := range root.files {
		if abandoned(leftoverMark, name) {
			sweep(name, w.store.remove)
		}
	}
	for _, location := range strays {
		sweep(location, w.Remove)
	}
	return swept, err
}

func (w *Warehouse) strays(ctx context.Context, s Sweep) ([]string, error) {
	locations, err := w.walk(ctx, "", levels)
	if err != nil {
		return nil, err
	}
	listed, err := s.Listed(ctx)
	if err != nil {
		return nil, err
	}
	slices.Sort(listed)
	return slices.DeleteFunc(locations, func(location string) bool {
		_, known := slices.BinarySearch(listed, location)
		return known || !w.isLeftover(location, s.OwnCatalog)
	}), nil
}

// isLeftover judges a location that the catalog does not list. It must hold nothing but a result's files. An unfinished
// result is a leftover once it is old, and a complete one only if no other catalog can list it.
func (w *Warehouse) isLeftover(location string, ownCatalog bool) bool {
	found, err := w.store.list(location)
	if err != nil || len(found.folders) > 0 || slices.ContainsFunc(found.files, func(name string) bool { return !resultFile().MatchString(name) }) {
		return false
	}
	if !slices.Contains(found.files, manifestName) {
		return abandoned(runFolder, path.Base(location))
	}
	if _, err := w.Manifest(location); err != nil {
		return false
	}
	shared, err := w.store.exists(otherCatalogMark)
	return ownCatalog && !shared && err == nil
}

// NoteOtherCatalog records that a folder is used with a catalog other than its own, so that a sweep with its own does not
// take the results for strays. It ignores errors, since a folder that cannot be written must still open, to be read or
// trimmed.
func (w *Warehouse) NoteOtherCatalog() {
	if IsS3(w.String()) {
		return
	}
	if marked, _ := w.store.exists(otherCatalogMark); !marked {
		_ = w.store.write(otherCatalogMark, nil, true)
	}
}
