package expr

import (
	"math"
	"math/bits"

	"github.com/reprise-flow/reprise/internal/sql/expr/wide"
	"github.com/reprise-flow/reprise/internal/vec"
)

// bounds is the range of integers from low to high inclusive. It is never empty.
type bounds struct{ low, high int64 }

func (b bounds) holds(x int64) bool { return uint64(x-b.low) <= uint64(b.high-b.low) }

// boundsOf returns the range of valid values of a type that is held in 64 bits.
func boundsOf(t vec.Type) bounds {
	switch t.Kind {
	case vec.KindDecimal:
		limit := pow10(int(t.Precision))
		return bounds{1 - limit, limit - 1}
	case vec.KindTime:
		return bounds{0, vec.MicrosPerDay}
	case vec.KindDate:
		return bounds{-maxDays, maxDays}
	case vec.KindTimestamp, vec.KindTimestampTZ:
		return bounds{-maxDays * vec.MicrosPerDay, (maxDays+1)*vec.MicrosPerDay - 1}
	default:
		return bounds{math.MinInt64, math.MaxInt64}
	}
}

// pow10 is for n from 0 to vec.NarrowDigits.
func pow10(n int) int64 { return int64(wide.Pow10(n).LowBits()) }

// intPair returns the values of a loop's two operands, and the mask through which to index each.
func intPair(args []*vec.Vector) (a, b []int64, ma, mb int) {
	return args[0].Ints, args[1].Ints, mask(args[0]), mask(args[1])
}

func addInts(out *vec.Vector, args []*vec.Vector, from int) int {
	a, b, ma, mb := intPair(args)
	sums := out.Ints
	valid := boundsOf(out.Type)
	for i := from; i < len(sums); i++ {
		x, y := a[i&ma], b[i&mb]
		sum := x + y
		if (x^sum)&(y^sum) < 0 || !valid.holds(sum) {
			return i
		}
		sums[i] = sum
	}
	return out.Len
}

func subtractInts(out *vec.Vector, args []*vec.Vector, from int) int {
	a, b, ma, mb := intPair(args)
	differences := out.Ints
	valid := boundsOf(out.Type)
	for i := from; i < len(differences); i++ {
		x, y := a[i&ma], b[i&mb]
		difference := x - y
		if (x^y)&(x^difference) < 0 || !valid.holds(difference) {
			return i
		}
		differences[i] = difference
	}
	return out.Len
}

// multiply returns x × y, and whether that fits in 64 bits. It repeats the work of wide.Product, rather than calling
// it, to stay small enough to inline.
func multiply(x, y int64) (int64, bool) {
	high, low := bits.Mul64(uint64(x), uint64(y))
	return int64(low), int64(high)-x>>63&y-y>>63&x == int64(low)>>63
}

func multiplyIntoWides(out *vec.Vector, args []*vec.Vector) {
	a, b, ma, mb := intPair(args)
	products := out.Wides
	for i := range products {
		products[i] = wide.Product(a[i&ma], b[i&mb])
	}
}

func multiplyInts(out *vec.Vector, args []*vec.Vector, from int) int {
	a, b, ma, mb := intPair(args)
	products := out.Ints
	valid := boundsOf(out.Type)
	for i := from; i < len(products); i++ {
		product, ok := multiply(a[i&ma], b[i&mb])
		if !ok || !valid.holds(product) {
			return i
		}
		products[i] = product
	}
	return out.Len
}

func divideInts(remainder bool) loop {
	return func(out *vec.Vector, args []*vec.Vector, from int) int {
		a, b, ma, mb := intPair(args)
		for i := from; i < out.Len; i++ {
			switch x, y := a[i&ma], b[i&mb]; {
			case y == 0 || y == -1 && x == math.MinInt64:
				return i
			case remainder:
				out.Ints[i] = x % y
			default:
				out.Ints[i] = x / y
			}
		}
		return out.Len
	}
}

// divideByConstant returns a loop that divides by d >= 2, or takes the remainder. It multiplies by the reciprocal of d,
// rounded up to 64 bits, which is exact for magnitudes of up to 2^63 and several times faster than dividing.
func divideByConstant(d uint64, remainder bool) func(*vec.Vector, []*vec.Vector) {
	shift := uint(bits.Len64(d-1) - 1)
	reciprocal, _ := bits.Div64(1<<shift, 0, d)
	return func(out *vec.Vector, args []*vec.Vector) {
		multiplyByReciprocal(out.Ints, args[0].Ints, d, reciprocal+1, shift, remainder)
	}
}

func multiplyByReciprocal(out, values []int64, d, reciprocal uint64, shift uint, remainder bool) {
	for i, x := range values[:len(out)] {
		negative := x >> 63
		size := uint64(x ^ negative - negative)
		result, _ := bits.Mul64(size, reciprocal)
		result >>= shift & 63
		if remainder {
			result = size - result*d
		}
		out[i] = int64(result) ^ negative - negative
	}
}

//go:noinline
func wideLoop(op string) loop {
	symbol := op[0]
	return func(out *vec.Vector, args []*vec.Vector, from int) int {
		a, b := args[0].Wides, args[1].Wides
		ma, mb := mask(args[0]), mask(args[1])
		for i := from; i < out.Len; i++ {
			x, y := a[i&ma], b[i&mb]
			var ok bool
			switch symbol {
			case '+':
				x, ok = wide.Add(x, y)
			case '-':
				x, ok = wide.Add(x, y.Negate())
			case '*':
				x, ok = wide.Mul(x, y)
			default:
				ok = y != (vec.Wide{})
				if ok {
					_, x = wide.QuoRem(x, y)
				}
			}
			if !ok || !wide.Fits(x, int(out.Type.Precision)) {
				return i
			}
			out.Wides[i] = x
		}
		return out.Len
	}
}

// floatLoop returns the loop of an operator on doubles. Each operator's result is stored before the next reads it, so a
// product and a sum are never fused into one instruction, which would round differently on some processors.
//
//go:noinline
func floatLoop(op string) func(*vec.Vector, []*vec.Vector) {
	return func(out *vec.Vector, args []*vec.Vector) {
		results := out.Floats
		a, b := args[0].Floats, args[1].Floats
		ma, mb := mask(args[0]), mask(args[1])
		switch op {
		case "+":
			for i := range results {
				results[i] = a[i&ma] + b[i&mb]
			}
		case "-":
			for i := range results {
				results[i] = a[i&ma] - b[i&mb]
			}
		case "*":
			for i := range results {
				results[i] = a[i&ma] * b[i&mb]
			}
		case "%":
			for i := range results {
				results[i] = math.Mod(a[i&ma], b[i&mb])
			}
		default:
			for i := range results {
				results[i] = a[i&ma] / b[i&mb]
			}
		}
	}
}

func negateFloats(out *vec.Vector, args []*vec.Vector) {
	for i, x := range args[0].Floats {
		out.Floats[i] = -x
	}
}
