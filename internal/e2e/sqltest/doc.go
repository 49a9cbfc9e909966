// Package sqltest runs SQL scripts and sql operators on a node: their answers, their errors, and what an edit reuses.
// The module benchmarks holds random queries to DuckDB's answers.
package sqltest
