// Package rowsort sorts rows within a memory budget, on several goroutines and in small pieces of work.
//
// Rows with equal keys keep the order of their input. Where the input has none, their values decide, so the result
// never depends on how rows arrived. Rows that fit are sorted in memory: their keys are packed into 128 bits, divided
// into ranges that fit the processor's cache, and sorted there by radix. The rest go to disk as sorted runs with normalized
// keys, which are then merged. It fails only when a spill file does, or when a worker's Pause does.
package rowsort
