package worker

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
)

// countedSpare counts those that are open.
type countedSpare struct{ open *int }

func (s countedSpare) Close() { *s.open-- }

func TestSparesAreStartedWhileIdleAndAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shelf, open := &Shelf{}, 0
		start := func() ops.Spare {
			open++
			return countedSpare{&open}
		}
		wantOpen := func(want int) {
			t.Helper()
			time.Sleep(2 * idleTime)
			synctest.Wait()
			if open != want {
				t.Fatalf("%d spares are open, want %d", open, want)
			}
		}
		shelf.occupy(1)
		for range 3 {
			shelf.of("dir", "first").Order(2, start)
		}
		wantOpen(0)
		shelf.occupy(-1)
		wantOpen(2)

		shelf.occupy(1)
		for i := range mostSpares() {
			shelf.of("dir", fmt.Sprint(i)).Order(1, start)
		}
		shelf.occupy(-1)
		wantOpen(mostSpares())
		if shelf.of("dir", "first").Take() != nil || shelf.of("other", "0").Take() != nil {
			t.Error("an operator got a spare that should have gone, or another's")
		}
		shelf.of("dir", "0").Take().Close()
		shelf.Close()
		wantOpen(0)
	})
}
