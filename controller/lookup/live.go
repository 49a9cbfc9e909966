package lookup

import (
	"strings"
	"time"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/observe"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how long what the network and the clock answered users' code is reused.

// expired says why a step's execution is too old to be reused, or returns "". The run's own executions never are, so
// that a run which plans again does not ask again.
func (p *Planner) expired(step int, x *pb.Execution) string {
	if p.isOwn(x) {
		return ""
	}
	return p.plan.Steps[step].Refresh.Expired(x.Observations, time.Now())
}

// isOwn reports whether an execution is of this run.
func (p *Planner) isOwn(x *pb.Execution) bool { return strings.HasPrefix(x.Id, p.request.Run+"/") }

// addAges adds to the reason of each of some skipped steps how old the answers are that it keeps.
func (p *Planner) addAges(b *blueprint.Blueprint, skipped func(step int) bool) {
	for step, x := range b.Reused {
		if age := observe.Age(x.Observations, time.Now()); age != "" && skipped(step) && !p.isOwn(x) {
			b.Reasons[step] += "; " + age
		}
	}
}
