package resolve

import (
	"slices"
	"strconv"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/lower"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/internal/vec"
)

// maxPivoted is the most columns that the listed values of a PIVOT may give.
const maxPivoted = 10_000

// pivot groups a table, with a column for each aggregate and each value of the keys.
func (r *resolver) pivot(p *syntax.Pivot, outer *scope) (*relation, []field) {
	rows, fields := r.table(p.Input, outer)
	s := &selection{resolver: r, at: p.At, rows: rows, scope: outer.inner(fields)}
	var on []*expr.Node
	for _, key := range p.On {
		on = append(on, r.plain(key.Value, s.scope, "ON"))
	}
	totals := s.pivotTotals(p)
	s.pivotGroups(p, on, totals)
	if p.On == nil && p.GroupBy == nil {
		s.items = nil
	}
	if len(s.items)+len(totals) == 0 {
		algebra.Failf(p.At, "PIVOT needs ON, USING or GROUP BY")
	}
	if slices.ContainsFunc(p.On, func(key syntax.PivotKey) bool { return key.Values == nil }) {
		return s.pivotByData(p, on, totals)
	}
	groups := &algebra.Aggregate{Sets: [][]int{nil}}
	for _, item := range s.items {
		groups.Sets[0] = append(groups.Sets[0], s.addKey(groups, item.value))
	}
	for _, cell := range s.pivotCells(p, on) {
		for _, total := range totals {
			if cell.value != nil {
				total.value = total.value.Filtered(cell.value)
			}
			if cell.value != nil && total.name != "" {
				total.name = "_" + total.name
			}
			s.items = append(s.items, field{name: cell.name + total.name, value: total.value})
		}
	}
	s.aggregate(groups)
	result := s.project(false)
	return result.Relation, fieldsOf("", result.Names, result.Columns)
}

// pivotTotals resolves USING. A single aggregate without an alias has no name.
func (s *selection) pivotTotals(p *syntax.Pivot) (totals []field) {
	written := p.Using
	if written == nil && p.On != nil {
		written = []syntax.Item{{Value: expr.Fill("count(*)")}}
	}
	for _, item := range written {
		total := field{name: item.Alias, value: s.expression(item.Value, s.scope)}
		if total.name == "" && (len(written) > 1 || p.On == nil) {
			total.name = item.Value.Title()
		}
		if !isAggregate.in(total.value) {
			algebra.Failf(item.Value.At(), "PIVOT needs an aggregate here, such as sum(x)")
		}
		refuse(total.value, "PIVOT", isWindow, isUnnest)
		totals = append(totals, total)
	}
	return totals
}

// pivotGroups sets the items to the keys of the groups, which by default are the columns that nothing else uses.
func (s *selection) pivotGroups(p *syntax.Pivot, on []*expr.Node, totals []field) {
	for _, key := range p.GroupBy {
		value := s.plain(key, s.scope, "GROUP BY")
		s.items = append(s.items, field{name: title(key, value, s.scope), value: value})
	}
	if p.GroupBy != nil {
		return
	}
	used := algebra.Reads(on...)
	for _, total := range totals {
		used = append(used, algebra.Reads(total.value)...)
	}
	for _, f := range unqualified(s.scope.fields) {
		if !slices.Contains(used, f.column) {
			s.items = append(s.items, field{name: f.name, value: f.read(p.At)})
		}
	}
}

// pivotCells returns the name and the condition of each combination of the listed values.
func (s *selection) pivotCells(p *syntax.Pivot, on []*expr.Node) []field {
	cells := []field{{}}
	for k, key := range p.On {
		if len(cells)*len(key.Values) > maxPivoted {
			algebra.Failf(p.At, "a PIVOT may give at most %d columns", maxPivoted)
		}
		var longer []field
		for _, cell := range cells {
			for _, listed := range key.Values {
				next := s.pivotCell(on[k], listed)
				if k > 0 {
					next = field{name: cell.name + "_" + next.name, value: expr.And([]*expr.Node{cell.value, next.value})}
				}
				longer = append(longer, next)
			}
		}
		cells = longer
	}
	return cells
}

func (s *selection) pivotCell(key *expr.Node, listed syntax.Item) field {
	value := listed.Value
	if word := value.Column(); word != "" {
		value = expr.TextOf(word)
	}
	text := expr.CastOf(value, vec.Text)
	cell := field{name: listed.Alias, value: expr.Fill("cast($a as text) is not distinct from $b", key, text)}
	if name := Constant(expr.Fill("coalesce($a, 'NULL')", text), "a value of PIVOT", s.host.Scope()); cell.name == "" {
		cell.name = name.String(0)
	}
	return cell
}

