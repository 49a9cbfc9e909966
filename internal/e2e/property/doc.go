// Package property holds the end-to-end property test, and no code besides.
//
// Each seed gives a history: a random workflow on one warehouse, which is edited, evicted from, damaged and run again
// with changing worker counts and batch sizes, under all rewrites, none or a random set. Every run's rows are compared with a row-at-a-time oracle, and the steps
// that really started with those that the report calls retained. A run may differ from its plan only by early cut-off.
//
// A failure prints the history and the workflow. To repeat seed 17, or to try many:
//
//	go test ./internal/e2e/property -first 17 -seeds 1
//	go test ./internal/e2e/property -seeds 2000
package property
