package rewrite

import (
	"slices"

	"github.com/reprise-flow/reprise/plan"
)

// Rescan reads a large columnar file again for each join that it streams into. One scan for all of its readers would have
// to be stored, since they run at different times, and could leave out no row and no column that any of them needs.
func Rescan(large float64) plan.Rewrite {
	return func(l plan.Logical) plan.Logical {
		rows, readers := l.Estimate().Rows, l.Readers()
		joined := make([]bool, len(l.Nodes))
		for i, n := range slices.Backward(l.Nodes) {
			joined[i] = n.Pairing != nil || n.RowWise && slices.ContainsFunc(readers[i], func(reader int) bool { return joined[reader] })
		}
		var choices [][]int
		taken := make([]int, len(l.Nodes))
		for i, n := range slices.Backward(l.Nodes) {
			for input, in := range slices.Backward(n.Inputs) {
				source := l.Nodes[in.Node]
				if joined[i] && source.Rereadable && !source.Visible && !source.IsVolatile() && rows[in.Node] >= large && taken[in.Node]+1 < len(readers[in.Node]) {
					taken[in.Node]++
					choices = append(choices, []int{i, input})
				}
			}
		}
		return move(l, rescanRule, choices)
	}
}

// rescan takes choices of a node and one of its inputs.
func rescan(e *plan.Editor, choices [][]int) {
	for _, c := range choices {
		reader := e.Nodes[c[0]]
		again := e.Nodes[reader.Inputs[c[1]].Node]
		again.Phase = "for_" + reader.Name
		again.Inner = true
		again.Note = "it is read again"
		e.Rewire(c[0], c[1], e.Add(again))
	}
}
