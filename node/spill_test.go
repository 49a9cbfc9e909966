package node_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// Each operator reads rows with many keys, of which one has half of the rows: ordered, unordered, and in sections of both.
func TestRowsDoNotDependOnTheBudget(t *testing.T) {
	t.Parallel()
	rows := 6000
	if testing.Short() {
		rows = 3000 // Every step still spills, which is checked.
	}
	sources := fmt.Sprintf("a: {type: range, count: %d}", rows) + `
		ordered: {type: derive, input: a, save: true, columns: {k: case when i % 2 = 0 then i % 2998 end, x: i * 7919 % 1500 / 8, t: "'t' || i % 1700", i: i // 3}}
		unordered: {type: join, kind: semi, left: ordered, right: a, keys: i, save: true}
		mixed: {type: union, inputs: [unordered, ordered, unordered], save: true}
		others: {type: filter, input: ordered, where: i % 3 = 0}`
	type spilling struct {
		settings, step string
		ordered        bool
	}
	cases := []spilling{
		{"sort, input: IN, by: [k desc, t]", "", true},
		{"aggregate, input: IN, group_by: k, columns: {n: count(*), s: sum(x), v: stddev(x), m: max(t), f: first(t), a: 'arg_min(t, x)'}", "/final", false},
		{"aggregate, input: IN, group_by: k, columns: {d: count(distinct t), s: sum(distinct x), m: median(x), l: list(t order by x)}", "/final", false},
		{"aggregate, input: IN, columns: {d: count(distinct t), m: median(distinct x), s: string_agg(t)}", "/final", false},
		{"aggregate, input: IN, group_by: k, columns: {m: mode(t), p: product(x), c: 'covar_pop(x, k)', b: bit_xor(k)}", "/final", false},
		{"distinct, input: IN, columns: [k, x]", "/final", false},
		{"intersect, left: IN, right: others", "/final", false},
		{"except, left: IN, right: others", "/final", false},
		{"sample, input: IN, count: 2500", "", false},
	}
	for _, input := range []string{"mixed", "ordered", "unordered"}[:testkit.Fewer(3)] {
		all, operators, steps := slices.Clone(cases), sources, []string(nil)
		if input != "ordered" {
			all = append(all, spilling{"limit, input: IN, count: 3000, offset: 2000", "", true}, spilling{"sample, input: IN, fraction: 0.4", "", false})
		}
		for i, c := range all {
			operators += fmt.Sprintf("\nc%d: {type: %s}", i, strings.Replace(c.settings, "IN", input, 1))
			steps = append(steps, fmt.Sprint("c", i, c.step))
		}
		p, want := newProject(t, operators), make([][]string, len(all))
		p.wantSpilled(p.runWith(client.Options{Workers: 1, BatchRows: 300}), false, steps...)
		for i, c := range all {
			want[i] = p.lines(fmt.Sprint("c", i), c.ordered)
		}
		// The first of these reads its input from the saved result.
		for _, o := range []client.Options{{Workers: 3, BatchRows: 200, Memory: 60_000}, {Workers: 2, BatchRows: 700, Memory: 30_000, NoCache: true}} {
			if !o.NoCache {
				p.keepOnly(strings.Replace(input, "unordered", "unordered/probe", 1) + ".out")
			}
			p.wantSpilled(p.runWith(o), true, steps...)
			for i, c := range all {
				p.wantLines(fmt.Sprint("c", i), c.ordered, want[i])
			}
		}
	}
}

// At this size a worker has several partitions to a section, and a join's heavy partition is cut into shards and pieces.
func TestAJoinAndGroupsOfManyPartitions(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 100_000}
		l: {type: derive, input: a, columns: {k: (i + 50_000) * 1009}}
		r: {type: derive, input: a, columns: {k: case when i % 4 = 0 then 60_000 else i end * 1009, t: "lpad(cast(i as text), 100, '0')"}}
		j: {type: join, kind: full, left: l, right: r, keys: k, suffix: _r}
		g: {type: aggregate, input: j, group_by: [k, t], columns: {n: count(*), l: min(i), r: min(i_r)}}
		marked: {type: derive, input: g, columns: {paired: (l + 50_000) * 1009 = k and cast(t as int) = r}}
		sums: {type: aggregate, input: marked, columns: {rows: sum(n), groups: count(*), pairs: count(*) filter (where paired), l: count(l), r: count(r)}}`)
	p.wantSpilled(p.runWith(client.Options{Workers: 2, Memory: 17_000_000}), true, "j/probe", "g/final")
	p.wantRows("sums", "rows,groups,pairs,l,r 162499,162499,62500,124999,100000")
}
