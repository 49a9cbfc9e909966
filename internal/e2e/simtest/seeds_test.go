package simtest

import (
	"flag"
	"io"
	"os"
	"slices"
	"testing"
	"time"
)

var (
	seeds       = flag.Uint64("seeds", 400, "how many runs to simulate")
	firstSeed   = flag.Uint64("first", 0, "the seed of the first")
	showHistory = flag.Bool("history", false, "print each run's history")
)

func TestSeeds(t *testing.T) {
	plans := compileAll(t)
	log := io.Discard
	if *showHistory {
		log = os.Stdout
	}
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		w := simulate(draw(seed, plans), log)
		if broken := w.check.broken; len(broken) > 0 {
			t.Errorf("seed %d, on %d nodes: %q", seed, w.size, broken[:min(len(broken), 3)])
			continue
		}
		for kind, count := range w.met {
			seen[kind] += count
		}
		last := w.controller.last
		seen[last.State.String()]++
		seen["restart"] += int(last.Restarts)
		if w.size == 1000 {
			seen["thousand nodes"]++
		}
		for _, step := range last.Steps {
			if step.Shuffled {
				seen["shuffle"]++
			}
		}
	}
	t.Log(seen)
	expected := []string{
		"RUN_STATE_COMPLETED", "RUN_STATE_FAILED", "RUN_STATE_CANCELLED", "restart", "shuffle", "thousand nodes", "failed commit", "lapsed lease", "dropped copy",
	}
	for _, kind := range slices.Concat(faultKinds, expected) {
		if seen[kind] == 0 && *seeds >= 400 {
			t.Errorf("no run met %q", kind)
		}
	}
}

func TestDrainingCostsNoRestart(t *testing.T) {
	plans := compileAll(t)
	drains := 0
	for seed := range uint64(120) {
		s := calm(plans[int(seed)%len(plans)], 5)
		s.seed = seed
		s.faults = []fault{{time.Duration(seed) * 50 * time.Millisecond, "drain"}}
		w := simulate(s, io.Discard)
		drains += w.met["drain"]
		if len(w.check.broken) > 0 || w.controller.last.Restarts > 0 {
			t.Errorf("seed %d: %d restarts, and %q", seed, w.controller.last.GetRestarts(), w.check.broken)
		}
	}
	if drains < 50 {
		t.Errorf("only %d nodes drained", drains)
	}
}

func TestASeedGivesOneHistory(t *testing.T) {
	plans := compileAll(t)
	histories := map[uint64]bool{}
	for seed := range uint64(60) {
		first, second := simulate(draw(seed, plans), io.Discard), simulate(draw(seed, plans), io.Discard)
		if first.digest.Sum64() != second.digest.Sum64() || first.scheduled != second.scheduled {
			t.Errorf("seed %d gave two histories", seed)
		}
		histories[first.digest.Sum64()] = true
	}
	if len(histories) != 60 {
		t.Errorf("60 seeds gave %d histories", len(histories))
	}
}
