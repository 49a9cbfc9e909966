package accumulate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

// randomNumbers draws ints or doubles: few different ones, many that lie close, any at all, and the extremes among those.
func randomNumbers(random *rand.Rand, t vec.Type, n int) *vec.Vector {
	extremes := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 5e-324, -math.MaxFloat64}
	v, shift, odd := vec.New(t, n), []int{0, 50, 62}[random.IntN(3)], []int{0, 1, 50}[random.IntN(3)]
	for i := range n {
		value, extreme := int64(random.Uint64())>>shift, random.IntN(100) < odd
		switch {
		case t == vec.Double && extreme:
			v.Floats[i] = extremes[random.IntN(len(extremes))]
		case t == vec.Double:
			v.Floats[i] = float64(value) / 7
		case extreme:
			v.Ints[i] = []int64{math.MinInt64, math.MaxInt64}[random.IntN(2)]
		default:
			v.Ints[i] = value
		}
	}
	return v
}

func TestSelectionAgreesWithSorting(t *testing.T) {
	defer func(before int) { stripeValues = before }(stripeValues)
	stripeValues = 100
	roomy, tight := testkit.Space(t, 1<<30, 1), testkit.Space(t, 12<<10, 1)
	carryOn := func() error { return nil }
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := Function{Call: expr.Call{Func: expr.QuantileDisc, Type: vec.Int, Fraction: []float64{0, 0.07, 0.5, 0.5, 0.99, 1}[random.IntN(6)]}}
		if seed%3 > 0 {
			f.Func, f.Type = expr.QuantileCont, []vec.Type{vec.Double, vec.Timestamp}[seed%3-1]
		}
		f.Takes = f.Type
		space := roomy
		if seed%8 == 0 {
			space = tight
		}
		groups, growth := 1, []int{1, 3, 40}[random.IntN(3)]
		values := randomNumbers(random, f.Takes, []int{0, 1, 13, 300, 2000}[random.IntN(5)])
		ways := []Collector{f.Collector(space, carryOn), newSorted(f, roomy, carryOn)}
		for from, to := range vec.Stretches(values.Len, 70) {
			groups += random.IntN(growth)
			ids := make([]int32, to-from)
			for i := range ids {
				ids[i] = random.Int32N(int32(groups))
			}
			for _, c := range ways {
				c.Grow(groups)
				if err := c.Add(ids, []*vec.Vector{values.Slice(from, to)}); err != nil {
					t.Fatal(err)
				}
			}
		}
		var results [2][]string
		for i, c := range ways {
			c.Grow(groups + 1)
			err := c.Finish()
			for from, to := range vec.Stretches(groups+1, 50) {
				if err != nil {
					t.Fatal(err)
				}
				var some *vec.Vector
				if some, err = c.Result(from, to); err == nil {
					results[i] = append(results[i], testkit.Rows(&vec.Batch{Cols: []*vec.Vector{some}, Rows: some.Len})...)
				}
			}
			c.Close()
		}
		if !slices.Equal(results[0], results[1]) || len(results[0]) != groups+1 {
			t.Fatalf("seed %d: got %v, want %v", seed, results[0], results[1])
		}
	}
	if roomy.Written() > 0 || tight.Written() == 0 {
		t.Errorf("spilled %d bytes with room and %d without", roomy.Written(), tight.Written())
	}
}
