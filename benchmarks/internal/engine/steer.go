package engine

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// Steering is how long requests to a live run took. Direct updates change one step. Marked ones also change the first step
// after the source, so that a marker travels down from there.
type Steering struct{ Pauses, Direct, Marked []time.Duration }

// Steer runs cmd/steer, which it compiles into the folder bin, on three new one-core nodes.
func (w Workflow) Steer(ctx context.Context, bin string) (times Steering, err error) {
	program, err := build(ctx, bin, ".", "steer", "CGO_ENABLED=0")
	if err != nil {
		return times, err
	}
	c, err := w.engines.StartCluster(ctx, w.warehouse, 1, 1, 1)
	if err != nil {
		return times, err
	}
	out, _, err := Execute(ctx, "", []string{c.secret}, program, c.nodes[0].address, w.path)
	if err == nil {
		err = json.Unmarshal(out, &times)
	}
	_, stopErr := c.Stop()
	return times, errors.Join(err, stopErr)
}
