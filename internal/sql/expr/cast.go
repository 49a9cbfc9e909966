package expr

import (
	"fmt"
	"math"

	"github.com/reprise-flow/reprise/internal/sql/expr/wide"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Cast converts a vector as SQL's CAST does. It returns v itself if v has that type.
func Cast(v *vec.Vector, to vec.Type) (*vec.Vector, error) {
	if v.Type == to {
		return v, nil
	}
	t, err := caster{}.cast(&term{typ: v.Type, op: column(0)}, to)
	if err != nil {
		return nil, err
	}
	return t.over(v)
}

// caster converts between types.
type caster struct {
	// lenient gives null for a value that it cannot convert.
	lenient bool
	// keeps makes it an error to convert an int or decimal to a double that does not have the same value.
	keeps bool
}

func (c caster) cast(t *term, to vec.Type) (*term, error) {
	if !t.isNull() && !t.adaptsTo(to) && !castable(t.typ, to) {
		return nil, fmt.Errorf("cannot cast %s to %s", t.typ, to)
	}
	return c.convert(t, to), nil
}

func castable(from, to vec.Type) bool {
	countable := func(t vec.Type) bool { return t.Numeric() || t == vec.Boolean }
	return from == to || from == vec.Text || to == vec.Text || countable(from) && countable(to) ||
		temporal(from) && (temporal(to) || to == vec.Time && from != vec.Date) ||
		from.Nested() && from.Kind == to.Kind && membersCastable(from, to)
}

// convert is cast for types that are known to allow it. Its result is no longer a literal.
func convert(t *term, to vec.Type) *term { return caster{}.convert(t, to) }

func (c caster) convert(t *term, to vec.Type) *term {
	from := t.typ
	change := int(to.Scale) - int(t.typ.Scale)
	var fill loop
	switch {
	case t.isNull():
		return null(to)
	case from == to:
		plain := *t
		plain.adapts = false
		plain.small = false
		plain.singles = ""
		return &plain
	case to == vec.Text:
		k := rowwiseWithin(math.MaxInt, format)
		k.total = !from.Varies()
		return apply(to, k, t)
	case from == vec.Text && to == vec.Bytes:
		k := rowwiseWithin(math.MaxInt, c.parseBytes)
		k.total = c.lenient
		return apply(to, k, t)
	case to.Nested():
		return c.convertNested(t, to)
	case from == vec.Text:
		fill = parseLoop(to)
	case to == vec.Boolean:
		return apply(to, total((less | greater).fill), t, constant(vec.New(from, 1)))
	case from == vec.Boolean:
		return c.convert(apply(vec.Int, total(countBools), t), to)
	case to == vec.Double && c.keeps && asDecimal(from).Precision > keptDigits:
		checked := &kernel{loop: exactToSameFloats, lenient: c.lenient, explain: func(args []*vec.Vector, row int) error {
			return wouldChange(args[0], row, to)
		}}
		return revised(apply(to, checked, t), checkedConversion)
	case to == vec.Double:
		return apply(to, total(exactToFloats), t)
	case from == vec.Double:
		fill = floatsToExact
	case to == vec.Time:
		return mapInts(to, t, func(micros int64) int64 { return floorMod(micros, vec.MicrosPerDay) })
	case from == vec.Date:
		fill = scaleInts(1, vec.MicrosPerDay)
	case to == vec.Date:
		return apply(to, total(timestampsToDates), t).monotoneIf(true)
	case temporal(from), from.Layout() == to.Layout() && change == 0 && wholeDigits(from) <= wholeDigits(to):
		return apply(to, view(func(v *vec.Vector) *vec.Vector {
			retyped := *v
			retyped.Type = to
			return &retyped
		}), t).monotoneIf(true)
	case from.Layout() == vec.LayoutInts && to.Layout() == vec.LayoutWides && wholeDigits(from) <= wholeDigits(to) &&
		0 <= change && change <= vec.NarrowDigits:
		return apply(to, total(multiplyIntoWides), t, integer(vec.Int, pow10(change))).monotoneIf(true)
	default:
		fill = rescale(from, to, max(-change, 0), max(change, 0))
	}
	// A conversion that keeps values may refuse one between two that it takes.
	return apply(to, c.kernel(fill, from, to), t).monotoneIf(!c.keeps)
}

// holdsAll reports whether every value of one type fits in another, if need be after rounding.
func holdsAll(from, to vec.Type) bool {
	switch {
	case !exact(from) || !exact(to):
		return from == vec.Date
	case to == vec.Int:
		return wholeDigits(from) < intDigits
	case to.Scale < from.Scale:
		return wholeDigits(from) < wholeDigits(to)
	}
	return wholeDigits(from) <= wholeDigits(to)
}

func (c caster) kernel(fill loop, from, to vec.Type) *kernel {
	return &kernel{loop: fill, total: holdsAll(from, to), lenient: c.lenient, explain: func(args []*vec.Vector, row int) error {
		if args[0].Type == vec.Text {
			return fmt.Errorf("cannot cast %s to %s", show(args[0], row), to)
		}
		return fmt.Errorf("overflow: cannot cast %s to %s", show(args[0], row), to)
	}}
}

func countBools(out *vec.Vector, args []*vec.Vector) {
	for i, x := range args[0].Bools {
		out.Ints[i] = int64(vec.Bit(x))
	}
}

func exactToFloats(out *vec.Vector, args []*vec.Vector) {
	// Within these limits both the unscaled value and the power of ten are exact as doubles, so one division rounds
	// correctly.
	const exactPowers = 22
	plain := bounds{-1 << 53, 1 << 53}
	v := args[0]
	scale := int(args[0].Type.Scale)
	unit := math.Pow10(scale)
	for i, x := range v.Ints {
		if plain.holds(x) {
			out.Floats[i] = float64(x) / unit
		} else {
			out.Floats[i] = wide.Float(wide.From(x), scale)
		}
	}
	for i, w := range v.Wides {
		if x, ok := wide.Int(w); ok && plain.holds(x) && scale <= exactPowers {
			out.Floats[i] = float64(x) / unit
		} else {
			out.Floats[i] = wide.Float(w, scale)
		}
	}
}

// floatsToExact rounds a half to even for an int, but away from zero for a decimal.
func floatsToExact(out *vec.Vector, args []*vec.Vector, from int) int {
	unit := wide.Float(wide.Pow10(int(out.Type.Scale)), 0)
	for i := from; i < out.Len; i++ {
		x := float64(args[0].Floats[i] * unit)
		if out.Type == vec.Int {
			x = math.RoundToEven(x)
		}
		if w, ok := wide.FromFloat(x); !ok || !store(out, i, w) {
			return i
		}
	}
	return out.Len
}
