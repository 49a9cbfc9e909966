// Package rewrite owns the rules that make a logical plan cheaper without changing the rows that the user gets. Each is a
// pure function in a file of its own, and reads only the properties that nodes declare. None can fail.
//
// A rewritten operator's result may serve fewer later edits than a whole one. So each rule leaves small tables alone,
// where there is little to gain.
package rewrite

import "github.com/reprise-flow/reprise/plan"

// Large is the estimated number of rows from which a table is worth a rewrite.
const Large = 100_000

// All returns the rules in the order in which they apply, for tables of at least so many rows. Those that change the graph
// come before those that set hints.
func All(large float64) []plan.Rewrite {
	return []plan.Rewrite{
		Share(large), Rescan(large), ClearHazards(large), SharedFilters(large), PushFilters(large), JoinKeys(large), JoinOrder(large),
		TopK(large), TopKPerGroup(large), SkipOrder(large), BuildSide(large), RangeJoin(large), StoredTable(large), Projection(large),
	}
}
