// Package condense runs the first phase of an operator so that a later run can reuse its partial results for some slices.
//
// A worker condenses runs of 2^level slices that begin at a multiple of that. Workers choose their levels alone, but all end a
// run wherever the one with the highest level does. The level rises while partial results cost more to keep than they spare.
package condense
