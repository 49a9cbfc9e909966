package expr

import "github.com/reprise-flow/reprise/internal/vec"

// kernel is an operation that works row by row, and gives null where any argument is null.
type kernel struct {
	loop loop
	// explain says why the loop stopped at a row. A loop that never stops needs none.
	explain func(args []*vec.Vector, row int) error
}

// loop fills out from row `from` on, and returns the first row for which it has no result, or out.Len. It may ignore
// nulls: if it stops at a null row, it is called again with the next.
//
// Each argument has out.Len rows, or one that stands for all of them; see mask. out has its nulls, which it may share,
// and room for its values, whose numbers are not cleared. Text has offsets only, and a loop that makes text never stops.
type loop func(out *vec.Vector, args []*vec.Vector, from int) int

// total makes a kernel of a function that has a result for every row.
func total(fill func(out *vec.Vector, args []*vec.Vector)) *kernel {
	return &kernel{loop: func(out *vec.Vector, args []*vec.Vector, _ int) int {
		fill(out, args)
		return out.Len
	}}
}

func (k *kernel) eval(t *term, f frame) (*vec.Vector, error) {
	args := make([]*vec.Vector, len(t.args))
	varying, alwaysNull := 0, false
	for i, arg := range t.args {
		var err error
		if args[i], err = arg.operand(f); err != nil {
			return nil, err
		}
		varying, alwaysNull = varying+vec.Bit(arg.value == nil), alwaysNull || arg.isNull()
	}
	if alwaysNull {
		return vec.AllNull(t.typ, f.len()), nil
	}
	if varying == 1 {
		if out := k.runOnEntries(t.typ, args); out != nil {
			return out, nil
		}
	}
	out, err := k.run(t.typ, args, f.len())
	for i, arg := range t.args {
		recycle(arg, args[i])
	}
	return out, err
}

func (k *kernel) run(typ vec.Type, args []*vec.Vector, n int) (*vec.Vector, error) {
	out := allocate(typ, n)
	for _, arg := range args {
		if arg.Len == n {
			out.Nulls = eitherNull(out.Nulls, arg.Nulls)
		}
	}
	for row := k.loop(out, args, 0); row < n; row = k.loop(out, args, row+1) {
		if !out.IsNull(row) {
			return nil, k.explain(args, row)
		}
		// Leave nothing of an earlier batch in a recycled buffer.
		if out.Ints != nil {
			out.Ints[row] = 0
		} else if out.Floats != nil {
			out.Floats[row] = 0
		}
	}
	return out, nil
}

// runOnEntries computes once for each entry of a small dictionary, given that all other arguments are constants. It
// returns nil if there is no such dictionary or an entry fails, since no row may be using that entry.
func (k *kernel) runOnEntries(typ vec.Type, args []*vec.Vector) *vec.Vector {
	for i, coded := range args {
		if entries := len(coded.Offsets) - 1; coded.Codes == nil || entries > coded.Len || coded.Len == 1 {
			continue
		}
		args[i] = coded.Entries()
		results, err := k.run(typ, args, args[i].Len)
		if args[i] = coded; err != nil {
			break
		}
		if typ.Layout() == vec.LayoutBytes {
			results.Len, results.Codes = coded.Len, coded.Codes
		} else {
			results = results.Gather(coded.Codes)
		}
		results.Nulls = coded.Nulls
		return results
	}
	return nil
}

func eitherNull(a, b []bool) []bool {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	out := make([]bool, len(a))
	for i := range out {
		out[i] = vec.Bit(a[i])|vec.Bit(b[i]) != 0
	}
	return out
}

// show returns a row of a kernel's argument for a message.
func show(v *vec.Vector, row int) string {
	text := brief(v.String(row & mask(v)))
	if v.Type.Layout() == vec.LayoutBytes {
		return quote(text, "'")
	}
	return text
}
