// Package window owns the window operator.
//
// The workers on a node sort their rows together, and then take whole partitions in turn. Each worker so gets one sequence
// of rows, which it numbers from 0. The rows, and what the functions read of them, go on a tape that forgets finished
// partitions and spills what does not fit. Each function reads the tape through a few cursors, so no partition or frame
// has to fit in memory, except the frame of a moving quantile.
//
// The operator fails when an expression does, when a result does not fit its type, or when a spill file cannot be used.
package window
