package client

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	pb "github.com/reprise-flow/reprise/proto"
)

// flaky is a node with one quiet run, behind a connection that is down for a stretch of every ten seconds.
type flaky struct {
	Service
	began     time.Time
	down      time.Duration
	cancelled chan struct{}
}

const period = 10 * time.Second

func (f *flaky) phase() time.Duration { return time.Since(f.began) % period }

func (f *flaky) Follow(_ context.Context, request *pb.FollowRequest) (*pb.Report, error) {
	if f.phase() < f.down {
		return nil, pb.Unavailablef("cut")
	}
	if request.Seen == 0 {
		return &pb.Report{Run: "r", Version: 1, State: pb.RunState_RUN_STATE_RUNNING}, nil
	}
	select {
	case <-f.cancelled:
		return &pb.Report{Run: "r", Version: 2, State: pb.RunState_RUN_STATE_CANCELLED}, nil
	case <-time.After(period - f.phase()):
		return nil, pb.Unavailablef("cut")
	}
}

func (f *flaky) Cancel(context.Context, *pb.RunName) (*pb.Nothing, error) {
	if f.phase() < f.down {
		return nil, pb.Unavailablef("cut")
	}
	close(f.cancelled)
	return &pb.Nothing{}, nil
}

func TestBreaksInTheConnection(t *testing.T) {
	for down, outlasted := range map[time.Duration]bool{time.Second: true, 2 * patience: false} {
		synctest.Test(t, func(t *testing.T) {
			run := New(&flaky{began: time.Now().Add(-down), down: down, cancelled: make(chan struct{})}).Attach("r")
			// The context ends in the middle of the third break.
			ctx, cancel := context.WithTimeout(t.Context(), 3*period-down/2)
			defer cancel()
			defer run.CancelWith(ctx)()
			_, err := run.Wait(t.Context())
			if outlasted && !errors.Is(err, ErrCancelled) || !outlasted && (!unavailable(err) || !strings.Contains(err.Error(), "lost the node")) {
				t.Errorf("breaks of %s gave %v", down, err)
			}
		})
	}
}
