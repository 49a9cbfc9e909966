package expr

import (
	"errors"
	"fmt"
	"math"

	"github.com/reprise-flow/reprise/internal/vec"
)

func round(args []*term) (*term, error) {
	x, digits := args[0], args[1]
	switch {
	case x.typ == vec.Double:
		return apply(x.typ, total(roundFloats), x, digits), nil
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
		loop: rescale(x.typ, typ, int(x.typ.Scale)-places, max(-places, 0)),
		explain: func(args []*vec.Vector, row int) error {
			return fmt.Errorf("overflow: round(%s, %d) is out of range for %s", show(args[0], row), places, typ)
		},
	}, x), nil
}

func roundFloats(out *vec.Vector, args []*vec.Vector) {
	// A double has no digit this far from the point.
	const far = 400
	ma, mb := mask(args[0]), mask(args[1])
	for i := range out.Floats {
		x, places := args[0].Floats[i&ma], int(min(max(args[1].Ints[i&mb], -far), far))
		unit := math.Pow10(max(places, -places))
		var rounded, fallback float64
		if places >= 0 {
			rounded, fallback = math.Round(float64(x*unit))/unit, x
		} else {
			rounded = math.Round(x/unit) * unit
		}
		if math.IsInf(rounded, 0) || math.IsNaN(rounded) {
			rounded = fallback
		}
		out.Floats[i] = rounded
	}
}
