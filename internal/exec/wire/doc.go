// Package wire encodes batches for the way between nodes, in as few bytes as is quick.
//
// Integers are sent as their distances from the least of them, in the fewest whole bytes. Text keeps a dictionary that is small,
// and is compressed with S2 for as long as that pays. A column that a batch has twice is sent once.
//
// All nodes run one version and trust each other, so the format has neither a version nor a checksum. Decoding bytes that were
// not encoded here may panic.
package wire
