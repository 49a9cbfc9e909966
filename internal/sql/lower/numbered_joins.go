package lower

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// This file holds the joins that no operator has, and that number their rows to get there.

// needsNumbers reports whether a kind of join is one of them.
func needsNumbers(kind string) bool {
	return slices.Contains([]string{"positional", "asof_right", "asof_full"}, kind)
}

func (l *Lowerer) numberedJoin(r *relation, j *algebra.Join) table {
	if len(r.Free) > 0 || j.On != nil && algebra.HasSubquery(j.On) {
		algebra.Failf(r.At, "this kind of join is not supported with a subquery in ON, or in a correlated subquery")
	}
	left := l.lower(r.Inputs[0], nil)
	right, number := l.numbered(l.lower(r.Inputs[1], nil), expr.Window{}, nil)
	if j.Kind == "positional" {
		left, own := l.numbered(left, expr.Window{}, nil)
		pairs := l.join("full", left, right, []*expr.Node{expr.Fill("$a = $b", own.Read(0), number.Read(0))}, nil)
		place := pairs.spell(expr.CallOf("coalesce", own.Read(0), number.Read(0)))
		return pairs.from(l.add("sort", settings{{Name: "by", Value: []expr.Order{{Tree: place}}}}, pairs.operator))
	}
	// Each left row finds the number of its nearest right row. An outer join on that adds the right rows that none has found.
	kinds := map[string][2]string{"asof_right": {"asof", "left"}, "asof_full": {"asof_left", "full"}}[j.Kind]
	nearest, found := l.join(kinds[0], left, right, conjunctsOf(j.On), nil), l.columns.New()
	matched := left.from(nearest.operator)
	matched.names[found] = nearest.names[number]
	return l.join(kinds[1], right, matched, []*expr.Node{expr.Fill("$a = $b", number.Read(0), found.Read(0))}, nil)
}
