// Package untyped reads rows that carry their own names and types, as a function with `adds: auto` or `returns: auto` gives them.
// Learn finds the columns that hold all of a result's rows, and an Unpacker fills those.
//
// bridge/untyped.py writes the rows. They are stored in results and in remembered calls, so their spelling must not change.
package untyped
