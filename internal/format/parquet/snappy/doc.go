// Package snappy decompresses Snappy blocks, which takes a fifth of the time of a typical query on Parquet files.
//
// Pages of numbers and short text compress to elements of a few bytes, whose kinds follow no pattern that a processor
// could predict. So on amd64 a loop decodes them without branching on the kind. A block that the loop does not take to
// its exact end goes to klauspost/compress, as all do on other processors, and every error comes from there.
package snappy
