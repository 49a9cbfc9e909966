package workflow

import (
	"google.golang.org/protobuf/proto"

	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/plan/rewrite"
)

// This file holds the way from the operators as they are written, through the logical plan, to the steps that run.

// addNode adds an operator whose steps have just been appended to the logical plan. Binder is as it was before Bind.
func (c *compiler) addNode(d *declared, binder ops.Binder, properties ops.Properties, steps int) {
	n := plan.Node{
		Name: d.name, Properties: properties, Written: slices.Clone(c.plan.Steps[len(c.plan.Steps)-steps:]),
		Visible:  d.common.visible(),
		Settings: d.settings, Binder: *quiet(binder), Outputs: c.plan.Steps[len(c.plan.Steps)-1].Outputs,
	}
	for _, ref := range d.inputs {
		n.Inputs = append(n.Inputs, plan.Edge{Node: c.nodes[ref.from], Output: ref.output})
	}
	c.nodes[d] = len(c.plan.Logical.Nodes)
	c.plan.Logical.Nodes = append(c.plan.Logical.Nodes, n)
}

// quiet returns a binder for an operator that has been bound before, and whose key and warnings are known.
func quiet(binder ops.Binder) *ops.Binder {
	binder.Depend = func(string, []byte) {}
	binder.DependOnFolders = binder.Depend
	binder.DependOnForm = func(ops.Form) {}
	binder.Revise = func(string) {}
	binder.Warn = binder.Revise
	return &binder
}

// markUnread marks as visible the nodes with an output that nothing reads, since that is a run's answer.
func markUnread(logical plan.Logical) {
	read := map[plan.Edge]bool{}
	for _, n := range logical.Nodes {
		for _, in := range n.Inputs {
			read[in] = true
		}
	}
	for i, n := range logical.Nodes {
		for output := range n.Outputs {
			logical.Nodes[i].Visible = logical.Nodes[i].Visible || !read[plan.Edge{Node: i, Output: output}]
		}
	}
}

// rewrite replaces the plan as written by the one that runs. Loops know their steps by number, and may read other columns
// in each round, so a workflow with one runs as it is written.
func (c *compiler) rewrite(operators []*declared) (err error) {
	if len(c.options.Rewrites) == 0 || slices.ContainsFunc(operators, func(d *declared) bool { return d.loop != nil }) {
		c.plan.ProjectAsWritten()
		return nil
	}
	markUnread(c.plan.Logical)
	c.plan, err = rewritten(c.plan, c.options.pinned, c.options.Rewrites)
	return err
}

func rewritten(written *plan.Plan, pinned []string, rewrites []plan.Rewrite) (*plan.Plan, error) {
	logical := rewrite.Pin(pinned)(written.Logical)
	for _, rule := range rewrites {
		logical = rule(logical)
	}
	lowered, err := plan.Lower(written, logical)
	if err == nil {
		lowered.Pinned = pinned
	}
	return lowered, err
}

// Pin rewrites a compiled workflow again, so that the plan has the ports of some more operators as they are written.
func Pin(p *plan.Plan, operators []string, rewrites []plan.Rewrite) (*plan.Plan, error) {
	pinned, err := rewritten(p.Written, slices.Concat(p.Pinned, operators), rewrites)
	if err == nil {
		pinned.Job = proto.CloneOf(p.Job)
		addDecisions(pinned.Job, pinned)
	}
	return pinned, err
}
