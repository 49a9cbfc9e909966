package agree

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

var (
	seeds     = flag.Int("seeds", 0, "how many seeds each test runs, in place of its usual number")
	firstSeed = flag.Int("from", 0, "the first seed")
)

// program is the path of Reprise, as built for these tests.
var program string

func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "reprise-agree-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	if program, err = engine.BuildReprise(context.Background(), bin, filepath.Join("..", "..")); err != nil {
		panic(err)
	}
	m.Run()
}

// eachSeed runs a subtest for each seed, side by side, and returns when all have ended.
func eachSeed(t *testing.T, usual int, test func(t *testing.T, r *rand.Rand)) {
	if *seeds > 0 {
		usual = *seeds
	}
	t.Run("seed", func(t *testing.T) {
		for seed := *firstSeed; seed < *firstSeed+usual; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				test(t, rand.New(rand.NewPCG(uint64(seed), 0)))
			})
		}
	})
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func oneIn(r *rand.Rand, n int) bool { return r.IntN(n) == 0 }

// some returns from least to most of the choices, as far as there are any, in a random order.
func some[S ~[]T, T any](r *rand.Rand, choices S, least, most int) (chosen S) {
	for _, i := range r.Perm(len(choices))[:min(least+r.IntN(most-least+1), len(choices))] {
		chosen = append(chosen, choices[i])
	}
	return chosen
}

func each[T, U any](items []T, change func(T) U) []U {
	changed := make([]U, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

func only[S ~[]T, T any](items S, wanted func(T) bool) (kept S) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
