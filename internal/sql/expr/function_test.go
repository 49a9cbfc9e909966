package expr

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestReferenceListsEveryFunction(t *testing.T) {
	var listed []string
	for line := range strings.Lines(string(must(os.ReadFile("../../../docs/functions.md")))) {
		if cell, ok := strings.CutPrefix(line, "| `"); ok {
			cell, _, _ = strings.Cut(cell, " | ")
			for _, m := range regexp.MustCompile("`(\\w+)[^`]*`").FindAllStringSubmatch("`"+cell, -1) {
				listed = append(listed, m[1])
			}
		}
	}
	known := slices.Concat(slices.Collect(maps.Keys(functions)), slices.Collect(maps.Keys(aggregates)), slices.Collect(maps.Keys(lambdaFunctions)))
	for _, name := range slices.Concat(known, listed) {
		if inTable, inDocs := slices.Contains(known, name), slices.Contains(listed, name); inTable != inDocs {
			t.Errorf("%s: exists is %t, but listed is %t", name, inTable, inDocs)
		}
	}
}

func TestCalendarAgreesWithTime(t *testing.T) {
	check := func(days int64) {
		want := time.Unix(days*vec.SecondsPerDay, 0).UTC()
		year, month, day := civil(days)
		weekYear, week := isoWeek(days)
		if y, w := want.ISOWeek(); int(year) != want.Year() || time.Month(month) != want.Month() || int(day) != want.Day() ||
			int(weekYear) != y || int(week) != w || monthStart(monthOf(days)) != days-day+1 {
			t.Fatalf("%s is read as %d-%d-%d, in week %d of %d", want, year, month, day, week, weekYear)
		}
	}
	for days := range int64(daysPerCycle) {
		check(days - 800_000)
	}
	for days := int64(-maxDays); days <= 0; days += 9973 {
		check(days)
		check(-days)
	}
}

func TestRandom(t *testing.T) {
	const rows = 1000
	draw := func(text string) *vec.Vector {
		bound := must(Bind(must(Parse(text)), Scope{}))
		if bound.Constant() {
			t.Errorf("%s counts as a constant", text)
		}
		return must(bound.Eval(&vec.Batch{Rows: rows}))
	}
	values := slices.Compact(slices.Sorted(slices.Values(draw("random()").Floats)))
	if len(values) != rows || values[0] < 0 || values[rows-1] >= 1 {
		t.Errorf("%d distinct values, from %v to %v", len(values), values[0], values[len(values)-1])
	}
	// ObservedSteps once for each end, some rows would pass both.
	for _, text := range []string{"random() between 0.6 and 0.4", "random() is not distinct from null"} {
		if slices.Contains(draw(text).Bools, true) {
			t.Errorf("%s is true", text)
		}
	}
}

func TestCommonNestedType(t *testing.T) {
	eachCase(`
		int[] & double[] => list<double>
		date[][] & timestamp[][] => list<list<timestamp>>
		struct(a int, b text) & struct(c date, A double) => struct(a double, b text, c date)
		struct(a int, A text) & struct(a double) => struct(a double, "A" text)
		int[] & text[] => none
		int[] & int => none
		int[] & struct(a int) => none
		struct(a int) & struct(a text) => none
		struct(a int) & struct(b text) => struct(a int, b text)`,
		func(pair, want string) {
			a, b, _ := strings.Cut(pair, " & ")
			got := "none"
			if common, ok := CommonType(must(vec.ParseType(a)), must(vec.ParseType(b))); ok {
				got = common.String()
			}
			if got != want {
				t.Errorf("%s: got %s", pair, got)
			}
		})
}

func TestFunctionsDifferDeliberately(t *testing.T) {
	s, b := oneRow()
	checkValues(t, s, b, `
		round(nan, -2) => double nan
		year('2020-01-01') => int 2020
		'[1.50, 1e2]' ->> '$' => text [1.50,1e2]
		json_valid('[1,]') => boolean false
		list_distinct([2, null, 1, 2, 3]) => list<int> [2, 1, 3]
		regexp_extract_all('baac', 'a*') => list<text> ['', aa, '']
		string_split_regex('a1b', '\d*') => list<text> [a, b]
		substring(x, 2, big) => text té
		array_to_string([1], null) => text NULL
		strftime(ts + interval 5 millisecond, '%F %n') => text 2024-01-31 005000000
		{'a': null} => struct(a int) {'a': NULL}`)
}

