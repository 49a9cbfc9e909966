package resolve

import (
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
)

// This file tells a reader of the WHERE above it before it is added, so that it need not open the files whose folders that
// rules out. No name is resolved by then, so the condition is as it was written.

// noteWhere finds the tables in FROM of which a row that fails the condition has no bearing on the result.
func (r *resolver) noteWhere(from syntax.Table, alias string, where *expr.Node) {
	switch t := from.(type) {
	case *syntax.Named, *syntax.Function:
		r.wheres[t] = forTable(where, alias)
	case *syntax.Aliased:
		if _, isJoin := t.Table.(*syntax.Join); !isJoin && t.Columns == nil {
			r.noteWhere(t.Table, t.Alias.Text, where)
		}
	case *syntax.Join:
		inner := t.Kind == "inner" || t.Kind == "cross"
		if inner || t.Kind == "left" || t.Kind == "semi" || t.Kind == "anti" {
			r.noteWhere(t.Left, "", where)
		}
		if inner && t.Using == nil && !t.Natural { // else a key's bare name stands for the left side's column
			r.noteWhere(t.Right, "", where)
		}
	}
}

// forTable returns a condition without its subqueries, and with bare names for the columns of a table. It may be nil.
func forTable(where *expr.Node, alias string) *expr.Node {
	var parts []*expr.Node
	for _, part := range where.Conjuncts() {
		if part.Find(func(n *expr.Node) bool { return n.Extension() != nil }) != nil {
			continue
		}
		parts = append(parts, part.Rewrite(func(n *expr.Node) *expr.Node {
			if path := n.Path(); len(path) == 2 && sameName(path[0], alias) {
				return expr.ColumnNamed(path[1], n.At())
			} else if n.Function() == "getvariable" {
				return variable(n)
			}
			return nil
		}))
	}
	return expr.And(parts)
}
