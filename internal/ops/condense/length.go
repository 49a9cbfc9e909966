package condense

// A state is one row of a partial result.
const (
	// freeStates is how many states all slices may have together, and each still be kept apart.
	freeStates = 64 << 10
	// batchStates is as many states as cost what one more stored batch does.
	batchStates = 256
	// rowsPerState is the fewest rows that a state must stand for, so that saving it hardly slows a first run.
	rowsPerState = 64
)

// isTooShort reports whether a run with so many rows and states had better go on, given the number of all slices. After a change,
// a later run computes one run of slices and merges the states of all, and the two together cost least where they are equal.
func isTooShort(rows, states, level, slices int) bool {
	ofAll := (states + batchStates) * slices
	return ofAll > freeStates && (rows < rowsPerState*states || rows<<level < ofAll)
}

// RunLength returns how many slices a worker would condense together, if each had so many rows and a run so many states.
func RunLength(rows, states, slices int) int {
	level := 0
	for 1<<level < slices && isTooShort(rows<<level, states, level, slices) {
		level++
	}
	return 1 << level
}
