package accumulate

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// statisticOver merges the states of the values' two halves.
func statisticOver(t *testing.T, function expr.Aggregate, values ...float64) float64 {
	t.Helper()
	all := newSummed(statisticOf(function))
	all.Grow(1)
	for _, half := range [][]float64{values[:len(values)/2], values[len(values)/2:]} {
		part := newSummed(all.statistic)
		part.Grow(1)
		part.Add(make([]int32, len(half)), &vec.Vector{Type: vec.Double, Len: len(half), Floats: half})
		all.Merge([]int32{0}, part.State(0, 1))
	}
	result, err := all.Result(0, 1)
	if err != nil {
		t.Fatal(err)
	}
	return result.Floats[0]
}

func TestProductRoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		values, exact := make([]float64, 1+random.IntN(60)), whole(1)
		for i := range values {
			values[i] = math.Ldexp(random.NormFloat64(), random.IntN(20)-9)
			exact = times(exact, big.NewFloat(values[i]))
		}
		if want, _ := exact.Float64(); statisticOver(t, expr.Product, values...) != want {
			t.Fatalf("the product of %v is not %v", values, want)
		}
	}
	inf := math.Inf(1)
	for _, c := range [][]float64{{378, 2, 3, 7, 9}, {0, -1, 0, -5}, {-inf, inf, -2}, {inf, 1e300, 1e300}, {1, 0x1p900, 0x1p900, 0x1p-900, 0x1p-900}} {
		if got := statisticOver(t, expr.Product, c[1:]...); got != c[0] {
			t.Errorf("the product of %v is %v", c[1:], got)
		}
	}
	if got := statisticOver(t, expr.Product, 0, inf); !math.IsNaN(got) {
		t.Errorf("0 times infinity is %v", got)
	}
}

// The wanted values are DuckDB's, for values without the offset, at which its own lose all of their digits.
func TestMomentsSurviveALargeOffset(t *testing.T) {
	const offset = 1e15
	for function, want := range map[expr.Aggregate]float64{
		expr.Skewness: 0.228727758587297, expr.Kurtosis: -3.8690053027212863, expr.KurtosisPop: -1.7158673736961716,
		expr.Sem: 1.4306903927824497, expr.SumOfSquares: 32.75,
	} {
		if got := statisticOver(t, function, offset+2, offset+3, offset+7, offset+9); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("%s is %v, want %v", function, got, want)
		}
	}
}
