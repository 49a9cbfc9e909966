package lower

import (
	"maps"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// This file holds what depends on the order of rows. Where rows tie and have no order, their values decide, so columns that
// nothing needs are dropped first.

func (l *Lowerer) window(t table, calls []assignment, d *domain) table {
	t, calls = l.withSubqueries(t, calls)
	if !t.operator.Ordered {
		used := slices.DeleteFunc(slices.Collect(maps.Keys(t.names)), func(c *column) bool { return !c.Used })
		t = l.narrowed(t, algebra.Sorted(append(used, d.carried()...)))
	}
	for len(calls) > 0 {
		w := calls[0].Value.Window()
		var same []assignment
		calls = slices.DeleteFunc(calls, func(c assignment) bool {
			alike := isSameWindow(w, c.Value.Window())
			if alike {
				same = append(same, assignment{Column: c.Column, Value: c.Value.InWindowOperator()})
			}
			return alike
		})
		var partition []*column
		t, partition = l.stored(t, w.Partition...)
		var keys []expr.Order
		t, keys = l.varying(t, w.Order)
		out := t.from(nil)
		out.operator = l.add("window", settings{
			{Name: "partition_by", Value: t.distinctNames(slices.Concat(d.carried(), partition))},
			{Name: "order_by", Value: t.spellOrder(keys)},
			{Name: "columns", Value: computed(t, out, namerOf(t.operator.Schema), same)},
		}, t.operator)
		t = out
	}
	return t
}

func isSameWindow(a, b *expr.Window) bool {
	return slices.EqualFunc(a.Partition, b.Partition, (*expr.Node).Equal) &&
		slices.EqualFunc(a.Order, b.Order, func(a, b expr.Order) bool { return a.String() == b.String() })
}

// varying puts a column in the place of each constant key, which operators take for a mistake.
func (l *Lowerer) varying(t table, keys []expr.Order) (table, []expr.Order) {
	keys = slices.Clone(keys)
	for i, key := range keys {
		if algebra.Reads(key.Tree) == nil {
			var columns []*column
			t, columns = l.stored(t, key.Tree)
			keys[i].Tree = columns[0].Read(key.Tree.At())
		}
	}
	return t, keys
}

func (t table) spellOrder(keys []expr.Order) []expr.Order {
	keys = slices.Clone(keys)
	for i, key := range keys {
		keys[i].Tree = t.spell(key.Tree)
	}
	return keys
}

func (l *Lowerer) order(t table, o *algebra.Order, d *domain) table {
	needed := slices.Concat(d.carried(), o.Keep)
	for _, key := range o.Keys {
		needed = append(needed, algebra.ColumnOf(key.Tree))
	}
	if !t.operator.Ordered {
		t = l.narrowed(t, needed)
	}
	if d != nil && o.Limits() {
		t = l.limitEach(t, o, d)
	}
	if o.Keys != nil {
		t = t.from(l.add("sort", settings{{Name: "by", Value: t.spellOrder(o.Keys)}}, t.operator))
	}
	if d != nil || !o.Limits() {
		return t
	}
	s := settings{{Name: "offset", Value: o.Offset}}
	if o.Limit >= 0 {
		s = append(s, algebra.Entry{Name: "count", Value: o.Limit})
	}
	return t.from(l.add("limit", s, t.operator))
}

// limitEach applies a limit to the rows of each value of a domain.
func (l *Lowerer) limitEach(t table, o *algebra.Order, d *domain) table {
	t, number := l.numbered(t, expr.Window{Order: o.Keys}, d)
	within := []*expr.Node{expr.Fill("$a > $b", number.Read(0), expr.IntOf(o.Offset))}
	if end := o.Offset + o.Limit; o.Limit >= 0 && end >= 0 {
		within = append(within, expr.Fill("$a <= $b", number.Read(0), expr.IntOf(end)))
	}
	return l.filter(t, within...)
}

// numbered adds the number of each row in a window.
func (l *Lowerer) numbered(t table, w expr.Window, d *domain) (table, *column) {
	number := l.columns.New()
	return l.window(t, []assignment{{Column: number, Value: expr.Fill("row_number() over ()").Over(w, nil)}}, d), number
}
