// Duckdb is the least process that answers one query with DuckDB. It is what Reprise is timed against.
//
//	duckdb -threads N -data FOLDER FILE.sql
//
// The table NAME is FOLDER/NAME.parquet. The answer goes to standard output as the JSON of an answer.Table.
// After a failure the program prints the cause and exits with 1.
package main
