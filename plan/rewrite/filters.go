package rewrite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/rowwise"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
)

// farthest is the most nodes that a conjunct passes, which keeps planning linear in the length of a workflow.
const farthest = 64

// PushFilters tests each conjunct of a filter, and of a join's condition, above the joins and unions of large tables that
// it can pass and, if it keeps few rows, above blocking operators too. It passes nothing that the user can see, that another
// node reads, that is saved or that can fail.
func PushFilters(large float64) plan.Rewrite {
	return func(l plan.Logical) plan.Logical {
		estimates := l.Estimate()
		largest := largestInputs(l, estimates)
		choices := nodesWhere(l, func(i int, n plan.Node) bool { return largest[i] >= large && n.Conjuncts != nil })
		if blocking := worthPassing(l, estimates, large); choices != nil && blocking != nil {
			for i, c := range choices {
				choices[i] = append(c, selectiveConjuncts(l.Nodes[c[0]], estimates)...)
			}
			choices = append(choices, blocking...)
		}
		return move(l, filtersRule, choices)
	}
}

// largestInputs returns the rows of the largest table that flows into each node, and is not grouped on the way.
func largestInputs(l plan.Logical, estimates *plan.Estimates) []float64 {
	largest := slices.Clone(estimates.Rows)
	for i, n := range l.Nodes {
		for _, in := range n.Inputs {
			if n.Copies != nil && !n.Groups && largest[in.Node] > largest[i] {
				largest[i] = largest[in.Node]
			}
		}
	}
	return largest
}

// condition is a conjunct on its way up, over the columns of the output that it has reached.
type condition struct {
	tree *expr.Node
	// owner is the node that it came from, and passed counts those that it has passed.
	owner, passed int
	// selective says that it keeps few enough rows to pass a blocking node.
	selective bool
}

// inlet is an input of a node.
type inlet struct{ node, input int }

type pusher struct {
	*plan.Editor
	readers [][]int
	// landed has the conditions that are to be tested just before an inlet, and merged those that a join is to add to its own.
	landed map[inlet][]condition
	merged map[int][]condition
	// chosen has the numbers that follow each node in its choice.
	chosen map[int][]int
	// remarks says, by owner, how far conditions have come and what has held them back.
	remarks map[int][]string
}

// pushFilters takes choices of a filter or join and the places of its selective conjuncts, or of a blocking node that those may pass.
func pushFilters(e *plan.Editor, choices [][]int) {
	p := &pusher{
		Editor: e, readers: e.Readers(), landed: map[inlet][]condition{}, merged: map[int][]condition{},
		chosen: map[int][]int{}, remarks: map[int][]string{},
	}
	for _, c := range choices {
		p.chosen[c[0]] = c[1:]
	}
	for i, n := range slices.Backward(e.Nodes) {
		_, chosen := p.chosen[i]
		switch {
		case n.IsVolatile():
		case n.Pairing != nil && (chosen || p.merged[i] != nil):
			p.pushFromJoin(i)
		case chosen && n.Conjuncts != nil:
			p.pushFromFilter(i)
		}
		for input := range n.Inputs {
			p.insertFilters(inlet{i, input})
		}
	}
	for node, remarks := range p.remarks {
		p.Nodes[node].Remarks = slices.Concat(p.Nodes[node].Remarks, remarks)
	}
}

func (p *pusher) remark(owner int, format string, args ...any) {
	if remark := fmt.Sprintf(format, args...); !slices.Contains(p.remarks[owner], remark) {
		p.remarks[owner] = append(p.remarks[owner], remark)
	}
}

// remarkOnHazard names the first of a node's own conjuncts that can fail, if that keeps others in place.
func (p *pusher) remarkOnHazard(node int) {
	n := p.Nodes[node]
	at := slices.IndexFunc(n.Conjuncts, func(c ops.Conjunct) bool { return c.Bound.CanFail() })
	switch {
	case at < 0 || !n.CanFail():
	case n.Pairing != nil:
		p.remark(node, "`%s` can fail, so the whole condition stays here", n.Conjuncts[at].Tree)
	case at < len(n.Conjuncts)-1:
		p.remark(node, "`%s` can fail, so it stays here, and so does all after it", n.Conjuncts[at].Tree)
	default:
		p.remark(node, "`%s` can fail, so it stays here", n.Conjuncts[at].Tree)
	}
}

