package agree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// aggregateFunction is a group of aggregates that are called alike.
type aggregateFunction struct {
	names string
	// argument makes the first argument of a column, or gives "" if it does not suit.
	argument func(c vec.Field) string
	// more has the choices for further arguments, in which BY stands for any column and DIGIT for what digit gives.
	more []string
	// inOrder says that the order of the rows decides the result.
	inOrder bool
	// plain says that it takes no DISTINCT.
	plain bool
	// slack gives a relation's slack for a result of some type. It may be nil.
	slack func(vec.Type) string
}

var fractions = []string{", 0", ", 0.25", ", 0.5", ", 0.9", ", 1"}

var aggregateFunctions = []aggregateFunction{
	{names: "count min max", argument: nameOf},
	{names: "count_if countif bool_and bool_or", argument: ofType(vec.Boolean)},
	{names: "sum avg mean", argument: summable, slack: summed},
	{names: "fsum kahan_sum sumkahan favg", argument: modest, slack: summed}, // DuckDB's make NaN of an infinity
	{names: "var_samp var_pop variance stddev stddev_samp stddev_pop", argument: modest, slack: summed},
	{names: "sem skewness kurtosis kurtosis_pop", argument: digit, slack: summed},
	{names: "product", argument: digit, slack: summed},
	{names: "geomean geometric_mean", argument: positive, slack: summed, plain: true},
	{names: "corr covar_pop covar_samp regr_slope regr_intercept regr_r2 regr_sxy regr_count", argument: digit, more: []string{", DIGIT"}, slack: summed},
	{names: "regr_avgx regr_avgy regr_sxx regr_syy", argument: digit, more: []string{", DIGIT"}, slack: summed, plain: true},
	{names: "bit_and bit_or bit_xor", argument: ofType(vec.Int)},
	{names: "mode", argument: nameOf, inOrder: true},
	{names: "approx_count_distinct", argument: nameOf, plain: true},
	{names: "count_star", argument: func(vec.Field) string { return " " }, plain: true},
	{names: "median", argument: interpolable, slack: interpolated},
	{names: "quantile_cont", argument: interpolable, more: fractions, slack: interpolated},
	{names: "quantile_disc quantile", argument: nameOf, more: fractions},
	{names: "arg_min arg_max min_by max_by argmin argmax", argument: nameOf, more: []string{", BY"}, inOrder: true},
	{names: "first arbitrary last any_value list array_agg", argument: nameOf, inOrder: true},
	{names: "string_agg group_concat listagg", argument: asText, more: []string{"", ", ''", ", ' é '"}, inOrder: true},
}

var aggregateNames = slices.Concat(each(aggregateFunctions, func(f aggregateFunction) []string { return strings.Fields(f.names) })...)

// These rows of the manual's table of differences bear on aggregates: summed and interpolated allow for the first two,
// and DuckDB is told how to break ties for the third.
const (
	rowOfSums      = "Sums and variances of doubles"
	rowOfQuantiles = "Quantiles of decimals and times"
	rowOfOrder     = "Aggregates whose result depends on order"
)

func summed(t vec.Type) string {
	if t != vec.Double {
		return ""
	}
	return "isfinite(WANT) and abs(GOT - WANT) <= 1e-9 * greatest(1, abs(WANT))"
}

func interpolated(t vec.Type) string {
	switch {
	case isTime(t):
		return "abs(epoch_us(GOT) - epoch_us(WANT)) <= 64" // doubles near the year 9999 are 32 microseconds apart
	case t.Kind == vec.KindDecimal:
		return fmt.Sprintf("abs(GOT - WANT) < 1.5e-%d", t.Scale)
	}
	return summed(t)
}

func asText(c vec.Field) string {
	if c.Type == vec.Int || c.Type == vec.Date {
		return c.Name + "::text"
	}
	return ofType(vec.Text)(c)
}

func ofType(t vec.Type) func(vec.Field) string {
	return func(c vec.Field) string {
		if c.Type != t {
			return ""
		}
		return c.Name
	}
}

// modest leaves out the numbers that would overflow, or swamp the others in DuckDB's running totals.
func modest(c vec.Field) string {
	if !c.Type.Numeric() {
		return ""
	}
	return fmt.Sprintf("case when %[1]s between -1000 and 1000 then %[1]s end", c.Name)
}

// digit makes small whole numbers, whose powers DuckDB adds up without rounding.
func digit(c vec.Field) string {
	if !c.Type.Numeric() {
		return ""
	}
	return "floor(" + modest(c) + ")::bigint % 5"
}

func positive(c vec.Field) string {
	if !c.Type.Numeric() {
		return ""
	}
	return digit(c) + " + 5"
}

func summable(c vec.Field) string {
	switch {
	case c.Type == vec.Double:
		return fmt.Sprintf("case when %[1]s between -1000 and 1000 or not isfinite(%[1]s) then %[1]s end", c.Name)
	case c.Type.Kind == vec.KindDecimal && c.Type.Precision <= vec.NarrowDigits:
		return c.Name
	}
	return modest(c)
}

