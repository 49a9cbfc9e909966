package resolve

import (
	"slices"
	"strconv"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
)

// selection is a SELECT whose clauses are resolved, and become relations one after another.
type selection struct {
	*resolver
	at    expr.Position
	scope *scope
	rows  *relation
	items []field
	// The others are nil where the query lacks them.
	having, qualify *expr.Node
	distinctOn      []*expr.Node
	order           []expr.Order
}

func (r *resolver) selection(written *syntax.Select, q *syntax.Query, outer *scope) algebra.Result {
	s := &selection{resolver: r, at: written.At, scope: outer.inner(nil)}
	if written.Where != nil {
		r.noteWhere(written.From, "", written.Where)
	}
	if written.From == nil {
		s.rows = r.one(s.at)
	} else {
		s.rows, s.scope.fields = r.table(written.From, outer)
	}
	for _, w := range written.Windows {
		if _, twice := last(s.scope.windows, w.Alias); twice {
			algebra.Failf(w.Value.At(), "there are two windows named %s", w.Alias)
		}
		s.scope.windows = append(s.scope.windows, field{name: w.Alias, value: withBase(w.Value, s.scope.windows)})
	}
	s.readItems(written.Items)
	if written.Where != nil {
		s.filter(r.plain(written.Where, s.scope, "WHERE"))
	}
	groups := s.groupBy(written)
	s.readLaterClauses(written, q.OrderBy, groups)

	if groups == nil && (s.having != nil || s.any(isAggregate)) {
		groups = &algebra.Aggregate{Sets: [][]int{nil}}
	}
	if groups != nil {
		s.aggregate(groups)
		s.filter(s.having)
		s.having = nil
	}
	s.windows()
	s.filter(s.qualify)
	s.qualify = nil
	s.unnests()
	return s.limited(s.project(written.Distinct), s.order, q)
}

func (s *selection) filter(condition *expr.Node) {
	if condition != nil {
		s.rows = algebra.New(condition.At(), &algebra.Filter{Where: condition}, s.rows)
	}
}

func (s *selection) readItems(items []syntax.Item) {
	for _, item := range items {
		if several := s.expanded(item); several != nil {
			s.items = append(s.items, several...)
			continue
		}
		f := field{name: item.Alias, value: s.expression(item.Value, s.scope)}
		if f.name != "" {
			s.scope.aliases = append(s.scope.aliases, f)
		} else {
			f.name = title(item.Value, f.value, s.scope)
		}
		s.items = append(s.items, f)
	}
	if len(s.items) == 0 {
		algebra.Failf(s.at, "no column is left to select")
	}
}

// title returns the name of an item without an alias. A column keeps the spelling that its table has.
func title(written, resolved *expr.Node, s *scope) string {
	path := written.Path()
	if path == nil {
		return written.Title()
	}
	name := path[len(path)-1]
	for _, f := range s.fields {
		if sameName(f.name, name) && f.column == algebra.ColumnOf(resolved) {
			return f.name
		}
	}
	return name
}

func (s *selection) readLaterClauses(written *syntax.Select, order []expr.Order, groups *algebra.Aggregate) {
	later := *s.scope
	if groups != nil || written.Having != nil || s.any(isAggregate) {
		later.groups = []*expr.Node{}
	}
	if groups != nil {
		for _, key := range groups.Keys {
			later.groups = append(later.groups, key.Value)
		}
	}
	if written.Having != nil {
		s.having = s.expression(written.Having, &later)
		refuse(s.having, "HAVING", isWindow, isUnnest)
	}
	if written.Qualify != nil {
		s.qualify = s.expression(written.Qualify, &later)
		refuse(s.qualify, "QUALIFY", isUnnest)
	}
	for _, key := range written.DistinctOn {
		s.distinctOn = append(s.distinctOn, s.key(key, s.items, &later))
	}
	s.order = s.orderKeys(order, s.items, &later)
	if s.qualify != nil && !s.any(isWindow) {
		algebra.Failf(s.qualify.At(), "QUALIFY needs a window function; without one, use WHERE or HAVING")
	}
}

// numbered returns the item that a number stands for, if the expression is one.
func numbered(n *expr.Node, items []field) (field, bool) {
	place, err := strconv.Atoi(n.Number())
	if err != nil {
		return field{}, false
	}
	if place < 1 || place > len(items) {
		algebra.Failf(n.At(), "there is no column %d; the query has %d", place, len(items))
	}
	return items[place-1], true
}

