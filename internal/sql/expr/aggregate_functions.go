package expr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Aggregate is what a Call computes. Each function that users write comes down to one of these.
type Aggregate string

// The aggregates.
const (
	Count        Aggregate = "count"
	Sum          Aggregate = "sum"
	Avg          Aggregate = "avg"
	Min          Aggregate = "min"
	Max          Aggregate = "max"
	VarSamp      Aggregate = "var_samp"
	VarPop       Aggregate = "var_pop"
	StddevSamp   Aggregate = "stddev_samp"
	StddevPop    Aggregate = "stddev_pop"
	QuantileCont Aggregate = "quantile_cont"
	QuantileDisc Aggregate = "quantile_disc"
	First        Aggregate = "first"
	Last         Aggregate = "last"
	StringAgg    Aggregate = "string_agg"
	List         Aggregate = "list"
	Mode         Aggregate = "mode"
	BitAnd       Aggregate = "bit_and"
	BitOr        Aggregate = "bit_or"
	BitXor       Aggregate = "bit_xor"
)

// DependsOnOrder reports whether the order of a group's rows decides the result.
func (a Aggregate) DependsOnOrder() bool {
	return a == First || a == Last || a == StringAgg || a == List || a == Mode
}

type aggregateFunction struct {
	computes Aggregate
	// usage shows the arguments, of which there are from fewest to most.
	usage        string
	fewest, most int
	// bind checks and converts the arguments, leaves the value to aggregate in args[0], and sets the result's type.
	bind func(d *draftCall) error
}

var aggregates = withAliases(map[string]aggregateFunction{
	"count":         {Count, "x", 0, 1, bindCount},
	"count_if":      {Sum, "condition", 1, 1, bindCountIf},
	"sum":           {Sum, "x", 1, 1, bindSum},
	"avg":           {Avg, "x", 1, 1, bindAvg},
	"min":           {Min, "x", 1, 1, bindSame},
	"max":           {Max, "x", 1, 1, bindSame},
	"bool_and":      {Min, "condition", 1, 1, bindBoolean},
	"bool_or":       {Max, "condition", 1, 1, bindBoolean},
	"var_samp":      {VarSamp, "x", 1, 1, bindDoubles},
	"var_pop":       {VarPop, "x", 1, 1, bindDoubles},
	"stddev_samp":   {StddevSamp, "x", 1, 1, bindDoubles},
	"stddev_pop":    {StddevPop, "x", 1, 1, bindDoubles},
	"median":        {QuantileCont, "x", 1, 1, bindMedian},
	"quantile_cont": {QuantileCont, "x, fraction", 2, 2, bindQuantile},
	"quantile_disc": {QuantileDisc, "x, fraction", 2, 2, bindQuantile},
	"arg_min":       {First, "x, by", 2, 2, bindBy(false)},
	"arg_max":       {First, "x, by", 2, 2, bindBy(true)},
	"any_value":     {First, "x", 1, 1, bindSame},
	"first":         {First, "x", 1, 1, bindBoxed},
	"last":          {Last, "x", 1, 1, bindBoxed},
	"string_agg":    {StringAgg, "x, separator", 1, 2, bindStringAgg},
	"list":          {List, "x", 1, 1, bindList},
	"mode":          {Mode, "x", 1, 1, bindSame},
	"count_star":    {Count, "", 0, 0, bindCount},
	"fsum":          {Sum, "x", 1, 1, bindDoubles},
	"favg":          {Avg, "x", 1, 1, bindDoubles},
	"bit_and":       {BitAnd, "x", 1, 1, bindBits},
	"bit_or":        {BitOr, "x", 1, 1, bindBits},
	"bit_xor":       {BitXor, "x", 1, 1, bindBits},

	"approx_count_distinct": {Count, "x", 1, 1, bindCountDistinct},

	"product":        {Product, "x", 1, 1, bindDoubles},
	"geomean":        {Avg, "x", 1, 1, bindGeometricMean},
	"sem":            {Sem, "x", 1, 1, bindDoubles},
	"skewness":       {Skewness, "x", 1, 1, bindDoubles},
	"kurtosis":       {Kurtosis, "x", 1, 1, bindDoubles},
	"kurtosis_pop":   {KurtosisPop, "x", 1, 1, bindDoubles},
	"corr":           {Corr, "y, x", 2, 2, bindPair},
	"covar_pop":      {CovarPop, "y, x", 2, 2, bindPair},
	"covar_samp":     {CovarSamp, "y, x", 2, 2, bindPair},
	"regr_slope":     {RegrSlope, "y, x", 2, 2, bindPair},
	"regr_intercept": {RegrIntercept, "y, x", 2, 2, bindPair},
	"regr_r2":        {RegrR2, "y, x", 2, 2, bindPair},
	"regr_sxy":       {RegrSXY, "y, x", 2, 2, bindPair},
	"regr_count":     {Count, "y, x", 2, 2, bindPairCount},
	"regr_avgy":      {Avg, "y, x", 2, 2, bindSide(0)},
	"regr_avgx":      {Avg, "y, x", 2, 2, bindSide(1)},
	"regr_syy":       {SumOfSquares, "y, x", 2, 2, bindSide(0)},
	"regr_sxx":       {SumOfSquares, "y, x", 2, 2, bindSide(1)},
}, map[string]string{
	"mean": "avg", "variance": "var_samp", "stddev": "stddev_samp", "quantile": "quantile_disc", "min_by": "arg_min",
	"max_by": "arg_max", "group_concat": "string_agg", "array_agg": "list", "argmin": "arg_min", "argmax": "arg_max",
	"arbitrary": "first", "countif": "count_if", "listagg": "string_agg", "kahan_sum": "fsum", "sumkahan": "fsum",
	"geometric_mean": "geomean",
})

