package expr

import (
	"errors"
	"fmt"
	"math"

	"github.com/reprise-flow/reprise/internal/sql/expr/wide"
	"github.com/reprise-flow/reprise/internal/vec"
)

// rescaler is the signature of rescale, and of its variants that round in other ways.
type rescaler func(from, to vec.Type, drop, add int) loop

// rounding binds a function that takes a number and how many digits to keep.
func rounding(whole func(float64) float64, exactly rescaler) func([]*term) (*term, error) {
	return func(args []*term) (*term, error) {
		x, digits := args[0], args[1]
		switch {
		case x.typ == vec.Double:
			return apply(x.typ, total(roundFloats(whole)), x, digits), nil
		case digits.failure != nil:
			return nil, digits.failure
		case digits.value == nil:
			return nil, errors.New("the count of digits must be a constant, unless the number is a double")
		case digits.isNull():
			return null(x.typ), nil
		case digits.value.Ints[0] >= int64(x.typ.Scale):
			return convert(x, x.typ), nil
		}
		places := int(max(digits.value.Ints[0], -vec.MaxDigits-1))
		typ := x.typ
		typ.Scale = uint8(max(places, 0))
		return apply(typ, &kernel{
			total: places >= 0, // the digits that are dropped make room for a carry
			loop:  exactly(x.typ, typ, int(x.typ.Scale)-places, max(-places, 0)),
			explain: func(args []*vec.Vector, row int) error {
				return fmt.Errorf("overflow: round(%s, %d) is out of range for %s", show(args[0], row), places, typ)
			},
		}, x), nil
	}
}

// toWhole binds ceil, whose direction is 1, or floor.
func toWhole(whole func(float64) float64, direction int) func([]*term) (*term, error) {
	return func(args []*term) (*term, error) {
		x := args[0]
		if x.typ == vec.Int {
			x = convert(x, vec.Double)
		}
		return rounding(whole, cutting(direction))([]*term{x, integer(vec.Int, 0)})
	}
}

// cutting returns a rescaler that rounds up if direction is 1, down if it is -1, and otherwise towards zero.
func cutting(direction int) rescaler {
	return func(_, _ vec.Type, drop, add int) loop {
		divisor := wide.Pow10(min(drop, vec.MaxDigits))
		factor := wide.Pow10(min(add, vec.MaxDigits))
		return func(out *vec.Vector, args []*vec.Vector, from int) int {
			for i := from; i < out.Len; i++ {
				x, rest := wide.QuoRem(args[0].Unscaled(i), divisor)
				if rest.Sign() == direction {
					x = x.Add(wide.From(int64(direction)))
				}
				if x, ok := wide.Mul(x, factor); !ok || !store(out, i, x) {
					return i
				}
			}
			return out.Len
		}
	}
}

//go:noinline
func roundFloats(whole func(float64) float64) func(*vec.Vector, []*vec.Vector) {
	// A double has no digit this far from the point.
	const far = 400
	return func(out *vec.Vector, args []*vec.Vector) {
		ma, mb := mask(args[0]), mask(args[1])
		if mb == 0 && args[1].Ints[0] == 0 {
			for i := range out.Floats {
				out.Floats[i] = whole(args[0].Floats[i&ma])
			}
			return
		}
		for i := range out.Floats {
			x := args[0].Floats[i&ma]
			places := int(min(max(args[1].Ints[i&mb], -far), far))
			unit := math.Pow10(max(places, -places))
			var rounded, fallback float64
			if places >= 0 {
				rounded = whole(float64(x*unit)) / unit
				fallback = x
			} else {
				rounded = whole(x/unit) * unit
			}
			switch {
			case math.IsInf(x, 0) || math.IsNaN(x):
				rounded = x
			case math.IsInf(rounded, 0) || math.IsNaN(rounded):
				rounded = fallback
			}
			out.Floats[i] = rounded
		}
	}
}
