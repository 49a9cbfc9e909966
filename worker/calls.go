package worker

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how a step that calls users' code reaches its run's desk, and how its calls are counted.

// deskOf returns the ops.Env.Desk of a step as it now runs.
func (f *fragment) deskOf(s *stage, step *plan.Step) ops.Desk {
	key := ""
	if step.Remembers() {
		key = f.plan.CallsKey(step)
	}
	return func(ctx context.Context, request *pb.CallsRequest) (*pb.CallsReply, error) {
		request.Run, request.Attempt, request.Step, request.Key = f.order.Ref.Run, f.order.Ref.Attempt, s.task.Step, key
		request.Node = f.Self.Name
		s.calls.began.CompareAndSwap(nil, new(time.Now()))
		return f.Desk(ctx, f.order.Controller, request)
	}
}

// callCounts adds up a step's tallies on one node, since its last progress report.
type callCounts struct {
	called, remembered, setAside atomic.Int64
	// began is when the step first asked its desk, or nil.
	began atomic.Pointer[time.Time]
}

func (c *callCounts) add(t ops.Tally) {
	c.called.Add(int64(t.Called))
	c.remembered.Add(int64(t.Remembered))
	c.setAside.Add(int64(t.SetAside))
}

// moveTo puts the counts in a report, and begins anew.
func (c *callCounts) moveTo(m *pb.StepProgress) {
	m.Calls, m.CallsRemembered, m.RowsSetAside = c.called.Swap(0), c.remembered.Swap(0), c.setAside.Swap(0)
	if began := c.began.Load(); began != nil {
		m.CallingNanos = int64(time.Since(*began))
	}
}
