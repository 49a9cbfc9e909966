package expr

import "github.com/reprise-flow/reprise/internal/vec"

// connective is AND or OR. Each argument sees only the rows that those before it left undecided.
type connective struct {
	// decisive is the value that settles a row: false for AND, and true for OR.
	decisive bool
}

// connect returns the OR of conditions if decisive is true, and otherwise their AND.
func connect(decisive bool, args []*term) (*term, error) {
	var kept []*term
	settled := false
	for _, arg := range args {
		arg, err := condition(arg)
		if err != nil {
			return nil, err
		}
		if settled {
			continue
		}
		settled = arg.isValue() && arg.value.Bools[0] == decisive
		if last := len(kept) - 1; last >= 0 && !decisive {
			if both := intersect(kept[last], arg); both != nil {
				kept = kept[:last]
				arg = both
			}
		}
		kept = append(kept, arg)
	}
	kept = mergeMemberships(kept, !decisive)
	if len(kept) == 1 {
		return kept[0], nil
	}
	return apply(vec.Boolean, connective{decisive}, kept...), nil
}

func (c connective) eval(t *term, f frame) (*vec.Vector, error) {
	out := vec.New(vec.Boolean, f.batch.Rows)
	open := f.positions()
	for _, arg := range t.args {
		v, err := arg.eval(f.narrow(open))
		if err != nil {
			return nil, err
		}
		if v.Nulls != nil && out.Nulls == nil {
			out.Nulls = make([]bool, out.Len)
		}
		kept := 0
		for i, row := range open {
			unknown := vec.Bit(v.IsNull(i))
			undecided := vec.Bit(v.Bools[i] != c.decisive) | unknown
			if out.Nulls != nil {
				out.Nulls[row] = (vec.Bit(out.Nulls[row])|unknown)&undecided != 0
			}
			out.Bools[row] = v.Bools[i]
			open[kept] = row
			kept += undecided
		}
		open = open[:kept]
		if kept == 0 {
			break
		}
	}
	return f.take(out), nil
}

// pick need not tell null from false, so unlike in eval, a null operand settles an AND.
func (c connective) pick(t *term, f frame, out []int32) (rows []int32, err error) {
	if c.decisive {
		return pickAny(t.args, f, out)
	}
	for _, arg := range t.args {
		rows, err = arg.pick(f, out)
		if len(rows) == 0 {
			break
		}
		f = f.narrow(rows)
	}
	return rows, err
}

func pickAny(conditions []*term, f frame, out []int32) ([]int32, error) {
	open := f.positions()
	scratch := make([]int32, f.len())
	all := out[:copy(out, open)]
	for _, c := range conditions {
		hits, err := c.pick(f.narrow(open), scratch)
		if err != nil {
			return nil, err
		}
		open = without(open, hits)
		if len(open) == 0 {
			break
		}
	}
	return without(all, open), nil
}

func not(t *term) *term {
	negated := complement(t)
	if m := t.membership; m != nil {
		negated.membership = &membership{operand: m.operand, values: m.values, outside: !m.outside}
	}
	return negated
}

func complement(t *term) *term {
	if test, ok := t.op.(rangeTest); ok {
		return apply(vec.Boolean, rangeTest{test.bounds, !test.outside}, t.args...)
	}
	return apply(vec.Boolean, total(func(out *vec.Vector, args []*vec.Vector) {
		for i, x := range args[0].Bools {
			out.Bools[i] = !x
		}
	}), t)
}

func isNull(t *term) *term {
	return apply(vec.Boolean, view(func(v *vec.Vector) *vec.Vector {
		return &vec.Vector{Type: vec.Boolean, Len: v.Len, Bools: ownNulls(v)}
	}), t)
}

// is tests for null, true or false, and never gives null.
func is(t *term, what string) (*term, error) {
	if what == "null" {
		return isNull(t), nil
	}
	t, err := condition(t)
	if err != nil {
		return nil, err
	}
	want := what == "true"
	return apply(vec.Boolean, view(func(v *vec.Vector) *vec.Vector {
		out := vec.New(vec.Boolean, v.Len)
		for i, x := range v.Bools {
			out.Bools[i] = vec.Bit(x == want)&^vec.Bit(v.IsNull(i)) != 0
		}
		return out
	}), t), nil
}
