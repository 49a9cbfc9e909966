package expr

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestShortCutsOfPowGiveTheSameBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 100_000 {
		x, y := math.Ldexp(1+random.Float64(), random.IntN(1200)-600), []float64{2, 0.5, random.Float64()}[random.IntN(3)]
		if got, want := toThePower(x, y), math.Pow(x, y); got != want {
			t.Fatalf("pow(%v, %v) is %v, want %v", x, y, got, want)
		}
	}
}
