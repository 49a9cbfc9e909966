package plan

import (
	"errors"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
)

// Logical is a workflow as rewrites see it.
type Logical struct {
	// Nodes come after the nodes that they read. At first there is one for each operator.
	Nodes []Node
	// Moves records the rewrites that have changed the graph, so that another machine can repeat them.
	Moves []Move
}

// Move is what one rule has decided. Each choice is some numbers that the rule gives a meaning to.
type Move struct {
	Rule    string
	Choices [][]int
}

// Node is an operator, or a piece of an operator's work that a rewrite has split off.
type Node struct {
	// Name is the operator's, and Phase tells a piece of it from the rest.
	Name, Phase string
	Inputs      []Edge
	Outputs     []ops.Output
	ops.Properties
	// Visible says that the user can see its outputs, or that they are saved. They must stay exactly as written.
	Visible bool

	// Hints and Projected are set by rewrites. Projected says that a stored output may hold only the needed columns.
	Hints     ops.Hints
	Projected bool

	// Written holds the operator's steps as the workflow states them. The keys of their ports name what its rows mean.
	Written []*Step
	// Settings and Binder give its steps for other hints, or for inputs that have lost their order.
	Settings ops.Settings
	Binder   ops.Binder
	// Recipe is nil unless a rewrite has replaced the Settings, and then describes those.
	Recipe Recipe
	// Part is "" if the node gives the rows that the workflow states for the operator. Otherwise it says what it gives, and
	// its keys come from its own settings and inputs.
	Part string
	// Inner says that its outputs are not the operator's ports, but lie between its steps.
	Inner bool
	// Note tells the user what a rewrite has done to it.
	Note string
	// Remarks are what only Explain tells of it.
	Remarks []string
	// Cleared says that a rewrite has ruled out Hazards, which its steps still reckon with.
	Cleared bool
}

// Edge names an output of a node.
type Edge struct{ Node, Output int }

// Rewrite is a pure function from one logical plan to another that gives the user the same rows.
type Rewrite func(Logical) Logical

// Clone returns a copy whose nodes a rewrite may change, but for the elements of their slices.
func (l Logical) Clone() Logical { return Logical{slices.Clone(l.Nodes), slices.Clip(l.Moves)} }

// Readers returns, for each node, the nodes that read it, once for each input by which they do.
func (l Logical) Readers() [][]int {
	readers := make([][]int, len(l.Nodes))
	for i, n := range l.Nodes {
		for _, in := range n.Inputs {
			readers[in.Node] = append(readers[in.Node], i)
		}
	}
	return readers
}

// Table returns what an output gives.
func (l Logical) Table(at Edge) ops.Table { return l.Nodes[at.Node].Outputs[at.Output].Table }

// IsVolatile reports whether the operator itself may give other rows in each run.
func (n Node) IsVolatile() bool { return n.last().Volatile == n.Name }

// IsStored reports whether a run stores an output whatever reads it.
func (n Node) IsStored(output int) bool {
	save := n.last().Save
	return n.Visible || n.Outputs[output].Blocking || n.Outputs[output].Costly && (save == nil || *save)
}

// IsCostly reports whether the operator runs users' code, or gives rows that are saved because they are slow to make.
func (n Node) IsCostly() bool {
	return n.last().Observed || slices.ContainsFunc(n.Outputs, func(out ops.Output) bool { return out.Costly })
}

// Key returns that of the operator's only port as the workflow states it, or "" if there is none.
func (n Node) Key() string {
	if ports := n.last().Ports; len(ports) == 1 {
		return ports[0].Key
	}
	return ""
}

// last returns the step that has the operator's outputs.
func (n Node) last() *Step { return n.Written[len(n.Written)-1] }

// bind returns the node's steps for some inputs, and what they declare.
func (n Node) bind(inputs []ops.Table, revise func(string)) (steps []ops.Step, properties ops.Properties, problems error) {
	b := n.Binder
	b.Inputs = inputs
	b.Hints = n.Hints
	b.Revise = revise
	b.Report = func(_ ops.Line, problem error) { problems = errors.Join(problems, problem) }
	steps = n.Settings.Bind(&b)
	return steps, b.Properties, problems
}
