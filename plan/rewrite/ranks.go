package rewrite

import "github.com/reprise-flow/reprise/plan"

const (
	// mostRanks is the most rows of each partition that a window picks out as they come. It keeps a list that long for each.
	mostRanks = 100
	// spareShare is the largest part of its rows that a window keeps for the sake of a later edit.
	spareShare = 0.01
)

// TopKPerGroup has a window that only numbers rows keep the first of each partition, if all that reads it is filters
// that pass no higher number. Where the partitions are few it keeps a round number, so that its result still serves after
// a small edit of a filter.
func TopKPerGroup(large float64) plan.Rewrite {
	return func(before plan.Logical) plan.Logical {
		after := before.Clone()
		readers := before.Readers()
		estimates := before.Estimate()
		for i, n := range before.Nodes {
			if !n.CanKeepRanks || n.Visible || !(estimates.Most[i] >= large) {
				continue
			}
			ranks := highestPassed(before, readers[i], n.RankColumn)
			round := roundUp(ranks, fewestKept)
			if ranks > 0 && estimates.Counted(n) && float64(round)*estimates.CountedGroups(n) <= spareShare*estimates.Rows[i] {
				ranks = round
			}
			after.Nodes[i].Hints.KeepRanks = ranks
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
