package lower

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// maxRounds is the most rounds that a recursive CTE may take.
const maxRounds = 10_000

// recursion returns the first query's rows, and those of a loop over the second.
func (l *Lowerer) recursion(o *algebra.Recursion, r *relation) table {
	if len(r.Free) > 0 {
		algebra.Failf(r.At, "a recursive CTE that reads the query around it is not supported")
	}
	first := l.converted(l.lower(r.Inputs[0], nil), o.Operands[0], o.Columns, make([]vec.Type, len(o.Columns)))
	if !o.All {
		return l.distinctRecursion(o, l.group(first, o.Columns, nil), r.Inputs[1])
	}
	first = l.arranged(first, o.Columns, Distinct(first.namesOf(o.Columns)))
	start := first.from(l.add("loop_start", nil, first.operator))
	rounds := l.loopEnd(start, l.nextRound(o, start, r.Inputs[1]), o.Columns, expr.Fill("count(*) = 0"), "all")
	return l.stacked([]table{first, rounds}, o.Columns)
}

// distinctRecursion is for UNION without ALL. Each round needs all rows so far, so those go round, with a mark on the new ones.
func (l *Lowerer) distinctRecursion(o *algebra.Recursion, first table, step *relation) table {
	isNew := l.columns.New()
	withMark := append(slices.Clip(o.Columns), isNew)
	marked := func(t table, mark string) table {
		return l.derive(t.only(o.Columns), assignment{Column: isNew, Value: expr.Fill(mark)})
	}
	first = marked(first, "true")
	first = l.arranged(first, withMark, Distinct(first.namesOf(withMark)))
	start := first.from(l.add("loop_start", nil, first.operator))
	added := l.compared("except", l.nextRound(o, l.filter(start, isNew.Read(0)), step), start, o.Columns)
	round := l.stacked([]table{marked(start, "false"), marked(added, "true")}, withMark)
	return l.loopEnd(start, round, withMark, expr.Fill("count(*) filter (where $a) = 0", isNew.Read(0)), "last").only(o.Columns)
}

// nextRound lowers the recursive query over the last round's rows, whose types its own take.
func (l *Lowerer) nextRound(o *algebra.Recursion, previous table, step *relation) table {
	l.shared[o.Previous] = algebra.Table{Operator: previous.operator, Stored: previous.namesOf(o.Columns)}
	next := l.lower(step, nil)
	casts := make([]assignment, len(o.Columns))
	for k, c := range o.Operands[1] {
		casts[k] = assignment{Column: o.Columns[k], Value: c.Read(l.at)}
		if want := previous.field(o.Columns[k]).Type; next.field(c).Type != want {
			casts[k].Value = expr.CastOf(casts[k].Value, want)
		}
	}
	return l.derive(next, casts...)
}

func (l *Lowerer) loopEnd(start, round table, columns []*column, until *expr.Node, keep string) table {
	round = l.arranged(round, columns, start.namesOf(columns))
	return round.from(l.add("loop_end", settings{
		{Name: "start", Value: start.operator}, {Name: "keep", Value: keep},
		{Name: "until", Value: round.spell(until)}, {Name: "max_iterations", Value: int64(maxRounds)},
	}, round.operator))
}
