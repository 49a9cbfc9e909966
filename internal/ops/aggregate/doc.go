// Package aggregate owns the operators that group rows: aggregate, distinct, intersect, except and pivot. In each, the
// partial step condenses each worker's rows into states, and the final step merges the states of each group on one worker,
// spilling the groups that do not fit.
//
// The result does not depend on how rows were divided or ordered. An operator fails when an expression does, when a
// finished value does not fit its type, or when a spill file cannot be used.
package aggregate
