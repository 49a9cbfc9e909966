// Package engine builds Reprise, DuckDB and the data generator as programs, and runs and measures them as whole
// processes. It expects the current folder to be the top of the benchmarks module.
//
// A process that does not exit with 0 is an error, which holds its command line and its standard error.
package engine
