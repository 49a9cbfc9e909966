package controller

import (
	"context"
	"time"

	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// request is a message that carries a user's request to the actor, which gives it an id.
type request struct {
	event func(machine.RequestID) machine.Event
	reply chan<- reply
}

type reply struct {
	report *pb.Report
	update *pb.Update
	err    error
}

// Pause returns once no row of the run moves. Like Resume and Update, it needs a run that has been planned.
func (r *Run) Pause(ctx context.Context) (*pb.Report, error) {
	answer := r.ask(ctx, func(id machine.RequestID) machine.Event { return machine.Pause{ID: id} })
	return answer.report, answer.err
}

// Resume undoes Pause.
func (r *Run) Resume(ctx context.Context) (*pb.Report, error) {
	answer := r.ask(ctx, func(id machine.RequestID) machine.Event { return machine.Resume{ID: id} })
	return answer.report, answer.err
}

// Update gives the run the settings of another plan. Once accepted, the change stands even if ctx ends before it is applied.
func (r *Run) Update(ctx context.Context, next *plan.Plan) (*pb.Updated, error) {
	now := time.Now().UnixNano()
	answer := r.ask(ctx, func(id machine.RequestID) machine.Event { return machine.Update{ID: id, Plan: next, UnixNanos: now} })
	return &pb.Updated{Report: answer.report, Update: answer.update}, answer.err
}

// ask sends a request, and waits for its answer or for the end of the run, after which the machine answers nothing.
func (r *Run) ask(ctx context.Context, event func(machine.RequestID) machine.Event) reply {
	replies := make(chan reply, 1)
	r.system.Send(r.pid, request{event, replies})
	select {
	case answer := <-replies:
		return answer
	case <-ctx.Done():
		return reply{err: ctx.Err()}
	case <-r.done:
	}
	if len(replies) > 0 {
		return <-replies
	}
	last, err := r.Next(context.Background(), 0)
	if err != nil {
		return reply{err: err}
	}
	return reply{err: machine.TooLate(last)}
}
