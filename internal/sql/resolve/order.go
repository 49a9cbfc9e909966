package resolve

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/internal/vec"
)

// key resolves a key of ORDER BY or DISTINCT ON, in which a number or a bare name is first of all an item.
func (r *resolver) key(n *expr.Node, items []field, s *scope) *expr.Node {
	if item, ok := numbered(n, items); ok {
		return item.value
	}
	if alias, ok := last(s.aliases, n.Column()); ok {
		return alias.value
	}
	if at := slices.IndexFunc(items, func(f field) bool { return sameName(f.name, n.Column()) }); at >= 0 {
		return items[at].value
	}
	if _, isText := n.Text(); isText || n.Number() != "" {
		algebra.Failf(n.At(), "%s is the same for every row; a column's name goes in double quotes, or none", n)
	}
	return r.expression(n, s)
}

func (r *resolver) orderKeys(written []expr.Order, items []field, s *scope) (keys []expr.Order) {
	for _, key := range written {
		if key.Tree != nil {
			key.Tree = r.key(key.Tree, items, s)
			keys = append(keys, key)
			continue
		}
		for _, item := range items {
			key.Tree = item.value
			keys = append(keys, key)
		}
	}
	return keys
}

// ordered applies the ORDER BY and LIMIT of a query that is no SELECT.
func (r *resolver) ordered(result algebra.Result, q *syntax.Query, outer *scope) algebra.Result {
	if q.OrderBy == nil {
		return r.limited(result, nil, q)
	}
	s := outer.inner(nil)
	var items []field
	for i, c := range result.Columns {
		s.fields = append(s.fields, field{name: result.Names[i], column: c})
		items = append(items, field{name: result.Names[i], value: c.Read(q.At)})
	}
	written := slices.Clone(q.OrderBy)
	for i, key := range written {
		if place := placeOf(key.Tree, q.Body); place >= 0 && !slices.ContainsFunc(items, func(f field) bool { return sameName(f.name, key.Tree.Column()) }) {
			written[i].Tree = expr.IntOf(int64(place + 1))
		}
	}
	keys := r.orderKeys(written, items, s)
	computed := pool{resolver: r}
	for i, key := range keys {
		refuse(key.Tree, "this ORDER BY", isAggregate, isWindow, isUnnest)
		keys[i].Tree = computed.read(key.Tree)
	}
	result.Relation = algebra.New(q.At, &algebra.Project{Assignments: computed.all}, result.Relation)
	return r.limited(result, keys, q)
}

// placeOf returns the place of the item that a key repeats, or whose name it is, in some SELECT of a set operation. If there
// is none it returns -1.
func placeOf(key *expr.Node, body syntax.Body) int {
	switch b := body.(type) {
	case *syntax.Query:
		return placeOf(key, b.Body)
	case *syntax.SetOperation:
		for _, operand := range b.Operands {
			if place := placeOf(key, operand); place >= 0 && !b.ByName {
				return place
			}
		}
	case *syntax.Select:
		for place, item := range b.Items {
			if _, isStar := item.Value.Extension().(*syntax.Star); isStar || key == nil || key.Number() != "" {
				break
			}
			if item.Value.Equal(key) && key.Find(func(n *expr.Node) bool { return n.Extension() != nil }) == nil || item.Alias != "" && sameName(item.Alias, key.Column()) {
				return place
			}
		}
	}
	return -1
}

// limited sorts a result by some of its relation's columns, and applies a query's LIMIT and OFFSET.
func (r *resolver) limited(result algebra.Result, keys []expr.Order, q *syntax.Query) algebra.Result {
	o := &algebra.Order{Keys: keys, Keep: result.Columns, Limit: r.count(q.Limit, "LIMIT", -1), Offset: r.count(q.Offset, "OFFSET", 0)}
	if keys != nil || o.Limits() {
		result.Relation = algebra.New(q.At, o, result.Relation)
	}
	return result
}

func (r *resolver) count(n *expr.Node, clause string, otherwise int64) int64 {
	if n == nil {
		return otherwise
	}
	value := Constant(expr.CastOf(n, vec.Int), clause, r.host.Scope())
	if value.IsNull(0) {
		return otherwise
	}
	if value.Ints[0] < 0 {
		algebra.Failf(n.At(), "%s must not be negative", clause)
	}
	return value.Ints[0]
}
