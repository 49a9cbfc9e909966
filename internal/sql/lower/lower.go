// Package lower turns a query's relations into ordinary operators.
//
// A correlated subquery becomes joins. It is computed once for its domain, which is the distinct values that it takes from the
// query around it, and each of its rows carries those values (Neumann and Kemper, "Unnesting Arbitrary Queries", 2015).
//
// The operators' columns are named after their sources and expressions, and never after aliases. A problem ends the work
// through algebra.Failf.
package lower

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

type (
	column     = algebra.Column
	relation   = algebra.Relation
	assignment = algebra.Assignment
	settings   = algebra.Mapping
)

// Lowerer adds the operators of one statement to a workflow.
type Lowerer struct {
	host    algebra.Host
	columns *algebra.Columns
	// owner is the query or CTE that is being lowered, and at the place of the relation.
	owner string
	at    expr.Position
	// done holds the relations that are not correlated, and shared the same for CTEs. Each is lowered once.
	done   map[*relation]table
	shared map[*algebra.Shared]algebra.Table
}

// New returns a Lowerer for the statement that has some columns.
func New(host algebra.Host, columns *algebra.Columns) *Lowerer {
	return &Lowerer{host: host, columns: columns, done: map[*relation]table{}, shared: map[*algebra.Shared]algebra.Table{}}
}

// domain is the distinct values that a correlated relation takes from outside.
type domain struct {
	table
	columns []*column
}

// carried returns the columns that every row has to carry. A nil domain has none.
func (d *domain) carried() []*column {
	if d == nil {
		return nil
	}
	return d.columns
}

// domainOf returns the distinct values of some of a table's columns, or nil for no columns.
func (l *Lowerer) domainOf(t table, columns []*column) *domain {
	if len(columns) == 0 {
		return nil
	}
	return &domain{l.group(t, columns, nil), columns}
}

// lower returns a relation's rows. If there is a domain, it returns them for each row of that, with its columns.
func (l *Lowerer) lower(r *relation, d *domain) table {
	if c, ok := r.Operation.(*algebra.Count); ok && c.Rows == 1 && !c.Column.Used && d != nil {
		return d.table
	}
	if len(r.Free) > 0 {
		return l.operate(r, d)
	}
	t, ok := l.done[r]
	if !ok {
		t = l.operate(r, nil)
		l.done[r] = t
	}
	if d != nil {
		return l.join("inner", d.table, t, nil, nil)
	}
	return t
}

// alone is lower for a relation that needs to carry the domain only if it is correlated.
func (l *Lowerer) alone(r *relation, d *domain) table {
	if len(r.Free) == 0 {
		d = nil
	}
	return l.lower(r, d)
}

func (l *Lowerer) operate(r *relation, d *domain) table {
	defer func(before expr.Position) { l.at = before }(l.at)
	l.at = r.At
	switch o := r.Operation.(type) {
	case *algebra.Scan:
		return tableOf(o.Table, o.Columns)
	case *algebra.Reference:
		return l.reference(o, d)
	case *algebra.Count:
		return l.count(o.Column, o.Rows)
	case *algebra.Series:
		return l.series(o, r.Inputs[0], d)
	case *algebra.Project:
		return l.derive(l.lower(r.Inputs[0], d), o.Assignments...)
	case *algebra.Filter, *algebra.Join:
		return l.where(r, nil, d)
	case *algebra.Aggregate:
		return l.aggregate(o, l.lower(r.Inputs[0], d), d)
	case *algebra.Window:
		return l.window(l.lower(r.Inputs[0], d), o.Calls, d)
	case *algebra.Unnest:
		return l.unnest(l.lower(r.Inputs[0], d), o)
	case *algebra.Order:
		return l.order(l.lower(r.Inputs[0], d), o, d)
	case *algebra.Sample:
		if d != nil {
			algebra.Failf(r.At, "a sample of a table that reads the query around it is not supported")
		}
		in := l.lower(r.Inputs[0], nil)
		return in.from(l.add("sample", o.Settings, in.operator))
	case *algebra.SetOperation:
		return l.setOperation(o, r.Inputs, d)
	case *algebra.Recursion:
		return l.recursion(o, r)
	}
	panic(fmt.Sprintf("no operator stands for %T", r.Operation))
}

