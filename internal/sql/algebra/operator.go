package algebra

import (
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Operator is an operator of the workflow that a query reads, or one that does a part of its work.
type Operator struct {
	Type     string
	Inputs   []*Operator
	Settings Mapping
	At       expr.Position
	// Owner names the query or CTE that it is a part of. Label, unless it is "", tells it from the other parts in place of its type.
	Owner, Label string
	// Where is nil, or a condition as it was written, such that a reader's rows which fail it do not matter.
	Where *expr.Node

	// These are set by the Host. The name may end in a port.
	Name    string
	Schema  vec.Schema
	Ordered bool
}

// Mapping is a mapping of a workflow file.
type Mapping []Entry

// Entry is one of a Mapping. Its value is a string, bool, int64, *expr.Node, expr.Order or Mapping, a slice of any of them,
// or an *Operator that stands for its name.
type Entry struct {
	Name  string
	Value any
}

// Table is what a query reads or gives: some columns of an operator, under the names that SQL knows them by.
type Table struct {
	Operator *Operator
	// Stored has the name that each has in the operator's schema. Those never depend on an alias, and so no key does.
	Names, Stored []string
}

// Whole returns all of an operator's columns under their own names.
func Whole(o *Operator) Table { return Table{o, o.Schema.Names(), o.Schema.Names()} }

// Host is the workflow that a query is a part of.
type Host interface {
	// Add checks an operator's settings, and fills in its name and what it gives. For a reader it may return an equal one.
	Add(o *Operator) (*Operator, error)
	// Gives takes the rows of a query or CTE.
	Gives(name string, t Table)
	// Scope returns what expressions can refer to, without any columns.
	Scope() expr.Scope
}
