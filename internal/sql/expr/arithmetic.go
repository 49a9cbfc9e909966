package expr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

func sign(op string, t *term) (*term, error) {
	switch {
	case t.typ == vec.Interval && op == "-":
		return scaleInterval("*", t, integer(vec.Int, -1)), nil
	case !t.typ.Numeric() && t.typ != vec.Interval:
		return nil, fmt.Errorf("cannot apply %s to %s", op, t.typ)
	case op == "+":
		return convert(t, t.typ), nil
	case t.typ == vec.Double:
		return apply(t.typ, total(negateFloats), t), nil
	}
	negated := calculate("-", t.typ, constant(vec.New(t.typ, 1)), t)
	negated.small = t.small && negated.fitsSmall()
	return negated.failingOnlyIf(t.typ == vec.Int), nil
}

func arithmetic(op string, a, b *term) (*term, error) {
	if (op == "+" || op == "-") && (ofTime(a.typ) || ofTime(b.typ)) {
		return timeArithmetic(op, a, b)
	}
	if op == "*" && b.typ == vec.Interval {
		a, b = b, a
	}
	if (op == "*" || op == "/") && a.typ == vec.Interval {
		if b = adaptOperand(b, vec.Int); b.typ.Numeric() {
			return scaleInterval(op, a, b), nil
		}
	}
	a, b = adaptPair(a, b)
	if !a.typ.Numeric() || !b.typ.Numeric() {
		return nil, noOperator(op, a, b)
	}
	typ := vec.Double
	switch {
	case op == "/" || a.typ == vec.Double || b.typ == vec.Double:
	case a.typ == vec.Int && b.typ == vec.Int:
		typ = vec.Int
	case op != "//":
		var err error
		if typ, err = decimalResult(op, asDecimal(a.typeBeside(b.typ)), asDecimal(b.typeBeside(a.typ))); err != nil {
			return nil, err
		}
	}
	small := a.small && b.small
	roomy := typ.Kind == vec.KindDecimal && hasRoom(typ, op, a, b)
	zeroGivesNull := op == "//" || op == "%" && exact(a.typ) && exact(b.typ)
	if op == "*" && typ.Layout() == vec.LayoutWides && a.typ.Layout() == vec.LayoutInts && b.typ.Layout() == vec.LayoutInts {
		return apply(typ, total(multiplyIntoWides), a, b).monotoneIf(true), nil
	}
	a, b = align(op, a, typ), align(op, b, typ)
	if zeroGivesNull {
		b = apply(b.typ, view(nullIfZero), b)
	}
	t := calculate(op, typ, a, b)
	t.small = small && t.fitsSmall()
	if roomy {
		t.failingOnlyIf(false)
	}
	return t, nil
}

// hasRoom reports whether a decimal type holds every result of an operator, which it may not if its digits were capped.
func hasRoom(typ vec.Type, op string, a, b *term) bool {
	x, y := wholeDigits(a.typeBeside(b.typ)), wholeDigits(b.typeBeside(a.typ))
	if op == "*" {
		return x+y <= wholeDigits(typ)
	}
	return op == "%" || max(x, y) < wholeDigits(typ)
}

func noOperator(op string, a, b *term) error {
	advice := ""
	switch {
	case op == "+" && a.typ == vec.Text && b.typ == vec.Text:
		advice = "; join text with ||"
	case a.typ == vec.Text || b.typ == vec.Text:
		advice = "; cast the text first"
	case op == "-" && a.typ == vec.Time && b.typ == vec.Time:
		advice = "; write date_diff('second', start, end)"
	case op == "/" && a.typ == vec.Interval && b.typ == vec.Interval:
		advice = "; divide their seconds, as in epoch(a) / epoch(b)"
	case ofTime(a.typ) && b.typ == vec.Int:
		advice = "; add or subtract an interval, such as interval 1 day"
	}
	return fmt.Errorf("cannot apply %s to %s and %s%s", op, a.typ, b.typ, advice)
}

// decimalResult returns the type of +, -, * or % on two decimals.
func decimalResult(op string, a, b vec.Type) (vec.Type, error) {
	scale := int(max(a.Scale, b.Scale))
	digits := max(wholeDigits(a), wholeDigits(b)) + scale + vec.Bit(op != "%")
	if op == "*" {
		digits = int(a.Precision + b.Precision)
		scale = int(a.Scale + b.Scale)
	}
	most := vec.MaxDigits
	if max(a.Precision, b.Precision) <= vec.NarrowDigits && op != "%" && (op != "*" || scale < vec.NarrowDigits) {
		most = vec.NarrowDigits
	}
	switch {
	case scale > vec.MaxDigits:
		return vec.Type{}, errors.New("the product needs more than 38 digits after the point; round a factor, or cast it to double")
	case op == "%" && digits > most:
		return vec.Double, nil
	}
	return vec.Decimal(min(digits, most), scale), nil
}

// align converts an operand to the layout of the result and, except for the factors of a product, to its scale.
func align(op string, operand *term, result vec.Type) *term {
	if op == "*" && result.Kind == vec.KindDecimal {
		result.Scale = operand.typ.Scale
	}
	if operand.typ.Layout() == result.Layout() && operand.typ.Scale == result.Scale {
		return operand
	}
	return convert(operand, result)
}

// calculate applies an operator to operands that have the result's layout.
func calculate(op string, typ vec.Type, a, b *term) *term {
	k := &kernel{explain: func(args []*vec.Vector, row int) error {
		return fmt.Errorf("overflow: %s %s %s is out of range for %s", show(args[0], row), op, show(args[1], row), typ)
	}}
	switch layout := typ.Layout(); {
	case layout == vec.LayoutFloats:
		k = total(floatLoop(op))
	case layout == vec.LayoutWides:
		k.loop = wideLoop(op)
	case op == "+":
		k.loop = addInts
	case op == "-":
		k.loop = subtractInts
	case op == "*":
		k.loop = multiplyInts
	case b.isValue() && b.value.Ints[0] > 1:
		k = total(divideByConstant(uint64(b.value.Ints[0]), op == "%"))
	default:
		k.loop = divideInts(op == "%")
	}
	return apply(typ, k, a, b).monotoneIf(op == "+" || op == "-" || op == "*")
}

func nullIfZero(v *vec.Vector) *vec.Vector {
	out := *v
	switch v.Type.Layout() {
	case vec.LayoutFloats:
		out.Nulls = eitherNull(v.Nulls, zeros(v.Floats))
	case vec.LayoutWides:
		out.Nulls = eitherNull(v.Nulls, zeros(v.Wides))
	default:
		out.Nulls = eitherNull(v.Nulls, zeros(v.Ints))
	}
	return &out
}

// zeros marks the values that are zero, or returns nil if none is.
func zeros[T comparable](values []T) []bool {
	var zero T
	if !slices.Contains(values, zero) {
		return nil
	}
	marks := make([]bool, len(values))
	for i, x := range values {
		marks[i] = x == zero
	}
	return marks
}
