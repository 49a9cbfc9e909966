// Package client is the Go library for running workflows: submit one, follow its progress, and read its results as
// Arrow records. A Client comes from Dial, for a cluster, or from a node in this process; see package node.
//
// A workflow that is wrong, a run that fails, a node out of reach and a result that was not stored each give an *Error, whose Kind tells
// them apart. A cancelled run gives ErrCancelled.
package client
