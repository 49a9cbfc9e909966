package rewritetest

import (
	"fmt"
	"strings"
)

// This file holds the pieces that give the rules which change the graph something to do.

// drawGraph returns a union, a blocking operator or joins above a filter, or two equal operators.
func (f *flow) drawGraph(kind int, inputs [2]int) piece {
	in, other := fmt.Sprint("p", inputs[0]), fmt.Sprint("p", inputs[1])
	switch kind {
	case 9:
		return piece{fmt.Sprintf(`@_other: {type: %s}
@_all: {type: union, inputs: [%s, @_other]}
@: {type: filter, input: @_all, where: %s}`,
			f.pick("select, drop: b", "select, rename: {a: b, b: a}", "derive, columns: {a: c % 7}")+", input: "+other, in, f.condition("")),
			f.pieces[inputs[0]].ordered && f.pieces[inputs[1]].ordered}
	case 10:
		twin := func(name, least string) string {
			return fmt.Sprintf(`@_%s_some: {type: filter, input: %s, where: b > %s}
@_%[1]s: {type: aggregate, input: @_%[1]s_some, group_by: [a, t], columns: {b: max(b), c: count(*)}}
`, name, in, least)
		}
		return piece{twin("one", "3") + twin("two", f.pick("3", "3", "9")) + "@: {type: union, inputs: [@_one, @_two]}", false}.inUsualOrder("a, b, c, t")
	case blockingKind:
		return f.blocking(in, f.pieces[inputs[0]].ordered)
	case outerKind:
		return f.outer(in, other)
	}
	return f.chain(in, other)
}

// blocking returns a blocking operator above a filter that keeps few rows. The double z is 0 or -0, which are one key.
func (f *flow) blocking(in string, ordered bool) piece {
	keys := f.pick("a", "a", "[a, t]", "[a, z]")
	kind := f.pick("sort", "window", "aggregate", "distinct")
	settings := map[string]string{
		"sort":      "by: " + f.pick("b", "t desc", "z"),
		"window":    fmt.Sprintf("partition_by: %s, order_by: b, columns: {%s: %s}", keys, f.pick("a", "c", "c"), f.pick("row_number()", "lag(b)", "count(*)")),
		"aggregate": fmt.Sprintf("group_by: %s, columns: {b: %s(b), c: count(*)%s}", keys, f.pick("first", "max"), map[string]string{"a": ", t: min(t), z: min(z)", "[a, t]": ", z: min(z)", "[a, z]": ", t: min(t)"}[keys]),
		"distinct":  "columns: " + keys,
	}[kind]
	where := f.pick("a = 2", "a = 4", "a is null", "a in (1, 5)", "a = 1 and t = 't2'", "a = 2 and c <= 2", "b = 7", "z::text = '-0.0'")
	text := fmt.Sprintf(`@_zeros: {type: derive, input: %s, columns: {z: "case when c > 20 then -(0::double) else 0::double end"}}
@_%s: {type: %[2]s, input: @_zeros, %s}
@_kept: {type: filter, input: @_%[2]s, where: "%[4]s"}
`, in, kind, settings, where)
	ordered = kind == "sort" || kind == "window" && ordered
	if ordered && oneIn(f.random, 2) {
		return piece{text + fmt.Sprintf("@: {type: limit, input: @_kept, count: %d}", 1+f.random.IntN(6)), true}.inUsualOrder("a, b, c, t")
	}
	return piece{text + "@: {type: select, input: @_kept, columns: [a, b, c, t]}", ordered}
}

