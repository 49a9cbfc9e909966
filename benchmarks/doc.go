// Benchmarks measures Reprise against its targets, with DuckDB as the yardstick. Run it from the top of a clone:
//
//	go -C benchmarks run .
//
// It builds both programs, generates TPC-H into data/ if that is absent, and runs the workflows in tpch/ and memory/
// as whole processes, alone and on nodes on loopback. Every answer is checked. A failed process or a wrong answer ends
// it at once; a missed target is marked in the table. Either way it exits with 1.
package main
