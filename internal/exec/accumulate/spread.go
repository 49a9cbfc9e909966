package accumulate

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/exactsum"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// spread is variance and standard deviation, from exact sums of the values and of their squares.
type spread struct {
	function expr.Aggregate
	// sums are of the values, and of the two parts of their squares.
	sums          [3]exactsum.Sums
	nearest, rest []float64
}

func (s *spread) Grow(groups int) {
	for i := range s.sums {
		s.sums[i].Grow(groups)
	}
}

func (s *spread) Size() int              { return s.sums[0].Size() + s.sums[1].Size() + s.sums[2].Size() }
func (s *spread) StateTypes() []vec.Type { return slices.Repeat(exactsum.StateTypes, len(s.sums)) }

func (s *spread) Add(ids []int32, values *vec.Vector) {
	s.nearest, s.rest = vec.Resize(s.nearest, values.Len), vec.Resize(s.rest, values.Len)
	for i, x := range values.Floats {
		s.nearest[i], s.rest[i] = square(x)
	}
	for i, terms := range [][]float64{values.Floats, s.nearest, s.rest} {
		// The squares of small whole numbers are exact. Only the values' count is used.
		if i == 0 || slices.ContainsFunc(terms, func(term float64) bool { return term != 0 }) {
			s.sums[i].Add(ids, terms)
		}
	}
}

// square returns the double nearest to x², and the rounding error, so that the two add up to x² exactly.
func square(x float64) (nearest, rest float64) { return twoProduct(x, x) }

func (s *spread) State(from, to int) []*vec.Vector {
	return slices.Concat(s.sums[0].State(from, to), s.sums[1].State(from, to), s.sums[2].State(from, to))
}

func (s *spread) Merge(ids []int32, state []*vec.Vector) {
	for i := range s.sums {
		s.sums[i].Merge(ids, state[i*len(exactsum.StateTypes):])
	}
}

func (s *spread) Result(from, to int) (*vec.Vector, error) {
	out := vec.New(vec.Double, to-from)
	scratch := &spreadScratch{}
	for i := range out.Floats {
		value, known, err := scratch.spread(s.function, s.sums[0].Count(from+i),
			func(sum int) exactsum.Pair { return s.sums[sum].Pair(from + i) },
			func(sum int, whole *exactsum.Sum) { s.sums[sum].AddTo(whole, from+i) })
		if err != nil {
			return nil, err
		}
		out.Floats[i] = value
		if !known {
			setNull(out, i)
		}
	}
	return out, nil
}

// spreadScratch is the memory that working out a spread reuses.
type spreadScratch struct {
	wholes                           [2]exactsum.Sum
	sum, squares, count, left, right big.Int
}

// spread returns the variance or standard deviation of count values. It takes three sums: that of the values, and those of
// the two parts of their squares. If there are too few values for the function, known is false.
func (s *spreadScratch) spread(function expr.Aggregate, count int64, pair func(sum int) exactsum.Pair, addTo func(sum int, whole *exactsum.Sum)) (value float64, known bool, err error) {
	divisor := count
	if function == expr.VarSamp || function == expr.StddevSamp {
		divisor--
	}
	if count <= 1 {
		return 0, divisor > 0, nil
	}
	variance, sure := exactsum.Variance(count, divisor, pair(0), pair(1), pair(2))
	if !sure {
		s.wholes = [2]exactsum.Sum{}
		addTo(0, &s.wholes[0])
		addTo(1, &s.wholes[1])
		addTo(2, &s.wholes[1])
		var finite bool
		if variance, finite = s.variance(count, divisor, &s.wholes[0], &s.wholes[1]); !finite {
			return 0, false, fmt.Errorf("overflow: %s is out of range, since a value is NaN, infinite or beyond 1e154", function)
		}
	}
	if function == expr.StddevSamp || function == expr.StddevPop {
		return math.Sqrt(variance), true, nil
	}
	return variance, true, nil
}

// variance is exactsum.Variance in integers of any size.
func (s *spreadScratch) variance(count, divisor int64, values, squares *exactsum.Sum) (variance float64, finite bool) {
	sumPower, sumFinite := values.Exact(&s.sum)
	squaresPower, squaresFinite := squares.Exact(&s.squares)
	if !sumFinite || !squaresFinite {
		return 0, false
	}
	// (n Σx² - (Σx)²) / (n divisor), in which only the division rounds.
	power := min(2*sumPower, squaresPower)
	s.left.Lsh(s.left.Mul(s.count.SetInt64(count), &s.squares), uint(squaresPower-power))
	s.right.Lsh(s.right.Mul(&s.sum, &s.sum), uint(2*sumPower-power))
	// A square that underflows counts as 0, which can make the difference negative.
	if s.left.Sub(&s.left, &s.right).Sign() <= 0 {
		return 0, true
	}
	return s.quotient(&s.left, s.right.Mul(&s.count, s.sum.SetInt64(divisor)), power), true
}

// quotient returns the double nearest to a / b × 2^power. It overwrites a and b, which are positive.
func (s *spreadScratch) quotient(a, b *big.Int, power int) float64 {
	// Scale the quotient to 63 or 64 bits. Its last bit is set if there is a remainder, so that it rounds correctly.
	shift := 63 + b.BitLen() - a.BitLen()
	a.Lsh(a, uint(max(shift, 0)))
	b.Lsh(b, uint(max(-shift, 0)))
	whole, rest := s.sum.QuoRem(a, b, &s.squares)
	return math.Ldexp(float64(whole.Uint64()|uint64(rest.Sign())), power-shift)
}