func interpolable(c vec.Field) string {
	if isTime(c.Type) {
		return c.Name
	}
	return modest(c)
}

// call is a call to an aggregate or window function, as each engine spells it.
type call struct {
	name, reprise, sql string
	slack              func(vec.Type) string
	// outer is a function that DuckDB applies to its result, if any.
	outer string
}

// aggregateCall returns a random call to a function, or count(*) if no column suits it. DuckDB is also told what
// breaks ties, which depends on the first argument.
func (f *flow) aggregateCall(name string, in vec.Schema, ties func(argument string) string) call {
	filter := ""
	if oneIn(f.Rand, 3) {
		filter = " filter (where " + f.condition(in) + ")"
	}
	function := only(aggregateFunctions, func(a aggregateFunction) bool { return slices.Contains(strings.Fields(a.names), name) })[0]
	arguments := only(each(in, function.argument), func(a string) bool { return a != "" })
	if arguments == nil {
		return call{name: f.fresh("count"), reprise: "count(*)" + filter, sql: "count(*)" + filter}
	}
	argument := pick(f.Rand, arguments...)
	inside, keys, tie := argument, f.sortKeys(in, 0), ties(argument)
	if function.more != nil {
		// DuckDB's arg_max does not order intervals as its other functions do: the difference "Intervals".
		by := pick(f.Rand, only(in, func(c vec.Field) bool { return c.Type != vec.Interval })...)
		inside += strings.NewReplacer("BY", by.Name, "DIGIT", pick(f.Rand, arguments...)).Replace(pick(f.Rand, function.more...))
	}
	ofIntervals := slices.ContainsFunc(in, func(c vec.Field) bool { return c.Name == argument && c.Type == vec.Interval })
	if !function.plain && (!ofIntervals || name == "count") && !slices.Contains(function.more, ", BY") && oneIn(f.Rand, 3) {
		inside, keys, tie = "distinct "+inside, []string{argument + f.direction()}, argument
	}
	spell := func(keys []string) string {
		if !function.inOrder || len(keys) == 0 {
			return name + "(" + inside + ")" + filter
		}
		return name + "(" + inside + " order by " + strings.Join(keys, ", ") + ")" + filter
	}
	c := call{name: f.fresh(name), reprise: spell(keys), sql: spell(append(keys, tie)), slack: function.slack}
	switch name {
	case "approx_count_distinct": // DuckDB's is an estimate of what Reprise's gives
		c.sql = "count(distinct " + argument + ")" + filter
	case "geomean", "geometric_mean": // DuckDB's is this macro, which takes no FILTER or OVER
		c.outer, c.sql = "exp", "avg(ln("+argument+"))"+filter
	}
	return c
}

func spellCalls(calls []call) (reprise, sql string) {
	return commas(calls, func(c call) string { return c.name + ": " + yaml(c.reprise) }),
		commas(calls, func(c call) string { return c.outer + "(" + c.sql + ") as " + c.name })
}

// settle compares the output of some calls, and returns its exact columns, which other operators can rely on.
func (f *flow) settle(out relation, calls []call) relation {
	out.slack = map[string]string{}
	for _, c := range calls {
		if c.slack != nil {
			out.slack[c.name] = c.slack(out.schema[out.schema.Index(c.name)].Type)
		}
	}
	f.watch(out)
	if exact := only(out.schema, out.exact); len(exact) < len(out.schema) {
		return f.keep(out, exact)
	}
	return out
}

func (f *flow) aggregate(in, _ relation) relation {
	return f.aggregateWith(in, some(f.Rand, aggregateNames, 2, 6))
}

func (f *flow) aggregateWith(in relation, functions []string) relation {
	keys := some(f.Rand, in.schema, 0, 2).Names()
	calls := []call{{name: f.fresh("rows"), reprise: "count(*)", sql: "count(*)"}}
	for _, name := range functions {
		calls = append(calls, f.aggregateCall(name, in.schema, func(argument string) string { return "place, " + argument }))
	}
	reprise, sql := spellCalls(calls)
	return f.settle(f.add("aggregate", fmt.Sprintf("input: %s, group_by: [%s], columns: {%s}", in.name, strings.Join(keys, ", "), reprise),
		fmt.Sprintf("select *, %s from (select %s from %s group by all)", unordered, strings.Join(append(keys, sql), ", "), in.name), false), calls)
}

func (f *flow) distinct(in, _ relation) relation {
	settings, keys := "input: "+in.name, in.columns()
	if !oneIn(f.Rand, 3) {
		keys = commas(some(f.Rand, in.schema, 1, 2), nameOf)
		settings += ", columns: [" + keys + "]"
	}
	return f.add("distinct", settings, fmt.Sprintf("select *, %s from (select %s from %s qualify row_number() over (partition by %s order by %s) = 1)",
		unordered, in.columns(), in.name, keys, in.order()), false)
}
