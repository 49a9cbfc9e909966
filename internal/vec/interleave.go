package vec

import (
	"runtime"
	"slices"
)

// Ref names one row among several vectors or batches.
type Ref struct{ Part, Row int32 }

// overlappedRows is how many rows are fetched at a time. Their addresses are worked out first, since the fewer instructions lie
// between two loads, the more cache misses the processor has under way at once.
const overlappedRows = 256

// Interleave returns the referenced rows of several vectors of type t as one plain vector.
func Interleave(t Type, parts []*Vector, refs []Ref) *Vector {
	out := New(t, len(refs))
	switch t.Layout() {
	case LayoutBools:
		for i, r := range refs {
			out.Bools[i] = parts[r.Part].Bools[r.Row]
		}
	case LayoutInts:
		var at [overlappedRows]*int64
		for from, to := range Stretches(len(refs), len(at)) {
			for i, r := range refs[from:to] {
				at[i] = &parts[r.Part].Ints[r.Row]
			}
			load(out.Ints[from:to], &at)
		}
	case LayoutFloats:
		var at [overlappedRows]*float64
		for from, to := range Stretches(len(refs), len(at)) {
			for i, r := range refs[from:to] {
				at[i] = &parts[r.Part].Floats[r.Row]
			}
			load(out.Floats[from:to], &at)
		}
	case LayoutWides:
		for i, r := range refs {
			out.Wides[i] = parts[r.Part].Wides[r.Row]
		}
	case LayoutBytes:
		addLengths(out.Offsets[1:], parts, refs)
		for i := range refs {
			out.Offsets[i+1] += out.Offsets[i]
		}
		out.Bytes = make([]byte, out.Offsets[len(refs)])
		for from, to := range Stretches(len(refs), overlappedRows) {
			interleaveBytes(out.Bytes, out.Offsets[from:to], parts, refs[from:to])
		}
	case LayoutList:
		var elements []Ref
		for i, r := range refs {
			for e := parts[r.Part].Offsets[r.Row]; e < parts[r.Part].Offsets[r.Row+1]; e++ {
				elements = append(elements, Ref{r.Part, int32(e)})
			}
			out.Offsets[i+1] = len(elements)
		}
		out.Children[0] = Interleave(t.Element(), childOfEach(parts, 0), elements)
	case LayoutStruct:
		for i, field := range out.Children {
			out.Children[i] = Interleave(field.Type, childOfEach(parts, i), refs)
		}
	}
	out.Nulls = interleaveNulls(parts, refs)
	return out
}

func load[T any](out []T, from *[overlappedRows]*T) {
	for i, address := range from[:len(out)] {
		out[i] = *address
	}
}

// interleaveNulls returns nil if none of the rows is null.
func interleaveNulls(parts []*Vector, refs []Ref) []bool {
	if len(parts) <= len(refs) && !slices.ContainsFunc(parts, func(v *Vector) bool { return v.Nulls != nil }) {
		return nil
	}
	nulls, never := make([]bool, len(refs)), false
	var at [overlappedRows]*bool
	for from, to := range Stretches(len(refs), len(at)) {
		for i, r := range refs[from:to] {
			at[i] = &never
			if own := parts[r.Part].Nulls; own != nil {
				at[i] = &own[r.Row]
			}
		}
		load(nulls[from:to], &at)
	}
	if !slices.Contains(nulls, true) {
		return nil
	}
	return nulls
}

// addLengths adds the length of each row's text to its element of sums.
func addLengths(sums []int, parts []*Vector, refs []Ref) {
	var codes [overlappedRows]int32
	var codesAt [overlappedRows]*int32
	var offsets [overlappedRows]*[2]int
	for from, to := range Stretches(len(refs), overlappedRows) {
		some := refs[from:to]
		for i, r := range some {
			codesAt[i] = &some[i].Row
			if own := parts[r.Part].Codes; own != nil {
				codesAt[i] = &own[r.Row]
			}
		}
		load(codes[:len(some)], &codesAt)
		for i, r := range some {
			offsets[i] = (*[2]int)(parts[r.Part].Offsets[codes[i]:])
		}
		own := sums[from:to]
		for i, pair := range offsets[:len(own)] {
			own[i] += pair[1] - pair[0]
		}
	}
}

// interleaveBytes copies the texts of up to overlappedRows rows to their starts in out.
func interleaveBytes(out []byte, starts []int, parts []*Vector, refs []Ref) {
	var texts [overlappedRows][]byte
	for i, r := range refs {
		texts[i] = parts[r.Part].At(int(r.Row))
	}
	var sum byte
	for _, text := range texts[:len(refs)] {
		if len(text) > 0 {
			sum += text[0] + text[len(text)-1]
		}
	}
	runtime.KeepAlive(sum)
	for i, text := range texts[:len(refs)] {
		if to := out[starts[i]:]; len(text) <= chunk && cap(text) >= chunk && len(to) >= chunk {
			*(*[chunk]byte)(to) = [chunk]byte(text[:chunk]) // what is beyond the text is overwritten by the next
		} else {
			copy(to, text)
		}
	}
}
