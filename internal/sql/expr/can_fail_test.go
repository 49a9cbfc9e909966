package expr

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestCanFail(t *testing.T) {
	s, _ := oneRow()
	eachCase(`
		i < 3; d >= 0.05; d < s; d = i; w > d; f < d; i <> f; dt < ts; dt < date '1995-01-01' + interval 1 year => false
		d between 0.05 and 0.07; i between d and w; i in (1, 2, z); x in ('a', 'b'); x like '%a_'; x not ilike 'a%' => false
		x is null; not b or i > 1 and b is true; i is distinct from d; nullif(i, 0); greatest(i, d); coalesce(n, d, 0) => false
		case when b then d else s end; case i when 1 then 'a' end; try_cast(x as int); try_cast(x as int[]) => false
		i::double; i::text; s::decimal(10,3); d::int; dt::timestamp; f * 2 + i / z; 1 - d; -d; i % 7; dt - dt => false
		year(dt); hour(dt); lower(x); trim(x, 'a'); length(x); substring(x, 1, 2); x ~ 'a+'; round(d, 1); abs(f) => false
		lpad(x, 8, '0'); date_diff('month', dt, ts); date_diff('second', ts, ts) => false
		lpad(x, i, '0'); rpad(x, 8, ''); rpad(x, 8, x); date_diff('microsecond', dt, ts); date_trunc('month', ts) => true
		x::int; i + 1; -i; abs(i); e + e; d * d; f::int; d::decimal(3,1); x like x; x ~ x; sqrt(f); dt + i => true
		coalesce(i, f); b and x::int > 1; try_cast(i + 1 as text); x || x; repeat(x, 2); i is distinct from i * 2 => true`,
		func(texts, want string) {
			for text := range strings.SplitSeq(texts, "; ") {
				if got := must(Bind(must(Parse(text)), s)).CanFail(); got != (want == "true") {
					t.Errorf("%s: CanFail is %t", text, got)
				}
			}
		})
}

func TestWhatCannotFailNeverDoes(t *testing.T) {
	s, values := table(append(slices.Clone(awkwardColumns),
		"s decimal(4,1) 999.9|-999.9|0.5|0", "z decimal(3,3) 0.999|-0.999", "v decimal(19,0) 9999999999999999999|-9999999999999999999",
		"h decimal(20,19) 9.9999999999999999999|-1", "y bytes |ab|\\xFF", `u text (|\|[1|{"a": 1}|%Q|ß`, "tz timestamptz 2024-01-31 10:00:00+01",
		"l int[] []|[1, NULL]|[9223372036854775807, 1]", "m text[] [a, 1]|[NULL]", "far date 2000-01-01|2000-01-02")...)
	copy(values.Cols[len(values.Cols)-1].Ints, []int64{-maxDays, maxDays})
	r := rand.New(rand.NewPCG(3, 4))
	batch := randomBatch(r, values, 200)
	total := 0
	try := func(text string) {
		n, err := Parse(text)
		if err != nil {
			return
		}
		if bound, err := Bind(n, s); err == nil && !bound.CanFail() && !bound.Constant() {
			total++
			if _, err := bound.Eval(batch); err != nil {
				t.Errorf("%s: %v", text, err)
			}
		}
	}
	operands := append(s.Schema.Names(), "0", "-1", "2", "2147483647", "0.5", "'a'", "'year'", "''", "null")
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		for _, a := range operands {
			try(fmt.Sprintf("%s(%s)", name, a))
			for range 6 {
				try(fmt.Sprintf("%s(%s, %s)", name, a, oneOf(r, operands)))
				try(fmt.Sprintf("%s(%s, %s, %s)", name, a, oneOf(r, operands), oneOf(r, operands)))
			}
		}
	}
	for _, a := range operands {
		try("-" + a)
		for _, f := range s.Schema {
			try(fmt.Sprintf("cast(%s as %s)", a, f.Type))
			try(fmt.Sprintf("try_cast(%s as %s)", a, f.Type))
		}
		for _, b := range operands {
			for op := range strings.SplitSeq("+,-,*,/,//,%,<,=,like,ilike,~,is distinct from", ",") {
				try(fmt.Sprintf("%s %s %s", a, op, b))
			}
			try(fmt.Sprintf("round(%s, %s)", a, b))
			try(fmt.Sprintf("coalesce(%s, %s)", a, b))
		}
	}
	for range 3000 {
		try(generate(r, oneOf(r, []string{"E", "N", "T", "B"}), 1+r.IntN(3)))
	}
	if total < 4000 {
		t.Errorf("only %d expressions could not fail", total)
	}
}

func TestWhatCannotFailWithinBoundsNeverDoes(t *testing.T) {
	s, _ := table("i int 1", "j int 1", "d decimal(10,2) 1", "dt date 2000-01-01", "ts timestamp 2000-01-01")
	r := rand.New(rand.NewPCG(5, 6))
	for text := range strings.SplitSeq("i + j; i - j; i * j; i * i - j; -i; i * d * 1.19; (i * d)::decimal(12,2); d * d; i::decimal(9,0); dt + i; "+
		"ts + interval 7 day; ts - interval (i) hour; date_trunc('month', ts) + interval 1 day; (dt - i) - dt + j; coalesce(i * j, 0); i + j > 3 and i * j > 0", "; ") {
		bound := must(Bind(must(Parse(text)), s))
		cleared := 0
		for range 300 {
			const rows = 64
			batch := &vec.Batch{Rows: rows}
			var bounds []*vec.Vector
			for _, f := range s.Schema {
				valid := boundsOf(f.Type)
				low, high := valid.low>>max(0, r.IntN(72)-8), valid.high>>max(0, r.IntN(72)-8)
				bounds = append(bounds, &vec.Vector{Type: f.Type, Len: 2, Ints: []int64{low, high}})
				values := vec.New(f.Type, rows)
				for i := range values.Ints {
					values.Ints[i] = oneOf(r, []int64{low, high, low / 2, high / 3, 0, low + 1})
				}
				batch.Cols = append(batch.Cols, values)
			}
			if bound.CanFailWithin(Known{Bounds: func(column int) *vec.Vector { return bounds[column] }}) {
				continue
			}
			cleared++
			if _, err := bound.Eval(batch); err != nil {
				t.Fatalf("%s: %v", text, err)
			}
		}
		if cleared == 0 {
			t.Errorf("%s could fail within all bounds", text)
		}
	}
}

func TestNoRowIsRuledOutBeforeItFails(t *testing.T) {
	s, b := table("i int 10|20", "x text a|b")
	for text, want := range map[string]struct {
		could     bool
		conjuncts int
	}{
		"i = 1 and x::int > 0":             {false, 2},
		"x::int > 0 and i = 1":             {true, 1},
		"i > 1 and x::int > 0 and i = 1":   {true, 2},
		"(x::int > 0 and i = 1) or i = 2":  {true, 1},
		"repeat(x, i) = 'a' and i = 1":     {true, 0},
		"try_cast(x as int) > 0 and i = 1": {false, 2},
	} {
		bound := must(BindCondition(must(Parse(text)), s))
		if could, conjuncts := bound.Could(extentsOf(b)), len(bound.Conjuncts()); could != want.could || conjuncts != want.conjuncts {
			t.Errorf("%s: could is %t, with %d conjuncts", text, could, conjuncts)
		}
	}
}
