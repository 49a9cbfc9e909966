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
