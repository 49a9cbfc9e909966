package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	idTime = "20060102-150405-"
	// anID matches what NewID returns, and captures its time.
	anID = `(\d{8}-\d{6}-)[a-z2-7]{8}`
	// abandonedAfter is when something unfinished that the catalog does not know is taken for a dead process's.
	abandonedAfter = 24 * time.Hour
	// otherCatalogMark stays in a folder that has been used with a catalog other than its own.
	otherCatalogMark = ".other-catalog"
)

// NewID returns a random id that begins with a time. A run has one, with which the names of its locations begin.
func NewID(at time.Time) string { return at.UTC().Format(idTime) + strings.ToLower(rand.Text()[:8]) }

var (
	// levels matches the three parts of a location that a run has made.
	levels = []*regexp.Regexp{
		regexp.MustCompile(`^` + workflowFolder + `$`), regexp.MustCompile(`^` + keyFolder + `$`), runFolder,
	}
	runFolder = regexp.MustCompile(`^` + anID + `(\.\d+)?(\.r\d+)?$`)
	leftMark  = regexp.MustCompile(`^` + regexp.QuoteMeta(markPrefix) + anID + `(\.draft)?$`)
)

// abandoned reports whether a name matches a pattern with an id in it, and is old enough.
func abandoned(pattern *regexp.Regexp, name string) bool {
	match := pattern.FindStringSubmatch(name)
	if match == nil {
		return false
	}
	made, err := time.Parse(idTime, match[1])
	return err == nil && time.Since(made) > abandonedAfter
}

// walk returns the locations below a folder. It follows no link.
func (w *Warehouse) walk(ctx context.Context, dir string, levels []*regexp.Regexp) (locations []string, err error) {
	if len(levels) == 0 {
		return []string{dir}, nil
	}
	found, err := w.store.list(dir)
	for _, name := range found.folders {
		if err == nil && levels[0].MatchString(name) {
			var below []string
			below, err = w.walk(ctx, path.Join(dir, name), levels[1:])
			locations = append(locations, below...)
		}
	}
	return locations, errors.Join(err, ctx.Err())
}

// sweepStrays removes what is surely a leftover although the catalog does not list it, and returns the paths.
func (k Keeper) sweepStrays(ctx context.Context, dryRun bool) (swept []string, err error) {
	w := k.Warehouse
	sweep := func(name string, remove func(string) error) {
		if swept = append(swept, w.Path(name)); !dryRun {
			err = errors.Join(err, remove(name))
		}
	}
	strays, err := k.strays(ctx)
	if err != nil {
		return nil, err
	}
	root, err := w.store.list("")
	for _, name := range root.files {
		if abandoned(leftMark, name) {
			sweep(name, w.store.remove)
		}
	}
	for _, location := range strays {
		sweep(location, w.Remove)
	}
	return swept, err
}

func (k Keeper) strays(ctx context.Context) ([]string, error) {
	// The walk comes first, because a location is listed before it has files.
	locations, err := k.Warehouse.walk(ctx, "", levels)
	if err != nil {
		return nil, err
	}
	listed, err := query(ctx, k.Catalog, scanValue[string], `SELECT location FROM operator_port_cache WHERE warehouse_id = $1
		UNION ALL SELECT location FROM loose_results WHERE warehouse_id = $1`, []any{k.Catalog.warehouse})
	if err != nil {
		return nil, err
	}
	slices.Sort(listed)
	return slices.DeleteFunc(locations, func(location string) bool {
		_, known := slices.BinarySearch(listed, location)
		return known || !k.isLeftover(location)
	}), nil
}

// isLeftover judges a location that the catalog does not list.
func (k Keeper) isLeftover(location string) bool {
	found, err := k.Warehouse.store.list(location)
	if err != nil || len(found.folders) > 0 || slices.ContainsFunc(found.files, func(name string) bool { return !resultFile.MatchString(name) }) {
		return false
	}
	if !slices.Contains(found.files, manifestName) {
		return abandoned(runFolder, path.Base(location))
	}
	_, err = k.Warehouse.Manifest(location)
	return err == nil && k.hasOnlyCatalog()
}

func (k Keeper) hasOwnCatalog() bool { return k.Catalog.address == k.Warehouse.Path(CatalogName) }

// hasOnlyCatalog reports whether no other catalog can list a result of the warehouse.
func (k Keeper) hasOnlyCatalog() bool {
	shared, err := k.Warehouse.store.exists(otherCatalogMark)
	return k.hasOwnCatalog() && !shared && err == nil
}

// Announce comes before the first run. It marks a folder whose catalog is elsewhere, so that a trim with the default
// catalog does not take the results for strays. A folder that cannot be written must still open, to be read or trimmed.
func (k Keeper) Announce() {
	if k.hasOwnCatalog() || IsS3(k.Warehouse.String()) {
		return
	}
	if marked, _ := k.Warehouse.store.exists(otherCatalogMark); !marked {
		_ = k.Warehouse.store.write(otherCatalogMark, nil, true)
	}
}
