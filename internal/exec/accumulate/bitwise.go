package accumulate

import (
	"math/bits"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

func (f Function) isBitwise() bool {
	return f.Func == expr.BitAnd || f.Func == expr.BitOr || f.Func == expr.BitXor
}

// bitwise is bit_and, bit_or and bit_xor. Its state is its result.
type bitwise struct {
	function expr.Aggregate
	values   []int64
	seen     []bool
}

func (b *bitwise) Grow(groups int) {
	b.values = vec.Grow(b.values, groups)
	b.seen = vec.Grow(b.seen, groups)
}

func (b *bitwise) Size() int              { return 8*cap(b.values) + cap(b.seen) }
func (b *bitwise) StateTypes() []vec.Type { return []vec.Type{vec.Int} }

func (b *bitwise) Add(ids []int32, values *vec.Vector) {
	and, or := b.function == expr.BitAnd, b.function == expr.BitOr
	for i, id := range ids {
		switch x := values.Ints[i]; {
		case or || !b.seen[id]:
			b.values[id] |= x
		case and:
			b.values[id] &= x
		default:
			b.values[id] ^= x
		}
		b.seen[id] = true
	}
}

func (b *bitwise) State(from, to int) []*vec.Vector {
	out := &vec.Vector{Type: vec.Int, Len: to - from, Ints: b.values[from:to:to]}
	for i, seen := range b.seen[from:to] {
		if !seen {
			setNull(out, i)
		}
	}
	return []*vec.Vector{out}
}

func (b *bitwise) Merge(ids []int32, state []*vec.Vector)   { b.Add(ids, state[0]) }
func (b *bitwise) Result(from, to int) (*vec.Vector, error) { return b.State(from, to)[0], nil }

// movingBits counts, for each bit, the values that have it set.
type movingBits struct {
	stateless
	count int64
	set   [64]int64
	// noted has a group for each result.
	noted bitwise
}

func (m *movingBits) Move(values *vec.Vector, from, to int, sign int64) {
	for i := from; i < to; i++ {
		if values.IsNull(i) {
			continue
		}
		m.count += sign
		for rest := uint64(values.Ints[i]); rest != 0; rest &= rest - 1 {
			m.set[bits.TrailingZeros64(rest)] += sign
		}
	}
}

func (m *movingBits) Clear() { *m = movingBits{noted: m.noted} }

func (m *movingBits) Note() error {
	and, or := m.noted.function == expr.BitAnd, m.noted.function == expr.BitOr
	var value int64
	for bit, set := range m.set {
		if and && set == m.count || or && set > 0 || !and && set%2 == 1 {
			value |= 1 << bit
		}
	}
	m.noted.values = append(m.noted.values, value)
	m.noted.seen = append(m.noted.seen, m.count > 0)
	return nil
}

func (m *movingBits) Take() (*vec.Vector, error) {
	noted := m.noted
	m.noted = bitwise{function: noted.function}
	return noted.Result(0, len(noted.values))
}
