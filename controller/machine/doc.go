// Package machine decides what a run does next: which regions start and where, when a result is committed, and how the
// run recovers, pauses, takes updates and ends.
//
// A [Machine] takes one [Event] at a time and returns the [Effect] values that follow from it. It does no I/O, starts no
// goroutine, and has neither a clock nor a source of randomness, so the same events always give the same effects. Its
// caller, the controller actor or a simulation, does three things:
//
//   - It carries out the effects in order. [Claim], [Record], [Revise] and [Finish] must be durable, or have failed,
//     before it goes on to the next effect or event. All others need only have begun.
//   - It answers each [MakePlan] with [Planned], and each [Commit] with [Committed].
//   - It passes on each fragment's events once and in order, ending in [FragmentEnded] or [FragmentLost]. A fragment is
//     one node's share of a running region. The package delivery provides this over a lossy network.
//
// An operator's error fails the run without a retry. After an assert's, the run first checks the other asserts that it can reach.
// A region that loses a node starts again on the others. If a stored
// input proves missing or damaged, the run plans again. However a run ends, the results that had finished stay, and all
// else that it wrote is discarded.
package machine
