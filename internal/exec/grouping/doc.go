// Package grouping numbers the distinct keys of any number of rows within a memory budget.
//
// It works in rounds. A round takes groups until the budget is used up, and from then on only rows of the groups that
// it has. Other rows go to partitions on disk, each of which is a later round. So all rows of a group meet in one round,
// in the order in which they came, and a heavy key costs no more than a light one.
//
// A round also stops taking groups when its table would be far larger than the processor's cache. The partitions are then in
// memory, for as long as they fit and hold few rows for each group.
//
// It fails when a spill file, the caller's Fold or the caller's pause does.
package grouping
