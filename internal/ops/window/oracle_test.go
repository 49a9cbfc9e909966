package window

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

// oracle works out one partition's results a row at a time, from the definitions.
type oracle struct {
	t      *testing.T
	space  *spill.Space
	schema vec.Schema
	// rows are in the window's order, and key says how far along it each is.
	rows *vec.Batch
	key  []int64
}

// question is a column's expression, and what gives its value in a row, as text.
type question struct {
	text   string
	answer func(o *oracle, row int) string
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func (o *oracle) where(keep func(other int) bool) (rows []int32) {
	for other := range o.rows.Rows {
		if keep(other) {
			rows = append(rows, int32(other))
		}
	}
	return rows
}

func (o *oracle) before(row int) int {
	return len(o.where(func(i int) bool { return o.key[i] < o.key[row] }))
}

var rankings = []question{
	{"row_number()", func(_ *oracle, row int) string { return fmt.Sprint(row + 1) }},
	{"rank()", func(o *oracle, row int) string { return fmt.Sprint(o.before(row) + 1) }},
	{"dense_rank()", func(o *oracle, row int) string { return fmt.Sprint(len(slices.Compact(slices.Clone(o.key[:row+1])))) }},
	{"percent_rank()", func(o *oracle, row int) string { return share(o.before(row), max(o.rows.Rows-1, 1)) }},
	{"cume_dist()", func(o *oracle, row int) string {
		return share(len(o.where(func(i int) bool { return o.key[i] <= o.key[row] })), o.rows.Rows)
	}},
	{"ntile(7)", func(o *oracle, row int) string {
		dealt := make([]int, o.rows.Rows)
		for i := range dealt {
			dealt[i] = i%7 + 1
		}
		slices.Sort(dealt)
		return fmt.Sprint(dealt[row])
	}},
}

func share(part, whole int) string {
	return (&vec.Vector{Type: vec.Double, Len: 1, Floats: []float64{float64(part) / float64(whole)}}).String(0)
}

// nullKey stands for a null key, and is beyond any offset.
const nullKey = 1 << 20

// unbounded stands for the offset of a frame's end that has none.
const unbounded = 1 << 40

// randomFrame returns a frame's text, and what gives its rows.
func randomFrame(random *rand.Rand, ordered bool) (string, func(o *oracle, row int) []int32) {
	unit, offsets := pick(random, "rows", "range"), []int64{-40, -9, -2, -1, 0, 0, 1, 3, 25}
	if unit == "range" && !ordered {
		offsets = []int64{0}
	}
	from, to := pick(random, append(offsets, -unbounded, -unbounded, -unbounded)...), pick(random, append(offsets, unbounded, unbounded)...)
	if cmp.Compare(from, 0) > cmp.Compare(to, 0) {
		from, to = to, from
	}
	spell := func(offset int64) string {
		special := map[int64]string{-unbounded: "unbounded preceding", 0: "current row", unbounded: "unbounded following"}
		return cmp.Or(special[offset], fmt.Sprint(max(offset, -offset), []string{" preceding", " following"}[vec.Bit(offset > 0)]))
	}
	text := fmt.Sprintf(" over (%s between %s and %s)", unit, spell(from), spell(to))
	if random.IntN(6) == 0 {
		text, unit, from, to = "", "range", -unbounded, 0
	}
	return text, func(o *oracle, row int) []int32 {
		from, to := from, to
		if unit == "range" && max(o.key[row], -o.key[row]) == nullKey {
			from, to = from/unbounded*unbounded, to/unbounded*unbounded // any offset from null reaches just the nulls
		}
		return o.where(func(other int) bool {
			distance := int64(other - row)
			if unit == "range" {
				distance = o.key[other] - o.key[row]
			}
			return from <= distance && distance <= to
		})
	}
}

// aggregates has what takes any type, with %s for a column, and then what takes numbers.
var aggregates = []string{
	"count(%s)", "min(%s)", "max(%s)", "any_value(%s)", "first(%s)", "last(%s)", "quantile_disc(%s, 0.3)", "list(%s)",
	"arg_max(%s, k)", "last(%s order by small desc)", "string_agg(%s, '/' order by k)", "max(%s) filter (small > 0)",
	"count(*)", "count(*) filter (k > 3)", `sum("double")`, `avg("double")`, `median("double")`, "sum(small)", `avg("int")`, `sum("decimal(5,2)")`,
	`avg("decimal(38,3)")`, `median("decimal(38,3)")`, `quantile_cont("timestamp", 0.7)`, `stddev("int")`, "var_pop(small / 7)", `bool_and("boolean")`,
	"mode(%s)", "mode(small)", "mode(small order by k desc)", "count(distinct %s)", "list(distinct %s)", "sum(distinct small)", "median(distinct small)", `avg(distinct "double")`, "corr(small, k)",
	"regr_sxx(k, small)", "covar_samp(distinct k, small)", "kurtosis(small / 7)", `product("double")`, `bit_and("int")`, "bit_or(small)", `bit_xor("int")`,
}

// aggregate computes a call over some rows as the aggregate operator does.
func (o *oracle) aggregate(text string, rows []int32) string {
	found := expr.NewAggregation(expr.Scope{Schema: o.schema}, nil)
	result := must(found.Bind(must(expr.Parse(text))))
	f, b := accumulate.Of(found.Calls[0]), o.rows.Gather(rows)
	b.Span = vec.Whole()
	c := f.Collector(o.space, func() error { return nil })
	defer c.Close()
	c.Grow(1)
	if err := cmp.Or(c.Add(accumulate.WithoutNulls(make([]int32, len(rows)), must(f.Values(b)))), c.Finish()); err != nil {
		o.t.Fatal(err)
	}
	return must(result.Eval(&vec.Batch{Cols: []*vec.Vector{must(c.Result(0, 1))}, Rows: 1})).String(0)
}

// nth spells the value at place n among some rows, counted from the last if n is negative.
func (o *oracle) nth(column int, rows []int32, n int, ignoreNulls bool, otherwise string) string {
	values := o.rows.Cols[column]
	rows = slices.DeleteFunc(rows, func(row int32) bool { return ignoreNulls && values.IsNull(int(row)) })
	if n < 0 {
		slices.Reverse(rows)
	}
	if n = max(n, -n); n > len(rows) {
		return otherwise
	}
	return values.String(int(rows[n-1]))
}

func randomQuestion(random *rand.Rand, ordered bool) question {
	column, null := random.IntN(len(testkit.Awkward)), vec.AllNull(vec.Int, 1).String(0)
	name := `"` + strings.ReplaceAll(testkit.Awkward[column].Type.String(), `"`, `""`) + `"`
	frameText, frame := randomFrame(random, ordered)
	nulls, n := pick(random, "", " ignore nulls"), pick(random, 1, 1, 2, 17)
	switch random.IntN(10) {
	case 0:
		return pick(random, rankings...)
	case 1:
		sign := pick(random, -1, 1)
		offset := fmt.Sprintf(pick(random, "%d", "if(k = k, %d, %[1]d)"), n) // the second is no constant
		text := fmt.Sprintf("%s(%s, %s, %[2]s%[4]s)", map[int]string{-1: "lag", 1: "lead"}[sign], name, offset, nulls)
		return question{text, func(o *oracle, row int) string {
			beyond := o.where(func(other int) bool { return cmp.Compare(other, row) == sign })
			return o.nth(column, beyond, sign*n, nulls != "", o.rows.Cols[column].String(row))
		}}
	case 2:
		text := fmt.Sprintf("nth_value(%s, %d%s)", name, n, nulls)
		if n == 1 {
			n = pick(random, -1, 1)
			text = fmt.Sprintf("%s(%s%s)", map[int]string{-1: "last_value", 1: "first_value"}[n], name, nulls)
		}
		return question{text + frameText, func(o *oracle, row int) string { return o.nth(column, frame(o, row), n, nulls != "", null) }}
	}
	text := strings.ReplaceAll(pick(random, aggregates...), "%s", name)
	// Few functions take DISTINCT of intervals.
	if random.IntN(15) == 0 || strings.Contains(text, `distinct "interval"`) {
		text, frameText = "count(distinct "+name+")", " rows between unbounded preceding and unbounded following"
		frame = func(o *oracle, _ int) []int32 { return vec.Sequence(nil, o.rows.Rows) }
	}
	return question{text + frameText, func(o *oracle, row int) string { return o.aggregate(text, frame(o, row)) }}
}

// randomTotal asks for an aggregate of the whole partition that needs no sort.
func randomTotal(random *rand.Rand) question {
	text := pick(random, "count(*)", `count("text")`, "count(*) filter (k > 3)", `min("double")`, `max("decimal(38,3)")`, `max("date") filter (small > 0)`,
		`sum("double")`, "sum(small)", `avg("decimal(5,2)")`, `stddev("int")`, `bool_and("boolean")`, "regr_slope(small, k)", "product(small)", `bit_xor("int")`)
	return question{text + " over ()", func(o *oracle, _ int) string { return o.aggregate(text, vec.Sequence(nil, o.rows.Rows)) }}
}
