package aggregate

import (
	"bytes"

	"github.com/reprise-flow/reprise/internal/vec"
)

// extreme is min and max. Booleans and doubles are kept as integers in the same order.
type extreme struct {
	of   vec.Type
	max  bool
	seen []bool

	ranks []int64
	wides []vec.Wide
	texts [][]byte
}

func (e *extreme) grow(groups int) {
	switch e.seen = grown(e.seen, groups); e.of.Layout() {
	case vec.LayoutWides:
		e.wides = grown(e.wides, groups)
	case vec.LayoutBytes:
		e.texts = grown(e.texts, groups)
	default:
		e.ranks = grown(e.ranks, groups)
	}
}

func (e *extreme) stateTypes() []vec.Type { return []vec.Type{e.of} }

func (e *extreme) add(ids []int32, values *vec.Vector) {
	better := 2*vec.Bit(e.max) - 1
	switch e.of.Layout() {
	case vec.LayoutInts:
		e.addRanks(ids, values.Ints)
	case vec.LayoutFloats:
		e.addRanks(ids, values.Ranks().Ints)
	case vec.LayoutBools:
		ranks := make([]int64, values.Len)
		for i, value := range values.Bools {
			ranks[i] = int64(vec.Bit(value))
		}
		e.addRanks(ids, ranks)
	case vec.LayoutWides:
		for i, id := range ids {
			if !e.seen[id] || values.Wides[i].Cmp(e.wides[id]) == better {
				e.seen[id], e.wides[id] = true, values.Wides[i]
			}
		}
	case vec.LayoutBytes:
		for i, id := range ids {
			if !e.seen[id] || bytes.Compare(values.At(i), e.texts[id]) == better {
				e.seen[id], e.texts[id] = true, append(e.texts[id][:0], values.At(i)...)
			}
		}
	}
}

func (e *extreme) addRanks(ids []int32, values []int64) {
	flip := -int64(vec.Bit(e.max)) // inverting all bits reverses the order
	for i, id := range ids {
		if !e.seen[id] || values[i]^flip < e.ranks[id]^flip {
			e.seen[id], e.ranks[id] = true, values[i]
		}
	}
}

func (e *extreme) state(from, to int) []*vec.Vector {
	out := vec.New(e.of, to-from)
	for i, seen := range e.seen[from:to] {
		if !seen {
			setNull(out, i)
		}
		switch id := from + i; e.of.Layout() {
		case vec.LayoutInts:
			out.Ints[i] = e.ranks[id]
		case vec.LayoutFloats:
			out.Floats[i] = vec.FloatOfRank(e.ranks[id])
		case vec.LayoutBools:
			out.Bools[i] = e.ranks[id] != 0
		case vec.LayoutWides:
			out.Wides[i] = e.wides[id]
		case vec.LayoutBytes:
			out.Bytes = append(out.Bytes, e.texts[id]...)
			out.Offsets[i+1] = len(out.Bytes)
		}
	}
	return []*vec.Vector{out}
}

func (e *extreme) merge(ids []int32, state []*vec.Vector) { e.add(ids, state[0]) }

func (e *extreme) result(from, to int) (*vec.Vector, error) { return e.state(from, to)[0], nil }
