package slicetest

import (
	"crypto/rand"
	"flag"
	"fmt"
	random "math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
)

const defaultSeeds = 48

var (
	seeds = flag.Uint64("seeds", defaultSeeds, "the number of histories")
	first = flag.Uint64("first", 1, "the seed of the first history")
)

func TestMain(m *testing.M) {
	text := os.Getenv(roleVariable)
	if text == "" {
		os.Exit(m.Run())
	}
	if err := act(text); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// each plays so many histories side by side.
func each(t *testing.T, count uint64, prepare func(h *history)) *coverage {
	seen := &coverage{}
	t.Run("seed", func(t *testing.T) {
		for i := range max(1, testkit.Fewer(count)) {
			t.Run(fmt.Sprint(*first+i), func(t *testing.T) {
				t.Parallel()
				h := newHistory(t, *first+i, seen)
				prepare(h)
				h.play()
			})
		}
	})
	return seen
}

// embed gives a history a node of its own.
func embed(h *history) role {
	r := role{Seed: h.seed, Warehouse: filepath.Join(h.dir, "warehouse")}
	n, err := r.start(h.Context())
	h.must(err)
	h.Cleanup(func() { h.must(n.Close()) })
	h.client = n.Client()
	return r
}

func TestHistoriesOfFilesEndAsFromScratch(t *testing.T) {
	seen := each(t, *seeds, func(h *history) { embed(h) })
	if testkit.Fewer(*seeds) >= defaultSeeds {
		seen.wantAll(t)
	}
}

func TestHistoriesOfFilesSurviveKills(t *testing.T) {
	seen := each(t, *seeds/8, func(h *history) {
		doomed := embed(h)
		doomed.File = h.file()
		span := 30 * time.Millisecond
		h.disturb = func(r *random.Rand) {
			p := spawn(h.T, doomed)
			timer := time.AfterFunc(time.Duration(r.Int64N(int64(span))), func() { _ = p.Process.Kill() })
			_ = p.Wait()
			// The span follows a run's length under the machine's load.
			if timer.Stop(); p.ProcessState.ExitCode() == 0 {
				span = span * 2 / 3
			} else {
				span = span * 5 / 4
				h.note("kill")
			}
		}
	})
	if testkit.Fewer(*seeds) >= defaultSeeds {
		seen.want(t, "kill", "reused slices")
	}
}

func TestHistoriesOfFilesOnThreeNodes(t *testing.T) {
	member := role{Seed: 0, Warehouse: t.TempDir(), Secret: rand.Text()}
	member.Join = spawn(t, member).address
	spawn(t, member)
	spawn(t, member)
	c, err := client.Dial(t.Context(), member.Join, client.DialOptions{Secret: member.Secret})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	seen := each(t, *seeds/8, func(h *history) { h.client = c })
	if testkit.Fewer(*seeds) >= defaultSeeds {
		seen.want(t, "reused slices", "three nodes", "the same rows from nodes: 3")
	}
}
