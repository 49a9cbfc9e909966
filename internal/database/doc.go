// Package database reads and writes the tables of PostgreSQL, MySQL and SQLite. It knows nothing of operators.
//
// Describing, reading and writing are each written once, over an engine, which holds what differs between the three. Each
// takes a connection and a transaction of its own. Names are always quoted, and values are always sent apart from the SQL.
// No error or name holds a password.
package database
