// Package slicetest holds the property test of runs over changing files, and no code besides.
//
// Each seed gives a history: a random workflow over folders of files, which are added, changed, grown, cut, renamed and removed,
// and gain columns and wider types, between edits and evictions. Every run is compared with one from scratch. In a third of the
// histories all work can be done in slices, and no run may read more rows than the changed files have.
//
// A failure prints the history and the workflow. To repeat seed 17, or to try many:
//
//	go test ./internal/e2e/slicetest -first 17 -seeds 1
//	go test ./internal/e2e/slicetest -seeds 2000
package slicetest
