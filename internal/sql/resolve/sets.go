package resolve

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/lower"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
)

func (r *resolver) setOperation(written *syntax.SetOperation, outer *scope) algebra.Result {
	var operands []algebra.Result
	for _, operand := range written.Operands {
		operands = append(operands, r.body(operand, outer))
	}
	if written.ByName {
		r.alignByName(operands, written.At)
	}
	o, inputs := r.combined(written, operands)
	return algebra.Result{Relation: algebra.New(written.At, o, inputs...), Columns: o.Columns, Names: operands[0].Names}
}

func (r *resolver) combined(written *syntax.SetOperation, operands []algebra.Result) (o *algebra.SetOperation, inputs []*relation) {
	o = &algebra.SetOperation{Operator: written.Operator, All: written.All, Columns: r.newColumns(len(operands[0].Columns))}
	for _, operand := range operands {
		if len(operand.Columns) != len(o.Columns) {
			algebra.Failf(written.At, "the queries must have the same number of columns, and have %d and %d", len(o.Columns), len(operand.Columns))
		}
		o.Operands, inputs = append(o.Operands, operand.Columns), append(inputs, operand.Relation)
	}
	for k, c := range o.Columns {
		c.Null = !slices.ContainsFunc(o.Operands, func(columns []*column) bool { return !columns[k].Null })
	}
	return o, inputs
}

// alignByName gives each operand the columns of all, in one order. Those that it lacked are null.
func (r *resolver) alignByName(operands []algebra.Result, at expr.Position) {
	var names []string
	place := func(among []string, name string) int {
		return slices.IndexFunc(among, func(other string) bool { return sameName(other, name) })
	}
	for _, operand := range operands {
		if !slices.Equal(operand.Names, lower.Distinct(operand.Names)) {
			algebra.Failf(at, "UNION BY NAME cannot match a query that has two columns of one name")
		}
		for _, name := range operand.Names {
			if place(names, name) < 0 {
				names = append(names, name)
			}
		}
	}
	for i, operand := range operands {
		null := assignment{Column: r.columns.New(), Value: expr.Fill("null")}
		null.Column.Null = true
		operands[i] = algebra.Result{Relation: operand.Relation, Names: names}
		for _, name := range names {
			c := null.Column
			if own := place(operand.Names, name); own >= 0 {
				c = operand.Columns[own]
			}
			operands[i].Columns = append(operands[i].Columns, c)
		}
		if len(names) > len(operand.Names) {
			operands[i].Relation = algebra.New(at, &algebra.Project{Assignments: []assignment{null}}, operand.Relation)
		}
	}
}

// values counts the rows, and picks each cell by its row's number.
func (r *resolver) values(written *syntax.Values, outer *scope) (result algebra.Result) {
	count := &algebra.Count{Column: r.columns.New(), Rows: int64(len(written.Rows))}
	cells := make([][]*expr.Node, len(written.Rows[0]))
	s := outer.inner(nil)
	for _, row := range written.Rows {
		if len(row) != len(cells) {
			algebra.Failf(row[0].At(), "this row has %d values, and the first has %d", len(row), len(cells))
		}
		for k, cell := range row {
			cells[k] = append(cells[k], r.plain(cell, s, "VALUES"))
		}
	}
	project := &algebra.Project{}
	for k, options := range cells {
		a := assignment{Column: r.columns.New(), Value: options[0]}
		if count.Rows > 1 {
			a.Value = expr.Pick(count.Column.Read(0), options)
		}
		a.Column.Null = !slices.ContainsFunc(options, func(n *expr.Node) bool { return n.Keyword() != "null" })
		a.Column.Label = fmt.Sprint("col", k)
		project.Assignments = append(project.Assignments, a)
		result.Columns, result.Names = append(result.Columns, a.Column), append(result.Names, a.Column.Label)
	}
	result.Relation = algebra.New(written.At, project, algebra.New(written.At, count))
	return result
}
