package catalog

import (
	"errors"
	"fmt"
	"sync"
	"testing"
)

func liveRuns(t *testing.T, c *Catalog) []LiveRun {
	t.Helper()
	runs, err := c.LiveRuns(t.Context())
	must(t, err)
	return runs
}

// fallSilent makes it seem that no node has renewed its runs for a long time.
func fallSilent(t *testing.T, c *Catalog) {
	t.Helper()
	must(t, c.exec(t.Context(), "UPDATE live_runs SET renewed_at = 0"))
}

func TestAMigratedCatalogHasABoundedQueueInOrder(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		ctx, w := t.Context(), openWarehouse(t, t.TempDir())
		writeVersion1(t, address, w)
		c := openCatalog(t, address, w.ID())
		enqueue := func(id string, wantAhead int) *Tenure {
			tenure, ahead, err := c.Enqueue(ctx, id, "node", []byte("request"), 2)
			if must(t, err); ahead != wantAhead {
				t.Errorf("%d runs are ahead of %s", ahead, id)
			}
			return tenure
		}
		first := enqueue("z", 0)
		enqueue("y", 1)
		if _, _, err := c.Enqueue(ctx, "x", "node", []byte("request"), 2); !errors.Is(err, ErrQueueFull) {
			t.Errorf("a full queue answers with %v", err)
		}
		must(t, first.End(ctx))
		enqueue("x", 1)
		if got := fmt.Sprint(liveRuns(t, c)); got != "[{y node 0 false} {x node 0 false}]" {
			t.Errorf("the queue is %s", got)
		}
		must(t, first.Catalog().Ledger("flow").Apply(ctx, PruneRuns())) // a run that has ended may still tidy up
		if others := liveRuns(t, openCatalog(t, address, "another warehouse")); others != nil {
			t.Errorf("another warehouse has %v", others)
		}
	})
}

func TestOneNodeTakesOverAndTheLastIsFencedOff(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		ctx, c := t.Context(), openCatalog(t, address, "warehouse")
		old, _, err := c.Enqueue(ctx, "run", "old", []byte("first"), 1)
		must(t, err)
		must(t, old.Catalog().Ledger("flow").Apply(ctx, old.ReplaceRequest([]byte("second"))))
		must(t, old.NoteCancelled(ctx))
		lease := old.Catalog().Ledger("flow").Lease("run")
		must(t, lease.Pin(ctx, someLocation))

		fallSilent(t, c)
		listed := liveRuns(t, c)[0]
		must(t, c.RenewRuns(ctx, "old"))
		if tenure, _, err := c.TakeOver(ctx, listed, "early"); tenure != nil || err != nil || !listed.Silent {
			t.Fatalf("a run whose node spoke up in time was taken: %v", err)
		}

		fallSilent(t, c)
		winners := make(chan *Tenure, 4)
		var group sync.WaitGroup
		for node := range cap(winners) {
			group.Go(func() {
				tenure, left, err := c.TakeOver(ctx, listed, fmt.Sprint(node))
				if err != nil || tenure != nil && (string(left.Request) != "second" || left.Losses != 1 || !left.Cancelled) {
					t.Errorf("node %d inherits %+v: %v", node, left, err)
				}
				if tenure != nil {
					winners <- tenure
				}
			})
		}
		if group.Wait(); len(winners) != 1 {
			t.Fatalf("%d nodes took the run", len(winners))
		}
		wantFenced := func(tenure *Tenure) {
			t.Helper()
			for i, err := range []error{tenure.Check(ctx), tenure.Catalog().Ledger("flow").Apply(ctx, PruneRuns()), tenure.HandOver(ctx), tenure.End(ctx)} {
				if !errors.Is(err, ErrTakenOver) || !tenure.Lost() {
					t.Errorf("call %d of term %d gives %v", i, tenure.Term(), err)
				}
			}
		}
		wantFenced(old)
		wantError(t, lease.Release(ctx), "another node")
		if held, err := c.Leased(ctx, "run"); !held {
			t.Errorf("the run has lost its lease: %v", err)
		}

		second := <-winners
		must(t, second.HandOver(ctx))
		wantFenced(second)
		last, left, err := c.TakeOver(ctx, liveRuns(t, c)[0], "last")
		if must(t, err); last == nil || left.Losses != 1 {
			t.Fatalf("a run that was handed over has %d losses", left.Losses)
		}
		must(t, last.End(ctx))
		wantFenced(old)
	})
}
