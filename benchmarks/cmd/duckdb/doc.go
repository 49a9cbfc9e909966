// Duckdb is the least process that runs SQL scripts with DuckDB. It is what Reprise is timed against.
//
//	duckdb -threads N -data FOLDER [-format csv] [-python INTERPRETER] FILE.sql...
//
// The table NAME is FOLDER/NAME.parquet, or NAME.csv with its types detected, until a script creates one of that name.
// The scripts share a database in memory, and each runs in its own folder. A statement ends with a semicolon at the end of
// a line. As .shell does in DuckDB's own program, ".python ARGUMENTS;" runs Python, with the variable THREADS set.
//
// The answer of each statement but create, copy, attach and detach goes to standard output, as the JSON of an
// answer.Table. After a failure the program prints the cause and exits with 1.
package main
