package vec

import "slices"

// Fault says that a step could not compute a row. It travels with the rows, in the bad one's place, so that a limit which
// has all of its rows before that place need not fail.
//
// A step may emit a batch with faults at any row. Its worker divides that with SplitAtFaults, so each fault of a batch
// that a step receives begins at row 0. Only then do Gather and Slice keep it right.
type Fault struct {
	// Column has no values from Row on, and holds nulls in their place. If it is MissingRows, the rows themselves end there.
	Column, Row int
	Err         error
}

// MissingRows is the Column of a fault that leaves unknown which rows come next, as that of a filter does.
const MissingRows = -1

// FailColumn notes that a column has values only before some row. Its vector may be shorter than the batch.
func (b *Batch) FailColumn(column, row int, err error) {
	padded := New(b.Cols[column].Type, 0)
	padded.Append(b.Cols[column].Slice(0, row))
	padded.Append(AllNull(padded.Type, b.Rows-row))
	b.Cols[column] = padded
	b.Faults = append(slices.Clip(b.Faults), Fault{column, row, err})
}

// FailRows notes that rows are missing after the batch's last, unless err is nil. It returns the batch.
func (b *Batch) FailRows(err error) *Batch {
	if err != nil {
		b.Faults = append(slices.Clip(b.Faults), Fault{MissingRows, b.Rows, err})
	}
	return b
}

// FaultIn returns the earliest fault in any of some columns, which may include MissingRows.
func (b *Batch) FaultIn(columns ...int) (earliest Fault, found bool) {
	for _, f := range b.Faults {
		if slices.Contains(columns, f.Column) && (!found || f.Row < earliest.Row) {
			earliest = f
			found = true
		}
	}
	return earliest, found
}

// FaultsMoved returns the faults for a batch whose columns are moved. to gives a column's new index, or a negative number
// if it is left out.
func (b *Batch) FaultsMoved(to func(column int) int) (moved []Fault) {
	for _, f := range b.Faults {
		if f.Column != MissingRows {
			f.Column = to(f.Column)
			if f.Column < 0 {
				continue
			}
		}
		moved = append(moved, f)
	}
	return moved
}

// FaultsIn returns the faults that remain if only the wanted columns are kept.
func (b *Batch) FaultsIn(wanted Columns) []Fault {
	return b.FaultsMoved(func(column int) int {
		if wanted[column] {
			return column
		}
		return -1
	})
}

// SplitAtFaults divides the batch and its span wherever a fault begins. Each piece has those that begin at or before its
// first row. A fault after the last row gets a piece without rows.
func (b *Batch) SplitAtFaults() (pieces []*Batch) {
	starts := []int{0}
	for _, f := range b.Faults {
		starts = append(starts, f.Row)
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	if len(starts) == 1 {
		return []*Batch{b}
	}
	ends := append(slices.Clone(starts[1:]), b.Rows)
	for i, from := range starts {
		piece := b.Slice(from, ends[i])
		piece.Span = b.Span.Part(i, i == len(starts)-1)
		piece.Faults = nil
		for _, f := range b.Faults {
			if f.Row <= from {
				piece.Faults = append(piece.Faults, Fault{Column: f.Column, Err: f.Err})
			}
		}
		pieces = append(pieces, piece)
	}
	return pieces
}
