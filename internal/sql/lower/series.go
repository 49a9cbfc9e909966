package lower

import (
	"math/big"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds what makes several rows of one.

func (l *Lowerer) count(c *column, rows int64) table {
	return tableOf(algebra.Whole(l.add("range", settings{{Name: "count", Value: rows}})), []*column{c})
}

func (l *Lowerer) unnest(t table, u *algebra.Unnest) table {
	t = l.derive(t, u.Lists...)
	var lengths []*expr.Node
	for _, list := range u.Lists {
		if kind := t.field(list.Column).Type; kind.Kind == vec.KindStruct {
			algebra.Failf(list.Value.At(), "UNNEST of a struct is supported only for a column, as a whole item of SELECT")
		} else if kind.Kind != vec.KindList {
			algebra.Failf(list.Value.At(), "UNNEST takes a list, and this is %s", kind)
		}
		lengths = append(lengths, expr.CallOf("length", list.Column.Read(0)))
	}
	if len(u.Lists) == 1 && u.Ordinal == nil {
		return l.exploded(t, u.Lists[0].Column, u.Lists[0].Column.Read(0))
	}
	place := u.Ordinal
	if place == nil {
		place = l.columns.New()
	}
	t = l.exploded(t, place, expr.Fill("generate_series(1, $a)", expr.CallOf("greatest", lengths...)))
	elements := make([]assignment, len(u.Lists))
	for i, list := range u.Lists {
		elements[i] = assignment{Column: list.Column, Value: expr.Fill("$a[$b]", list.Column.Read(0), place.Read(0))}
	}
	return l.derive(t, elements...)
}

// exploded gives a row for each element of a list. It works on a copy, since the list itself may still be needed.
func (l *Lowerer) exploded(t table, element *column, list *expr.Node) table {
	name := namerOf(t.operator.Schema).take("unnest")
	copied := l.add("derive", settings{{Name: "columns", Value: settings{{Name: name, Value: t.spell(list)}}}}, t.operator)
	out := t.from(l.add("explode", settings{{Name: "column", Value: name}}, copied))
	out.names[element] = name
	return out
}

func (l *Lowerer) series(s *algebra.Series, one *relation, d *domain) table {
	if rows, ok := l.constantLength(s); ok && d == nil {
		place := l.columns.New()
		value := place.Read(0)
		if s.Start.Number() != "0" || s.Step.Number() != "1" {
			value = expr.Fill("$a + $b * $c", s.Start, s.Step, value)
		}
		return l.derive(l.count(place, rows), assignment{Column: s.Column, Value: value})
	}
	list := map[bool]string{false: "range", true: "generate_series"}[s.Inclusive]
	t, values := l.withSubquery(l.lower(one, d), expr.CallOf(list, s.Start, s.Stop, s.Step).Placed(l.at))
	return l.exploded(t, s.Column, values)
}

// constantLength returns the rows of a series of ints, if they are known before the run.
func (l *Lowerer) constantLength(s *algebra.Series) (rows int64, ok bool) {
	var ends [3]big.Int
	for i, n := range []*expr.Node{s.Start, s.Stop, s.Step} {
		if algebra.Reads(n) != nil || algebra.HasSubquery(n) || n.Volatile() != "" {
			return 0, false
		}
		v, err := expr.Evaluate(n, l.host.Scope())
		if err != nil || v.Type != vec.Int || v.IsNull(0) {
			return 0, false
		}
		ends[i].SetInt64(v.Ints[0])
	}
	start, stop, step := &ends[0], &ends[1], &ends[2]
	if step.Sign() == 0 {
		algebra.Failf(s.Step.At(), "the step of a series must not be zero")
	}
	span := new(big.Int).Sub(stop, start)
	if step.Sign() < 0 {
		span.Neg(span)
	}
	if !s.Inclusive {
		span.Sub(span, big.NewInt(1))
	}
	if span.Sign() < 0 {
		return 0, true
	}
	span.Quo(span, step.Abs(step)).Add(span, big.NewInt(1))
	return span.Int64(), span.IsInt64()
}
