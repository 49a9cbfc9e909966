package plan

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// Editor is a logical plan whose graph a rewrite is changing. Until Done, its nodes keep their numbers and are in no order.
type Editor struct {
	Logical
	// given counts the nodes that it began with.
	given   int
	dropped map[int]bool
}

// Edit begins to change a copy of the plan.
func (l Logical) Edit() *Editor {
	return &Editor{Logical: l.Clone(), given: len(l.Nodes), dropped: map[int]bool{}}
}

// Add adds a node, and returns its output.
func (e *Editor) Add(n Node) Edge {
	e.Nodes = append(e.Nodes, n)
	return Edge{Node: len(e.Nodes) - 1}
}

// Drop removes a node that nothing reads any more.
func (e *Editor) Drop(node int) { e.dropped[node] = true }

// Replace puts a node that was added, and that nothing reads, in the place of another, even of one that was dropped.
func (e *Editor) Replace(node, added int) {
	e.Nodes[node] = e.Nodes[added]
	delete(e.dropped, node)
}

// Rewire has an input of a node read another output, which has the same columns.
func (e *Editor) Rewire(node, input int, from Edge) {
	e.Nodes[node].Inputs = slices.Clone(e.Nodes[node].Inputs)
	e.Nodes[node].Inputs[input] = from
}

// Work is what a rewrite has a node do, in place of what its operator's settings say.
type Work struct {
	Settings ops.Settings
	// Shape and Where, which may be nil, stand for the settings in a key. Together they must tell all that the rows depend on.
	Shape string
	Where *expr.Node
}

// Doing returns a node that is like another, but does some other work on other inputs.
func (e *Editor) Doing(n Node, work Work, inputs ...Edge) Node {
	n.Settings = work.Settings
	n.Inputs = inputs
	n.Recipe = append(n.last().Settings.only(KindVersion), Ingredient{Kind: KindRewrite, Name: rebuilt, Value: work.Shape})
	if work.Where != nil {
		n.Recipe = append(n.Recipe, Ingredient{Kind: KindSetting, Name: "where", Value: work.Where.String()})
		for _, name := range work.Where.Params() {
			n.Recipe = append(n.Recipe, Ingredient{Kind: KindParam, Name: name, Value: n.Binder.Param(name), Note: "where"})
		}
	}
	var tables []ops.Table
	for _, in := range inputs {
		tables = append(tables, e.Table(in))
	}
	// Lowering binds the node again, and reports any problem.
	steps, properties, _ := n.bind(tables, func(revision string) {
		n.Recipe = append(n.Recipe, Ingredient{Kind: KindRevision, Value: revision})
	})
	n.Properties = properties
	n.Outputs = steps[len(steps)-1].Outputs
	return n
}

// Done returns the plan with its nodes in order again, and records the move that has led to it.
func (e *Editor) Done(move Move) Logical {
	done := Logical{Moves: append(e.Moves, move)}
	places := map[int]int{}
	var place func(node int) int
	place = func(node int) int {
		if at, placed := places[node]; placed {
			return at
		}
		n := e.Nodes[node]
		n.Inputs = slices.Clone(n.Inputs)
		for i, in := range n.Inputs {
			n.Inputs[i].Node = place(in.Node)
		}
		places[node] = len(done.Nodes)
		done.Nodes = append(done.Nodes, n)
		return places[node]
	}
	for node := range e.given {
		if !e.dropped[node] {
			place(node)
		}
	}
	return done
}
