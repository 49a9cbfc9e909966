package algebra

import "github.com/reprise-flow/reprise/internal/sql/expr"

// Scan gives the rows of an operator.
type Scan struct {
	Table   Table
	Columns []*Column
}

// Reference gives the rows of a shared query, as columns of its own.
type Reference struct {
	Shared  *Shared
	Columns []*Column
}

// Count gives the numbers from 0 up to Rows.
type Count struct {
	Column *Column
	Rows   int64
}

// Series gives the values from Start to Stop for each row of its input, which is a Count of one row.
type Series struct {
	Column            *Column
	Start, Stop, Step *expr.Node
	Inclusive         bool
}

// Project adds columns to its input.
type Project struct{ Assignments []Assignment }

// Filter keeps the rows for which a condition is true.
type Filter struct{ Where *expr.Node }

// Join has the Kind of a syntax.Join, but never right or cross. On is nil for a cross join. The right input may read the
// columns of the left.
type Join struct {
	Kind string
	On   *expr.Node
}

// Aggregate gives a row for each group of each set. A key that is a column of the input is assigned to itself.
type Aggregate struct {
	Keys []Assignment
	// Sets holds places in Keys.
	Sets      [][]int
	Calls     []Assignment
	Groupings []Grouping
}

// Grouping is the function of that name: a bit for each of some keys, which is set if a row's grouping set lacks it.
type Grouping struct {
	Column *Column
	Keys   []int
}

// Window adds the values of some calls with OVER.
type Window struct{ Calls []Assignment }

// Unnest gives a row for each place in the longest of some lists.
type Unnest struct {
	Lists []Assignment
	// Ordinal, unless it is nil, counts the places from 1.
	Ordinal *Column
}

// Order sorts and limits its input. The Keys are columns, and Keep has all others that are still needed.
type Order struct {
	Keys []expr.Order
	Keep []*Column
	// Limit is negative if there is none.
	Limit, Offset int64
}

// Limits reports whether it may drop rows.
func (o *Order) Limits() bool { return o.Limit >= 0 || o.Offset > 0 }

// Sample keeps some rows at random. Its Settings are those of the operator.
type Sample struct{ Settings Mapping }

// SetOperation is a union, intersect or except. Operands has, for each input, the column that goes into each of its own.
type SetOperation struct {
	Operator string
	All      bool
	Operands [][]*Column
	Columns  []*Column
}

// Recursion is a recursive CTE, as a union of two inputs. The second reads the last round's rows through Previous.
type Recursion struct {
	SetOperation
	Previous *Shared
}
