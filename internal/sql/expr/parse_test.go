package expr

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

// canonical pins the text that goes into cache keys.
const canonical = `
	A+b  *2 -- note => A + b * 2
	((a + b)) + /* one /* two */ */ c => a + b + c
	a + (b + c) => a + (b + c)
	(a - b) * -c // 2 % 3 => (a - b) * -c // 2 % 3
	- -1 => -(-1)
	1-(-1) => 1 - -1
	-1::text => -cast(1 as text)
	1_000 + 1E3 + .50 => 1000 + 1e3 + .50
	a != b => a <> b
	(a = b) = c => (a = b) = c
	a AND (b AND c) Or NOT (d or e) => a and b and c or not (d or e)
	a = not b => a = (not b)
	not a = b IS NOT NULL => not (a = b) is not null
	a || (b || c) || 1 + 2 => a || b || c || 1 + 2
	a NOT BETWEEN 1 AND 2 AND b NOT IN (1,(2)) => a not between 1 and 2 and b not in (1, 2)
	a NOT ILIKE 'it''s' ESCAPE '!' => a not ilike 'it''s' escape '!'
	CASE WHEN a THEN 1 ELSE NULL END => case when a then 1 end
	case a when 1 then 2 when 3 then 4 else 5 end => case a when 1 then 2 when 3 then 4 else 5 end
	a::NUMERIC(10, 2)::double precision => cast(cast(a as decimal(10,2)) as double)
	'2024-01-01'::date => date '2024-01-01'
	TIMESTAMP WITH TIME ZONE '2024-01-01' => timestamptz '2024-01-01'
	d - INTERVAL 90 DAYS + interval $n day + interval '1 day' => d - interval 90 day + interval ($n) day + interval '1 day'
	d + interval -1 month => d + interval (-1) month
	COUNT() + Count(*) + SUM(DISTINCT x) => count(*) + count(*) + sum(distinct x)
	"a" + "Unit ""Price""" + "end" + "1" + größe + 名前 => a + "Unit ""Price""" + "end" + "1" + größe + 名前
	count + date + year + value + timestamp + desc + cast + escape + interval - 1 => count + date + year + value + timestamp + desc + cast + escape + interval - 1
	a == b => a = b
	a ISNULL or b NOTNULL or c NOT NULL => a is null or b is not null or c is not null
	s.trim().lower() || s.left(2) || [1, 2,] => lower(trim(s)) || left(s, 2) || list_value(1, 2)
	list_reduce(l, (a, "B c") -> a or b) => list_reduce(l, lambda a, "B c": a or b)
	[x + 1 for x in l if x > 0] => list_transform(list_filter(l, lambda x: x > 0), lambda x: x + 1)
	percentile_cont(0.5) WITHIN GROUP (ORDER BY x) || list(x) within group (order by y desc) => quantile_cont(x, 0.5) || list(x order by y desc)
	-a ** 2 ^ b * c => pow(pow(-a, 2), b) * c
	a ~ b and a !~ b and a NOT SIMILAR TO b => regexp_full_match(a, b) and not regexp_full_match(a, b) and not regexp_full_match(a, b)
	j -> 'a' ->> 0 = 'x' => json_extract_string(json_extract(j, 'a'), 0) = 'x'
	a + t AT TIME ZONE 'UTC' => a + timezone('UTC', t)
	a IS NOT DISTINCT FROM b + 1 is null => (a is not distinct from b + 1) is null
	a is distinct from b = c => a is distinct from (b = c)
	a in l or a not in [1] => contains(l, a) or not contains(list_value(1), a)
	EXTRACT(year FROM d) + position('a' || b IN c) => date_part('year', d) + strpos(c, 'a' || b)
	substring(s FROM 2 FOR 3) || substring(s FOR 3) => substring(s, 2, 3) || substring(s, 1, 3)
	trim(LEADING 'x' FROM s) || trim(both from s) || trim('x' from s) => ltrim(s, 'x') || trim(s) || trim(s, 'x')
	trim(both ('x' || c) from s) => trim(s, 'x' || c)
	trim(both) || trim(leading, 'x') || at || similar || from || list => trim(both) || trim(leading, 'x') || at || similar || from || list
	TRY_CAST('x' AS date) => try_cast('x' as date)
	l[1][2:][:3] => array_slice(array_slice(array_extract(l, 1), 2, -1), 1, 3)
	-s.a."B c".end + (1).a + .5 => -s.a."B c"."end" + (1).a + .5
	{a: [], 'it''s': struct_pack("B" := 1)}.a => ({'a': list_value(), 'it''s': {'B': 1}}).a
	a::INT[][] || a::list<struct(A numeric(3, 1), "x y" text[], end date)> => cast(a as list<list<int>>) || cast(a as list<struct("A" decimal(3,1), "x y" list<text>, end date)>)
	"null" = NULL or "current_date" = CURRENT_DATE => "null" = null or "current_date" = current_date`

func checkRoundTrip(t *testing.T, n *Node) {
	t.Helper()
	again, err := Parse(n.String())
	if err != nil {
		t.Fatalf("%s: %v", brief(n.String()), err)
	}
	for _, tree := range []*Node{n, again} {
		tree.walk(func(n *Node) { n.quoted = false })
	}
	if !reflect.DeepEqual(n, again) {
		t.Fatalf("%s reads as another tree, %s", n, again)
	}
}

