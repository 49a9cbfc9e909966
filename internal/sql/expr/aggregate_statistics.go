package expr

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/vec"
)

// The statistics of two doubles. Their Arg is a struct of y and x, which is null if either is.
const (
	Corr          Aggregate = "corr"
	CovarPop      Aggregate = "covar_pop"
	CovarSamp     Aggregate = "covar_samp"
	RegrSlope     Aggregate = "regr_slope"
	RegrIntercept Aggregate = "regr_intercept"
	RegrR2        Aggregate = "regr_r2"
	RegrSXY       Aggregate = "regr_sxy"
)

// The statistics of one double. SumOfSquares is that of the distances from the mean.
const (
	SumOfSquares Aggregate = "regr_sxx or regr_syy"
	Sem          Aggregate = "sem"
	Skewness     Aggregate = "skewness"
	Kurtosis     Aggregate = "kurtosis"
	KurtosisPop  Aggregate = "kurtosis_pop"
	Product      Aggregate = "product"
)

// bindDoubles binds a function that takes numbers as doubles, and gives a double.
func bindDoubles(d *draftCall) error {
	d.Type = vec.Double
	for i, arg := range d.args {
		if !arg.typ.Numeric() {
			return fmt.Errorf("%s takes a number, not %s", d.name, arg.typ)
		}
		d.args[i] = convert(arg, vec.Double)
	}
	return nil
}

func bindPair(d *draftCall) error {
	if err := bindDoubles(d); err != nil {
		return err
	}
	pair := vec.Struct(vec.Schema{{Name: "y", Type: vec.Double}, {Name: "x", Type: vec.Double}})
	d.args[0] = apply(pair, combine(func(args []*vec.Vector) (*vec.Vector, error) {
		return &vec.Vector{Type: pair, Len: args[0].Len, Nulls: eitherNull(args[0].Nulls, args[1].Nulls), Children: args}, nil
	}), d.args[0], d.args[1]).failingOnlyIf(false)
	return nil
}

func bindPairCount(d *draftCall) error {
	err := bindPair(d)
	d.Type = vec.Int
	return err
}

// bindSide binds a function of y, which is side 0, or of x, over the rows that have both.
func bindSide(side int) func(*draftCall) error {
	return func(d *draftCall) error {
		if d.Distinct {
			return fmt.Errorf("DISTINCT is not supported in %s; take the distinct pairs first", d.name)
		}
		if err := bindPair(d); err != nil {
			return err
		}
		d.args[0] = apply(vec.Double, view(func(v *vec.Vector) *vec.Vector { return v.Field(side) }), d.args[0])
		return nil
	}
}

// bindGeometricMean binds exp(avg(ln(x))).
func bindGeometricMean(d *draftCall) (err error) {
	if err := bindDoubles(d); err != nil {
		return err
	}
	d.args[0], err = mathFunctions["ln"].bind([]*term{d.args[0]})
	d.finish = func(mean *term) *term {
		t, _ := mathFunctions["exp"].bind([]*term{mean}) // which takes any double
		return t
	}
	return err
}
