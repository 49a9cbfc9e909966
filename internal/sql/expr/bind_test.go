package expr

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestBindErrors(t *testing.T) {
	s, _ := oneRow()
	eachCase(`
		bgi => unknown column "bgi"
		x = "open" => text is written 'open'
		$dys => unknown parameter "dys"; did you mean "days"?
		rond(f) => did you mean "round"?
		round(f, 1, 2) => write round(x[, digits])
		round(distinct f) => only an aggregate takes DISTINCT
		round(x) => x must be a number, not text
		round(d, i) => must be a constant
		x + 'a' => join text with ||
		1 + (x > 1) => x > 1: cannot compare text with int
		i in (1, dt) => cannot compare int with date
		i = 'seven' => cannot cast 'seven' to int
		dt > date '2024-13-01' => cannot cast '2024-13-01' to date
		case when b then 9223372036854775807 + 1 end => overflow
		case when b then i else x end => cannot mix int and text
		i and b => a condition must be boolean, not int
		i like '7' => must be text, not int
		x like 'a' escape 'ab' => one constant character
		w * w * w * w => more than 38 digits after the point
		cast(dt as int) => cannot cast date to int
		ts + ts => cannot apply + to timestamp and timestamp
		ts + 1 => such as interval 1 day
		interval 1 day / interval 1 hour => as in epoch(a) / epoch(b)
		i + interval 1 day => not int
		dt + interval 1.5 day => must be int
		dt + interval '1 fortnight' => each with a unit
		dt + interval '99999999999999 days' => too long
		1e400 => not a valid double
		sum(i) => aggregate or window operator`,
		func(text, want string) {
			bound, err := Bind(must(Parse(text)), s)
			wantError(t, text, err, want)
			if bound != nil {
				t.Errorf("%s: got a Bound beside the error", text)
			}
		})
}

func TestIndependentProblemsAreJoined(t *testing.T) {
	s, _ := oneRow()
	s.Schema = append(s.Schema, vec.Field{Name: "broken"})
	_, err := Bind(must(Parse("one + two > one or broken or dt > date 'x' or x > 1")), s)
	var joined interface{ Unwrap() []error }
	if !errors.As(err, &joined) || len(joined.Unwrap()) != 4 || errors.Is(err, ErrUnknownType) {
		t.Errorf("got %v", err)
	}
	if _, err := BindCondition(must(Parse("round(broken) + 1")), s); !errors.Is(err, ErrUnknownType) {
		t.Errorf("got %v", err)
	}
}

func TestBindCondition(t *testing.T) {
	s, b := oneRow()
	if rows := must(must(BindCondition(must(Parse("null")), s)).Select(b, nil)); len(rows) != 0 {
		t.Errorf("NULL selects %v", rows)
	}
	_, err := BindCondition(must(Parse("i + 1")), s)
	wantError(t, "i + 1", err, "i + 1: a condition must be boolean, not int")
}

func TestAggregation(t *testing.T) {
	s, _ := oneRow()
	a := NewAggregation(s, []int{s.Schema.Index("x"), s.Schema.Index("i")})
	mean := must(a.Bind(must(Parse("x || round(SUM(d) / count(*), 2) || i"))))
	must(a.Bind(must(Parse("sum( d ) + count() + count(distinct x) + sum(b) + sum(f) + avg(s) || min(dt)"))))
	var calls []string
	for _, c := range a.Calls {
		arg := "*"
		if c.Arg != nil {
			arg = c.Arg.Type().String()
		}
		calls = append(calls, fmt.Sprint(c.Func, " ", c.Distinct, " ", arg, " ", c.Type))
	}
	want := "sum false decimal(15,2) decimal(38,2); count false * int; count true text int; sum false int int; " +
		"sum false double double; avg false decimal(4,1) double; min false date date"
	if got := strings.Join(calls, "; "); got != want {
		t.Errorf("calls are %s", got)
	}
	_, groups := table("x text a", "i int 9", "sum decimal(38,2) 10", "count int 3")
	if got := cells(must(mean.Eval(groups))); got != "a3.339" {
		t.Errorf("got %s", got)
	}
	eachCase(`
		d + sum(d) => column "d" must be in group_by
		sum(max(d)) => max(d): an aggregate cannot be inside another
		sum(x) => sum takes a number, not text
		min() => wrong number of arguments; write min(x)
		count(i, z) => wrong number of arguments; write count(x)
		max(cast('x' as int)) => cannot cast`,
		func(text, want string) {
			_, err := a.Bind(must(Parse(text)))
			wantError(t, text, err, want)
		})
	if _, err := a.Bind(must(Parse("summ(d)"))); fmt.Sprint(err) != `unknown function "summ"; did you mean "sum"?` {
		t.Errorf("got %v", err)
	}
}

func TestConstantsPrintAsTheirLiterals(t *testing.T) {
	constants := map[string]Constant{
		"3": must(NumberConstant("+3")), "-0.50": must(NumberConstant("-0.50")), "1e-05": must(NumberConstant("1E-5")),
		"3e+00": must(NumberConstant("3e0")), "cast('3' as decimal(1,0))": must(NumberConstant("3.")),
		"cast('0.50' as decimal(2,2))": must(NumberConstant(".50")), "'it''s'": {Value: vector(vec.Text, "it's")},
		"true": {Value: vector(vec.Boolean, "true")}, "date '2024-01-01'": {Value: vector(vec.Date, "2024-01-01")},
		"cast('inf' as double)": {Value: vector(vec.Double, "inf")}, "cast(null as date)": {Value: vector(vec.Date, "NULL")},
		`cast('\x27' as bytes)`: {Value: vector(vec.Bytes, "'")},
	}
	for want, c := range constants {
		again := must(evaluate(want, Scope{}, &vec.Batch{Rows: 1}))
		if c.String() != want || again.Type != c.Value.Type || cells(again) != cells(c.Value) {
			t.Errorf("%s prints as %s, and reads as %s %s", want, c, again.Type, cells(again))
		}
	}
	for _, text := range []string{"", "-", "--1", "1x", "nan", "0x10", " 1"} {
		_, err := NumberConstant(text)
		wantError(t, text, err, "is not a number")
	}
}
