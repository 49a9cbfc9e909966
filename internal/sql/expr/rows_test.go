package expr

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

// awkwardRows has the columns of oneRow and nested ones. Its text is coded, its vectors are slices of longer ones, and
// its last row is null but holds the values of the first.
func awkwardRows() (Scope, *vec.Batch) {
	s, b := table("i int 7|-2|1|0|NULL|3", "z int 0|1|2|1|1|0", "big int 9223372036854775807|-9223372036854775808|1|2024|12|NULL",
		"n int NULL|NULL|NULL|NULL|NULL|NULL", "d decimal(15,2) 12.34|-0.5|0|1|NULL|99.99", "s decimal(4,1) 1.5|999.9|-999.9|0|1|2",
		"e decimal(18,0) 999999999999999999|1|2|3|4|NULL", "w decimal(38,10) 1.5|-1e27|0|NULL|1|2", "f double 2.5|-0|0.5|1|NULL|1e300",
		"nan double nan|inf|-inf|1|0|NULL", "x text Été|a,b||12|NULL|12", `j text {"a":[1,null]}|[1]|"a"|NULL|null|[1]`,
		"tz text UTC|Asia/Tokyo|UTC|UTC|NULL|UTC", `y bytes ab|\xFF||a|NULL|ab`, "b boolean true|false|NULL|true|false|true",
		"dt date 2024-01-31|0001-01-01|1969-12-31|9999-12-31|NULL|2024-02-29",
		"ts timestamp 2024-01-31 10:00:00|1969-12-31 23:59:59.9|NULL|2024-03-31 02:30:00|1970-01-01|2000-01-01",
		"l int[] [3,NULL,1,3]|[]|NULL|[1]|[NULL]|[2,7]", "lx text[] [x,1]|[1,2]|[]|NULL|['',NULL]|[12]",
		"ll double[][] [[1,nan],NULL]|[[]]|[]|NULL|[[-0],[0]]|[[2]]", "st struct(a:int,b:text[]) {a:1,b:[x]}|{a:2}|NULL|{b:[]}|{a:1,b:[1]}|{a:0}")
	one, _ := oneRow()
	s.Params = one.Params
	for c, v := range b.Cols {
		if v.Type.Layout() == vec.LayoutBytes {
			v.Codes = vec.Sequence(nil, v.Len)
		}
		v = v.Gather([]int32{0, 0, 1, 2, 3, 4, 5, 0}).Slice(1, 8)
		v.Nulls = ownNulls(v)
		v.Nulls[v.Len-1], b.Cols[c], b.Rows = true, v, v.Len
	}
	return s, b
}

// checkRowsAlone checks that a batch gives what its rows give one by one, and fails only if one of them does.
func checkRowsAlone(t *testing.T, n *Node, bound *Bound, b *vec.Batch) {
	t.Helper()
	whole, err := bound.Eval(b)
	if err == nil && (whole.Type != bound.Type() || whole.Len != b.Rows) {
		t.Fatalf("%s gave %d rows of %s", n, whole.Len, whole.Type)
	}
	if bound.random {
		return
	}
	var sound []int32
	var want []string
	for i := range b.Rows {
		alone := vec.Batch{Rows: 1}
		for _, v := range b.Cols {
			plain := vec.AllNull(v.Type, 1)
			if !v.IsNull(i) {
				plain = v.Gather([]int32{int32(i)}).Plain()
			}
			alone.Cols = append(alone.Cols, plain)
		}
		if v, err := bound.Eval(&alone); err == nil {
			sound, want = append(sound, int32(i)), append(want, cells(v))
		}
	}
	if (err == nil) != (len(sound) == b.Rows) {
		t.Fatalf("%s: rows %v have a value, and the batch gives error %v", n, sound, err)
	}
	if err != nil {
		if whole, err = bound.Eval(b.Gather(sound)); err != nil {
			t.Fatalf("%s: rows %v fail only together: %v", n, sound, err)
		}
	}
	if cells(whole) != strings.Join(want, "|") {
		t.Fatalf("%s gives %s, but row by row %s", n, cells(whole), strings.Join(want, "|"))
	}
}

// operatorTemplates have a ? for each operand.
var operatorTemplates = []string{
	"? = ?", "? < ?", "? in (?, ?)", "? in ?", "? between ? and ?", "? || ?", "? + ?", "-?", "? like ?", "? is null",
	"? is distinct from ?", "case when b then ? else ? end", "case ? when ? then 1 end", "b and coalesce(?, ?) between ? and ?",
	"[?, ?]", "{'a': ?, 'b': ?}", "(?).b", "(?)[?]", "(?)[?:?]", "cast(? as text)", "cast(? as int[])", "try_cast(? as int[])",
	"try_cast(? as int)", "try_cast(? as bytes)", "cast(? as struct(b int[], a text))", "try_cast(? as text[][])",
	"date_add(?, interval (?) day)", "time_bucket(interval 5 week, ?)", "make_timestamp(big, z, i, z, z, ?)",
	"date_trunc('month', ?)", "date_diff('week', ?, ?)", "date_sub('year', ?, ?)", "date_part('doy', ?)", "list_sort(?, 'desc')",
	"printf('%5s %x %.1f', ?, ?, ?)", "format('{:5} {}', ?, ?)", "list_aggregate(?, 'max')",
	"list_transform(?, (v, k) -> [v, ?][k])", "list_filter(?, v -> v = ?)", "list_reduce(?, (a, v) -> greatest(a, v, ?))",
	"list_reduce(?, (a, v, k) -> a || v || k, ?)", "case when b then [[(?) || u || v for u in l] for v in ?] end",
}

func TestResultsDependOnRowsAlone(t *testing.T) {
	s, b := awkwardRows()
	operands := append(s.Schema.Names(), "null", "[]", "[null]", "2", "-1", "0.5", "''", "'a'", "'%Y'", "'day'", "[1, 2]", "{'a': 1}", "x", "i", "x", "i")
	templates := slices.Clone(operatorTemplates)
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		if f := functions[name]; f.bind != nil && !f.volatile && name != "make_timestamp" && !strings.Contains(name, "aggr") {
			needed := slices.IndexFunc(append(slices.Clone(f.params), anyArg("").or(nil)), func(p param) bool { return p.optional })
			templates = append(templates, name+"("+strings.TrimPrefix(strings.Repeat(", ?", needed), ", ")+")")
		}
	}
	r, hole := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`\?`)
	for _, template := range templates {
		checked := 0
		for try := 0; checked < 12 && (try < 150 || checked == 0); try++ {
			n := must(Parse(hole.ReplaceAllStringFunc(template, func(string) string { return operands[r.IntN(len(operands))] })))
			if bound, err := Bind(n, s); err == nil {
				checkRowsAlone(t, n, bound, b)
				checked++
			} else if try > 20_000 {
				t.Fatalf("nothing binds to %s", template)
			}
		}
	}
}
