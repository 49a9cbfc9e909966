// Package syntax parses SQL queries and scripts in DuckDB's dialect. It reads their expressions with the parser of package expr.
//
// Parsing stops at the first problem, which is an *expr.Error with its position. Syntax that Reprise lacks is refused by name.
package syntax