// trees returns the places of the expressions that are still to be computed.
func (s *selection) trees() (all []**expr.Node) {
	for i := range s.items {
		all = append(all, &s.items[i].value)
	}
	for i := range s.distinctOn {
		all = append(all, &s.distinctOn[i])
	}
	for i := range s.order {
		all = append(all, &s.order[i].Tree)
	}
	return slices.DeleteFunc(append(all, &s.having, &s.qualify), func(tree **expr.Node) bool { return *tree == nil })
}

func (s *selection) any(k kind) bool {
	return slices.ContainsFunc(s.trees(), func(tree **expr.Node) bool { return k.in(*tree) })
}

// rewrite applies expr.Node.Rewrite to all that is still to be computed.
func (s *selection) rewrite(replace func(*expr.Node) *expr.Node) {
	for _, tree := range s.trees() {
		*tree = (*tree).Rewrite(replace)
	}
}

// pool gives equal expressions one column.
type pool struct {
	*resolver
	all    []assignment
	byText map[string]*column
}

func (p *pool) read(value *expr.Node) *expr.Node {
	text := value.String()
	if p.byText[text] == nil {
		if p.byText == nil {
			p.byText = map[string]*column{}
		}
		p.byText[text] = p.columns.New()
		p.all = append(p.all, assignment{Column: p.byText[text], Value: value})
	}
	return p.byText[text].Read(value.At())
}

func (s *selection) windows() {
	calls := pool{resolver: s.resolver}
	s.rewrite(func(n *expr.Node) *expr.Node {
		if !isWindow.is(n) {
			return nil
		}
		return calls.read(n)
	})
	if calls.all != nil {
		s.rows = algebra.New(calls.all[0].Value.At(), &algebra.Window{Calls: calls.all}, s.rows)
	}
}

// unnests takes the calls of UNNEST out of the items, the innermost first.
func (s *selection) unnests() {
	for s.any(isUnnest) {
		lists := pool{resolver: s.resolver}
		s.rewrite(func(n *expr.Node) *expr.Node {
			if !isUnnest.is(n) {
				return nil
			}
			if len(n.Children()) != 1 || len(n.Args()) != 1 {
				algebra.Failf(n.At(), "UNNEST takes one list; its options are not supported")
			}
			if isUnnest.in(n.Args()[0]) {
				return nil
			}
			return lists.read(n.Args()[0])
		})
		s.rows = algebra.New(lists.all[0].Value.At(), &algebra.Unnest{Lists: lists.all}, s.rows)
	}
}

// project computes the items and the keys, which are columns from then on, and applies DISTINCT.
func (s *selection) project(distinct bool) algebra.Result {
	result := algebra.Result{Names: namesOf(s.items)}
	var all []assignment
	for i, tree := range s.trees() {
		at := -1
		if i >= len(s.items) {
			at = slices.IndexFunc(all, func(a assignment) bool { return a.Value.Equal(*tree) })
		}
		if at < 0 {
			at = len(all)
			all = append(all, assignment{Column: s.columns.New(), Value: *tree})
			all[at].Column.Null = (*tree).Keyword() == "null" || algebra.ColumnOf(*tree) != nil && algebra.ColumnOf(*tree).Null
		}
		if i < len(s.items) {
			result.Columns = append(result.Columns, all[at].Column)
		}
		*tree = all[at].Column.Read((*tree).At())
	}
	s.rows = algebra.New(s.at, &algebra.Project{Assignments: all}, s.rows)
	if distinct {
		s.distinct(len(all) > len(s.items))
	}
	result.Relation = s.rows
	return result
}

// distinct keeps one row of each group. If the rows have more columns than are compared, that is the first by ORDER BY.
func (s *selection) distinct(hasMore bool) {
	keys := s.distinctOn
	if keys == nil {
		groups := &algebra.Aggregate{Sets: [][]int{nil}}
		for i, item := range s.items {
			keys = append(keys, item.value)
			groups.Keys = append(groups.Keys, assignment{Column: algebra.ColumnOf(item.value), Value: item.value})
			groups.Sets[0] = append(groups.Sets[0], i)
		}
		if !hasMore {
			s.rows = algebra.New(s.at, groups, s.rows)
			return
		}
	}
	number := assignment{Column: s.columns.New(), Value: expr.Fill("row_number() over ()").Over(expr.Window{Partition: keys, Order: slices.Clone(s.order)}, nil)}
	s.rows = algebra.New(s.at, &algebra.Window{Calls: []assignment{number}}, s.rows)
	s.filter(expr.Fill("$a = 1", number.Column.Read(s.at)))
}
