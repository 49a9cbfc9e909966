// Package lookup takes a run's request to a blueprint. It compiles the workflow, matches saved results by their keys, has
// the package region compute the skeleton and the schedule, and gives each step the reason why it runs or is skipped.
//
// A match must be sound, and all that users' code read for it must be unchanged. A result that is missing or damaged is
// no error: it is dropped with a warning, and computed again. Any other error of the warehouse or the catalog fails the
// planning.
//
// Planning also finds the saved results that may turn out to serve retained ports. Planner.CutOff adopts them during the run.
//
// Planning for a run takes the lease that pins all that the run reads and writes, and restores the files that skipped
// steps wrote. Planning alone, as for `reprise plan`, changes no result and no history.
package lookup