func (p *pusher) pushFromFilter(node int) {
	n := p.Nodes[node]
	p.remarkOnHazard(node)
	var left []*expr.Node
	for at, c := range n.Conjuncts {
		if !c.Movable || !p.pass(n.Inputs[0], condition{tree: c.Tree, owner: node, selective: slices.Contains(p.chosen[node], at)}) {
			left = append(left, c.Tree)
		}
	}
	switch len(left) {
	case len(n.Conjuncts):
	case 0:
		p.Nodes[node] = idle(p.Editor, n, n.Inputs[0], "its condition is tested further up")
	default:
		n.Note = "a part of its condition is tested further up"
		p.Nodes[node] = p.Doing(n, filtering(left), n.Inputs...)
	}
}

func filtering(conjuncts []*expr.Node) plan.Work {
	where := expr.And(conjuncts)
	return plan.Work{Settings: rowwise.Where(where), Shape: "filter", Where: where}
}

// pass has a condition on an output tested above the nearest join, union or blocking node, or in that join. It moves nothing
// and returns false if there is none that it can reach.
func (p *pusher) pass(at plan.Edge, c condition) (passed bool) {
	n := p.Nodes[at.Node]
	if !p.mayPass(at.Node, c) {
		return false
	}
	above := p.overInputs(n, c)
	if n.LooksUp {
		above = above[:1] // without some rows of another input, it would find others in their place
	}
	switch {
	case n.Pairing == nil && slices.ContainsFunc(above, func(c condition) bool { return c.tree == nil }):
	case n.Outputs[0].Blocking && !dropsWholeGroups(p.Logical, n, above[0]):
	case n.CanFail():
		p.remark(c.owner, "`%s` stays below %s, whose %s can fail", c.tree, n.Name, n.Hazards[0].What)
	case n.Pairing != nil:
		passed = p.passJoin(at.Node, c)
	case n.RowWise && !hidesReader(p.Logical, n):
		passed = p.pass(n.Inputs[0], above[0])
	default:
		for input := range above {
			p.push(inlet{at.Node, input}, above[input])
		}
		passed = true
	}
	if passed {
		p.Nodes[at.Node].Part = "the rows that " + p.Nodes[c.owner].Name + " can use"
	}
	if passed && n.Outputs[0].Blocking {
		p.remark(c.owner, "`%s` keeps few rows, so it passes %s", c.tree, n.Name)
	}
	return passed
}

// hidesReader reports whether a row-wise node keeps its source from skipping rows for a filter below, although it cannot fail.
// Its step does not know that its hazards have been cleared, so the filter must move above it.
func hidesReader(l plan.Logical, n plan.Node) bool { return n.Cleared && rereads(l, n) }

// mayPass reports whether a node may be left without the rows that a condition drops.
func (p *pusher) mayPass(node int, c condition) bool {
	n := p.Nodes[node]
	if n.Copies == nil || n.Visible || n.IsVolatile() || len(p.readers[node]) != 1 || c.passed == farthest {
		return false
	}
	_, chosen := p.chosen[node]
	return !n.IsStored(0) || chosen && c.selective
}

// overInputs returns a condition on a node's output as one on each of its inputs.
func (p *pusher) overInputs(n plan.Node, c condition) []condition {
	above := make([]condition, len(n.Inputs))
	for input, copies := range n.Copies {
		above[input] = p.over(n.Inputs[input], c, n.Outputs[0].Schema, func(column int) int { return copies[column] })
	}
	return above
}

