package resolve

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
)

// groupBy returns the keys and sets of GROUP BY, or nil if there is none.
func (s *selection) groupBy(written *syntax.Select) *algebra.Aggregate {
	groups := &algebra.Aggregate{}
	if written.GroupByAll {
		var set []int
		for _, item := range s.items {
			if !isAggregate.in(item.value) && (algebra.Reads(item.value) != nil || item.value.Volatile() != "") {
				set = append(set, s.addKey(groups, item.value))
			}
		}
		if set == nil {
			return nil
		}
		groups.Sets = [][]int{set}
	}
	for _, keys := range written.GroupBy {
		var set []int
		for _, key := range keys {
			if item, ok := numbered(key, s.items); ok {
				set = append(set, s.addKey(groups, item.value))
			} else {
				set = append(set, s.addKey(groups, s.expression(key, s.scope)))
			}
		}
		groups.Sets = append(groups.Sets, set)
	}
	if groups.Sets == nil {
		return nil
	}
	return groups
}

func keyOf(groups *algebra.Aggregate, n *expr.Node) int {
	return slices.IndexFunc(groups.Keys, func(key assignment) bool { return key.Value.Equal(n) })
}

// addKey returns the place of a key, which it adds if it is new.
func (s *selection) addKey(groups *algebra.Aggregate, value *expr.Node) int {
	refuse(value, "GROUP BY", isAggregate, isWindow, isUnnest)
	if at := keyOf(groups, value); at >= 0 {
		return at
	}
	c := algebra.ColumnOf(value)
	if c == nil || !s.rows.Defines(c) {
		c = s.columns.New()
	}
	groups.Keys = append(groups.Keys, assignment{Column: c, Value: value})
	return len(groups.Keys) - 1
}

// aggregate groups the rows, and has the later clauses read the groups.
func (s *selection) aggregate(groups *algebra.Aggregate) {
	calls := pool{resolver: s.resolver}

	lift := func(n *expr.Node) *expr.Node {
		// A constant in a call, such as the 1 in round(x, 1), is not the key that is spelled like it.
		if at := keyOf(groups, n); at >= 0 && (algebra.Reads(n) != nil || algebra.HasSubquery(n) || n.Volatile() != "") {
			return groups.Keys[at].Column.Read(n.At())
		}
		switch {
		case n.IsAggregate():
			return calls.read(n)
		case isGrouping(n):
			return s.grouping(groups, n)
		case algebra.ColumnOf(n) != nil:
			s.checkGrouped(groups, n.At(), algebra.ColumnOf(n))
		case algebra.SubqueryOf(n) != nil:
			s.checkGrouped(groups, n.At(), algebra.SubqueryOf(n).Relation.Free...)
		}
		return nil
	}
	for _, tree := range s.trees() {
		if at := keyOf(groups, *tree); at >= 0 {
			*tree = groups.Keys[at].Column.Read((*tree).At())
		} else {
			*tree = (*tree).Rewrite(lift)
		}
	}
	groups.Calls = calls.all
	s.rows = algebra.New(s.at, groups, s.rows)
}

func (s *selection) checkGrouped(groups *algebra.Aggregate, at expr.Position, columns ...*column) {
	for _, c := range columns {
		if s.rows.Defines(c) && !slices.ContainsFunc(groups.Keys, func(key assignment) bool { return key.Column == c }) {
			s.checkFunctions()
			f := s.scope.fields[slices.IndexFunc(s.scope.fields, func(f field) bool { return f.column == c })]
			algebra.Failf(at, "column %q must be in GROUP BY, or inside an aggregate such as any_value(%[1]s)", f.name)
		}
	}
}

// checkFunctions fails at a function that does not exist, which may have been meant as an aggregate.
func (s *selection) checkFunctions() {
	for _, tree := range s.trees() {
		(*tree).Visit(func(n *expr.Node) bool {
			if name := n.Function(); name != "" && !isGrouping(n) && !isUnnest.is(n) {
				if err := expr.CheckFunction(name); err != nil {
					algebra.Failf(n.At(), "%w", err)
				}
			}
			return true
		})
	}
}

// maxGroupingArgs is as many bits as an int has, less its sign.
const maxGroupingArgs = 63

func (s *selection) grouping(groups *algebra.Aggregate, call *expr.Node) *expr.Node {
	g := algebra.Grouping{Column: s.columns.New()}
	for _, arg := range call.Args() {
		at := keyOf(groups, arg)
		if at < 0 {
			algebra.Failf(arg.At(), "GROUPING takes only what is in GROUP BY")
		}
		g.Keys = append(g.Keys, at)
	}
	if g.Keys == nil || len(g.Keys) > maxGroupingArgs {
		algebra.Failf(call.At(), "GROUPING takes from 1 to %d keys of GROUP BY", maxGroupingArgs)
	}
	if at := slices.IndexFunc(groups.Groupings, func(other algebra.Grouping) bool { return slices.Equal(other.Keys, g.Keys) }); at >= 0 {
		return groups.Groupings[at].Column.Read(call.At())
	}
	groups.Groupings = append(groups.Groupings, g)
	return g.Column.Read(call.At())
}