func withAliases[F any](functions map[string]F, aliases map[string]string) map[string]F {
	for alias, name := range aliases {
		functions[alias] = functions[name]
	}
	return functions
}

// draftCall is a Call whose expressions are still terms.
type draftCall struct {
	Call
	name   string
	args   []*term
	order  []draftKey
	filter *term
	finish func(*term) *term
}

type draftKey struct {
	value *term
	Order
}

func (d *draftCall) complete(f aggregateFunction, terms []*term) error {
	if i := slices.IndexFunc(terms, func(t *term) bool { return t.failure != nil }); i >= 0 {
		return terms[i].failure
	}
	if d.filter != nil {
		if _, err := condition(d.filter); err != nil {
			return err
		}
	}
	if err := f.bind(d); err != nil {
		return err
	}
	if len(d.args) > 0 {
		if d.args[0].failure != nil {
			return d.args[0].failure
		}
		d.Arg = newBound(onlyIf(d.filter, d.args[0]))
	}
	for _, key := range d.order {
		if d.Func.DependsOnOrder() {
			d.Order = append(d.Order, SortKey{newBound(onlyIf(d.filter, key.value)), key.Descending, key.NullsFirst})
		}
	}
	d.Distinct = d.Distinct && !slices.Contains([]Aggregate{Min, Max, First, Last}, d.Func)
	if d.Distinct && d.Func != Count && d.args[0].typ.Holds(vec.KindInterval) {
		// The result would depend on which of two equal intervals, such as 1 day and 24 hours, arrived first.
		return fmt.Errorf("%s with DISTINCT is not supported for intervals; group by them first", d.name)
	}
	return nil
}

// onlyIf returns a term that is value where the condition when is true, and null elsewhere. The value is not computed
// for those other rows. A nil condition is always true.
func onlyIf(when, value *term) *term {
	if when == nil {
		return value
	}
	return apply(value.typ, firstTrue{}, adapt(when, vec.Boolean), value, null(value.typ))
}

func bindCount(d *draftCall) error {
	d.Type = vec.Int
	if len(d.args) == 0 && d.filter != nil {
		d.args = []*term{boolean(true)}
	}
	return nil
}

func bindCountIf(d *draftCall) error {
	if err := bindBoolean(d); err != nil {
		return err
	}
	return bindSum(d)
}

func bindSame(d *draftCall) error {
	d.Type = d.args[0].typ
	return nil
}

func bindBoolean(d *draftCall) (err error) {
	d.Type = vec.Boolean
	d.args[0], err = condition(d.args[0])
	return err
}

