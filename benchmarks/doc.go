// Benchmarks measures Reprise against its targets, with DuckDB as the yardstick. Run it from the top of a clone:
//
//	go -C benchmarks run .
//
// It builds both programs, generates TPC-H into data/ if that is absent, and takes the measures that measures.go lists.
// It prints a table, and writes the figures as JSON and as a chart. Every answer is checked. A failed process or a wrong
// answer ends it, with the figures so far; a missed target is marked in the table. Either way it exits with 1.
package main
