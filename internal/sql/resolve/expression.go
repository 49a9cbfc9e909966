package resolve

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/internal/suggest"
)

// expression replaces the names in a tree by columns, and its subqueries by their relations.
func (r *resolver) expression(n *expr.Node, s *scope) *expr.Node {
	return n.Rewrite(func(n *expr.Node) *expr.Node {
		if n.Path() != nil {
			return r.name(n, s)
		}
		if params, body := n.Lambda(); body != nil {
			return r.lambda(params, body, s)
		}
		switch e := n.Extension().(type) {
		case *syntax.Subquery:
			return r.subquery(n, e, s)
		case *syntax.Star:
			algebra.Failf(n.At(), "* is not supported inside an expression, except in count(*)")
		}
		isList, _ := n.InList()
		switch {
		case n.Function() == "getvariable":
			return variable(n)
		case n.Function() == "columns":
			algebra.Failf(n.At(), "COLUMNS is supported only among the items of SELECT and UNPIVOT, once in each")
		case n.Function() == "row":
			algebra.Failf(n.At(), "a row such as (a, b) is supported only in a comparison; write a struct as {'a': a, 'b': b}")
		case n.Window() != nil:
			return r.windowCall(n, s)
		case n.IsAggregate():
			return r.aggregateCall(n, s)
		case isList || n.Comparison() != "":
			return n.Map(func(operand *expr.Node) *expr.Node { return r.expression(asStruct(operand), s) })
		}
		return nil
	})
}

// plain is expression for a clause that takes no aggregate or window function.
func (r *resolver) plain(n *expr.Node, s *scope, clause string) *expr.Node {
	tree := r.expression(n, s)
	refuse(tree, clause, isAggregate, isWindow, isUnnest)
	return tree
}

// kind is a kind of call that only some clauses take.
type kind struct {
	name string
	is   func(*expr.Node) bool
}

var (
	isAggregate = kind{"an aggregate", func(n *expr.Node) bool { return n.IsAggregate() || isGrouping(n) }}
	isWindow    = kind{"a window function", func(n *expr.Node) bool { return n.Window() != nil }}
	isUnnest    = kind{"UNNEST", func(n *expr.Node) bool { return n.Function() == "unnest" }}
)

func isGrouping(n *expr.Node) bool {
	return n.Function() == "grouping" || n.Function() == "grouping_id"
}

func (k kind) in(tree *expr.Node) bool { return tree != nil && tree.Find(k.is) != nil }

func refuse(tree *expr.Node, place string, kinds ...kind) {
	for _, k := range kinds {
		if found := tree.Find(k.is); found != nil {
			algebra.Failf(found.At(), "%s cannot be in %s", k.name, place)
		}
	}
}

// asStruct turns a row such as (a, b) into the struct that compares as it does.
func asStruct(n *expr.Node) *expr.Node {
	if n.Function() != "row" {
		return n
	}
	var names []string
	var values []*expr.Node
	for i, value := range n.Args() {
		names, values = append(names, fmt.Sprint("v", i+1)), append(values, asStruct(value))
	}
	return expr.StructOf(names, values).Placed(n.At())
}

func variable(call *expr.Node) *expr.Node {
	if args := call.Args(); len(args) == 1 {
		if name, ok := args[0].Text(); ok {
			return expr.ParameterNamed(name, call.At())
		}
	}
	algebra.Failf(call.At(), "getvariable takes a name in single quotes")
	return nil
}

// name resolves a, a.b and so on. The innermost scope that has the name decides.
func (r *resolver) name(n *expr.Node, innermost *scope) *expr.Node {
	path, at := n.Path(), n.At()
	for s := innermost; s != nil; s = s.outer {
		value, used := r.lookUp(path, at, s, s != innermost)
		if value == nil {
			continue
		}
		for _, name := range path[used:] {
			value = expr.FieldOf(value, name)
		}
		return value
	}
	problem := innermost.unknown(path)
	if n.IsQuoted() {
		problem = fmt.Errorf("%w (double quotes name a column; text goes in single quotes)", problem)
	}
	algebra.Failf(at, "%w", problem)
	return nil
}

