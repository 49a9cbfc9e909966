package accumulate

import (
	"fmt"
	"math"
	"math/big"

	"github.com/reprise-flow/reprise/internal/exactsum"
	"github.com/reprise-flow/reprise/internal/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// spread is variance and standard deviation, from exact sums of the values and of their squares.
type spread struct {
	function        expr.Aggregate
	values, squares floatSum
}

func (s *spread) Grow(groups int) {
	s.values.Grow(groups)
	s.squares.sums = vec.Grow(s.squares.sums, groups)
}

func (s *spread) Size() int              { return s.values.Size() + s.squares.Size() }
func (s *spread) StateTypes() []vec.Type { return append(s.values.StateTypes(), vec.Bytes) }

func (s *spread) Add(ids []int32, values *vec.Vector) {
	s.values.Add(ids, values)
	for i, x := range values.Floats {
		AddSquare(&s.squares.sums[ids[i]], x, 1)
	}
}

// AddSquare adds x² times a sign to a sum, as its nearest double and what that leaves over.
func AddSquare(sum *exactsum.Sum, x, sign float64) {
	square := x * x
	sum.Add(sign * square)
	sum.Add(sign * math.FMA(x, x, -square))
}

func (s *spread) State(from, to int) []*vec.Vector {
	return append(s.values.State(from, to), s.squares.encode(from, to))
}

func (s *spread) Merge(ids []int32, state []*vec.Vector) {
	s.values.Merge(ids, state)
	s.squares.decode(ids, state[2])
}

func (s *spread) Result(from, to int) (*vec.Vector, error) {
	out := vec.New(vec.Double, to-from)
	for i, count := range s.values.counter.counts[from:to] {
		value, known, err := Spread(s.function, count, &s.values.sums[from+i], &s.squares.sums[from+i])
		if err != nil {
			return nil, err
		}
		if out.Floats[i] = value; !known {
			setNull(out, i)
		}
	}
	return out, nil
}

// Spread returns the variance or standard deviation of so many values, which is not known for too few.
func Spread(function expr.Aggregate, count int64, values, squares *exactsum.Sum) (value float64, known bool, err error) {
	divisor := count
	if function == expr.VarSamp || function == expr.StddevSamp {
		divisor--
	}
	if count <= 1 {
		return 0, divisor > 0, nil
	}
	sum, sumOfSquares := values.Exact(), squares.Exact()
	if sum == nil || sumOfSquares == nil {
		return 0, false, fmt.Errorf("overflow: %s is out of range, since a value is NaN, infinite or beyond 1e154", function)
	}
	// (n Σx² - (Σx)²) / (n divisor), in which only the division rounds.
	exact := func() *big.Float { return new(big.Float).SetPrec(2*exactsum.Bits + 64) }
	n := new(big.Float).SetInt64(count)
	excess := exact().Sub(exact().Mul(n, sumOfSquares), exact().Mul(sum, sum))
	variance, _ := new(big.Float).SetPrec(53).Quo(excess, exact().Mul(n, new(big.Float).SetInt64(divisor))).Float64()
	// A square too small for a double counts as 0, which can take the difference below it.
	if variance = max(variance, 0); function == expr.StddevSamp || function == expr.StddevPop {
		return math.Sqrt(variance), true, nil
	}
	return variance, true, nil
}
