package testkit

import "testing"

// Fewer returns how many of some seeds or cases to try: all, or a sixth with -short, which the race detector's run has.
func Fewer[N int | uint64](n N) N {
	if testing.Short() {
		return max(n/6, 1)
	}
	return n
}

// Some returns the cases to try: all, or with -short every third.
func Some[T any](cases []T) (some []T) {
	for i, c := range cases {
		if i%3 == 0 || !testing.Short() {
			some = append(some, c)
		}
	}
	return some
}

// Stride returns the step through some cases: the given one, or with -short a longer one.
func Stride(usual int) int {
	if testing.Short() {
		return 10*usual + 1
	}
	return usual
}
