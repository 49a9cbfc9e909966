// Package agree tests that Reprise and DuckDB give the same answers over awkward values: for random expressions, for
// random workflows and SQL queries, and for the files that Reprise writes.
// It holds only tests.
//
//	go -C benchmarks test ./agree                       # the usual seeds
//	go -C benchmarks test ./agree -seeds 50 -timeout 1h # more
//	go -C benchmarks test ./agree -from 7 -seeds 1      # one again
//	go -C benchmarks test ./agree -run Queries -keep /tmp/queries # and leave the scripts
//
// Expressions are evaluated in this process, so that each row's error can be held against DuckDB's. Workflows are run
// by the built program, and queries by a node in this process. A difference fails the test unless it is named here by
// the row of the manual that lists it.
package agree
