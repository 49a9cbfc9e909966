package accumulate

import (
	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/vec"
)

// tallyBytes is about what a value in movingDistinct takes beside its key.
const tallyBytes = 64

// movingDistinct passes a value on when its first copy enters the queue, and when its last copy leaves. Values then do
// not leave in the order in which they came, so it cannot serve a quantile.
type movingDistinct struct {
	Moving
	// copies counts the values in the queue, by their sort keys.
	copies map[string]*int64
	size   int
	ends   keyedEnds
}

// keyed is the values that have been taken from a vector, and their sort keys, in which -0 is 0.
type keyed struct{ of, values, keys *vec.Vector }

// keyedEnds remembers the vectors from which values last entered a queue, and last left it.
type keyedEnds [2]keyed

// at returns what take makes of a vector at one end, with its keys.
func (e *keyedEnds) at(v *vec.Vector, sign int64, take func(*vec.Vector) *vec.Vector) keyed {
	end := &e[vec.Bit(sign < 0)]
	if end.of != v {
		values := take(v)
		*end = keyed{v, values, rowsort.Encode([]rowsort.Key{{Values: values.AsKeys()}}, &vec.Batch{Rows: v.Len})}
	}
	return *end
}

func (m *movingDistinct) Move(values *vec.Vector, from, to int, sign int64) {
	end := m.ends.at(values, sign, (*vec.Vector).AsKeys)
	for i := from; i < to; i++ {
		if !values.IsNull(i) && m.tally(end.keys.At(i), sign) {
			m.Moving.Move(end.values, i, i+1, sign)
		}
	}
}

// tally counts a copy in or out, and reports whether it was the first to enter or the last to leave.
func (m *movingDistinct) tally(key []byte, sign int64) bool {
	copies := m.copies[string(key)]
	switch {
	case copies == nil:
		if m.copies == nil {
			m.copies = map[string]*int64{}
		}
		first := int64(1)
		m.copies[string(key)] = &first
	case *copies+sign == 0:
		delete(m.copies, string(key))
	default:
		*copies += sign
		return false
	}
	m.size += int(sign) * (len(key) + tallyBytes)
	return true
}

func (m *movingDistinct) Clear() {
	m.Moving.Clear()
	m.copies = nil
	m.size = 0
}

func (m *movingDistinct) Size() int { return m.size }