// lookUp returns what the first names of a path stand for in one scope, or nil, and how many of them that takes.
func (r *resolver) lookUp(path []string, at expr.Position, s *scope, fromSubquery bool) (_ *expr.Node, used int) {
	if param, ok := last(s.params, path[0]); ok {
		if fromSubquery {
			algebra.Failf(at, "a subquery that reads a lambda's parameter is not supported")
		}
		return param.read(at), 1
	}
	if len(path) > 1 {
		if f, ok := find(s.fields, path[0], path[1], at); ok {
			return f.read(at), 2
		}
	}
	alias, aliased := last(s.aliases, path[0])
	if aliased && s.groups != nil && !slices.ContainsFunc(s.fields, func(f field) bool {
		return sameName(f.name, path[0]) && slices.ContainsFunc(s.groups, f.read(at).Equal)
	}) {
		return r.expanding(alias, at, fromSubquery), 1
	}
	if f, ok := find(s.fields, "", path[0], at); ok {
		return f.read(at), 1
	}
	if aliased {
		return r.expanding(alias, at, fromSubquery), 1
	}
	if row := ofTable(s.fields, path[0]); len(row) > 0 && len(path) == 1 {
		var values []*expr.Node
		for _, f := range row {
			values = append(values, f.read(at))
		}
		return expr.StructOf(namesOf(row), values).Placed(at), 1
	}
	return nil, 0
}

// maxExpanded bounds the nodes that aliases stand for, of which each could double those of the one before.
const maxExpanded = 1_000_000

// expanding returns the expression that an alias stands for.
func (r *resolver) expanding(alias field, at expr.Position, fromSubquery bool) *expr.Node {
	if fromSubquery {
		refuse(alias.value, "an alias that a subquery reads", isAggregate, isWindow, isUnnest)
	}
	alias.value.Visit(func(n *expr.Node) bool {
		r.copied++
		if r.copied > maxExpanded {
			algebra.Failf(at, "the query's aliases stand for more than %d values and operators; compute some in a CTE", maxExpanded)
		}
		if n.Function() == "random" {
			algebra.Failf(at, "%s is random, so it would have another value here; compute it in a CTE or subquery", alias.name)
		}
		return true
	})
	return alias.value
}

// lambda gives the parameters names that do not depend on the user's, and that no column is likely to have.
func (r *resolver) lambda(params []string, body *expr.Node, s *scope) *expr.Node {
	inside := *s
	inside.params = slices.Clone(s.params)
	for i, name := range params {
		params[i] = fmt.Sprint("λ", len(inside.params)+1)
		inside.params = append(inside.params, field{name: name, value: expr.ColumnNamed(params[i], 0)})
	}
	return expr.LambdaOf(params, r.expression(body, &inside))
}

func (r *resolver) subquery(n *expr.Node, q *syntax.Subquery, s *scope) *expr.Node {
	var operands []*expr.Node
	if q.Use == expr.Any {
		if operands = n.Args(); operands[0].Function() == "row" {
			operands = operands[0].Args()
		}
	}
	resolved := make([]*expr.Node, len(operands))
	for i, operand := range operands {
		resolved[i] = r.expression(operand, s)
	}
	result := r.query(q.Query, s)
	if want := max(len(operands), 1); q.Use != expr.Exists && len(result.Columns) != want {
		algebra.Failf(q.Query.At, "this subquery must give %d column(s), and gives %d", want, len(result.Columns))
	}
	if len(operands) > 1 && q.Comparison != "=" {
		algebra.Failf(n.At(), "comparing a row with a subquery is supported only with IN and = ANY")
	}
	r.subqueries++
	return expr.Extend(fmt.Sprint("subquery", r.subqueries), &algebra.Subquery{Result: result, Use: q.Use, Comparison: q.Comparison}, n.At(), resolved...)
}

func (r *resolver) aggregateCall(n *expr.Node, s *scope) *expr.Node {
	rows := *s
	rows.groups = nil
	call := n.Map(func(child *expr.Node) *expr.Node { return r.plain(child, &rows, "an aggregate") })
	if reads := algebra.Reads(call); reads != nil && !slices.ContainsFunc(s.fields, func(f field) bool { return slices.Contains(reads, f.column) }) {
		algebra.Failf(n.At(), "an aggregate of the outer query's columns inside a subquery is not supported")
	}
	return call
}

func (r *resolver) windowCall(n *expr.Node, s *scope) *expr.Node {
	return withBase(n, s.windows).Map(func(child *expr.Node) *expr.Node {
		tree := r.expression(child, s)
		refuse(tree, "a window function", isWindow, isUnnest)
		return tree
	})
}

// withBase fills in what a window takes from the named one that it builds on.
func withBase(n *expr.Node, windows []field) *expr.Node {
	own := *n.Window()
	if own.Base == "" {
		return n
	}
	named, ok := last(windows, own.Base)
	if !ok {
		algebra.Failf(n.At(), "%w", suggest.Unknown("window", own.Base, namesOf(windows)))
	}
	base := *named.value.Window()
	if own.Partition != nil && base.Partition != nil || own.Order != nil && base.Order != nil {
		algebra.Failf(n.At(), "window %s has that PARTITION BY or ORDER BY already", named.name)
	}
	return n.Over(expr.Window{Partition: slices.Concat(base.Partition, own.Partition), Order: slices.Concat(base.Order, own.Order)}, named.value)
}
