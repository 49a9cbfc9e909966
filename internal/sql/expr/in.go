package expr

import (
	"maps"
	"math"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/expr/wide"
	"github.com/reprise-flow/reprise/internal/vec"
)

// shortList is the longest IN list that is tested with one pass over the batch for each item. That many passes cost
// about as much as one through a map (BenchmarkSelect/list).
const shortList = 8

// in binds IN as one look-up among the constant items, ORed with an equality test for each other item.
func in(operand *term, items []*term) (*term, error) {
	if comparedAsSingles(append([]*term{operand}, items...)...) {
		operand = toSingle(operand)
		for i, item := range items {
			items[i] = toSingle(item)
		}
	}
	return sharing(inOperand(operand, items), func(operand *term) (*term, error) {
		var tests []*term
		var values []*vec.Vector
		for _, item := range items {
			if operand.value == nil {
				if value := listable(operand.typ, item); value != nil {
					values = append(values, value)
					continue
				}
			}
			test, err := compare("=", operand, item)
			if err != nil {
				return nil, err
			}
			tests = append(tests, test)
		}
		if values != nil {
			tests = slices.Insert(tests, 0, membership{operand: operand, values: values}.test())
		}
		return connect(true, tests)
	})
}

// inOperand converts a numeric operand to a double if any item is a double.
func inOperand(operand *term, items []*term) *term {
	if operand.typ.Numeric() && slices.ContainsFunc(items, func(t *term) bool { return t.typ == vec.Double }) {
		return convert(operand, vec.Double)
	}
	return operand
}

// listable returns the value of an item that lookup can take for an operand of type t, or else nil.
func listable(t vec.Type, item *term) *vec.Vector {
	item = adaptOperand(item, t)
	common, ok := CommonType(t, item.typ)
	switch {
	case !ok || !item.isValue() || t == vec.Boolean || t == vec.Interval || t.Nested():
		return nil
	case t == vec.Double:
		return convert(item, t).value
	case common == vec.Double:
		return nil
	}
	return item.value
}

// lookup returns a loop that asks whether values of type t equal one of some constants.
func lookup(t vec.Type, constants []*vec.Vector) func(*vec.Vector, []*vec.Vector) {
	if t.Layout() == vec.LayoutInts && len(constants) <= shortList {
		list := slices.Collect(maps.Keys(placesOf(constants, narrowKey(t))))
		return func(out *vec.Vector, args []*vec.Vector) {
			for _, item := range list {
				markEqual(out.Bools, args[0].Ints, item)
			}
		}
	}
	find := finder(t, constants)
	return func(out *vec.Vector, args []*vec.Vector) {
		places := intPool.get(out.Len)
		find(places, args[0])
		for i, place := range places {
			out.Bools[i] = place > 0
		}
		intPool.put(places)
	}
}

// finder returns a loop that gives each value of type t the place, from 1, of the first constant that equals it, or else 0.
func finder(t vec.Type, constants []*vec.Vector) func(out []int64, v *vec.Vector) {
	switch t.Layout() {
	case vec.LayoutBytes:
		places := placesOf(constants, func(c *vec.Vector) (string, bool) { return string(c.At(0)), true })
		return func(out []int64, v *vec.Vector) {
			for i := range out {
				out[i] = places[string(v.At(i))]
			}
		}
	case vec.LayoutFloats:
		places := placesOf(constants, func(c *vec.Vector) (float64, bool) { return c.Floats[0], true })
		placeOfNaN := 1 + slices.IndexFunc(constants, func(c *vec.Vector) bool { return math.IsNaN(c.Floats[0]) })
		return func(out []int64, v *vec.Vector) {
			for i, x := range v.Floats {
				out[i] = places[x]
				if math.IsNaN(x) {
					out[i] = int64(placeOfNaN)
				}
			}
		}
	case vec.LayoutWides:
		places := placesOf(constants, wideKey(t))
		return func(out []int64, v *vec.Vector) { findAll(out, v.Wides, places) }
	}
	places := placesOf(constants, narrowKey(t))
	return func(out []int64, v *vec.Vector) { findAll(out, v.Ints, places) }
}

// placesOf maps the key of each constant that has one to the first place, from 1, at which it comes.
func placesOf[K comparable](constants []*vec.Vector, key func(*vec.Vector) (K, bool)) map[K]int64 {
	places := make(map[K]int64, len(constants))
	for i, c := range slices.Backward(constants) {
		if k, ok := key(c); ok {
			places[k] = int64(i + 1)
		}
	}
	return places
}

// wideKey gives a constant in the units of an exact or temporal type, if some value of that type can equal it.
func wideKey(t vec.Type) func(*vec.Vector) (vec.Wide, bool) {
	return func(c *vec.Vector) (vec.Wide, bool) {
		units, over := locate(c, t)
		return units, over == 0
	}
}

// narrowKey is wideKey for a type of 64 bits.
func narrowKey(t vec.Type) func(*vec.Vector) (int64, bool) {
	return func(c *vec.Vector) (int64, bool) {
		units, whole := wideKey(t)(c)
		narrow, fits := wide.Int(units)
		return narrow, whole && fits
	}
}

func findAll[K comparable](out []int64, values []K, places map[K]int64) {
	for i, x := range values {
		out[i] = places[x]
	}
}

func markEqual(marks []bool, values []int64, item int64) {
	for i, x := range values[:len(marks)] {
		marks[i] = vec.Bit(marks[i])|vec.Bit(x == item) != 0
	}
}
