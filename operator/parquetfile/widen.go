package parquetfile

import (
	"fmt"

	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/internal/vec"
)

// intDigits is how many digits an int can have.
const intDigits = 19

// widest returns the type that holds the values of both a and b unchanged. An int goes into a double only on
// condition, which widen checks value by value.
func widest(a, b vec.Type) (_ vec.Type, ok bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b, a == vec.Int && b == vec.Double, a == vec.Text && b == vec.Bytes,
		(a == vec.Date || a == vec.Timestamp) && (b == vec.Timestamp || b == vec.TimestampTZ):
		return b, true
	case (a == vec.Int || a.Kind == vec.KindDecimal) && b.Kind == vec.KindDecimal:
		scale := int(max(a.Scale, b.Scale))
		precision := max(wholeDigits(a), wholeDigits(b)) + scale
		return vec.Decimal(precision, scale), precision <= vec.MaxDigits
	}
	return vec.Type{}, false
}

func wholeDigits(t vec.Type) int {
	if t == vec.Int {
		return intDigits
	}
	return int(t.Precision - t.Scale)
}

// widening makes the decoder of one file give the type of a column of several.
func widening(decode decoder, c *column) decoder {
	return func(values encoding.Values, from, to int) (*vec.Vector, error) {
		v, err := decode(values, from, to)
		if err != nil {
			return nil, err
		}
		if v, err = widen(v, c.typ); err != nil {
			return nil, fmt.Errorf("%w, and the column is %s in %s", err, c.typ, c.typedBy.Name)
		}
		return v, nil
	}
}

// widen converts a newly decoded vector, whose memory it may reuse, to a type that came from widest.
func widen(v *vec.Vector, to vec.Type) (*vec.Vector, error) {
	switch {
	case to.Kind == vec.KindDecimal:
		return rescale(v, to), nil
	case to == vec.Double:
		out := vec.New(to, v.Len)
		for i, value := range v.Ints {
			f := float64(value)
			if f >= 1<<63 || int64(f) != value {
				return nil, fmt.Errorf("%d would change as a double", value)
			}
			out.Floats[i] = f
		}
		return out, nil
	case v.Type == vec.Date:
		if err := toMicros(v.Ints, vec.MicrosPerDay); err != nil {
			return nil, err
		}
	}
	v.Type = to
	return v, nil
}

// rescale converts ints or decimals to a decimal type that has room for them.
func rescale(v *vec.Vector, to vec.Type) *vec.Vector {
	out, factor := vec.New(to, v.Len), decimal128.GetScaleMultiplier(int(to.Scale-v.Type.Scale))
	for i := range out.Ints {
		out.Ints[i] = v.Ints[i] * int64(factor.LowBits())
	}
	for i := range out.Wides {
		out.Wides[i] = v.Unscaled(i).Mul(factor)
	}
	return out
}
