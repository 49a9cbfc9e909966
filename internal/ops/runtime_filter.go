package ops

import (
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/vec"
)

// A runtime filter lets a source leave out single rows that a step below would drop, before it decodes their other columns. The
// step still tests every row that it gets, so a source may apply any of its runtime filters, or none.

// Test returns, in ascending order, those of n rows that could matter. It reuses scratch, and any goroutine may call it.
type Test func(cols []*vec.Vector, n int, scratch []int32) []int32

// RuntimeFilter is a test of some of a source's columns.
type RuntimeFilter struct {
	Columns []int
	// OneSided says that the test is of one column, and passes the values on one side of a bound. So it can be tried on
	// statistics.
	OneSided bool
	// Test returns nil for as long as the runtime filter must not be applied.
	Test func() Test
	// Passed is for the source's workers to share: about how many of every 1,024 rows have passed of late.
	Passed atomic.Int32
}

// Made is in Step.Origins for a column that is not one of the input's.
const Made = -1

// Unmoved is the Origins of a step whose output has its input's columns.
func Unmoved(schema vec.Schema) []int {
	origins := make([]int, len(schema))
	for i := range origins {
		origins[i] = i
	}
	return origins
}