func (d *draftCall) needNumber() error {
	if !d.args[0].typ.Numeric() {
		return fmt.Errorf("%s takes a number, not %s", d.name, d.args[0].typ)
	}
	return nil
}

func bindSum(d *draftCall) error {
	if d.args[0].typ == vec.Boolean {
		d.args[0] = convert(d.args[0], vec.Int)
	}
	d.Type = d.args[0].typ
	if d.Type.Kind == vec.KindDecimal {
		d.Type = vec.Decimal(vec.MaxDigits, int(d.Type.Scale))
	}
	if d.Type == vec.Interval {
		return nil
	}
	return d.needNumber()
}

func bindAvg(d *draftCall) error {
	if d.args[0].typ == vec.Interval {
		return bindSame(d)
	}
	d.Type = vec.Double
	return d.needNumber()
}

func bindCountDistinct(d *draftCall) error {
	d.Distinct = true
	return bindCount(d)
}

func bindBits(d *draftCall) (err error) {
	d.Type = vec.Int
	d.args[0], err = require(d.args[0], vec.Int, "x")
	return err
}

func bindMedian(d *draftCall) error {
	if t := d.args[0].typ; !t.Numeric() && !temporal(t) && t != vec.Time {
		d.Func = QuantileDisc
	}
	d.args = []*term{d.args[0], constant(&vec.Vector{Type: vec.Double, Len: 1, Floats: []float64{0.5}})}
	return bindQuantile(d)
}

func bindQuantile(d *draftCall) error {
	fraction := d.args[1]
	d.Fraction = -1
	if fraction.isValue() && fraction.typ.Numeric() {
		d.Fraction = convert(fraction, vec.Double).value.Floats[0]
	}
	switch t := d.args[0].typ; {
	case !(0 <= d.Fraction && d.Fraction <= 1):
		return errors.New("the fraction must be a constant from 0 to 1")
	case d.Func == QuantileDisc, t == vec.Time:
	case t == vec.Int:
		d.args[0] = convert(d.args[0], vec.Double)
	case t == vec.Date:
		d.args[0] = convert(d.args[0], vec.Timestamp)
	case !t.Numeric() && !temporal(t):
		return fmt.Errorf("%s takes a number, date, timestamp or time, not %s; quantile_disc takes any type", d.name, t)
	}
	return bindSame(d)
}

// bindBy makes arg_min or arg_max the first value in the order of its second argument.
func bindBy(descending bool) func(*draftCall) error {
	return func(d *draftCall) error {
		by := d.args[1]
		absent, err := is(by, "null")
		d.args[0] = onlyIf(not(absent), d.args[0])
		d.order = slices.Insert(d.order, 0, draftKey{by, Order{Descending: descending}})
		return errors.Join(err, bindSame(d))
	}
}

func bindStringAgg(d *draftCall) error {
	d.Type = vec.Text
	d.Separator = ","
	d.args[0] = convert(d.args[0], vec.Text)
	if len(d.args) == 1 {
		return nil
	}
	if !d.args[1].isValue() || d.args[1].typ != vec.Text {
		return errors.New("the separator must be constant text")
	}
	d.Separator = d.args[1].value.String(0)
	return nil
}

// bindBoxed binds a function, such as first or list, that treats null as a value like any other. Aggregates skip nulls,
// so it wraps each value in a struct that is never null, and unwraps the result.
func bindBoxed(d *draftCall) error {
	value := d.args[0].typ
	box := vec.Struct(vec.Schema{{Name: "value", Type: value}})
	d.Type = box
	d.args[0] = apply(box, view(func(v *vec.Vector) *vec.Vector {
		return &vec.Vector{Type: box, Len: v.Len, Children: []*vec.Vector{v}}
	}), d.args[0])
	d.finish = func(t *term) *term { return apply(value, view(unbox), t) }
	return nil
}

func unbox(v *vec.Vector) *vec.Vector { return v.Field(0) }

func bindList(d *draftCall) error {
	list := vec.List(d.args[0].typ)
	err := bindBoxed(d)
	d.Type = vec.List(d.Type)
	d.finish = func(t *term) *term {
		return apply(list, view(func(v *vec.Vector) *vec.Vector { return v.MapChildren(unbox) }), t)
	}
	return err
}
