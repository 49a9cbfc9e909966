package cli

import (
	"runtime/debug"
	"testing"
)

func TestMemoryLimitHoldsWhileHugePagesAreAskedFor(t *testing.T) {
	const limit, block = 4 << 30, 64 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	done := make(chan struct{})
	go func() {
		defer close(done)
		useHugePages(block)
	}()
	for {
		select {
		case <-done:
			if got := debug.SetMemoryLimit(-1); got != limit {
				t.Errorf("the limit is left at %d", got)
			}
			return
		default:
			if got := debug.SetMemoryLimit(-1); got > limit+block {
				<-done
				t.Fatalf("the limit was %d", got)
			}
		}
	}
}
