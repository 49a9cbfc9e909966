package vec

// Buffer collects rows of batches that have the same columns, in memory that it uses again. The zero value is empty.
type Buffer struct{ rows *Batch }

// Add copies some of a batch's rows.
func (u *Buffer) Add(b *Batch, rows []int32) {
	if u.rows == nil {
		u.rows = b.each(0, func(v *Vector) *Vector { return New(v.Type, 0) })
	}
	for c, col := range u.rows.Cols {
		if col != nil {
			col.appendRows(b.Cols[c], rows)
		}
	}
	u.rows.Rows += len(rows)
}

// Size returns about how many bytes the rows take, and how many the buffer holds. Each column keeps the room that it
// has once needed.
func (u *Buffer) Size() (rows, held int) {
	if u.rows == nil {
		return 0, 0
	}
	return u.rows.Size(), room(u.rows.Cols)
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

// Drain lends the rows, if there are any, to take, and then forgets them.
func (u *Buffer) Drain(take func(*Batch) error) error {
	if u.rows == nil || u.rows.Rows == 0 {
		return nil
	}
	err := take(u.rows)
	for _, col := range u.rows.Cols {
		if col != nil {
			col.truncate()
		}
	}
	u.rows.Rows = 0
	return err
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
