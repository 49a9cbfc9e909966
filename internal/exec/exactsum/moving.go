package exactsum

import (
	"math"
	"math/bits"
)

// Moving is an exact sum from which values can be removed again, even infinities and NaN. As in Sums, it is two doubles
// and a rest, which ordinary data does not need. The zero value is 0.
type Moving struct {
	high, low float64
	// hasRest says that something has gone into rest since the last Clear.
	hasRest bool
	rest    Sum
	// specials counts the NaNs and infinities in the sum, one count for each bit of rest.special.
	specials [3]int64
}

// Move adds f if sign is 1. If sign is -1 it removes f, which must have been added before.
func (m *Moving) Move(f, sign float64) {
	high, err := TwoSum(m.high, f*sign)
	low, lost := TwoSum(m.low, err)
	switch {
	case lost == 0:
		m.high, m.low = high, low
	case f-f != 0:
		m.moveSpecial(specialBit(f), int64(sign))
	case math.IsNaN(lost) || math.IsInf(lost, 0):
		m.hasRest = true
		m.rest.Add(f * sign)
	default:
		m.high, m.low, m.hasRest = high, low, true
		m.rest.Add(lost)
	}
}

func (m *Moving) moveSpecial(bit uint8, sign int64) {
	count := &m.specials[bits.TrailingZeros8(bit)]
	*count += sign
	if *count > 0 {
		m.rest.special |= bit
	} else {
		m.rest.special &^= bit
	}
}

// Pair returns the two doubles.
func (m *Moving) Pair() Pair { return Pair{m.high, m.low, !m.hasRest && m.rest.special == 0} }

// Value returns the double nearest to the sum.
func (m *Moving) Value() float64 {
	if m.Pair().Exact {
		return m.high + m.low
	}
	if m.rest.special == 0 {
		// The pair moves into the rest, which is quicker than copying that.
		m.rest.Add(m.high)
		m.rest.Add(m.low)
		m.high, m.low = 0, 0
	}
	return m.rest.Value()
}

// AddTo adds the sum to another.
func (m *Moving) AddTo(whole *Sum) {
	whole.Add(m.high)
	whole.Add(m.low)
	if !m.Pair().Exact {
		var room [2 + 10*windowLimbs]byte
		whole.Merge(m.rest.AppendState(room[:0]))
	}
}

// Clear makes the sum 0, and keeps its memory.
func (m *Moving) Clear() {
	m.high, m.low = 0, 0
	if m.Pair().Exact {
		return
	}
	*m = Moving{rest: Sum{all: m.rest.all}}
	if m.rest.all != nil {
		clear(m.rest.all[:])
	}
}
