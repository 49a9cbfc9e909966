package expr

import "github.com/reprise-flow/reprise/internal/vec"

// kernel is an operation that works row by row, and gives null where any argument is null.
type kernel struct {
	loop loop
	// explain says why the loop stopped at a row. A loop that never stops needs none.
	explain func(args []*vec.Vector, row int) error
	// compute is used instead of loop for results that cannot be written in place. It gets the same arguments as a
	// loop, but out has only its type, length and nulls. The result must not share its Ints or Floats with an argument,
	// since those are recycled.
	compute func(out *vec.Vector, args []*vec.Vector) (*vec.Vector, error)
	// total says that there is a result for every row.
	total bool
	// lenient makes a row null, instead of failing, where the loop stops.
	lenient bool
	// takesNulls lets the kernel handle null arguments itself. Otherwise any null argument makes the result null.
	takesNulls bool
	// joins marks a kernel, such as ||, whose result contains all of its arguments. Nested uses could double the size
	// at each level, so the size is checked first.
	joins bool
}

// loop fills out from row `from` on, and returns the first row for which it has no result, or out.Len. It may ignore
// nulls: if it stops at a null row, it is called again with the next.
//
// Each argument has out.Len rows, or one row that stands for all of them; see mask. On entry out has its nulls, which
// may be shared with an argument, and room for its values, which may hold old numbers. For text only the offsets are
// allocated, and a loop that makes text must never stop early.
type loop func(out *vec.Vector, args []*vec.Vector, from int) int

// total makes a kernel of a function that has a result for every row.
func total(fill func(out *vec.Vector, args []*vec.Vector)) *kernel {
	return &kernel{total: true, loop: func(out *vec.Vector, args []*vec.Vector, _ int) int {
		fill(out, args)
		return out.Len
	}}
}

func (k *kernel) eval(t *term, f frame) (*vec.Vector, error) {
	args, err := t.operands(f)
	if err != nil {
		return nil, err
	}
	varying := 0
	alwaysNull := false
	for _, arg := range t.args {
		varying = varying + vec.Bit(arg.value == nil)
		alwaysNull = alwaysNull || arg.isNull()
	}
	if alwaysNull && !k.takesNulls {
		return vec.AllNull(t.typ, f.len()), nil
	}
	if varying == 1 && !k.takesNulls {
		if out := k.runOnEntries(t, args); out != nil {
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
	var nulls []bool
	for _, arg := range args {
		if arg.Len == n && !k.takesNulls {
			nulls = eitherNull(nulls, arg.Nulls)
		}
	}
	if k.joins && (n > 1 || nulls == nil || !nulls[0]) {
		if err := checkJoined(args, n); err != nil {
			return nil, err
		}
	}
	if k.compute != nil {
		return k.compute(&vec.Vector{Type: typ, Len: n, Nulls: nulls}, args)
	}
	out := allocate(typ, n)
	out.Nulls = nulls
	if k.lenient {
		out.Nulls = ownNulls(out)
	}
	for row := k.loop(out, args, 0); row < n; row = k.loop(out, args, row+1) {
		if k.lenient {
			out.Nulls[row] = true
		} else if !out.IsNull(row) {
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

// ownNulls returns a vector's nulls in a slice that may be changed.
func ownNulls(v *vec.Vector) []bool {
	nulls := make([]bool, v.Len)
	copy(nulls, v.Nulls)
	return nulls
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
