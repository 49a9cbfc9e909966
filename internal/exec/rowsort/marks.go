package rowsort

import (
	"bytes"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file makes the columns that Output asks for beside the rows' own.

// Origin returns the row of Team.Input that a value in the column of Output.Places stands for.
func Origin(place int64) vec.Ref { return vec.Ref{Part: int32(place >> 32), Row: int32(place)} }

// annotate adds the columns to rows that were sorted in memory.
func (o Output) annotate(t *table, rows sortedRows) *vec.Batch {
	for _, keys := range o.Marks {
		rows.Cols = append(rows.Cols, t.marks(rows, keys))
	}
	if o.Places {
		places := vec.New(vec.Int, rows.Rows)
		for i, ref := range rows.refs {
			places.Ints[i] = int64(ref.Part)<<32 | int64(ref.Row)
		}
		rows.Cols = append(rows.Cols, places)
	}
	return rows.Batch
}

func (t *table) marks(rows sortedRows, keys int) *vec.Vector {
	out := vec.New(vec.Boolean, rows.Rows)
	mask, undecided := t.keyMask(keys), keys > t.decided
	before := rows.entries[0]
	if rows.before != nil {
		before = *rows.before
	}
	for i, e := range rows.entries {
		out.Bools[i] = e.differs(before, mask)
		if undecided && !out.Bools[i] {
			out.Bools[i] = t.compareColumns(before, e, t.decided, keys) != 0
		}
		before = e
	}
	out.Bools[0] = out.Bools[0] || rows.before == nil
	return out
}

// annotateMerged replaces the normalized keys of merged rows by the columns. The stream must begin with a new group.
func (o Output) annotateMerged(orders []order, next Stream) Stream {
	var last []byte
	return func() (*vec.Batch, error) {
		b, err := next()
		if b == nil {
			return nil, err
		}
		keys := keysOf(b)
		cols := append([]*vec.Vector(nil), b.Cols[:len(b.Cols)-1]...) // a copy, so that the keys can be collected
		for _, n := range o.Marks {
			marks, before := vec.New(vec.Boolean, b.Rows), last
			for i := range marks.Bools {
				key := keys.At(i)
				marks.Bools[i] = before == nil || !bytes.HasPrefix(before, key[:encodedLength(key, orders[:n])])
				before = key
			}
			cols = append(cols, marks)
		}
		if o.Places {
			places := vec.New(vec.Bytes, 0)
			for i := range b.Rows {
				key := keys.At(i)
				places.AppendBytes(key[encodedLength(key, orders):])
			}
			cols = append(cols, places)
		}
		last = append(last[:0], keys.At(b.Rows-1)...)
		return &vec.Batch{Cols: cols, Rows: b.Rows}, nil
	}
}
