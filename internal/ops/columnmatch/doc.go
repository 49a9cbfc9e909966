// Package columnmatch owns how the columns of several tables are matched by name, for a reader of many files and for
// union. A column continues the earlier one of exactly its name, or else the only one whose name differs just in case.
// It also tells apart the names that repeat in one table. Nothing in it fails.
package columnmatch
