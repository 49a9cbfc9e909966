// Package service is what clients reach on a node that hosts controllers. It queues and starts runs, passes on requests to
// live ones, and answers questions about the history and about saved results.
//
// A request that is wrong in itself gets an error of the kind INVALID, and one that the node cannot take now, of the kind
// UNAVAILABLE. One about a run that is live on another node gets [Elsewhere]. A run whose controller's node or process is
// gone is reported as failed, unless nodes share the catalog. The queue is then in there, and another node takes the run over.
package service
