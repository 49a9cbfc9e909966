// Package hashtable owns the two hash tables of the relational operators: Groups, which numbers distinct keys, and
// Index, which finds a join's matches. Both are arrays of integers that the collector need not scan, and both always
// compare the real keys, so a poor hash costs only time. Both do without hashes for a single key of integers that lie
// close together. They fail only with ErrFull.
package hashtable

import (
	"errors"
	"math"
)

// MaxRows is the most rows or groups in one table.
const MaxRows = math.MaxInt32 - 1

// ErrFull says that a table would outgrow its 32-bit row numbers.
var ErrFull = errors.New("more than 2,147,483,646 rows or groups in one hash table")
