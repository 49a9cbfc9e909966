package algebra

import (
	"math/big"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// Relation is an Operation over some inputs.
type Relation struct {
	At        expr.Position
	Operation Operation
	Inputs    []*Relation
	// Free holds, by ID, the columns that it takes from the queries around it. If there are any, it is correlated.
	Free []*Column
	// defined has the bit of each column that the relation or one of its inputs, at any depth, gives a value.
	defined big.Int
}

// Operation is one of the types in operation.go.
type Operation interface{ usage() usage }

// New returns a relation.
func New(at expr.Position, operation Operation, inputs ...*Relation) *Relation {
	r := &Relation{At: at, Operation: operation, Inputs: inputs}
	own := operation.usage()
	reads := own.reads
	for _, c := range own.defines {
		r.defined.SetBit(&r.defined, c.ID, 1)
	}
	for _, in := range inputs {
		r.defined.Or(&r.defined, &in.defined)
		reads = append(reads, in.Free...)
	}
	r.Free = Sorted(slices.DeleteFunc(reads, r.Defines))
	return r
}

// Defines reports whether a column gets its value inside the relation.
func (r *Relation) Defines(c *Column) bool { return r.defined.Bit(c.ID) == 1 }

// Result is a relation, and the columns of it that a query gives, under their names. A column may come twice.
type Result struct {
	Relation *Relation
	Columns  []*Column
	Names    []string
}

// Shared is a query that may be read in several places, as a CTE is.
type Shared struct {
	Result
	// Name is that of the operator that stands for it, or "" for a subquery in FROM.
	Name string
}
