package vec

import "unsafe"

// Buffer collects rows of batches that have the same columns, in memory that it uses again. The zero value is empty.
type Buffer struct {
	rows *Batch
	// warmth is only written, so that the compiler keeps the reads that make it.
	warmth int
}

// Add copies some of a batch's rows.
func (u *Buffer) Add(b *Batch, rows []int32) {
	u.shapeLike(b)
	for c, col := range u.rows.Cols {
		if col != nil {
			col.appendRows(b.Cols[c], rows)
		}
	}
	u.rows.Rows += len(rows)
}

// Append copies all of a batch's rows.
func (u *Buffer) Append(b *Batch) {
	u.shapeLike(b)
	u.rows.Append(b)
}

func (u *Buffer) shapeLike(b *Batch) {
	if u.rows == nil {
		u.rows = b.each(0, func(v *Vector) *Vector { return New(v.Type, 0) })
	}
}

// Expect makes room for so many times the present rows.
func (u *Buffer) Expect(times int) {
	for _, col := range u.rows.Cols {
		if col != nil {
			col.Expect(times)
		}
	}
}

// Batch lends the rows until the buffer next changes. It is nil if nothing was ever added.
func (u *Buffer) Batch() *Batch { return u.rows }

// Room returns how many bytes the buffer holds. Each column keeps the room that it has once needed.
func (u *Buffer) Room() int {
	if u.rows == nil {
		return 0
	}
	return room(u.rows.Cols)
}

func room(vectors []*Vector) (bytes int) {
	for _, v := range vectors {
		if v != nil {
			bytes += vectorBytes + cap(v.Nulls) + cap(v.Bools) + cap(v.Bytes) + 8*(cap(v.Ints)+cap(v.Floats)+cap(v.Offsets)) +
				16*cap(v.Wides) + room(v.Children)
		}
	}
	return bytes
}

// Warm reads the rows from first to last, which brings them into the processor's cache many times faster than picking
// them out of order would.
func (u *Buffer) Warm() {
	if u.rows == nil {
		return
	}
	for _, v := range u.rows.Cols {
		if v != nil {
			u.warmth += warm(v.Bytes) + warm(v.Offsets) + warm(v.Ints) + warm(v.Floats) + warm(v.Wides)
		}
	}
}

func warm[T comparable](values []T) (zeros int) {
	const lineBytes = 64
	var zero T
	for i := 0; i < len(values); i += lineBytes / int(unsafe.Sizeof(zero)) {
		zeros += Bit(values[i] == zero)
	}
	return zeros
}

// Clear forgets the rows.
func (u *Buffer) Clear() {
	if u.rows == nil {
		return
	}
	for _, col := range u.rows.Cols {
		if col != nil {
			col.truncate()
		}
	}
	u.rows.Rows = 0
}

func (v *Vector) truncate() {
	v.Len, v.Nulls, v.Bools, v.Ints, v.Floats = 0, nil, v.Bools[:0], v.Ints[:0], v.Floats[:0]
	v.Wides, v.Offsets, v.Bytes = v.Wides[:0], v.Offsets[:min(len(v.Offsets), 1)], v.Bytes[:0]
	for _, child := range v.Children {
		child.truncate()
	}
}

// appendRows is Append of a Gather, with one copy where it can be.
func (v *Vector) appendRows(other *Vector, rows []int32) {
	if other.Children != nil {
		v.Append(other.Gather(rows))
		return
	}
	if other.Nulls != nil {
		v.Nulls = appendPicked(v.nullsSoFar(), other.Nulls, rows)
	} else if v.Nulls != nil {
		v.Nulls = extend(v.Nulls, make([]bool, len(rows)))
	}
	switch v.Type.Layout() {
	case LayoutBools:
		v.Bools = appendPicked(v.Bools, other.Bools, rows)
	case LayoutInts:
		v.Ints = appendPicked(v.Ints, other.Ints, rows)
	case LayoutFloats:
		v.Floats = appendPicked(v.Floats, other.Floats, rows)
	case LayoutWides:
		v.Wides = appendPicked(v.Wides, other.Wides, rows)
	case LayoutBytes:
		offsets, data := withRoom(v.Offsets, len(v.Offsets)+len(rows)), v.Bytes
		for _, row := range rows {
			data = extend(data, other.At(int(row)))
			offsets = append(offsets, len(data))
		}
		v.Offsets, v.Bytes = offsets, data
	}
	v.Len += len(rows)
}

func appendPicked[T any](values, from []T, rows []int32) []T {
	n := len(values) + len(rows)
	values = withRoom(values, n)[:n]
	added := values[n-len(rows):]
	for i, row := range rows {
		added[i] = from[row]
	}
	return values
}