func (l *Lowerer) reference(r *algebra.Reference, d *domain) table {
	s := r.Shared
	if _, known := l.shared[s]; known || s.Name != "" && len(s.Relation.Free) == 0 {
		return tableOf(l.Named(s), r.Columns)
	}
	in := l.lower(s.Relation, d)
	out := in.only(d.carried())
	for i, c := range r.Columns {
		out.names[c] = in.names[s.Columns[i]]
	}
	return out
}

// Named returns the rows of a query or CTE that is not correlated. Its last operator takes its name, if that has the right columns.
func (l *Lowerer) Named(s *algebra.Shared) algebra.Table {
	if t, ok := l.shared[s]; ok {
		return t
	}
	defer func(owner string, at expr.Position) { l.owner, l.at = owner, at }(l.owner, l.at)
	l.owner, l.at = s.Name, s.Relation.At
	t := l.narrowed(l.lower(s.Relation, nil), s.Columns)
	named := algebra.Table{Operator: t.operator, Names: s.Names, Stored: t.namesOf(s.Columns)}
	if standsFor(named, s.Name) {
		t.operator.Name = s.Name
	}
	l.shared[s] = named
	l.host.Gives(s.Name, named)
	return named
}

// standsFor reports whether a table's operator can take the name of its query. That of a pivot stands for the columns that a
// run has told.
func standsFor(t algebra.Table, name string) bool {
	o := t.Operator
	return o.Owner == name && o.Type != "pivot" && slices.Equal(t.Names, t.Stored) && slices.Equal(t.Names, o.Schema.Names())
}

// Shown returns an operator of a query or CTE that gives its table under the names that SQL knows.
func Shown(host algebra.Host, t algebra.Table, name string) *algebra.Operator {
	if standsFor(t, name) {
		return t.Operator
	}
	l := New(host, &algebra.Columns{})
	l.owner, l.at = name, t.Operator.At
	if o := t.Operator; o.Owner == name && o.Type == "select" && len(o.Settings) == 1 && o.Settings[0].Name == "columns" {
		t.Operator = o.Inputs[0]
	}
	columns := make([]*column, len(t.Names))
	for i := range columns {
		columns[i] = l.columns.New()
	}
	o := l.arranged(tableOf(t, columns), columns, Distinct(t.Names)).operator
	if o == t.Operator {
		o = l.add("select", settings{{Name: "columns", Value: o.Schema.Names()}}, o)
	}
	return o
}

// Operator returns an operator that gives just the columns of a result that is not correlated, under their names.
func (l *Lowerer) Operator(r algebra.Result, owner string) *algebra.Operator {
	defer func(before string) { l.owner = before }(l.owner)
	l.owner = owner
	return l.arranged(l.lower(r.Relation, nil), r.Columns, r.Names).operator
}

// TypeOf returns the type of an expression over a relation that is not correlated. It is unknown if the expression has a problem.
func (l *Lowerer) TypeOf(r *relation, n *expr.Node, owner string) vec.Type {
	defer func(before string) { l.owner = before }(l.owner)
	l.owner = owner
	return l.typeOf(l.lower(r, nil), n)
}

// Add adds an operator to the workflow.
func (l *Lowerer) Add(o *algebra.Operator) *algebra.Operator {
	added, err := l.host.Add(o)
	if err != nil && o.Type == "pivot" { // the host may be waiting for its columns
		algebra.Failf(o.At, "%w", err)
	} else if err != nil {
		l.blame(o, err)
	}
	return added
}

func (l *Lowerer) add(kind string, s settings, inputs ...*algebra.Operator) *algebra.Operator {
	return l.Add(&algebra.Operator{Type: kind, Settings: s, Inputs: slices.Clone(inputs), At: l.at, Owner: l.owner})
}
