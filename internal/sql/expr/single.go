package expr

import (
	"math"
	"slices"
	"strconv"

	"github.com/reprise-flow/reprise/internal/vec"
)

// A 32-bit 2.7 is held as the double 2.700000047683716, which is greater than the decimal 2.7. SQL compares the two as
// 32-bit floats, where they are equal. So a term knows which of its doubles were such floats (see vec.Singles), and
// a comparison with an int or a decimal rounds both sides to 32 bits.

func (t *term) field() vec.Field { return vec.Field{Type: t.typ, Singles: t.singles} }

func (t *term) isSingle() bool { return t.typ == vec.Double && t.singles == vec.Single }

// passedOn gives result the 32-bit marks that its origins have in common. It is for a result whose values are taken
// from theirs.
func passedOn(result *term, origins ...vec.Field) *term {
	singles := vec.CommonSingles(result.typ, origins...)
	if singles == "" {
		return result
	}
	marked := *result
	marked.singles = singles
	return &marked
}

// passesValuesOn reports whether the doubles in an expression's result are taken from its operands, unchanged except
// perhaps in sign.
func (n *Node) passesValuesOn() bool {
	switch n.form {
	case formSign, formCase, formCaseOf, formList:
		return true
	case formCall:
		_, chooses := generalFunctions[n.text]
		_, ofList := listFunctions[n.text]
		return chooses || ofList && passesElementsOn(n.text) || n.text == "abs"
	default:
		return false
	}
}

// passesValuesOn reports whether the function gives values of its argument, or ones between them.
func (a Aggregate) passesValuesOn() bool {
	return slices.Contains([]Aggregate{Min, Max, First, Last, List, Mode, QuantileCont, QuantileDisc}, a)
}

// comparedAsSingles reports whether some terms must be rounded to 32 bits before they are compared with one another.
// They need not be if that would change no constant, and must not be if any of them is a true 64-bit double.
func comparedAsSingles(terms ...*term) (needed bool) {
	if !slices.ContainsFunc(terms, (*term).isSingle) {
		return false
	}
	for _, t := range terms {
		switch {
		case t.isSingle(), t.isNull():
		case !exact(t.typ) && !t.adaptsTo(vec.Double):
			return false
		case t.value == nil:
			needed = needed || t.typ != vec.Int
		default:
			number := convert(t, vec.Double)
			needed = needed || number.isValue() && math.Abs(nearestSingle(number.value.Floats[0])-number.value.Floats[0]) > 0
		}
	}
	return needed
}

// nearestSingle rounds x to the nearest 32-bit float. It leaves a number beyond their range as it is.
func nearestSingle(x float64) float64 {
	if math.Abs(x) > math.MaxFloat32*(1+0x1p-25) {
		return x
	}
	return float64(float32(x))
}

// toSingle rounds a number, or the numbers in a list, to 32 bits.
func toSingle(t *term) *term {
	if isList(t) {
		lists := vec.List(vec.Double)
		return revised(apply(lists, view(func(v *vec.Vector) *vec.Vector {
			return compact(v).MapChildren(func(elements *vec.Vector) *vec.Vector { return mapFloats(elements, nearestSingle) })
		}), convert(t, lists)), singleComparison)
	}
	return revised(apply(vec.Double, total(roundToSingles), convert(t, vec.Double)), singleComparison)
}

func roundToSingles(out *vec.Vector, args []*vec.Vector) {
	for i, x := range args[0].Floats {
		out.Floats[i] = nearestSingle(x)
	}
}

func mapFloats(v *vec.Vector, change func(float64) float64) *vec.Vector {
	out := &vec.Vector{Type: vec.Double, Len: v.Len, Nulls: v.Nulls, Floats: make([]float64, v.Len)}
	for i, x := range v.Floats {
		out.Floats[i] = change(x)
	}
	return out
}

// sameDigitsSingle returns the 32-bit float that is written with the same digits as x, or x itself if there is none.
func sameDigitsSingle(x float64) float64 {
	single := nearestSingle(x)
	if strconv.FormatFloat(single, 'e', -1, 32) != strconv.FormatFloat(x, 'e', -1, 64) {
		return x
	}
	return single
}
