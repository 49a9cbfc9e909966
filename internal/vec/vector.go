package vec

import (
	"slices"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow/decimal128"
)

// Wide is the unscaled value of a decimal with more than NarrowDigits digits, or a packed Period.
type Wide = decimal128.Num

// Vector is one column of a batch. Type.Layout says which slice holds its Len values.
//
// The value in a null row is safe to read and means nothing.
type Vector struct {
	Type Type
	Len  int
	// Nulls is nil, or true for each null row.
	Nulls []bool

	Bools  []bool
	Ints   []int64
	Floats []float64
	Wides  []Wide

	// Entry e of text or bytes is Bytes[Offsets[e]:Offsets[e+1]]; Offsets[0] need not be 0.
	// Row i holds entry i, or entry Codes[i] when Codes is not nil. Entries may repeat or go unused.
	Offsets []int
	Bytes   []byte
	Codes   []int32

	// Children has a list's elements as one vector, of which row i holds [Offsets[i], Offsets[i+1]), or a vector of Len
	// rows for each of a struct's fields. What they hold for a null row means nothing, and need not be empty or null.
	Children []*Vector

	blank bool
}

// New returns a vector of n zero values, none of them null. With n = 0 it is ready to be appended to.
func New(t Type, n int) *Vector {
	v := &Vector{Type: t, Len: n}
	switch t.Layout() {
	case LayoutBools:
		v.Bools = make([]bool, n)
	case LayoutInts:
		v.Ints = make([]int64, n)
	case LayoutFloats:
		v.Floats = make([]float64, n)
	case LayoutWides:
		v.Wides = make([]Wide, n)
	case LayoutBytes:
		v.Offsets = make([]int, n+1)
	case LayoutList:
		v.Offsets = make([]int, n+1)
		v.Children = []*Vector{New(t.Element(), 0)}
	case LayoutStruct:
		for _, f := range t.Fields() {
			v.Children = append(v.Children, New(f.Type, n))
		}
	}
	return v
}

// AllNull returns a vector of n nulls.
func AllNull(t Type, n int) *Vector {
	v := New(t, n)
	v.Nulls = make([]bool, n)
	for i := range v.Nulls {
		v.Nulls[i] = true
	}
	return v
}

// IsNull reports whether row i is null.
func (v *Vector) IsNull(i int) bool { return v.Nulls != nil && v.Nulls[i] }

// At returns row i of a text or bytes vector, without a copy.
func (v *Vector) At(i int) []byte {
	if v.Codes != nil {
		i = int(v.Codes[i])
	}
	return v.Bytes[v.Offsets[i]:v.Offsets[i+1]]
}

// Entries returns the dictionary of a coded vector as a plain vector, without a copy.
func (v *Vector) Entries() *Vector {
	return &Vector{Type: v.Type, Len: len(v.Offsets) - 1, Offsets: v.Offsets, Bytes: v.Bytes}
}

// Dictionary tells dictionaries apart. They never change, so two are the same if they lie in the same memory.
type Dictionary struct {
	offsets *int
	text    *byte
	entries int
}

// Dictionary returns that of a coded vector, and the zero value for any other.
func (v *Vector) Dictionary() Dictionary {
	if v.Codes == nil {
		return Dictionary{}
	}
	return Dictionary{unsafe.SliceData(v.Offsets), unsafe.SliceData(v.Bytes), len(v.Offsets) - 1}
}

// Unscaled returns row i of an int or decimal vector in 128 bits.
func (v *Vector) Unscaled(i int) Wide {
	if v.Type.Layout() == LayoutWides {
		return v.Wides[i]
	}
	return decimal128.FromI64(v.Ints[i])
}

// Size returns about how many bytes the rows take. A dictionary is shared between batches, so a coded vector is
// charged only for as many entries as it has rows.
func (v *Vector) Size() int {
	if v.blank {
		return 0
	}
	size := len(v.Nulls) + len(v.Bools) + 8*(len(v.Ints)+len(v.Floats)) + 16*len(v.Wides) + 4*len(v.Codes)
	if v.Type.Kind == KindList {
		return size + 8*v.Len + v.Elements().Size()
	}
	for _, field := range v.Children {
		size += field.Size()
	}
	if entries := len(v.Offsets) - 1; entries > 0 {
		text := v.Offsets[entries] - v.Offsets[0] + 8*entries
		if entries > v.Len {
			text = text / entries * v.Len
		}
		size += text
	}
	return size
}

// Slice returns rows [from, to) without a copy.
func (v *Vector) Slice(from, to int) *Vector {
	out := &Vector{
		Type: v.Type, Len: to - from,
		Nulls: part(v.Nulls, from, to), Bools: part(v.Bools, from, to), Ints: part(v.Ints, from, to),
		Floats: part(v.Floats, from, to), Wides: part(v.Wides, from, to), Codes: part(v.Codes, from, to),
		Offsets: v.Offsets, Bytes: v.Bytes, Children: v.Children, blank: v.blank,
	}
	if v.Type.Kind == KindStruct {
		out.Children = mapped(v.Children, func(field *Vector) *Vector { return field.Slice(from, to) })
	}
	if v.Codes == nil {
		out.Offsets = part(v.Offsets, from, to+1)
	}
	return out
}

func part[T any](values []T, from, to int) []T {
	if values == nil {
		return nil
	}
	return values[from:to:to]
}

// Plain returns the same rows without dictionary codes.
func (v *Vector) Plain() *Vector {
	if v.Codes == nil {
		return v
	}
	out := v.Entries().Gather(v.Codes)
	out.Nulls = v.Nulls
	return out
}

// Compact is Plain if the dictionary has at least as many entries as the vector has rows, and else returns v. Such a dictionary
// is slow to read at random, and the rows would keep it alive, though Size does not count it.
func (v *Vector) Compact() *Vector {
	if len(v.Offsets) > v.Len {
		return v.Plain()
	}
	return v
}

// Compacted returns the vectors, each made Compact.
func Compacted(cols []*Vector) []*Vector {
	if !slices.ContainsFunc(cols, func(v *Vector) bool { return v.Codes != nil }) {
		return cols
	}
	return mapped(cols, (*Vector).Compact)
}