// outer returns an outer join above a filter that may or may not pass its rows without a match.
func (f *flow) outer(in, other string) piece {
	return piece{fmt.Sprintf(`@_few: {type: limit, input: %s, count: 12}
@_joined: {type: join, kind: %s, left: %s, right: @_few, suffix: _r, keys: %s}
@_kept: {type: filter, input: @_joined, where: "%s"}
@: {type: derive, input: @_kept, columns: {c: c%s}}`,
		other, f.pick("left", "right", "full", "full"), in, f.pick("b", "{b: c}", "[b, t]"),
		f.pick("a > 1", "a_r > 1", "a_r is null", "a is not null and a_r < 5", "a > 2 or c_r > 9", "b > 4", "a > 1 and c_r > 2 or a = 0", "not c_r in (1, 4)"),
		f.pick("", "_r")), false}.inUsualOrder("a, b, c, t")
}

// condition returns some conjuncts over the columns of tables, which are known by the suffixes of those.
func (f *flow) condition(suffixes ...string) string {
	number := func() string { return f.number() + f.pick(suffixes...) }
	simple := func() string {
		return f.pick(number()+" > 2", number()+" < 20", number()+" not between 4 and 6", "("+number()+" is null or "+number()+" > 3)", number()+" is not null", "t"+f.pick(suffixes...)+" <> 't1'", number()+" <= "+number())
	}
	var conjuncts []string
	for range 1 + f.random.IntN(2) {
		conjuncts = append(conjuncts, f.pick(simple(), simple(), simple(), simple(), simple(), number()+" = "+number(), fmt.Sprintf("(%s and %s or %s and %s)", simple(), simple(), simple(), simple())))
	}
	return strings.Join(conjuncts, " and ")
}

// chain joins a table to several others, with filters between. Each right side has its suffix on all columns but a merged key.
func (f *flow) chain(in, other string) piece {
	var text strings.Builder
	last, suffixes := in, []string{""}
	for i := range 2 + f.random.IntN(2) {
		own := fmt.Sprint("_", i)
		kind := f.pick("inner", "inner", "inner", "inner", "cross", "semi", "anti", "left", "right", "full")
		count := f.pick("8", "15", "30")
		if kind == "cross" {
			count = "3"
		}
		fmt.Fprintf(&text, "@_few%d: {type: limit, input: %s, count: %s}\n", i, f.pick(other, "p1", "p1"), count)
		fmt.Fprintf(&text, "@_right%d: {type: derive, input: @_few%[1]d, columns: {a%[2]s: a, b%[2]s: b, c%[2]s: c, t%[2]s: t}}\n", i, own)
		right := fmt.Sprint("@_right", i)
		if oneIn(f.random, 5) {
			fmt.Fprintf(&text, "%s_stored: {type: sort, input: %[1]s, by: b}\n", right)
			right += "_stored"
		}
		fmt.Fprintf(&text, "@_join%d: {type: join, kind: %s, left: %s, right: %s, suffix: _s%[1]d", i, kind, last, right)
		if kind != "cross" {
			from, second := f.pick(suffixes...), f.pick(suffixes...)
			fmt.Fprintf(&text, ", keys: %s", f.pick("b", "b", "[a, t]", "{b"+from+": b"+own+"}", "{c"+from+": c"+own+"}", "{c"+from+": b, a"+second+": a"+own+"}", "{b"+from+": c, c"+second+": c}"))
		}
		if oneIn(f.random, 4) {
			fmt.Fprintf(&text, ", where: %s", f.condition(append(suffixes, own, own)...))
		}
		text.WriteString("}\n")
		last = fmt.Sprint("@_join", i)
		if kind != "semi" && kind != "anti" {
			suffixes = append(suffixes, own)
		}
		if oneIn(f.random, 3) {
			fmt.Fprintf(&text, "@_kept%d: {type: filter, input: %s, where: %s}\n", i, last, f.condition(suffixes...))
			last = fmt.Sprint("@_kept", i)
		}
	}
	fmt.Fprintf(&text, "@: {type: derive, input: %s, columns: {b: b%s, c: c%s}}", last, f.pick(suffixes...), f.pick(suffixes...))
	return piece{text.String(), false}.inUsualOrder("a, b, c, t")
}
