package expr

import (
	"fmt"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// When an int meets a decimal, it counts as a decimal of intDigits digits, or of smallDigits if it is a small literal.
const (
	intDigits   = 19
	smallDigits = 10
)

func temporal(t vec.Type) bool { return t == vec.Date || t == vec.Timestamp || t == vec.TimestampTZ }

// ofTime reports whether a type is temporal, a time of day or an interval.
func ofTime(t vec.Type) bool { return temporal(t) || t == vec.Time || t == vec.Interval }

// exact reports whether values of the type are integers with a scale.
func exact(t vec.Type) bool { return t == vec.Int || t.Kind == vec.KindDecimal }

func asDecimal(t vec.Type) vec.Type {
	if t == vec.Int {
		return vec.Decimal(intDigits, 0)
	}
	return t
}

// wholeDigits returns how many digits an int or decimal can have before the point.
func wholeDigits(t vec.Type) int { return int(asDecimal(t).Precision - t.Scale) }

// CommonType returns the type that a and b both convert to, if there is one. The common type of two structs has the
// fields of both. No digit after the point is lost, so where two decimals would need more than 38 digits together,
// converting a large value fails.
func CommonType(a, b vec.Type) (vec.Type, bool) {
	switch {
	case a == b:
		return a, true
	case exact(a) && exact(b):
		scale := int(max(a.Scale, b.Scale))
		return vec.Decimal(min(max(wholeDigits(a), wholeDigits(b))+scale, vec.MaxDigits), scale), true
	case a.Numeric() && b.Numeric():
		return vec.Double, true
	case temporal(a) && temporal(b):
		return vec.Type{Kind: max(a.Kind, b.Kind)}, true
	case a.Nested() && a.Kind == b.Kind:
		return commonNested(a, b)
	}
	return vec.Type{}, false
}

// CommonField returns a column, with the name of a, that takes the values of both a and b.
func CommonField(a, b vec.Field) (vec.Field, bool) {
	t, ok := CommonType(a.Type, b.Type)
	if !ok {
		return vec.Field{Name: a.Name}, false
	}
	return vec.Field{Name: a.Name, Type: t, Singles: vec.CommonSingles(t, a, b)}, true
}

func literal(v *vec.Vector) *term {
	t := constant(v)
	t.adapts = v.Type == vec.Text
	t.small = t.fitsSmall()
	return t
}

func (t *term) fitsSmall() bool {
	return t.typ == vec.Int && t.isValue() && t.value.Ints[0] == int64(int32(t.value.Ints[0]))
}

func textLiteral(text string) *term {
	v := vec.New(vec.Text, 0)
	v.AppendBytes([]byte(text))
	return literal(v)
}

func nullLiteral() *term {
	t := null(vec.Int)
	t.adapts = true
	return t
}

// typeBeside returns the type that t counts as next to another type.
func (t *term) typeBeside(other vec.Type) vec.Type {
	if t.small && other.Kind == vec.KindDecimal {
		return vec.Decimal(smallDigits, 0)
	}
	return t.typ
}

func (t *term) adaptsTo(to vec.Type) bool {
	return t.adapts && (!t.typ.Nested() || to.Kind == vec.KindList)
}

// adapt converts an untyped literal (see term.adapts) to the wanted type, and leaves any other term as it is.
func adapt(t *term, to vec.Type) *term {
	if t.adaptsTo(to) {
		return convert(t, to)
	}
	return t
}

// adaptPair adapts the operands of a comparison or of arithmetic to each other.
func adaptPair(a, b *term) (*term, *term) {
	if a.adapts && (!b.adapts || a.isNull()) {
		return adaptOperand(a, b.typ), b
	}
	return a, adaptOperand(b, a.typ)
}

// adaptOperand is adapt, except that a text literal beside an int or decimal becomes the number that it spells, with
// all of its digits, rather than being rounded to the other's type.
func adaptOperand(t *term, beside vec.Type) *term {
	if t.adapts && t.isValue() && exact(beside) {
		if c, err := NumberConstant(strings.TrimSpace(t.value.String(0))); err == nil {
			return literal(c.Value)
		}
	}
	return adapt(t, beside)
}

// require checks that t has the wanted type, or adapts to it. role says what t is, for the error.
func require(t *term, want vec.Type, role string) (*term, error) {
	t = adapt(t, want)
	if t.typ != want {
		return nil, fmt.Errorf("%s must be %s, not %s", role, want, t.typ)
	}
	return t, nil
}

func condition(t *term) (*term, error) { return require(t, vec.Boolean, "a condition") }

// unify converts the alternative results of CASE or coalesce to one type, in place. It returns that type, and whether
// they are all small ints (see term.small).
func unify(terms []*term) (common vec.Type, small bool, err error) {
	var sofar *term
	for _, t := range terms {
		switch {
		case sofar == nil, sofar.adapts && (sofar.isNull() || !t.adapts):
			sofar = t
		case !t.adapts:
			typ, ok := CommonType(sofar.typeBeside(t.typ), t.typeBeside(sofar.typ))
			if !ok {
				return common, false, fmt.Errorf("cannot mix %s and %s; cast one of them", sofar.typ, t.typ)
			}
			sofar = &term{typ: typ, small: sofar.small && t.small}
		}
	}
	small = sofar.small
	for i, t := range terms {
		if t.adapts && !t.adaptsTo(sofar.typ) {
			return common, false, fmt.Errorf("cannot mix %s and a list; cast one of them", sofar.typ)
		}
		small = small && (t.small || t.isNull())
		terms[i] = implicitly(t, sofar.typ)
	}
	return sofar.typ, small, nil
}