func TestCanonicalText(t *testing.T) {
	eachCase(canonical, func(text, want string) {
		n := must(Parse(text))
		if n.String() != want {
			t.Errorf("%s prints as %s, want %s", text, n, want)
		}
		checkRoundTrip(t, n)
	})
}

func TestSyntaxErrors(t *testing.T) {
	eachCase(`
		/**/ => at character 5: expected a value, found the end
		é && 1 => at character 3: SQL writes
		a && b => as AND
		!a => as NOT
		(a > 1) & b => & as AND
		a | b => | as OR
		${days} > 1 => write a parameter as $name
		$ => a parameter's name
		Unit Price > 1 => at character 6: expected an operator or the end, found Price
		'abc => at character 1: this ' is never closed
		a /* b => no closing */
		x = "" => empty text is ''
		a # b => unexpected '#'
		2nd => 2nd is not a number
		(a => expected ), found the end
		a in () => expected a value, found )
		f(a b) => expected a comma or )
		a < b < c => do not chain
		a not b => expected IN, BETWEEN, LIKE, ILIKE or SIMILAR TO
		a is 1 => expected NULL, TRUE, FALSE or DISTINCT FROM
		case when a then b => expected END
		End - start => a column of that name is written "End"
		a::integr => at character 4: unknown type "integr"
		a::decimal(40) => needs a precision
		{a: 1, 'a': 2} => two fields named "a"
		{} => expected a field's name
		a::struct(b) => expected a type
		l[1 => expected ] or :
		extract(year, d) => expected FROM
		t at zone 'UTC' => expected TIME
		a + interval 1 => expected a unit`,
		func(text, want string) {
			_, err := Parse(text)
			wantError(t, text, err, want)
		})
}

func TestLimits(t *testing.T) {
	for _, wrap := range [][2]string{{"(", ")"}, {"not ", ""}, {"- ", ""}, {"", "::int"}, {"f(", ")"}, {"a - (", ")"}, {"", " is null"}, {"[", "]"}, {"{a: ", "}"}, {"", ".a"}, {"", " ^ 2"}} {
		nest := func(n int) string { return strings.Repeat(wrap[0], n) + "a" + strings.Repeat(wrap[1], n) }
		checkRoundTrip(t, must(Parse(nest(maxDepth-1))))
		for _, n := range []int{maxDepth + 1, 20 * maxDepth} {
			_, err := Parse(nest(n))
			wantError(t, nest(n), err, "more than 1000 levels")
		}
	}
	for _, wrap := range [][2]string{{"", "[]"}, {"list<", ">"}, {"struct(a ", ")"}} {
		nest := func(n int) string { return "a::" + strings.Repeat(wrap[0], n) + "int" + strings.Repeat(wrap[1], n) }
		checkRoundTrip(t, must(Parse(nest(vec.MaxDepth))))
		_, err := Parse(nest(vec.MaxDepth + 1))
		wantError(t, wrap[0]+wrap[1], err, "more than 50 levels")
	}
	// Printed, a cast has brackets around those of its type.
	for n := maxDepth - 4; n < maxDepth; n++ {
		if tree, err := Parse("a::struct(b decimal(2,1))" + strings.Repeat("::text", n)); err == nil {
			checkRoundTrip(t, tree)
		}
	}
	_, err := Parse("1" + strings.Repeat("+1", maxArithmetic+1))
	wantError(t, "a long sum", err, "more than 100000 arithmetic operators")
}

func TestParamsAndVolatile(t *testing.T) {
	if got := must(Parse("$b + round($a, $b) || '$c'")).Params(); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("parameters are %v", got)
	}
	for text, want := range map[string]string{
		"a < NOW()": "now()", "current_date - 1": "current_date", "[random()]": "random()", `now + "current_date" + round(1)`: "",
	} {
		if must(Parse(text)).Volatile() != want {
			t.Errorf("%s: volatile is not %q", text, want)
		}
	}
}

func TestParseOrder(t *testing.T) {
	eachCase(`
		a + 1 ASC NULLS LAST => a + 1
		desc desc => desc desc
		nulls nulls first => nulls nulls first
		(a) DESC nulls FIRST => a desc nulls first`,
		func(text, want string) {
			if got := must(ParseOrder(text)).String(); got != want {
				t.Errorf("%s prints as %s", text, got)
			}
		})
	for text, want := range map[string]string{"a descending": "expected ASC, DESC", "a nulls": "expected FIRST or LAST", "a desc, b": "are a list"} {
		_, err := ParseOrder(text)
		wantError(t, text, err, want)
	}
}

func FuzzParse(f *testing.F) {
	eachCase(canonical, func(text, _ string) { f.Add(text) })
	eachCase(string(must(os.ReadFile("testdata/duckdb.txt"))), func(text, _ string) { f.Add(text) })
	for _, template := range operatorTemplates {
		f.Add(strings.ReplaceAll(template, "?", "l"))
	}
	s, b := awkwardRows()
	f.Fuzz(func(t *testing.T, text string) {
		n, err := Parse(text)
		if err != nil {
			return
		}
		checkRoundTrip(t, n)
		if bound, err := Bind(n, s); err == nil {
			checkRowsAlone(t, n, bound, b)
		}
	})
}
