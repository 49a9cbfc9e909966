// Package algebra holds a SQL query once its names are resolved: a tree of relational operations, whose expressions
// refer to columns by identity. Package resolve makes such trees, and package lower turns them into operators.
package algebra

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// Column is a column of a relation. Its alias plays no part.
type Column struct {
	// ID counts a statement's columns in the order in which they were made.
	ID int
	// Label, unless it is "", names it in an operator in place of its expression.
	Label string
	// Null says that it is the literal NULL, and so has no type of its own.
	Null bool
	// Used says that some expression reads it.
	Used bool
}

// Columns makes the columns of one statement.
type Columns struct{ made int }

// New returns a column that is unlike all before it.
func (c *Columns) New() *Column {
	c.made++
	return &Column{ID: c.made}
}

// Read returns the expression that reads a column.
func (c *Column) Read(at expr.Position) *expr.Node {
	c.Used = true
	return expr.Extend("#"+strconv.Itoa(c.ID), c, at)
}

// ColumnOf returns the column that an expression is, or nil.
func ColumnOf(n *expr.Node) *Column {
	c, _ := n.Extension().(*Column)
	return c
}

// Subquery is the extension of a node that stands for a query in an expression. For expr.Any, the node's operands are
// compared with the query's columns.
type Subquery struct {
	Result
	Use        expr.Use
	Comparison string
}

// SubqueryOf returns the subquery that an expression is, or nil.
func SubqueryOf(n *expr.Node) *Subquery {
	s, _ := n.Extension().(*Subquery)
	return s
}

// HasSubquery reports whether there is one anywhere in an expression.
func HasSubquery(n *expr.Node) bool {
	return n.Find(func(n *expr.Node) bool { return SubqueryOf(n) != nil }) != nil
}

// Reads returns the columns that some expressions need, with those that their subqueries take from outside, by ID.
func Reads(trees ...*expr.Node) (columns []*Column) {
	for _, tree := range trees {
		tree.Visit(func(n *expr.Node) bool {
			if c := ColumnOf(n); c != nil {
				columns = append(columns, c)
			} else if s := SubqueryOf(n); s != nil {
				columns = append(columns, s.Relation.Free...)
			}
			return true
		})
	}
	return Sorted(columns)
}

// Sorted sorts columns by ID, in place, and drops repeats.
func Sorted(columns []*Column) []*Column {
	slices.SortFunc(columns, func(a, b *Column) int { return a.ID - b.ID })
	return slices.Compact(columns)
}

// Assignment gives a column its value.
type Assignment struct {
	Column *Column
	Value  *expr.Node
}

// Failf ends the work on a statement with a problem. Only Catch stops it.
func Failf(at expr.Position, format string, args ...any) {
	panic(&expr.Error{At: at, Err: fmt.Errorf(format, args...)})
}

// Catch runs some work on a statement, and returns the problem that ended it, or nil.
func Catch(work func()) (problem *expr.Error) {
	defer func() {
		if caught := recover(); caught != nil {
			var ours bool
			if problem, ours = caught.(*expr.Error); !ours {
				panic(caught)
			}
		}
	}()
	work()
	return nil
}