// pivotByData has the pivot operator find the values. The query goes on once a run has told its columns.
func (s *selection) pivotByData(p *syntax.Pivot, on []*expr.Node, totals []field) (*relation, []field) {
	if slices.ContainsFunc(p.On, func(key syntax.PivotKey) bool { return key.Values != nil }) {
		algebra.Failf(p.At, "a PIVOT that lists the values of only some of its keys is not supported")
	}
	groups := namesOf(s.items)
	var keys []string
	for i, key := range on {
		keys = append(keys, "pivot key "+strconv.Itoa(i+1))
		s.items = append(s.items, field{name: keys[i], value: key})
	}
	var columns algebra.Mapping
	for i, name := range lower.Distinct(namesOf(totals)) {
		total := field{name: name, value: totals[i].value}
		if algebra.HasSubquery(total.value) {
			algebra.Failf(total.value.At(), "a subquery is not supported here, unless the values are listed with IN")
		}
		columns = append(columns, algebra.Entry{Name: "total " + strconv.Itoa(i+1), Value: total.value.Rewrite(s.passToPivot)})
		if total.name != "" {
			columns[i].Name = total.name
		}
	}
	input := s.input()
	o := s.lowerer.Add(&algebra.Operator{Type: "pivot", At: p.At, Owner: s.owner, Inputs: []*algebra.Operator{input}, Settings: algebra.Mapping{
		{Name: "on", Value: keys}, {Name: "columns", Value: columns}, {Name: "group_by", Value: append([]string{}, input.Schema.Names()[:len(groups)]...)},
	}})
	t := algebra.Whole(o)
	for i := len(groups); i < len(t.Names) && len(totals) == 1 && totals[0].name != ""; i++ {
		t.Names[i] += "_" + totals[0].name
	}
	return s.scan(t, "", p.At)
}

// passToPivot makes a column that an aggregate reads one of the items, and returns its name there.
func (s *selection) passToPivot(n *expr.Node) *expr.Node {
	if algebra.ColumnOf(n) == nil {
		return nil
	}
	name := "pivot value " + strconv.Itoa(len(s.items))
	s.items = append(s.items, field{name: name, value: n})
	return expr.ColumnNamed(name, n.At())
}

// input returns an operator that gives the items.
func (s *selection) input() *algebra.Operator {
	result := s.project(false)
	if len(result.Relation.Free) > 0 {
		algebra.Failf(s.at, "a PIVOT or UNPIVOT that reads the query around it is not supported")
	}
	result.Names = lower.Distinct(result.Names)
	return s.lowerer.Operator(result, s.owner)
}

func (r *resolver) unpivot(u *syntax.Unpivot, outer *scope) (*relation, []field) {
	rows, fields := r.table(u.Input, outer)
	s := &selection{resolver: r, at: u.At, rows: rows, scope: outer.inner(fields)}
	var turned []field
	for _, item := range u.Columns {
		if several := s.expanded(item); several != nil {
			turned = append(turned, several...)
			continue
		}
		if word, ok := item.Value.Text(); ok {
			item.Value = expr.ColumnNamed(word, item.Value.At())
		}
		value := r.plain(item.Value, s.scope, "UNPIVOT")
		reads := algebra.Reads(value)
		at := slices.IndexFunc(fields, func(f field) bool { return len(reads) == 1 && f.column == reads[0] })
		if at < 0 {
			algebra.Failf(item.Value.At(), "UNPIVOT takes expressions of one column each")
		}
		turned = append(turned, field{name: item.Alias, value: value})
		if item.Alias == "" {
			turned[len(turned)-1].name = fields[at].name
		}
	}
	s.pivotGroups(&syntax.Pivot{At: u.At}, nil, turned)
	kept := len(s.items)
	s.items = append(s.items, turned...)
	input := s.input()
	if names := input.Schema.Names()[kept:]; !slices.Equal(names, namesOf(turned)) {
		algebra.Failf(u.At, "UNPIVOT with one name for two columns is not supported")
	}
	return r.scan(algebra.Whole(r.lowerer.Add(&algebra.Operator{Type: "unpivot", At: u.At, Owner: r.owner, Inputs: []*algebra.Operator{input}, Settings: algebra.Mapping{
		{Name: "columns", Value: namesOf(turned)}, {Name: "name", Value: u.Name}, {Name: "value", Value: u.Value}, {Name: "keep_nulls", Value: u.KeepNulls},
	}})), "", u.At)
}
