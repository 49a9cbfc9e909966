package join

import (
	"context"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how the probe gives a table's text as dictionary codes. The steps below then copy only the text that
// they keep, and work once for a batch on each entry of a small dictionary.

// Batches that refer to a table's text may outlive its claim. So it lends the text only if it takes at most one of so many
// parts of a worker's room.
const lendingParts = 8

func isText(col *vec.Vector) bool { return col != nil && col.Type.Layout() == vec.LayoutBytes }

// codeText gives a dictionary to each of the whole table's columns of text that has few distinct values, and lends the
// others as their own dictionaries. A piece's table must not lend, since the next piece is loaded into its memory.
func (p *probe) codeText(t *table) error {
	columns := t.rows.Cols[:len(p.right)]
	if !slices.ContainsFunc(columns, isText) {
		return nil
	}
	small := t.rows.Size() <= p.Space.Room()/lendingParts
	t.lends = make(vec.Columns, len(t.rows.Cols))
	return p.Beside(func(context.Context) error {
		for c, col := range columns {
			if !isText(col) {
				continue
			}
			columns[c] = col.Coded()
			// A batch is charged for its rows by the dictionary's average, which a few huge values would spoil.
			t.lends[c] = small && columns[c].Codes == nil && col.Size() <= narrowBytes*col.Len
		}
		return nil
	})
}
