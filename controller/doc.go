// Package controller owns a run from its request to its report, and is the only user of the catalog.
//
// Each run has one controller actor. Its decisions are made by a machine without I/O, which takes events and returns
// effects; the actor around it compiles, looks up, commits results and, through a courier, talks to each node's host.
//
// An operator's error fails the run without a retry. A region that loses a node starts again on the others. A stored input that proves missing or damaged is dropped, and the
// run plans again. However a run ends, the results that had finished stay, and all else that it wrote is removed.
//
// A run holds a lease that pins all that it reads and writes, and tidies the warehouse when it ends.
package controller
