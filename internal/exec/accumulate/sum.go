package accumulate

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow/decimal128"

	"github.com/reprise-flow/reprise/internal/exec/exactsum"
	"github.com/reprise-flow/reprise/internal/prefetch"
	"github.com/reprise-flow/reprise/internal/vec"
)

// total is a count, and a sum in 192 bits. No input can overflow that, so whether the finished sum fits its type does
// not depend on the order of the rows.
type total struct {
	low, middle, high uint64
	count             int64
}

func (t *total) add(low, middle, high uint64, count int64) {
	var carry uint64
	t.low, carry = bits.Add64(t.low, low, 0)
	t.middle, carry = bits.Add64(t.middle, middle, carry)
	t.high, _ = bits.Add64(t.high, high, carry)
	t.count += count
}

func (t *total) wide() (value vec.Wide, fits bool) {
	return decimal128.New(int64(t.middle), t.low), int64(t.high) == int64(t.middle)>>63
}

func (t *total) narrow() (value int64, fits bool) {
	sign := uint64(int64(t.low) >> 63)
	return int64(t.low), t.middle == sign && t.high == sign
}

// mean returns the double nearest to the sum, as a decimal of the scale, divided by the count.
func (t *total) mean(scale int) float64 {
	const exact = 1 << 53
	divisor := float64(t.count) * math.Pow10(scale)
	if sum, fits := t.narrow(); fits && -exact < sum && sum < exact && divisor < exact {
		return float64(sum) / divisor
	}
	sum := big.NewInt(int64(t.high))
	for _, word := range []uint64{t.middle, t.low} {
		sum.Add(sum.Lsh(sum, 64), new(big.Int).SetUint64(word))
	}
	count := new(big.Int).Mul(big.NewInt(t.count), decimal128.GetScaleMultiplier(scale).BigInt())
	mean, _ := new(big.Rat).SetFrac(sum, count).Float64()
	return mean
}

// integerSum computes sum and avg of ints and decimals. The result's type, gives, is double for avg.
type integerSum struct {
	gives  vec.Type
	scale  int
	totals paged[total]
}

func (s *integerSum) Grow(groups int) { s.totals.grow(groups) }

func (s *integerSum) Size() int { return int(unsafe.Sizeof(total{})) * s.totals.room() }

func (s *integerSum) StateTypes() []vec.Type { return []vec.Type{vec.Int, vec.Int, vec.Int, vec.Int} }

func (s *integerSum) Add(ids []int32, values *vec.Vector) {
	totals := s.totals
	ints := values.Ints
	if len(totals) == 1 && len(totals[0]) == 1 && len(ints) > 0 {
		addAll(&totals[0][0], ints)
		return
	}
	for len(totals) == 1 && len(totals[0]) <= fewGroups && len(ints) >= leastPacked {
		n := min(len(ints), mostPacked) &^ (lanes - 1)
		if !addPacked(totals[0], ids[:n], ints[:n]) {
			break
		}
		ids = ids[n:]
		ints = ints[n:]
	}
	if len(totals) == 1 {
		for from, to := range prefetch.Stretches(totals[0], ids[:len(ints)]) {
			addEach(totals, ids[from:to], ints[from:to])
		}
	} else {
		addEach(totals, ids, ints)
	}
	for i, value := range values.Wides {
		totals.at(ids[i]).add(value.LowBits(), uint64(value.HighBits()), uint64(value.HighBits()>>63), 1)
	}
}

func addEach(totals paged[total], ids []int32, values []int64) {
	for i, value := range values {
		sign := uint64(value >> 63)
		totals.at(ids[i]).add(uint64(value), sign, sign, 1)
	}
}

func (s *integerSum) State(from, to int) []*vec.Vector {
	n := to - from
	low := vec.New(vec.Int, n)
	middle := vec.New(vec.Int, n)
	high := vec.New(vec.Int, n)
	count := vec.New(vec.Int, n)
	for i := range to - from {
		t := s.totals.at(int32(from + i))
		low.Ints[i] = int64(t.low)
		middle.Ints[i] = int64(t.middle)
		high.Ints[i] = int64(t.high)
		count.Ints[i] = t.count
	}
	return []*vec.Vector{low, middle, high, count}
}

func (s *integerSum) Merge(ids []int32, state []*vec.Vector) {
	low := state[0].Ints
	middle := state[1].Ints
	high := state[2].Ints
	count := state[3].Ints
	for i, id := range ids {
		s.totals.at(id).add(uint64(low[i]), uint64(middle[i]), uint64(high[i]), count[i])
	}
}

func (s *integerSum) Result(from, to int) (*vec.Vector, error) {
	out := vec.New(s.gives, to-from)
	largest := decimal128.GetMaxValue(vec.MaxDigits)
	least := largest.Negate()
	for i := range to - from {
		t := s.totals.at(int32(from + i))
		var fits bool
		switch {
		case t.count == 0:
			setNull(out, i)
		case s.gives == vec.Double:
			out.Floats[i] = t.mean(s.scale)
		case s.gives == vec.Int:
			out.Ints[i], fits = t.narrow()
			if !fits {
				return nil, fmt.Errorf("overflow: a sum does not fit in int; cast its argument to decimal(%d,0)", vec.MaxDigits)
			}
		default:
			out.Wides[i], fits = t.wide()
			if !fits || out.Wides[i].Greater(largest) || out.Wides[i].Less(least) {
				return nil, fmt.Errorf("overflow: a sum does not fit in %s", s.gives)
			}
		}
	}
	return out, nil
}

// floatSum is sum and avg of doubles.
type floatSum struct {
	exactsum.Sums
	average bool
}

func (s *floatSum) StateTypes() []vec.Type              { return exactsum.StateTypes }
func (s *floatSum) Add(ids []int32, values *vec.Vector) { s.Sums.Add(ids, values.Floats) }

func (s *floatSum) Result(from, to int) (*vec.Vector, error) {
	out := vec.New(vec.Double, to-from)
	for i := range out.Floats {
		out.Floats[i] = s.Value(from + i)
		if count := s.Count(from + i); count == 0 {
			setNull(out, i)
		} else if s.average {
			out.Floats[i] /= float64(count)
		}
	}
	return out, nil
}
