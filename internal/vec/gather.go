package vec

// Gather returns the given rows, in that order. Coded text stays coded.
func (v *Vector) Gather(rows []int32) *Vector {
	if v.blank {
		return Blank(v.Type, len(rows))
	}
	out := &Vector{Type: v.Type, Len: len(rows)}
	if v.Nulls != nil {
		out.Nulls = gather(v.Nulls, rows)
	}
	switch v.Type.Layout() {
	case LayoutBools:
		out.Bools = gather(v.Bools, rows)
	case LayoutInts:
		out.Ints = gather(v.Ints, rows)
	case LayoutFloats:
		out.Floats = gather(v.Floats, rows)
	case LayoutWides:
		out.Wides = gather(v.Wides, rows)
	case LayoutBytes:
		if v.Codes != nil {
			out.Codes = gather(v.Codes, rows)
			out.Offsets = v.Offsets
			out.Bytes = v.Bytes
		} else {
			out.Offsets, out.Bytes = gatherBytes(v.Offsets, v.Bytes, rows)
		}
	case LayoutList:
		var elements []int32
		out.Offsets = make([]int, len(rows)+1)
		for i, row := range rows {
			for e := v.Offsets[row]; e < v.Offsets[row+1]; e++ {
				elements = append(elements, int32(e))
			}
			out.Offsets[i+1] = len(elements)
		}
		out.Children = []*Vector{v.Children[0].Gather(elements)}
	case LayoutStruct:
		out.Children = mapped(v.Children, func(field *Vector) *Vector { return field.Gather(rows) })
	}
	return out
}

func gather[T any](values []T, rows []int32) []T {
	out := make([]T, len(rows))
	for i, row := range rows {
		out[i] = values[row]
	}
	return out
}

// Refer is Gather for plain text, but copies none: the result has v as its dictionary, and the rows as its codes.
func (v *Vector) Refer(rows []int32) *Vector {
	out := &Vector{Type: v.Type, Len: len(rows), Offsets: v.Offsets, Bytes: v.Bytes, Codes: append([]int32{}, rows...)}
	if v.Nulls != nil {
		out.Nulls = gather(v.Nulls, rows)
	}
	return out
}
