package calldesk

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/time/rate"

	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// limits reports whether a step must ask before each call.
func (d *Desk) limits(step *plan.Step) bool {
	return d.request.MaxCalls != nil || d.onlyVerifies(step) || step.Calls != nil && step.Calls.PerSecond > 0
}

func (d *Desk) onlyVerifies(step *plan.Step) bool {
	return d.request.Verify && !d.request.VerifyCalls && step.Remembers()
}

// admit tells how long a call for some rows must wait, or why it may not be made.
func (d *Desk) admit(ctx context.Context, index int32, step *plan.Step, rows int64) (*pb.CallsReply, error) {
	if d.onlyVerifies(step) {
		saved, err := d.planner.Ledger().Lookup(ctx, step.Ports[0].Keys())
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(saved, usedNetwork) || d.recallsNetwork(step) {
			return &pb.CallsReply{Refusal: "--verify would have to make calls that use the network and are not remembered; use --verify-calls to allow that"}, nil
		}
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if most := d.request.MaxCalls; most != nil && d.admitted+rows > *most {
		refusal := fmt.Sprintf("it stopped after the run had made %s, since more would pass --max-calls %d", english.Plural(int(d.admitted), "new call", ""), *most)
		if rows > max(*most, 1) {
			refusal += fmt.Sprintf("; its next batch alone has %d rows, so raise that limit or set a lower batch_size", rows)
		} else if step.Remembers() && !d.request.NoCache {
			refusal += "; run again to go on from there"
		}
		return &pb.CallsReply{Refusal: refusal}, nil
	}
	d.admitted += rows
	if step.Calls == nil || step.Calls.PerSecond == 0 {
		return &pb.CallsReply{}, nil
	}
	if d.rates[index] == nil {
		d.rates[index] = rate.NewLimiter(rate.Limit(step.Calls.PerSecond), 1)
	}
	d.rates[index].SetLimit(rate.Limit(step.Calls.PerSecond)) // an update may have changed it
	return &pb.CallsReply{WaitNanos: int64(d.rates[index].Reserve().Delay())}, nil
}

// recallsNetwork reports whether some earlier calls of a step used the network, also if their outcomes no longer hold.
func (d *Desk) recallsNetwork(step *plan.Step) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, b := range d.books {
		if b.step.ID == step.ID && b.usedNetwork.Load() {
			return true
		}
	}
	return false
}

// usedNetwork reports whether the code of a saved result's own step did.
func usedNetwork(e catalog.Entry) bool {
	return len(e.Executions) > 0 && observe.UsedNetwork(e.Executions[len(e.Executions)-1].Observations)
}
