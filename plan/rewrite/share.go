package rewrite

import (
	"maps"
	"slices"

	"github.com/reprise-flow/reprise/plan"
)

// Share computes a costly table once, if several operators give it. They are known by their keys. Rows that only stream
// from a file are cheaper to make twice than to hand to two readers, which may have to wait for each other.
func Share(large float64) plan.Rewrite {
	return func(l plan.Logical) plan.Logical {
		rows := l.Estimate().Rows
		counts := map[string]int{"": -len(l.Nodes)}
		for _, n := range l.Nodes {
			counts[n.Key()]++
		}
		return move(l, shareRule, nodesWhere(l, func(i int, n plan.Node) bool {
			if counts[n.Key()] < 2 || n.Part != "" || n.Inner {
				return false
			}
			costly := n.Pairing != nil || n.Outputs[0].Blocking || n.Outputs[0].Costly
			return costly && (rows[i] >= large || slices.ContainsFunc(n.Inputs, func(in plan.Edge) bool { return rows[in.Node] >= large }))
		}))
	}
}

// sharing has the nodes that read a twin in place of their inputs.
type sharing struct {
	*plan.Editor
	// reads counts the readers of each output.
	reads map[plan.Edge]int
	// twins gives each of those nodes its twin, and spared the nodes that only it needed.
	twins  map[int]int
	spared map[int][]int
	// gone marks all that were spared.
	gone map[int]bool
}

func share(e *plan.Editor, choices [][]int) {
	s := &sharing{Editor: e, reads: map[plan.Edge]int{}, twins: map[int]int{}, spared: map[int][]int{}, gone: map[int]bool{}}
	for _, n := range e.Nodes {
		for _, in := range n.Inputs {
			s.reads[in]++
		}
	}
	first := map[string]int{}
	for _, c := range choices {
		node, key := c[0], e.Nodes[c[0]].Key()
		if twin, found := first[key]; found && !s.gone[twin] {
			s.redirect(node, twin)
		} else {
			first[key] = node
		}
	}
	for _, node := range slices.Sorted(maps.Keys(s.twins)) {
		from := plan.Edge{Node: s.twins[node]}
		note := "it has the same rows as " + e.Nodes[from.Node].Name
		for _, above := range slices.Sorted(slices.Values(s.spared[node])) {
			e.Nodes[above] = idle(e, e.Nodes[above], from, "its work is done once, for "+e.Nodes[s.twins[node]].Name)
			e.Nodes[above].Part = passedOn
			from = plan.Edge{Node: above}
		}
		e.Nodes[node] = idle(e, e.Nodes[node], from, note)
	}
}

// redirect has a node read its twin, unless that would leave one port of an operator with several unread, and so to be stored.
func (s *sharing) redirect(node, twin int) {
	lost := map[plan.Edge]int{}
	var spared []int
	for todo := slices.Clone(s.Nodes[node].Inputs); len(todo) > 0; todo = todo[1:] {
		at := todo[0]
		lost[at]++
		switch n := s.Nodes[at.Node]; {
		case lost[at] < s.reads[at] || n.Visible || at.Node == twin:
		case len(n.Outputs) > 1:
			return
		default:
			spared = append(spared, at.Node)
			todo = append(todo, n.Inputs...)
		}
	}
	for at, count := range lost {
		s.reads[at] -= count
	}
	for _, above := range spared {
		s.gone[above] = true
		s.spared[node] = append(append(s.spared[node], s.spared[above]...), above)
		delete(s.twins, above)
	}
	s.twins[node] = twin
	s.Nodes[node].Inputs = []plan.Edge{{Node: twin}}
	s.reads[plan.Edge{Node: twin}]++
}
