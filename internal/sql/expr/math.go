package expr

import (
	"fmt"
	"math"

	"github.com/reprise-flow/reprise/internal/vec"
)

var mathFunctions = withAliases(map[string]function{
	"abs":   define(absolute, numberArg),
	"sign":  gives(vec.Int, total(signs), numberArg),
	"round": define(rounding(math.Round, rescale), numberArg, intArg("digits").or(integer(vec.Int, 0))),
	"trunc": define(rounding(math.Trunc, cutting(0)), numberArg, intArg("digits").or(integer(vec.Int, 0))),
	"ceil":  define(toWhole(math.Ceil, 1), numberArg),
	"floor": define(toWhole(math.Floor, -1), numberArg),
	"mod":   define(func(args []*term) (*term, error) { return arithmetic("%", args[0], args[1]) }, anyArg("x"), anyArg("y")),
	"pow":   gives(vec.Double, ofTwo(toThePower), doubleArg("x"), doubleArg("y")),
	"atan2": gives(vec.Double, ofTwo(math.Atan2), doubleArg("y"), doubleArg("x")),
	"log":   define(logarithm, doubleArg("base"), doubleArg("x").or(nil)),
	"pi": define(func([]*term) (*term, error) {
		return constant(&vec.Vector{Type: vec.Double, Len: 1, Floats: []float64{math.Pi}}), nil
	}),

	"sqrt":    ofOne("square root", math.Sqrt, func(x float64) bool { return x < 0 }),
	"cbrt":    ofOne("", math.Cbrt, nil),
	"exp":     ofOne("", math.Exp, nil),
	"ln":      ofOne("logarithm", naturalLog, notPositive),
	"log2":    ofOne("logarithm", func(x float64) float64 { return logTo(2, logOf2, x) }, notPositive),
	"log10":   commonLogarithm,
	"sin":     ofOne("sine", math.Sin, infinite),
	"cos":     ofOne("cosine", math.Cos, infinite),
	"tan":     ofOne("tangent", math.Tan, infinite),
	"cot":     ofOne("cotangent", func(x float64) float64 { return 1 / math.Tan(x) }, func(x float64) bool { return x == 0 || infinite(x) }),
	"asin":    ofOne("arcsine", arcsine, beyondOne),
	"acos":    ofOne("arccosine", arccosine, beyondOne),
	"atan":    ofOne("", math.Atan, nil),
	"sinh":    ofOne("", math.Sinh, nil),
	"cosh":    ofOne("", math.Cosh, nil),
	"tanh":    ofOne("", math.Tanh, nil),
	"degrees": ofOne("", func(x float64) float64 { return x * (180 / math.Pi) }, nil),
	"radians": ofOne("", func(x float64) float64 { return x * (math.Pi / 180) }, nil),

	"isnan":    classifying(math.IsNaN),
	"isinf":    classifying(infinite),
	"isfinite": classifying(func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }),
}, map[string]string{"ceiling": "ceil", "power": "pow"})

func notPositive(x float64) bool { return x <= 0 }
func infinite(x float64) bool    { return math.IsInf(x, 0) }
func beyondOne(x float64) bool   { return math.Abs(x) > 1 }

