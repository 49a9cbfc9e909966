package expr

import (
	"bytes"
	"fmt"
	"math"

	"github.com/reprise-flow/reprise/internal/sql/expr/wide"
	"github.com/reprise-flow/reprise/internal/vec"
)

// relation is the set of outcomes for which a comparison is true.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
)

var relations = map[string]relation{
	"<": less, "<=": less | equal, "=": equal, "<>": less | greater, ">=": greater | equal, ">": greater,
}

// accepts reports whether the relation holds for the result of a three-way comparison: -1, 0 or 1.
func (r relation) accepts(order int) bool { return r>>(uint(order+1)&7)&1 != 0 }

// mirror returns the relation with its operands exchanged.
func (r relation) mirror() relation { return r&equal | r&less<<2 | r&greater>>2 }

func comparedAs(a, b *term) (vec.Type, error) {
	common, ok := CommonType(a.typ, b.typ)
	if !ok {
		return common, fmt.Errorf("cannot compare %s with %s; cast one of them", a.typ, b.typ)
	}
	return common, nil
}

func compare(op string, a, b *term) (*term, error) {
	if comparedAsSingles(a, b) {
		a, b = toSingle(a), toSingle(b)
	}
	a, b = adaptPair(a, b)
	common, err := comparedAs(a, b)
	if err != nil {
		return nil, err
	}
	r := relations[op]
	if a.value != nil {
		a, b = b, a
		r = r.mirror()
	}
	narrow := a.typ.Layout() == vec.LayoutInts && common != vec.Double
	switch {
	case narrow && b.isValue():
		return asMembership(apply(vec.Boolean, rangeOf(r, b.value, a.typ), a), r, a, b.value), nil
	case !exact(common):
		a, b = convert(a, common), convert(b, common)
	case narrow && b.typ.Layout() == vec.LayoutInts && a.typ.Scale == b.typ.Scale:
	case common.Layout() == vec.LayoutInts:
		a, b = convert(a, common), convert(b, common)
	default:
		a, b = widen(a), widen(b)
		if a.typ.Scale > b.typ.Scale {
			a, b = b, a
			r = r.mirror()
		}
	}
	test := apply(vec.Boolean, total(r.fill), a, b)
	if value := listable(a.typ, b); value != nil {
		test = asMembership(test, r, a, value)
	}
	return test, nil
}

// widen returns an exact number in 128 bits, with the same scale.
func widen(t *term) *term { return convert(t, vec.Decimal(vec.MaxDigits, int(t.typ.Scale))) }

func between(operand, low, high *term) (*term, error) {
	return sharing(operand, func(operand *term) (*term, error) {
		above, err := compare(">=", operand, low)
		if err != nil {
			return nil, err
		}
		below, err := compare("<=", operand, high)
		if err != nil {
			return nil, err
		}
		return connect(false, []*term{above, below})
	})
}

// fill compares two operands that have the same layout. Only wide decimals may differ in scale, and then the first has
// the smaller scale. In all other cases, the first operand is a constant only if both are.
func (r relation) fill(out *vec.Vector, args []*vec.Vector) {
	results := out.Bools
	a, b := args[0], args[1]
	ma, mb := mask(args[0]), mask(args[1])
	if a.Type.Nested() || a.Type == vec.Interval {
		for i := range results {
			results[i] = r.accepts(vec.CompareKeys(a, i&ma, b, i&mb))
		}
		return
	}
	switch a.Type.Layout() {
	case vec.LayoutBools:
		for i := range results {
			results[i] = r.accepts(vec.Bit(a.Bools[i&ma]) - vec.Bit(b.Bools[i&mb]))
		}
	case vec.LayoutInts:
		xs, ys := a.Ints, b.Ints
		for i := range results {
			x, y := xs[i&ma], ys[i&mb]
			results[i] = r.accepts(vec.Bit(x > y) - vec.Bit(x < y))
		}
	case vec.LayoutFloats:
		xs, ys := a.Floats, b.Floats
		if y := ys[0]; mb == 0 && !math.IsNaN(y) {
			for i, x := range xs[:len(results)] {
				results[i] = r.accepts(1 - vec.Bit(x <= y) - vec.Bit(x < y))
			}
			return
		}
		for i := range results {
			x, y := xs[i&ma], ys[i&mb]
			results[i] = r.accepts(vec.Bit(x > y) - vec.Bit(x < y) + vec.Bit(math.IsNaN(x)) - vec.Bit(math.IsNaN(y)))
		}
	case vec.LayoutWides:
		factor := wide.Pow10(int(b.Type.Scale - a.Type.Scale))
		x := vec.Wide{}
		fits := true
		for i := range results {
			if a.Type.Scale == b.Type.Scale {
				x = a.Wides[i&ma]
			} else if i&ma == i { // a constant is multiplied once
				x, fits = wide.Mul(a.Wides[i], factor)
			}
			if fits {
				results[i] = r.accepts(wide.Compare(x, b.Wides[i&mb]))
			} else {
				results[i] = r.accepts(a.Wides[i&ma].Sign())
			}
		}
	case vec.LayoutBytes:
		if r == r.mirror() {
			for i := range results {
				results[i] = bytes.Equal(a.At(i&ma), b.At(i&mb)) == (r == equal)
			}
			return
		}
		for i := range results {
			results[i] = r.accepts(bytes.Compare(a.At(i&ma), b.At(i&mb)))
		}
	}
}
