package vec

import "slices"

// The methods in this file grow a vector that came from New and has not been handed on.

// Append copies all rows of other, which has the same layout, to the end of v.
func (v *Vector) Append(other *Vector) {
	if other.Nulls != nil {
		v.Nulls = extend(v.nullsSoFar(), other.Nulls)
	} else if v.Nulls != nil {
		v.Nulls = extend(v.Nulls, make([]bool, other.Len))
	}
	switch v.Type.Layout() {
	case LayoutBools:
		v.Bools = extend(v.Bools, other.Bools)
	case LayoutInts:
		v.Ints = extend(v.Ints, other.Ints)
	case LayoutFloats:
		v.Floats = extend(v.Floats, other.Floats)
	case LayoutWides:
		v.Wides = extend(v.Wides, other.Wides)
	case LayoutBytes:
		if other.Codes != nil {
			v.appendEntries(other, other.Codes)
			break
		}
		v.appendOffsets(other)
		v.Bytes = extend(v.Bytes, other.Bytes[other.Offsets[0]:other.Offsets[other.Len]])
	case LayoutList:
		v.appendOffsets(other)
		v.Children[0].Append(other.Elements())
	case LayoutStruct:
		for i, field := range v.Children {
			field.Append(other.Children[i])
		}
	}
	v.Len += other.Len
}

// AppendRows is v.Append(other.Gather(rows)), without the intermediate copy unless the type is nested.
func (v *Vector) AppendRows(other *Vector, rows []int32) {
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
		entries := rows
		if other.Codes != nil {
			entries = gather(other.Codes, rows)
		}
		v.appendEntries(other, entries)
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

// appendEntries appends the text of some entries of a vector's dictionary.
func (v *Vector) appendEntries(other *Vector, entries []int32) {
	from := len(v.Offsets) - 1
	v.Offsets = withRoom(v.Offsets, len(v.Offsets)+len(entries))[:len(v.Offsets)+len(entries)]
	starts := v.Offsets[from:]
	total := placeBytes(starts, other.Offsets, entries)
	v.Bytes = withRoom(v.Bytes, total)[:total]
	copyBytes(v.Bytes, starts, other.Offsets, other.Bytes, entries)
}

func (v *Vector) appendOffsets(other *Vector) {
	shift := v.Offsets[v.Len] - other.Offsets[0]
	v.Offsets = extend(v.Offsets, other.Offsets[1:])
	for i := v.Len + 1; i < len(v.Offsets); i++ {
		v.Offsets[i] += shift
	}
}

// Expect makes room for the present number of rows multiplied by times.
func (v *Vector) Expect(times int) {
	v.Nulls = expect(v.Nulls, times)
	v.Bools = expect(v.Bools, times)
	v.Ints = expect(v.Ints, times)
	v.Floats = expect(v.Floats, times)
	v.Wides = expect(v.Wides, times)
	v.Offsets = expect(v.Offsets, times)
	v.Bytes = expect(v.Bytes, times)
	for _, child := range v.Children {
		child.Expect(times)
	}
}

// MakeRoomLike makes room for as many more rows as another vector of its type has, and for a little more text.
func (v *Vector) MakeRoomLike(other *Vector) {
	v.Bools = slices.Grow(v.Bools, len(other.Bools))
	v.Ints = slices.Grow(v.Ints, len(other.Ints))
	v.Floats = slices.Grow(v.Floats, len(other.Floats))
	v.Wides = slices.Grow(v.Wides, len(other.Wides))
	v.Offsets = slices.Grow(v.Offsets, len(other.Offsets))
	v.Bytes = slices.Grow(v.Bytes, len(other.Bytes)*9/8)
}

func expect[T any](values []T, times int) []T { return slices.Grow(values, (times-1)*len(values)) }

// extend is append that doubles: the built-in grows large slices by a quarter, which copies each value five times.
func extend[T any](values, more []T) []T {
	return append(withRoom(values, len(values)+len(more)), more...)
}

func (v *Vector) nullsSoFar() []bool {
	if v.Nulls == nil {
		return make([]bool, v.Len, v.Len+1)
	}
	return v.Nulls
}

// AppendNull adds one null row.
func (v *Vector) AppendNull() {
	v.Nulls = append(v.nullsSoFar(), true)
	switch v.Type.Layout() {
	case LayoutBools:
		v.Bools = append(v.Bools, false)
	case LayoutInts:
		v.Ints = append(v.Ints, 0)
	case LayoutFloats:
		v.Floats = append(v.Floats, 0)
	case LayoutWides:
		v.Wides = append(v.Wides, Wide{})
	case LayoutBytes:
		v.Offsets = append(v.Offsets, len(v.Bytes))
	case LayoutList:
		v.Offsets = append(v.Offsets, v.Children[0].Len)
	case LayoutStruct:
		for _, field := range v.Children {
			field.AppendNull()
		}
	}
	v.Len++
}

// AppendBytes adds one row to a text or bytes vector.
func (v *Vector) AppendBytes(value []byte) {
	v.Bytes = append(v.Bytes, value...)
	v.Offsets = append(v.Offsets, len(v.Bytes))
	v.appended()
}

// AppendBool adds one row to a boolean vector.
func (v *Vector) AppendBool(value bool) { push(v, &v.Bools, value) }

// AppendInt adds one row to a vector whose layout is that of ints.
func (v *Vector) AppendInt(value int64) { push(v, &v.Ints, value) }

// AppendDouble adds one row to a vector of doubles.
func (v *Vector) AppendDouble(value float64) { push(v, &v.Floats, value) }

// AppendWide adds one row to a vector of long decimals or of intervals.
func (v *Vector) AppendWide(value Wide) { push(v, &v.Wides, value) }

// EndRow adds a row to a list or struct vector: the elements that were appended to its child since the last row, or
// the value that was appended to each field.
func (v *Vector) EndRow() {
	if v.Type.Kind == KindList {
		v.Offsets = append(v.Offsets, v.Children[0].Len)
	}
	v.appended()
}

// appended counts a value that was just added to one of the slices.
func (v *Vector) appended() {
	if v.Nulls != nil {
		v.Nulls = append(v.Nulls, false)
	}
	v.Len++
}