// arcsine and arccosine stay accurate near 1, where math.Asin and math.Acos lose digits. That matters for distances on
// a sphere.
func arcsine(x float64) float64   { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
func arccosine(x float64) float64 { return 2 * math.Atan2(math.Sqrt(1-x), math.Sqrt(1+x)) }

// ofOne defines a function of one double. outside, which may be nil, tells the arguments that are outside its domain,
// and what names the result in the error for those.
//
//go:noinline
func ofOne(what string, f func(float64) float64, outside func(float64) bool) function {
	return gives(vec.Double, &kernel{
		total: outside == nil,
		loop: func(out *vec.Vector, args []*vec.Vector, from int) int {
			for i, x := range args[0].Floats[from:] {
				if outside != nil && outside(x) {
					return from + i
				}
				out.Floats[from+i] = f(x)
			}
			return out.Len
		},
		explain: func(args []*vec.Vector, row int) error { return fmt.Errorf("%s has no %s", show(args[0], row), what) },
	}, doubleArg("x"))
}

//go:noinline
func ofTwo(f func(x, y float64) float64) *kernel {
	return total(func(out *vec.Vector, args []*vec.Vector) {
		xs, ys := args[0].Floats, args[1].Floats
		ma, mb := mask(args[0]), mask(args[1])
		for i := range out.Floats {
			out.Floats[i] = f(xs[i&ma], ys[i&mb])
		}
	})
}

func classifying(test func(float64) bool) function {
	return gives(vec.Boolean, total(func(out *vec.Vector, args []*vec.Vector) {
		for i, x := range args[0].Floats {
			out.Bools[i] = test(x)
		}
	}), doubleArg("x"))
}

var commonLogarithm = ofOne("logarithm", func(x float64) float64 { return logTo(10, logOf10, x) }, notPositive)

func logarithm(args []*term) (*term, error) {
	if len(args) == 1 {
		return commonLogarithm.bind(args)
	}
	return apply(vec.Double, rowwise(func(r *row) error {
		base, x := r.float(0), r.float(1)
		if base <= 0 || base == 1 || x <= 0 {
			return fmt.Errorf("%s has no logarithm to base %s", r.show(1), r.show(0))
		}
		r.out.Floats[r.i] = logTo(base, naturalLog(base), x)
		return nil
	}), args...), nil
}

var logOf2, logOf10 = naturalLog(2), naturalLog(10)

const leastNormal = 0x1p-1022

// naturalLog is math.Log, but scales a subnormal number up first: on amd64, math.Log treats all of those as about
// 1e-308.
func naturalLog(x float64) float64 {
	if x < leastNormal {
		return math.Log(x*0x1p52) - 52*math.Ln2
	}
	return math.Log(x)
}

// toThePower is math.Pow, but computes by logarithms where that loses digits: for large exponents, with which its error
// grows, and for subnormal bases, for which it relies on math.Log.
func toThePower(x, y float64) float64 {
	// These two give the very bits that math.Pow does, without taking x apart.
	if x > 0x1p-500 && x < 0x1p500 {
		if y == 2 {
			return x * x
		} else if y > 0 && y < 0.5 {
			return math.Exp(y * math.Log(x))
		}
	}
	p := math.Pow(x, y)
	size := math.Abs(x)
	rough := math.Abs(y) > 2048 || size < leastNormal && y != math.Trunc(y)
	if !rough || size == 1 || p == 0 || infinite(p) || math.IsNaN(p) {
		return p
	}
	return math.Copysign(math.Exp(y*naturalLog(size)), p)
}

// logTo returns the logarithm of x to a base. It is exact at the powers of the base, unlike math.Log10(1000), whose
// floor is 2.
func logTo(base, logOfBase, x float64) float64 {
	y := naturalLog(x) / logOfBase
	if whole := math.Round(y); math.Abs(y-whole) < 1e-12 && (math.Pow(base, whole) == x || base == 10 && math.Pow10(int(whole)) == x) {
		return whole
	}
	return y
}

func absolute(args []*term) (*term, error) {
	return apply(args[0].typ, &kernel{
		total: args[0].typ != vec.Int,
		loop: func(out *vec.Vector, args []*vec.Vector, from int) int {
			for i, x := range args[0].Floats {
				out.Floats[i] = math.Abs(x)
			}
			for i, x := range args[0].Wides {
				out.Wides[i] = x.Abs()
			}
			for i := from; i < len(out.Ints); i++ {
				out.Ints[i] = max(args[0].Ints[i], -args[0].Ints[i])
				if out.Ints[i] < 0 {
					return i
				}
			}
			return out.Len
		},
		explain: func(args []*vec.Vector, row int) error {
			return fmt.Errorf("overflow: abs(%s) is out of range for int", show(args[0], row))
		},
	}, args...), nil
}

func signs(out *vec.Vector, args []*vec.Vector) {
	for i, x := range args[0].Floats {
		out.Ints[i] = int64(vec.Bit(x > 0) - vec.Bit(x < 0))
	}
	for i, x := range args[0].Ints {
		out.Ints[i] = int64(vec.Bit(x > 0) - vec.Bit(x < 0))
	}
	for i, x := range args[0].Wides {
		out.Ints[i] = int64(x.Sign())
	}
}
