package lookup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// executionChecker tells whether the executions of users' code that a saved result comes from still stand: whether all that
// they read is unchanged, and the files that they wrote can be restored.
type executionChecker struct {
	*Planner
	ctx context.Context
	// view is from the workflow's folder, and views from those of the files that it includes.
	view  *observe.View
	views map[string]*observe.View
	// placed holds the answers of filesOf, by the files as their executions have them.
	placed map[*pb.WrittenFile]*pb.WrittenFile
	// changed remembers the answers of change, by the execution's id.
	changed map[string]string
	// saved holds the workflow's results for the plan's keys.
	saved candidates
	// all returns all of the workflow's results, or none if the catalog fails.
	all func() []catalog.Entry
	// replacements holds pairs of a path and a content's hash. See wasReplacement, which fills it.
	replacements map[[2]string]bool
}

func (p *Planner) newExecutionChecker(ctx context.Context, saved candidates) *executionChecker {
	view := observe.NewView(ctx, string(p.request.Document.Dir), p.Catalog)
	all := sync.OnceValue(func() []catalog.Entry {
		entries, _ := p.ledger.Entries(ctx)
		return entries
	})
	return &executionChecker{
		Planner: p, ctx: ctx, view: view, changed: map[string]string{}, saved: saved, all: all,
		views: p.includedViews(ctx), placed: map[*pb.WrittenFile]*pb.WrittenFile{},
	}
}

// change says what has changed of all that a step's execution read, on this node or on another that it ran on, or returns
// "". Found holds that execution and those above it, whose files will have been restored by the time the code would run.
func (c *executionChecker) change(step int, found blueprint.Executions) string {
	x := found[step]
	observed := c.plan.Steps[step].ObservedSteps
	restored := c.view.Differing(c.finalFiles(found, observed[:len(observed)-1]))
	view := c.viewOf(step).For(c.plan.Steps[step].Code).Restored(restored)
	if change := cmp.Or(view.Changed(x.Observations), c.doubt(step, x), c.expired(step, x)); change != "" {
		return change
	}
	if change := c.unrestorable(step, x, view, c.finalFiles(found, observed)); change != "" {
		return change
	}
	request := view.CheckRequest(x.Observations, restored)
	for _, m := range c.Cluster.Members() {
		if m.Id == c.Cluster.Self().Id || !slices.Contains(x.Nodes, m.Name) {
			continue
		}
		// A node that does not answer is about to be given up, and would have no part in a new execution.
		if checked, _ := c.Cluster.Check(c.ctx, m, request); checked.GetChange() != "" {
			return fmt.Sprintf("%s on node %s", checked.Change, m.Name)
		}
	}
	return ""
}

// check returns the executions that a result of a step carries. If one no longer stands, it returns its step and why not.
func (c *executionChecker) check(step *plan.Step, carried []*pb.Execution) (_ blueprint.Executions, stale int, why string) {
	found := blueprint.Executions{}
	for _, observed := range step.ObservedSteps {
		i := slices.IndexFunc(carried, func(x *pb.Execution) bool { return x.Key == c.plan.Steps[observed].Ports[0].Key })
		if i < 0 {
			return nil, observed, "nothing is recorded of what it read"
		}
		x := concealed(carried[i], c.plan.Steps[observed].Code)
		found[observed] = x
		if _, known := c.changed[x.Id]; !known {
			c.changed[x.Id] = c.change(observed, found)
		}
		if c.changed[x.Id] != "" {
			return nil, observed, c.changed[x.Id]
		}
	}
	return found, 0, ""
}

// concealed returns an execution as new results may carry it. It may be from before a variable was named a secret.
func concealed(x *pb.Execution, code observe.Code) *pb.Execution {
	if len(code.Secrets) > 0 {
		x = proto.CloneOf(x)
		x.Observations = code.Conceal(x.Observations)
	}
	return x
}

// oneExecution keeps a run from combining two executions of a step. Among the results that a skeleton uses, it chooses
// one execution for each observed step. It also returns the ports whose results come from another, each with that step.
func oneExecution(skeleton *region.Skeleton, carried map[region.Port]blueprint.Executions) (shared blueprint.Executions, others map[region.Port]int) {
	shared = blueprint.Executions{}
	others = map[region.Port]int{}
	var used []region.Port
	for step := range skeleton.Plan.Steps {
		for _, port := range skeleton.Plan.Ports(step) {
			if skeleton.Needed[port] && skeleton.Saved(port) {
				used = append(used, port)
			}
		}
	}
	for _, port := range used {
		for observed, x := range carried[port] {
			if rival := shared[observed]; rival == nil || prefer(x, rival, carried[region.Port{Step: observed}][observed]) {
				shared[observed] = x
			}
		}
	}
	for _, port := range used {
		for observed, x := range carried[port] {
			if skeleton.Retained[observed] || x.Id != shared[observed].Id {
				others[port] = max(others[port], observed)
			}
		}
	}
	return shared, others
}

// prefer reports whether an execution is a better choice than a rival. Best is the one of the step's own saved result,
// from which the results below can be made again without running the code. Otherwise the newer one wins.
func prefer(x, rival, own *pb.Execution) bool {
	return x.Id == own.GetId() || rival.Id != own.GetId() && x.Id > rival.Id
}

// ReadsHaveChanged reports whether a file that some executions of code in a folder read on this node has changed since. Files that the
// executions wrote themselves do not count.
func (p *Planner) ReadsHaveChanged(ctx context.Context, dir string, executions []*pb.Execution) bool {
	var read []*pb.Observation
	written := map[string]bool{}
	for _, x := range executions {
		if slices.Contains(x.GetNodes(), p.Cluster.Self().Name) {
			read = append(read, x.Observations...)
		}
		for _, f := range x.GetFiles() {
			written[string(f.Path)] = true
		}
	}
	read = slices.DeleteFunc(read, func(o *pb.Observation) bool {
		return o.Unsettled || o.Written || written[string(o.Name)] || !observe.Kind(o.Kind).IsData()
	})
	return len(read) > 0 && observe.NewView(ctx, dir, p.Catalog).Changed(read) != ""
}
