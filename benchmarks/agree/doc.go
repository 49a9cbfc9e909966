// Package agree tests that Reprise and DuckDB give the same answers over awkward values: for random expressions, for
// random workflows, and for the files that Reprise writes. It holds only tests.
//
//	go -C benchmarks test ./agree                       # the usual seeds
//	go -C benchmarks test ./agree -seeds 50 -timeout 1h # more
//	go -C benchmarks test ./agree -from 7 -seeds 1      # one again
//
// Expressions are evaluated in this process, so that each row's error can be held against DuckDB's. Workflows are run
// by the built program. A difference fails the test unless it is named here by the row of the manual that lists it.
package agree
