package rewrite

import (
	"math"
	"slices"

	"github.com/reprise-flow/reprise/plan"
)

const (
	// mostKept is the most rows that a sort picks out as they come. For more, sorting all of them is as quick.
	mostKept = 64 << 10
	// fewestKept is so few that most parts of a large file have no row that is ever among them.
	fewestKept = 10
)

// TopK has a sort keep only its first rows, if all that reads it is limits, directly or through operators that keep every
// row. It keeps a round number of them, from a hundredth of large on, so that its result still serves after a small edit of a limit.
// A table that could be large counts as large, since much is lost if it is, and little if it is not.
// Right below a source that is quick to read again it keeps fewer, since that decodes its other columns only for those.
func TopK(large float64) plan.Rewrite {
	return func(before plan.Logical) plan.Logical {
		after := before.Clone()
		readers := before.Readers()
		rows := before.Estimate().Most
		// wanted has how many of each node's first rows can reach the user.
		wanted := make([]int64, len(before.Nodes))
		for i, n := range slices.Backward(before.Nodes) {
			for _, reader := range readers[i] {
				wanted[i] = max(wanted[i], readOf(before.Nodes[reader], wanted[reader]))
			}
			if n.Visible {
				wanted[i] = math.MaxInt64
			}
			if n.CanKeepFirst && wanted[i] <= mostKept && rows[i] >= large {
				least := int64(large / 100)
				if rereads(before, n) {
					least = min(least, fewestKept)
				}
				after.Nodes[i].Hints.KeepFirst = roundUp(wanted[i], least)
			}
		}
		return after
	}
}

// rereads reports whether a node's input comes from a Rereadable source, directly or through row-wise operators.
func rereads(l plan.Logical, n plan.Node) bool {
	n = l.Nodes[n.Inputs[0].Node]
	for n.RowWise {
		n = l.Nodes[n.Inputs[0].Node]
	}
	return n.Rereadable
}

// roundUp returns the first of least, ten times that and so on that holds the wanted rows, but no more than mostKept.
func roundUp(wanted, least int64) int64 {
	if least == 0 {
		return wanted
	}
	for least < wanted {
		least *= 10
	}
	return min(least, mostKept)
}

// readOf returns how many of its input's first rows a node needs, to give so many of its own.
func readOf(n plan.Node, wanted int64) int64 {
	switch {
	case n.ReadsFirst > 0:
		return n.ReadsFirst
	case n.KeepsRows:
		return wanted
	}
	return math.MaxInt64
}
