// Package worker runs regions. A node has one Host actor. For each region that a controller starts, the host spawns a
// crew, and the crew spawns a worker actor for each partition of each step and for each reader of a stored input.
//
// Batches pass between workers by pointer, on channels, under credit counted in bytes. Everything else is a protobuf
// message. A worker only queues what arrives and does one piece of work per message, so control never waits for data.
//
// An operator's error or panic stops its region and reaches the controller as RegionFailed. Whatever happens, the
// controller gets one RegionEnded, after every worker has stopped and released its files.
package worker
