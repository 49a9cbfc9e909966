package rewrite

import "github.com/reprise-flow/reprise/plan"

// mostRanks is the most rows of each partition that a window picks out as they come. It keeps a list that long for each.
const mostRanks = 100

// TopKPerGroup has a window that only numbers rows keep the first of each partition, if all that reads it is filters
// that pass no higher number.
func TopKPerGroup(large float64) plan.Rewrite {
	return func(before plan.Logical) plan.Logical {
		after := before.Clone()
		readers := before.Readers()
		rows := before.Estimate().Most
		for i, n := range before.Nodes {
			if n.CanKeepRanks && !n.Visible && rows[i] >= large {
				after.Nodes[i].Hints.KeepRanks = highestPassed(before, readers[i], n.RankColumn)
			}
		}
		return after
	}
}

// highestPassed returns the least number above which none of some readers passes a row, or 0 if there is none up to mostRanks.
func highestPassed(l plan.Logical, readers []int, column int) int64 {
	highest := int64(1)
	for _, reader := range readers {
		passesAbove := l.Nodes[reader].PassesAbove
		for passesAbove == nil || passesAbove(column, highest) {
			if highest == mostRanks {
				return 0
			}
			highest++
		}
	}
	return highest
}
