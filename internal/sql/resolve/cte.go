package resolve

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
)

// maxChain is the most CTEs that may each read the one before.
const maxChain = 1000

// cte is a common table expression, which is resolved when it is first read.
type cte struct {
	*syntax.CTE
	// scope is the one that its query sees.
	scope  *scope
	shared *algebra.Shared
	// read says that some query has read it.
	read bool
}

// with returns a scope that has some more CTEs. Each sees those before it.
func (r *resolver) with(written []*syntax.CTE, outer *scope) *scope {
	var all []*cte
	for _, w := range written {
		if slices.ContainsFunc(all, func(c *cte) bool { return sameName(c.Name.Text, w.Name.Text) }) {
			algebra.Failf(w.Name.At, "there are two CTEs named %s", w.Name.Text)
		}
		c := &cte{CTE: w, scope: &scope{outer: outer, ctes: all}}
		all = append(slices.Clip(all), c)
		if r.host.IsWanted(r.host.NameOf(w)) && len(r.shared(c).Relation.Free) == 0 {
			r.lowerer.Named(c.shared)
		}
	}
	if all == nil {
		return outer
	}
	return &scope{outer: outer, ctes: all}
}

func (s *scope) cte(name string) *cte {
	for ; s != nil; s = s.outer {
		if at := slices.IndexFunc(s.ctes, func(c *cte) bool { return sameName(c.Name.Text, name) }); at >= 0 {
			return s.ctes[at]
		}
	}
	return nil
}

func (r *resolver) shared(c *cte) *algebra.Shared {
	c.read = true
	if c.shared != nil {
		return c.shared
	}
	defer func(owner string) { r.owner, r.depth = owner, r.depth-1 }(r.owner)
	r.owner, r.depth = r.host.NameOf(c.CTE), r.depth+1
	if r.depth > maxChain {
		algebra.Failf(c.Name.At, "more than %d CTEs each read the one before", maxChain)
	}
	c.shared = &algebra.Shared{Name: r.owner}
	if union, ok := c.Query.Body.(*syntax.SetOperation); ok && c.Recursive && union.Operator == "union" {
		c.shared.Result = r.recursive(c, union)
	} else {
		c.shared.Result = r.query(c.Query, c.scope)
	}
	c.shared.Names = renamed(c.shared.Names, c.Columns)
	return c.shared
}

// renamed returns some names, with the first ones replaced.
func renamed(names []string, by []syntax.Name) []string {
	if len(by) > len(names) {
		algebra.Failf(by[len(names)].At, "there are %d names for %d columns", len(by), len(names))
	}
	names = slices.Clone(names)
	for i, name := range by {
		names[i] = name.Text
	}
	return names
}

// recursive resolves a union whose last query may read the CTE itself.
func (r *resolver) recursive(c *cte, union *syntax.SetOperation) algebra.Result {
	s := r.with(c.Query.With, c.scope)
	anchors, count := *union, len(union.Operands)-1
	anchors.Operands = union.Operands[:count]
	var first algebra.Result
	if count == 1 {
		first = r.body(union.Operands[0], s)
	} else {
		first = r.setOperation(&anchors, s)
	}
	previous := &cte{CTE: c.CTE, shared: &algebra.Shared{Result: algebra.Result{Names: renamed(first.Names, c.Columns)}}}
	next := r.body(union.Operands[count], &scope{outer: s, ctes: []*cte{previous}})
	if !previous.read {
		return r.query(c.Query, c.scope)
	}
	if union.ByName || c.Query.OrderBy != nil || c.Query.Limit != nil || c.Query.Offset != nil {
		algebra.Failf(c.Query.At, "a recursive CTE cannot have BY NAME, ORDER BY or LIMIT")
	}
	o, inputs := r.combined(union, []algebra.Result{first, next})
	recursion := algebra.New(union.At, &algebra.Recursion{SetOperation: *o, Previous: previous.shared}, inputs...)
	return algebra.Result{Relation: recursion, Columns: o.Columns, Names: first.Names}
}

// reference returns the rows of a shared query as a table.
func (r *resolver) reference(s *algebra.Shared, table string, at expr.Position) (*relation, []field) {
	columns := r.newColumns(len(s.Names))
	for i, c := range s.Columns {
		columns[i].Null = c.Null
	}
	return algebra.New(at, &algebra.Reference{Shared: s, Columns: columns}), fieldsOf(table, s.Names, columns)
}