// passJoin has a condition tested on the sides that it reads, or else in an inner join itself. An outer join is first spared
// the rows without a match that the condition would drop.
func (p *pusher) passJoin(node int, c condition) (passed bool) {
	n := p.Nodes[node]
	if pairing := narrowed(p.Logical, n, c.tree); pairing != n.Pairing {
		n = asKind(p.Editor, n, *pairing)
		n.Hazards = nil // it had none left
	}
	for side, above := range p.overInputs(n, c) {
		// Where the other side's rows come out without a match, this one's columns are null for want of a row.
		if above.tree != nil && !n.Pairing.KeepsUnmatched(1-side) {
			p.push(inlet{node, side}, above)
			passed = true
		}
	}
	if !passed && n.Pairing.IsInner() {
		p.merged[node] = append(p.merged[node], c)
		passed = true
	}
	if passed {
		p.Nodes[node] = n
	}
	return passed
}

// over returns a condition on a schema as one on an output, or one without a tree if a column that it reads has no origin there.
func (p *pusher) over(at plan.Edge, c condition, schema vec.Schema, origin func(column int) int) condition {
	target := p.Table(at).Schema
	if slices.ContainsFunc(c.tree.Columns(schema), func(column int) bool { return origin(column) == ops.Made || origin(column) >= len(target) }) {
		return condition{}
	}
	c.tree = c.tree.Renamed(schema, func(column int) string { return target[origin(column)].Name })
	c.passed++
	return c
}

// push has a condition tested before an inlet, as far up as it can get.
func (p *pusher) push(to inlet, c condition) {
	if !p.pass(p.Nodes[to.node].Inputs[to.input], c) {
		p.landed[to] = append(p.landed[to], c)
	}
}

// pushFromJoin moves those conjuncts of a join's condition that read one side to that side. Of an OR over both sides, which
// stays, each side is given what follows for it.
func (p *pusher) pushFromJoin(node int) {
	n := p.Nodes[node]
	p.remarkOnHazard(node)
	var all []condition
	for _, c := range n.Conjuncts {
		if !c.Movable || n.CanFail() {
			all = nil
			break
		}
		all = append(all, condition{tree: c.Tree, owner: node})
	}
	var where []*expr.Node
	for _, c := range n.Conjuncts[len(all):] {
		where = append(where, c.Tree)
	}
	for _, c := range append(all, p.merged[node]...) {
		if !p.pushToSides(node, c) {
			where = append(where, c.tree)
		}
	}
	if len(where) < len(n.Conjuncts) || p.merged[node] != nil {
		p.Nodes[node] = p.Doing(n, joining(*n.Pairing, where), n.Inputs...)
	}
}

// pushToSides reports whether the join no longer has to test a conjunct of its condition.
func (p *pusher) pushToSides(node int, c condition) bool {
	n := p.Nodes[node]
	for side, in := range n.Inputs {
		if n.Pairing.KeepsUnmatched(side) {
			continue
		}
		onSide := func(tree *expr.Node) condition {
			return p.over(in, condition{tree, c.owner, c.passed, c.selective && tree == c.tree}, n.Pairing.Pair, func(column int) int { return n.Pairing.Origins[column][side] })
		}
		if whole := onSide(c.tree); whole.tree != nil {
			p.push(inlet{node, side}, whole)
			return true
		}
		implied := c.tree.Implied(func(part *expr.Node) bool { return onSide(part).tree != nil })
		if implied != nil && implied.Columns(n.Pairing.Pair) != nil {
			p.push(inlet{node, side}, onSide(implied))
		}
	}
	return false
}

// insertFilters puts a filter before an inlet for each operator that has conditions there.
func (p *pusher) insertFilters(to inlet) {
	landed := p.landed[to]
	slices.SortStableFunc(landed, func(a, b condition) int { return cmp.Compare(a.owner, b.owner) })
	from := p.Nodes[to.node].Inputs[to.input]
	table := p.Nodes[from.Node].Name
	var conjuncts []*expr.Node
	for i, c := range landed {
		conjuncts = append(conjuncts, c.tree)
		if i+1 < len(landed) && landed[i+1].owner == c.owner {
			continue
		}
		n := p.Nodes[c.owner]
		n.Phase = "on_" + table
		n.Inner = true
		n.Visible = false
		n.Part = "the rows of " + table + " that it can use"
		n.Note = "its condition on " + table + " is tested early"
		from = p.Add(p.Doing(n, filtering(conjuncts), from))
		conjuncts = nil
		p.Rewire(to.node, to.input, from)
	}
}
