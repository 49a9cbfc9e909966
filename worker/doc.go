// Package worker runs regions. A node has one Host actor. For each region that a controller starts, the host spawns a
// fragment, which is the part of that region on this node. The fragment spawns a worker actor for each partition of each
// step, and for each reader of a stored input.
//
// Batches pass between workers on channels: by pointer on one node, and over Arrow Flight between two. Flow control is
// by credit, counted in bytes. Everything else is a protobuf message. A worker only queues what arrives and does one
// piece of work per message, so control never waits for data.
//
// An operator's error or panic stops its region and reaches the controller as RegionFailed. So does a broken stream,
// marked as lost, which lets the controller try the region again. A row that a step cannot compute travels on as a fault
// for as long as a limit below may do without it. A host's last news is RegionEnded, after its workers have stopped and
// released their files.
package worker
