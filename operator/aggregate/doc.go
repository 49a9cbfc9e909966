// Package aggregate owns grouping. The partial step condenses each worker's rows into states, and the final step merges
// the states of each group on one worker.
//
// Every state is exact, sums of doubles too, so the result does not depend on how rows were divided or ordered. The
// operator fails when an expression does, or when a finished sum does not fit its type.
package aggregate
