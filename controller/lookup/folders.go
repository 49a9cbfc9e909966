package lookup

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/observe"
	pb "github.com/reprise-flow/reprise/proto"
)

// Code in an included file runs in that file's folder, and what it read and wrote is recorded from there. So its results hold when the
// folder moves, or when another workflow includes it. This file holds how executions from several folders are checked together.

// includedViews returns a view from each folder in which the plan has code, but for the workflow's own.
func (p *Planner) includedViews(ctx context.Context) map[string]*observe.View {
	views := map[string]*observe.View{}
	for _, dir := range p.plan.CodeFolders() {
		if dir != string(p.request.Document.Dir) {
			views[dir] = observe.NewView(ctx, dir, p.Catalog)
		}
	}
	return views
}

// viewOf returns the view from the folder of a step's code.
func (c *executionChecker) viewOf(step int) *observe.View {
	return cmp.Or(c.views[c.plan.Steps[step].Dir], c.view)
}

// viewOfExecution is viewOf for the step that an execution is of. If the plan has no such step, it is the workflow's view.
func (c *executionChecker) viewOfExecution(x *pb.Execution) *observe.View {
	if len(c.views) == 0 {
		return c.view
	}
	for i, step := range c.plan.Steps {
		if step.Observed && len(step.Ports) > 0 && step.Ports[0].Key == x.Key {
			return c.viewOf(i)
		}
	}
	return c.view
}

// filesOf returns the files that a step's execution wrote, with paths that mean the same to every view. Each call gives the same pointers.
func (c *executionChecker) filesOf(step int, x *pb.Execution) []*pb.WrittenFile {
	if len(c.views) == 0 {
		return x.GetFiles()
	}
	var files []*pb.WrittenFile
	for _, f := range x.GetFiles() {
		if c.placed[f] == nil {
			c.placed[f] = proto.CloneOf(f)
			c.placed[f].Path = []byte(c.viewOf(step).Place(f))
		}
		files = append(files, c.placed[f])
	}
	return files
}
