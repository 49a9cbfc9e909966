package accumulate

import (
	"math/bits"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/exactsum"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Moving computes an aggregate over a sliding window, which is a queue of values. It gives the same result as a
// Collector would for the values in the queue.
type Moving interface {
	// Move adds rows [from, to) of values to the queue if sign is 1. If sign is -1 it removes them, and they must be
	// the oldest in the queue. It skips nulls.
	Move(values *vec.Vector, from, to int, sign int64)
	Clear()
	// Note records the result for the values that are now in the queue. Take returns the results recorded since it was
	// last called.
	Note() error
	Take() (*vec.Vector, error)
	// Size returns the bytes that it holds for the queue.
	Size() int
}

// Moves reports whether a function other than min or max has a Moving.
func (f Function) Moves() bool {
	if f.Func == expr.Mode {
		return !f.Distinct && len(f.Order) == 0
	}
	return !f.Func.DependsOnOrder() && (!f.Distinct || !f.Holistic())
}

// Moving returns an empty queue for a function that Moves.
func (f Function) Moving() Moving {
	if f.Distinct {
		f.Distinct = false
		return &movingDistinct{Moving: f.Moving()}
	}
	if s := statisticOf(f.Func); s != nil {
		return newMovingStatistic(s)
	}
	switch {
	case f.Func == expr.Mode:
		return &movingMode{picks: NewPicks(f.Type)}
	case f.isBitwise():
		return &movingBits{noted: bitwise{function: f.Func}}
	case f.Func == expr.Count:
		return &movingCount{}
	case f.Holistic():
		return &movingQuantile{quantiles: newQuantiles(f), ranked: hasRanks(f.Takes)}
	case f.Func != expr.Sum && f.Func != expr.Avg:
		return &movingSpread{function: f.Func}
	case f.Takes == vec.Interval:
		return &movingIntervals{average: f.Func == expr.Avg, noted: vec.New(vec.Interval, 0)}
	case f.Takes == vec.Double:
		return &movingFloats{average: f.Func == expr.Avg}
	}
	return &movingIntegers{noted: integerSum{gives: f.Type, scale: int(f.Takes.Scale)}}
}

// stateless is for a function whose state does not grow with the queue.
type stateless struct{}

func (stateless) Size() int { return 0 }

type movingCount struct {
	stateless
	count int64
	noted []int64
}

func (m *movingCount) Move(values *vec.Vector, from, to int, sign int64) {
	for i := from; i < to; i++ {
		m.count += sign * int64(vec.Bit(!values.IsNull(i)))
	}
}

func (m *movingCount) Clear() { m.count = 0 }

func (m *movingCount) Note() error {
	m.noted = append(m.noted, m.count)
	return nil
}

func (m *movingCount) Take() (*vec.Vector, error) {
	out := &vec.Vector{Type: vec.Int, Len: len(m.noted), Ints: m.noted}
	m.noted = make([]int64, 0, out.Len)
	return out, nil
}

type movingIntegers struct {
	stateless
	total total
	noted integerSum
	// noted has room for so many totals, of which notes are in use.
	room, notes int
}

func (m *movingIntegers) Move(values *vec.Vector, from, to int, sign int64) {
	// A value that leaves is negated without a branch, in two's complement: invert its bits and add one.
	flip, t := uint64(sign>>63), m.total
	for i := from; i < to; i++ {
		if values.IsNull(i) {
			continue
		}
		var low, high uint64
		if values.Wides == nil {
			low, high = uint64(values.Ints[i]), uint64(values.Ints[i]>>63)
		} else {
			low, high = values.Wides[i].LowBits(), uint64(values.Wides[i].HighBits())
		}
		var carry uint64
		t.low, carry = bits.Add64(t.low, low^flip, flip&1)
		t.middle, carry = bits.Add64(t.middle, high^flip, carry)
		t.high, _ = bits.Add64(t.high, uint64(int64(high)>>63)^flip, carry)
		t.count += sign
	}
	m.total = t
}

func (m *movingIntegers) Clear() { m.total = total{} }

func (m *movingIntegers) Note() error {
	if m.notes == m.room {
		m.room = 2*m.room + 1
		m.noted.Grow(m.room)
	}
	*m.noted.totals.at(int32(m.notes)) = m.total
	m.notes++
	return nil
}

func (m *movingIntegers) Take() (*vec.Vector, error) {
	out, err := m.noted.Result(0, m.notes)
	m.notes = 0
	return out, err
}

// notedFloats is the results that a function of doubles has recorded.
type notedFloats struct {
	values []float64
	nulls  []int
}

func (n *notedFloats) note(value float64, known bool) {
	if !known {
		n.nulls = append(n.nulls, len(n.values))
	}
	n.values = append(n.values, value)
}

func (n *notedFloats) Take() (*vec.Vector, error) {
	out := &vec.Vector{Type: vec.Double, Len: len(n.values), Floats: slices.Clone(n.values)}
	for _, row := range n.nulls {
		setNull(out, row)
	}
	n.values, n.nulls = n.values[:0], n.nulls[:0]
	return out, nil
}

type movingFloats struct {
	stateless
	notedFloats
	average bool
	count   int64
	sum     exactsum.Moving
}

func (m *movingFloats) Move(values *vec.Vector, from, to int, sign int64) {
	for i := from; i < to; i++ {
		if !values.IsNull(i) {
			m.count += sign
			m.sum.Move(values.Floats[i], float64(sign))
		}
	}
}

func (m *movingFloats) Clear() {
	m.count = 0
	m.sum.Clear()
}

func (m *movingFloats) Note() error {
	value := m.sum.Value()
	if m.average {
		value /= float64(m.count)
	}
	m.note(value, m.count > 0)
	return nil
}

type movingSpread struct {
	stateless
	notedFloats
	function expr.Aggregate
	count    int64
	// sums are of the values, and of the two parts of their squares.
	sums    [3]exactsum.Moving
	scratch spreadScratch
}

func (m *movingSpread) Move(values *vec.Vector, from, to int, sign int64) {
	for i := from; i < to; i++ {
		if values.IsNull(i) {
			continue
		}
		nearest, rest := square(values.Floats[i])
		m.count += sign
		m.sums[0].Move(values.Floats[i], float64(sign))
		m.sums[1].Move(nearest, float64(sign))
		m.sums[2].Move(rest, float64(sign))
	}
}

func (m *movingSpread) Clear() {
	m.count = 0
	for i := range m.sums {
		m.sums[i].Clear()
	}
}

func (m *movingSpread) Note() error {
	value, known, err := m.scratch.spread(m.function, m.count,
		func(sum int) exactsum.Pair { return m.sums[sum].Pair() },
		func(sum int, whole *exactsum.Sum) { m.sums[sum].AddTo(whole) })
	m.note(value, known)
	return err
}
