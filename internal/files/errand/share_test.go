package errand

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// squaring takes a second for each number, and counts them.
func squaring(count *atomic.Int32) Kind[int, int] {
	return Kind[int, int]{Name: "square", Run: func(_ context.Context, n int) (int, error) {
		count.Add(1)
		time.Sleep(time.Second)
		if n < 0 {
			return 0, errors.New("it is negative")
		}
		return n * n, nil
	}}
}

func nodeOf(s Server) Node {
	return func(ctx context.Context, kind string, task []byte) ([]byte, error) {
		result, _, err := s.Serve(ctx, kind, task)
		return result, err
	}
}

func TestShare(t *testing.T) {
	failing := func(context.Context, string, []byte) ([]byte, error) { return nil, errors.New("it is down") }
	garbling := func(context.Context, string, []byte) ([]byte, error) { return []byte("?"), nil }
	frozen := func(ctx context.Context, _ string, _ []byte) ([]byte, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	for name, c := range map[string]struct {
		unfit []Node
		most  time.Duration
	}{
		"all are well":  {nil, 4 * time.Second},
		"two fail":      {[]Node{failing, garbling}, 5 * time.Second},
		"one is frozen": {[]Node{frozen}, 10 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var here, there atomic.Int32
				began := time.Now()
				got, err := squaring(&here).Share(t.Context(), append(c.unfit, nodeOf(squaring(&there))), []int{0, 1, 2, 3, 4, 5, 6, 7})
				if err != nil || !slices.Equal(got, []int{0, 1, 4, 9, 16, 25, 36, 49}) {
					t.Errorf("got %v, %v", got, err)
				}
				if took := time.Since(began); here.Load()+there.Load() != 8 || there.Load() < 3 || took > c.most {
					t.Errorf("%d tasks ran here and %d there, in %v", here.Load(), there.Load(), took)
				}
			})
		})
	}
}

func TestAnErrorIsFoundAgainHere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var here, there atomic.Int32
		_, err := squaring(&here).Share(t.Context(), []Node{nodeOf(squaring(&there))}, []int{1, -1})
		if err == nil || here.Load() != 2 || there.Load() != 1 {
			t.Errorf("got %v after %d tasks here and %d there", err, here.Load(), there.Load())
		}
	})
}
