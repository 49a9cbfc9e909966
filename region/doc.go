// Package region decides what a run does: which steps are skipped (the skeleton), which links are materialized (the
// search), which steps run together and when (regions and levels), and on how many workers (the allocation).
//
// It is pure: no storage, actors or clock, and one input always gives one output. Every acyclic plan can be scheduled,
// so nothing here fails; a saved result that cannot be used is left out with its reason.
package region
