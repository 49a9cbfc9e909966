// Package calldesk is the one place in a run that knows all calls to users' code, on whichever node they are made. It tells
// which rows have an outcome already, lets one worker call for each that has none, stores new outcomes, and holds the run to its
// limits. It works beside the controller's actor, on the goroutines of those who ask.
//
// A step's calls are remembered under plan.CallsKey, in journals: one for each time that the step ran on a node. An entry of a
// journal has some outcomes, after what the code had been seen to read by then. So a journal holds up to the first entry
// with something that has changed since.
package calldesk