func TestFunctionErrors(t *testing.T) {
	s, b := oneRow()
	s.Schema = append(s.Schema, vec.Field{Name: "user.name", Type: vec.Text})
	deep := func(open, closing string) string {
		return strings.Repeat(open, vec.MaxDepth+1) + "i" + strings.Repeat(closing, vec.MaxDepth+1)
	}
	eachCase(fmt.Sprintf("%s => more than 50 levels\n%s => more than 50 levels", deep("[", "]"), deep("{a: ", "}"))+`
		orders.i => orders.i: a column is named without its table; write i or, for a join's right side, add
		user.name => is written "user.name"
		nothing.much => unknown column "nothing"
		x.a => read JSON text with ->>
		{'name': 1}.names => unknown field "names"; did you mean "name"?
		{'a': 1}[x] => a field's name must be a constant
		i[1] => expected a list or text, not int
		[1, dt] => cannot mix int and date
		coalesce(i, []) => cannot mix int and a list
		[1] = 1 => cannot compare list<int> with int
		[1] + 1 => cannot apply + to list<int> and int
		cast([dt] as int[]) => cannot cast list<date> to list<int>
		cast({'a': 1} as struct(b int)) => cannot cast struct(a int) to struct(b int)
		cast([x] as int[]) => cannot cast 'Été' to int
		cast(x as int[]) => cannot cast 'Été' to list<int>
		list_sum([big, i]) => overflow: the sum of [9223372036854775807, 7]
		list_sort([1], 'up') => 'asc' or 'desc'
		upper(i) => s must be text, not int
		substring(x) => write substring(s, start[, length])
		concat_ws(',') => write concat_ws(separator, x, …)
		repeat(x, big) => would make more than 1048576 bytes
		lpad(x, big, '0') => would add more than 1048576
		rpad(x, i, '') => cannot pad with empty text
		replace(repeat('a', 1000000), 'a', repeat(x, 200000)) => more than 64 MiB
		printf('%d', f) => the value for %d must be int, not double
		printf('%d %s', i) => no value for %s
		printf('%d', i, i) => more values
		printf('%9999d', i) => up to three digits
		chr(55296) => no character has the code 55296
		from_base64(x) => 'Été' is not valid base64
		decode(unhex('ff')) => is not valid UTF-8
		x ~ 'a)(b' => the pattern 'a)(b' is not valid
		regexp_matches(x, x || '(') => the pattern 'Été(' is not valid
		regexp_matches(x, 'a', 'g') => unknown flag 'g'
		regexp_extract(x, '(a)', 2) => no group 2
		regexp_replace(x, 't', '\1') => a group's digit, from 0 to 0
		sqrt(-i) => -7.0 has no square root
		ln(z) => 0.0 has no logarithm
		log(1, i) => no logarithm to base 1.0
		abs(-big - 1) => overflow: abs(-9223372036854775808)
		ts::time - ts::time => date_diff('second', start, end)
		date_part(x, dt) => part must be a constant
		extract(yeer from dt) => did you mean "year"?
		date_trunc('isoyear', dt) => no unit of time
		date_diff('us', ts - interval 290000 year, ts + interval 290000 year) => overflow
		make_date(2023, 2, 29) => make_date(2023, 2, 29) is no date
		make_date(big, 1, 1) => is no date
		make_timestamp(2024, 1, 1, 24, 0, 1) => is no time
		to_timestamp(nan) => out of range for timestamptz
		epoch_ms(big) => out of range for timestamp
		time_bucket(15, ts) => the width must be an interval
		time_bucket(interval (i) day, ts) => the width must be a constant
		time_bucket(interval 0 day, ts) => must be positive
		time_bucket(interval '1 month 1 day', ts) => whole months
		date_add(dt) => write date_add(t, interval)
		ts at time zone 'Europe/Pari' => unknown time zone "Europe/Pari"
		ts at time zone 'Local' => unknown time zone
		strftime(ts, '%Q') => unknown directive %Q
		strptime('31/02/2024', '%d/%m/%Y') => '31/02/2024' is no time in the format '%d/%m/%Y'
		x ->> 'a' => 'Été' is not valid JSON
		x ->> '$.a[*]' => without wildcards`,
		func(text, want string) {
			_, err := evaluate(text, s, b)
			wantError(t, text, err, want)
		})
}
