package vec

import "unsafe"

// Buffer collects rows from batches that have the same columns, and reuses its memory after Clear. The zero value is
// empty.
type Buffer struct {
	rows *Batch
	// warmth is never read. Writing it keeps the compiler from removing the loads in Warm.
	warmth int
}

// Add copies some of a batch's rows.
func (u *Buffer) Add(b *Batch, rows []int32) {
	u.shapeLike(b)
	for c, col := range u.rows.Cols {
		if col != nil {
			col.AppendRows(b.Cols[c], rows)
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

// Expect makes room for the present number of rows multiplied by times.
func (u *Buffer) Expect(times int) {
	for _, col := range u.rows.Cols {
		if col != nil {
			col.Expect(times)
		}
	}
}

// Batch returns the rows, which are valid until the buffer next changes. It is nil if nothing was ever added.
func (u *Buffer) Batch() *Batch { return u.rows }

// Room returns how many bytes the buffer has allocated. Clear does not reduce that.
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
	v.Len = 0
	v.Nulls = nil
	v.Bools = v.Bools[:0]
	v.Ints = v.Ints[:0]
	v.Floats = v.Floats[:0]
	v.Wides = v.Wides[:0]
	v.Offsets = v.Offsets[:min(len(v.Offsets), 1)]
	v.Bytes = v.Bytes[:0]
	for _, child := range v.Children {
		child.truncate()
	}
}
