package exactsum

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestMovingSumIsThatOfItsValues(t *testing.T) {
	odd := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, 5e-324, 1e-40, 1e40, math.Copysign(0, -1)}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var m Moving
		var queue []float64
		for step := range 300 {
			f := random.NormFloat64() * 1000
			if random.IntN(100) < int(seed%3)*3 {
				f = odd[random.IntN(len(odd))]
			}
			queue = append(queue, f)
			m.Move(f, 1)
			for len(queue) > 0 && random.IntN(20) < len(queue) {
				m.Move(queue[0], -1)
				queue = queue[1:]
			}
			if step%100 == 99 {
				m.Clear()
				queue = nil
			}
			var want, whole Sum
			for _, f := range queue {
				want.Add(f)
			}
			m.AddTo(&whole)
			for _, got := range []float64{m.Value(), whole.Value()} {
				if math.Float64bits(got) != math.Float64bits(want.Value()) {
					t.Fatalf("seed %d: the sum of %v is %v, not %v", seed, queue, want.Value(), got)
				}
			}
		}
	}
}

func TestVarianceIsSureOnlyOfTheNearestDouble(t *testing.T) {
	const trials = 20_000
	random, sure := rand.New(rand.NewPCG(1, 0)), 0
	for range trials {
		count, scale := int64(2+random.IntN(8)), math.Ldexp(1, random.IntN(200)-100)
		centre, whole := math.Ldexp(random.Float64(), random.IntN(34)), random.IntN(4) == 0
		var sums [3]Moving
		var sum, squares big.Rat
		for range count {
			x := centre + random.NormFloat64()
			if whole {
				x = math.Round(x)
			}
			x *= scale
			nearest := float64(x * x)
			for i, term := range []float64{x, nearest, math.FMA(x, x, -nearest)} {
				sums[i].Move(term, 1)
			}
			exact := new(big.Rat).SetFloat64(x)
			sum.Add(&sum, exact)
			squares.Add(&squares, exact.Mul(exact, exact))
		}
		squares.Sub(squares.Mul(&squares, big.NewRat(count, 1)), sum.Mul(&sum, &sum))
		want, _ := squares.Quo(&squares, big.NewRat(count*(count-1), 1)).Float64()
		if got, ok := Variance(count, count-1, sums[0].Pair(), sums[1].Pair(), sums[2].Pair()); ok && got != want {
			t.Fatalf("got %v, want %v", got, want)
		} else if ok {
			sure++
		}
	}
	if sure < trials/2 || sure == trials {
		t.Errorf("it was sure of %d in %d", sure, trials)
	}
}
