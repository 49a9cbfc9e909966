// Package join owns the hash join. Its build step stores the right input, so that it can be reused while the left is
// edited; its probe step indexes those rows once for all of its workers, and streams the left input past them. If they
// do not fit in memory, it divides both sides among partitions on disk, and joins one pair of those at a time.
// A mirrored join has its inputs the other way round. If it is a semi or anti join, the streamed rows only mark the
// table's, and a sweep of the table gives the result. An as-of join has the same build step, and a probe that sorts.
// On a cluster, each node either has the whole table or joins the rows whose keys hash to it.
//
// It fails when a key does not fit the two sides' common type, when its condition fails for any pair of rows with
// equal keys, or when a spill file cannot be used.
package join
