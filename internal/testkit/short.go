package testkit

import "testing"

// Fewer returns how many of some seeds or cases to try: all, or a sixth with -short, which the race detector's run has.
func Fewer[N int | uint64](n N) N {
	if testing.Short() {
		return max(n/6, 1)
	}
	return n
}

// Stride returns the step through some cases: the given one, or with -short a longer one.
func Stride(usual int) int {
	if testing.Short() {
		return 10*usual + 1
	}
	return usual
}
