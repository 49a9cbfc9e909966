// Generate writes the eight TPC-H tables into a new folder, as Snappy Parquet from DuckDB with money as decimal(15,2).
//
//	generate [-scale N] FOLDER
//
// The folder appears complete or not at all. After a failure the program prints the cause and exits with 1.
package main
