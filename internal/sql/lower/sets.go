package lower

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

func (l *Lowerer) setOperation(s *algebra.SetOperation, inputs []*relation, d *domain) table {
	parts := make([]table, len(inputs))
	for i, in := range inputs {
		parts[i] = l.lower(in, d)
	}
	types := l.commonTypes(s, parts)
	columns := slices.Concat(d.carried(), s.Columns)
	for i, part := range parts {
		parts[i] = l.converted(part, s.Operands[i], s.Columns, types).only(columns)
	}
	if s.Operator == "union" {
		if s.All {
			return l.stacked(parts, columns)
		}
		return l.group(l.stacked(parts, columns), columns, nil)
	}
	if s.All {
		// With its number among its equals, each row is unlike all others.
		number := l.columns.New()
		for i, part := range parts {
			part, own := l.numbered(l.narrowed(part, columns), expr.Window{Partition: readAll(columns)}, nil)
			parts[i] = l.derive(part, assignment{Column: number, Value: own.Read(0)})
		}
		columns = append(columns, number)
	}
	return l.compared(s.Operator, parts[0], parts[1], columns)
}

// compared returns the intersect or except of some columns that two tables have.
func (l *Lowerer) compared(operator string, left, right table, columns []*column) table {
	names := Distinct(left.namesOf(columns))
	left, right = l.arranged(left, columns, names), l.arranged(right, columns, names)
	return left.from(l.add(operator, nil, left.operator, right.operator))
}

// commonTypes returns the type of each column of a set operation. Values that have no other in common become text.
func (l *Lowerer) commonTypes(s *algebra.SetOperation, parts []table) []vec.Type {
	types := make([]vec.Type, len(s.Columns))
	for i, part := range parts {
		for k, c := range s.Operands[i] {
			if c.Null {
				continue
			}
			before, own := types[k], part.field(c).Type
			common, ok := expr.CommonType(before, own)
			switch {
			case ok:
				types[k] = common
			case !before.Known(), own == vec.Text, before == vec.Boolean && own == vec.Int:
				types[k] = own
			case before != vec.Text && (before != vec.Int || own != vec.Boolean):
				algebra.Failf(l.at, "column %d is %s in one query and %s in another; cast one of them", k+1, before, own)
			}
		}
	}
	return types
}

// converted assigns some columns to others. It casts those that the operator below would not widen to their types.
func (l *Lowerer) converted(t table, from, to []*column, types []vec.Type) table {
	all := make([]assignment, len(from))
	for k, c := range from {
		all[k] = assignment{Column: to[k], Value: c.Read(l.at)}
		_, widens := expr.CommonType(t.field(c).Type, types[k])
		switch {
		case !types[k].Known(), t.field(c).Type == types[k]:
		case c.Null:
			all[k].Value = expr.CastOf(expr.Fill("null"), types[k])
		case !widens:
			all[k].Value = expr.CastOf(all[k].Value, types[k])
		}
	}
	return l.derive(t, all...)
}

// MaxRounds is the most rounds that a recursive CTE may take.
const MaxRounds = 10_000

// recursion returns a loop whose rows are all that the rounds so far have given, with a mark on those of the last.
func (l *Lowerer) recursion(o *algebra.Recursion, r *relation) table {
	if len(r.Free) > 0 {
		algebra.Failf(r.At, "a recursive CTE that reads the query around it is not supported")
	}
	columns, isNew := o.Columns, l.columns.New()
	withMark := append(slices.Clip(columns), isNew)
	marked := func(t table, mark string) table {
		return l.derive(t.only(columns), assignment{Column: isNew, Value: expr.Fill(mark)})
	}
	first := l.converted(l.lower(r.Inputs[0], nil), o.Operands[0], columns, make([]vec.Type, len(columns)))
	if !o.All {
		first = l.group(first, columns, nil)
	}
	first = marked(first, "true")
	first = l.arranged(first, withMark, Distinct(first.namesOf(withMark)))
	all := first.from(l.add("loop_start", nil, first.operator))
	l.shared[o.Previous] = algebra.Table{Operator: l.filter(all, isNew.Read(0)).operator, Stored: all.namesOf(columns)}

	next := l.lower(r.Inputs[1], nil)
	casts := make([]assignment, len(columns))
	for k, c := range o.Operands[1] {
		casts[k] = assignment{Column: columns[k], Value: c.Read(l.at)}
		if want := all.field(columns[k]).Type; next.field(c).Type != want {
			casts[k].Value = expr.CastOf(casts[k].Value, want)
		}
	}
	next = l.derive(next, casts...)
	if !o.All {
		next = l.compared("except", next, all, columns)
	}
	round := l.stacked([]table{marked(all, "false"), marked(next, "true")}, withMark)
	round = l.arranged(round, withMark, all.namesOf(withMark))
	return round.from(l.add("loop_end", settings{
		{Name: "start", Value: all.operator},
		{Name: "until", Value: round.spell(expr.Fill("count(*) filter (where $a) = 0", isNew.Read(0)))},
		{Name: "max_iterations", Value: int64(MaxRounds)},
	}, round.operator)).only(columns)
}
