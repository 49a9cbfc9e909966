package lookup

import (
	"context"
	"fmt"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// comparer tells whether results have the same rows in some columns. It remembers its answers, since several steps may read one port.
type comparer struct {
	warehouse *warehouse.Warehouse
	digests   map[comparison]string
	verdicts  map[comparison]bool
}

// comparison names some columns of one result, or of two.
type comparison struct{ location, other, columns string }

func newComparer(w *warehouse.Warehouse) *comparer {
	return &comparer{warehouse: w, digests: map[comparison]string{}, verdicts: map[comparison]bool{}}
}

func spellNames(columns vec.Schema) string { return fmt.Sprintf("%q", columns.Names()) }

// same compares ordered results row by row, and others by their digests.
func (c *comparer) same(ctx context.Context, location, other string, columns vec.Schema) (same bool, err error) {
	id := comparison{location, other, spellNames(columns)}
	if same, known := c.verdicts[id]; known {
		return same, nil
	}
	var results [2]*warehouse.Result
	for i, at := range []string{location, other} {
		if results[i], err = c.warehouse.RetryUntil(ctx).Open(at); err != nil {
			return false, err
		}
		defer results[i].Close()
	}
	if results[0].IsOrdered() && results[1].IsOrdered() {
		same, err = results[0].HasRowsOf(ctx, results[1], columns)
	} else {
		same, err = c.sameDigests(ctx, location, other, columns)
	}
	if err == nil {
		c.verdicts[id] = same
	}
	return same, err
}

func (c *comparer) sameDigests(ctx context.Context, location, other string, columns vec.Schema) (bool, error) {
	first, err := c.digest(ctx, location, columns)
	if err != nil {
		return false, err
	}
	second, err := c.digest(ctx, other, columns)
	return err == nil && first == second, err
}

func (c *comparer) digest(ctx context.Context, location string, columns vec.Schema) (string, error) {
	id := comparison{location: location, columns: spellNames(columns)}
	if c.digests[id] != "" {
		return c.digests[id], nil
	}
	result, err := c.warehouse.RetryUntil(ctx).Open(location)
	if err != nil {
		return "", err
	}
	defer result.Close()
	c.digests[id], err = result.ExactDigest(ctx, columns)
	return c.digests[id], err
}
