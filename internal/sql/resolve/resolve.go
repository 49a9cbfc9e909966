// Package resolve gives the names in a SQL query their meaning, as DuckDB does, and has package lower add the query's
// operators to a workflow.
package resolve

import (
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/lower"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/internal/vec"
)

type (
	column     = algebra.Column
	relation   = algebra.Relation
	assignment = algebra.Assignment
)

// Host is the workflow that a query is a part of.
type Host interface {
	algebra.Host
	// Table returns the view or operator that a name stands for. If there is none, the error says so.
	Table(name *syntax.Named) (algebra.Table, error)
	// NameOf returns the name of the operator that stands for a CTE.
	NameOf(cte *syntax.CTE) string
	// IsWanted reports whether the CTE of such a name is needed even if nothing reads it.
	IsWanted(name string) bool
}

// Statement adds the operators of a query that has a name.
func Statement(q *syntax.Query, name string, host Host) *expr.Error {
	r := &resolver{host: host, owner: name, wheres: map[syntax.Table]*expr.Node{}}
	r.lowerer = lower.New(host, &r.columns)
	return algebra.Catch(func() { r.lowerer.Named(&algebra.Shared{Result: r.query(q, &scope{}), Name: name}) })
}

type resolver struct {
	host    Host
	columns algebra.Columns
	lowerer *lower.Lowerer
	// owner names the query or CTE that is being resolved, and depth counts the CTEs that lead to it.
	owner string
	depth int
	// subqueries counts those, and copied the nodes that aliases have stood for.
	subqueries, copied int
	// wheres has the algebra.Operator.Where for each table in FROM, in case it is a reader.
	wheres map[syntax.Table]*expr.Node
}

func (r *resolver) newColumns(count int) []*column {
	columns := make([]*column, count)
	for i := range columns {
		columns[i] = r.columns.New()
	}
	return columns
}

// query resolves a query that may read the columns and CTEs of a scope.
func (r *resolver) query(q *syntax.Query, outer *scope) algebra.Result {
	outer = r.with(q.With, outer)
	switch body := q.Body.(type) {
	case *syntax.Select:
		return r.selection(body, q, outer)
	case *syntax.SetOperation:
		return r.ordered(r.setOperation(body, outer), q, outer)
	case *syntax.Values:
		return r.ordered(r.values(body, outer), q, outer)
	}
	return r.ordered(r.query(q.Body.(*syntax.Query), outer), q, outer)
}

func (r *resolver) body(b syntax.Body, outer *scope) algebra.Result {
	return r.query(&syntax.Query{Body: b}, outer)
}

// one returns a relation of a single row.
func (r *resolver) one(at expr.Position) *relation {
	return algebra.New(at, &algebra.Count{Column: r.columns.New(), Rows: 1})
}

// Constant returns the value of an expression that must not depend on any row. What names it. A problem ends the work through
// algebra.Failf.
func Constant(n *expr.Node, what string, constants expr.Scope) *vec.Vector {
	isSubquery := func(n *expr.Node) bool {
		_, ok := n.Extension().(*syntax.Subquery)
		return ok
	}
	if found := n.Find(isSubquery); found != nil {
		algebra.Failf(found.At(), "a subquery is not supported in %s, which must be a constant", what)
	}
	value, err := expr.Evaluate((&resolver{}).plain(n, &scope{}, what), constants)
	if err != nil {
		algebra.Failf(n.At(), "%s: %w", what, err)
	}
	return value
}

func sameName(a, b string) bool { return strings.EqualFold(a, b) }
