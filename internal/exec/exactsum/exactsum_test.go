package exactsum

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestSumIsExactHoweverItIsDivided(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		lowest, spread := random.IntN(2100)-1080, []int{1, 40, 200, 2100}[seed%4]
		exact, parts := new(big.Float).SetPrec(4000), make([]Sum, 1+random.IntN(5))
		var sums Sums
		sums.Grow(len(parts))
		count := random.IntN(100)
		for range count {
			value := math.Ldexp(random.Float64()*2-1, min(lowest+random.IntN(spread), 1024))
			id := random.IntN(len(parts))
			part := &parts[id]
			if part.adds > 0 && random.IntN(50) == 0 {
				part.adds = carryEvery - 1
			}
			part.Add(value)
			sums.Add([]int32{int32(id)}, []float64{value})
			exact.Add(exact, big.NewFloat(value))
		}
		var total Sum
		for _, part := range parts {
			total.Merge(part.AppendState(nil))
		}
		one := merged(&sums, len(parts))
		if want, _ := exact.Float64(); total.Value() != want || one.Value(0) != want || one.Count(0) != int64(count) {
			t.Fatalf("seed %d: got %g, and %g of %d values; want %g of %d", seed, total.Value(), one.Value(0), one.Count(0), want, count)
		}
	}
}

// merged returns the sum of all groups, as group 0.
func merged(sums *Sums, groups int) *Sums {
	one := new(Sums)
	one.Grow(1)
	one.Merge(make([]int32, groups), sums.State(0, groups))
	return one
}

func TestOrdinarySumsNeedNoRest(t *testing.T) {
	var sums Sums
	sums.Grow(1)
	random := rand.New(rand.NewPCG(1, 0))
	for range 100_000 {
		sums.Add([]int32{0}, []float64{float64(random.IntN(10_000_000)) / 100})
	}
	if sums.rests != nil {
		t.Error("prices did not fit in two doubles")
	}
}

func TestSpecialValues(t *testing.T) {
	inf, nan, most := math.Inf(1), math.NaN(), math.MaxFloat64
	for _, c := range [][]float64{{1, inf, inf}, {-inf, 1, -inf}, {inf, -inf, nan}, {nan, 1, nan}, {most, most, inf}, {most, -inf, -inf}, {most, most, -most, most}} {
		var sums Sums
		sums.Grow(1)
		sums.Add(make([]int32, len(c)-1), c[:len(c)-1])
		if got, want := merged(&sums, 1).Value(0), c[len(c)-1]; math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("%v gave %g", c, got)
		}
	}
}

func TestTiesRoundToEvenUnlessMoreFollows(t *testing.T) {
	for power := -900; power < -830; power++ {
		one, half, speck := math.Ldexp(1, power), math.Ldexp(1, power-53), math.Ldexp(1, power-54-(power+900))
		for _, c := range [][4]float64{{one, half, 0, one}, {one, half, speck, one + 2*half}, {-one, -3 * half, 0, -one - 4*half}, {one, 3 * half, -speck, one + 2*half}} {
			var sum Sum
			var sums Sums
			sums.Grow(1)
			sums.Add(make([]int32, 3), c[:3])
			for _, value := range c[:3] {
				sum.Add(value)
			}
			if got := sum.Value(); got != c[3] || sums.Value(0) != got {
				t.Fatalf("%x gave %x", c, got)
			}
		}
	}
}
