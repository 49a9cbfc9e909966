package node_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
)

func TestEmptyInputs(t *testing.T) {
	p := newProject(t, `
		none: {type: values, columns: {i: int, t: text}, save: true}
		some: {type: range, count: 2}
		filter: {type: filter, input: none, where: i > 0}
		derive: {type: derive, input: none, columns: {j: i + 1}}
		select: {type: select, input: none, drop: i, rename: {t: u}}
		split: {type: split, input: none, fraction: 0.5}
		throttle: {type: throttle, input: none, rows_per_second: 1}
		union: {type: union, inputs: [none, some, none]}
		first: {type: limit, input: union, count: 1}
		no_left: {type: join, kind: left, left: none, right: some, keys: i}
		no_right: {type: join, kind: left, left: some, right: none, keys: i}
		total: {type: aggregate, input: none, columns: {n: count(*), d: count(distinct t), s: sum(i), a: avg(i), m: max(t)}}
		groups: {type: aggregate, input: none, group_by: t, columns: {n: count(*)}}
		sort: {type: sort, input: none, by: t}
		limit: {type: limit, input: groups, count: 3}
		sample: {type: sample, input: none, fraction: 0.5}
		three: {type: sample, input: none, count: 3}
		unordered_three: {type: sample, input: groups, count: 3}
		lists: {type: values, columns: {l: list<int>}}
		explode: {type: explode, input: lists, column: l}
		assert: {type: assert, input: none, where: i > 0, unique: t}
		distinct: {type: distinct, input: none, columns: t}
		ints: {type: select, input: none, columns: i}
		intersect: {type: intersect, left: some, right: ints}
		except_none: {type: except, left: some, right: ints}
		none_except: {type: except, left: ints, right: some}
		holistic: {type: aggregate, input: none, columns: {m: median(i), l: list(t), s: string_agg(t), v: stddev(i), f: first(t)}}
		window: {type: window, input: none, partition_by: t, order_by: i, columns: {r: rank(), s: sum(i)}}
		whole_window: {type: window, input: groups, columns: {m: median(n)}}
		none_intersect: {type: intersect, left: ints, right: some}
		by_condition: {type: split, input: none, where: i > 0}
		w: {type: write_csv, input: none, path: out.csv}`)
	for range 2 { // fresh, and then from the saved empty result
		p.run()
		for port, want := range map[string]string{
			"filter": "i,t", "derive": "i,t,j", "select": "u", "split.match": "i,t", "split.rest": "i,t", "throttle": "i,t",
			"first": "i,t 0,", "no_left": "i,t", "no_right": "i,t 0, 1,", "total": "n,d,s,a,m 0,0,,,", "sort": "i,t", "limit": "t,n",
			"sample": "i,t", "three": "i,t", "unordered_three": "t,n", "explode": "l", "assert": "i,t", "distinct": "i,t",
			"intersect": "i", "except_none": "i 0 1", "none_except": "i", "holistic": "m,l,s,v,f ,,,,",
			"window": "i,t,r,s", "whole_window": "t,n,m", "none_intersect": "i", "by_condition.match": "i,t", "by_condition.rest": "i,t",
		} {
			p.wantSet(port, want)
		}
		if got := p.read("out.csv"); got != "i,t\n" {
			t.Errorf("the file holds %q", got)
		}
		p.keepOnly("none.out")
	}
}

func TestSumsAreExact(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 30000}
		b: {type: derive, input: a, columns: {x: case i % 3 when 0 then 1e100 when 1 then 1e-1 else -1e100 end}}
		big: {type: derive, input: b, columns: {n: case when i < 15000 then 9223372036854775807 else -9223372036854775806 end}}
		s: {type: aggregate, input: big, columns: {x: sum(x), n: sum(n), mean: avg(n)}}`)
	for _, workers := range []int{1, 7} {
		p.runWith(client.Options{Workers: workers, BatchRows: 100, NoCache: true})
		p.wantRows("s", "x,n,mean 1000.0,15000,0.5")
	}
	p.change("i < 15000", "i < 15002")
	_, err := p.try(client.Options{})
	p.wantError(err, client.RunFailed, "operator s", "overflow")
}

// The partial step flushes its table, and then bypasses it, only with far more groups than other tests have.
func TestManyGroups(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 240000}
		b: {type: derive, input: a, columns: {k: "'k' || cast(i % 80000 as text)", x: case when i >= 80000 then i // 160000 end}}
		g: {type: aggregate, input: b, group_by: k, columns: {n: count(*), d: count(distinct x), s: sum(i), m: min(x), f: sum(x / 2)}}
		check: {type: aggregate, input: g, group_by: [n, d, m, f], columns: {groups: count(*), s: sum(s)}}`)
	p.runWith(client.Options{Workers: 2})
	p.wantRows("check", "n,d,m,f,groups,s 3,2,0,0.5,80000,28799880000")
}

func TestSplitIntoUnionKeepsOrder(t *testing.T) {
	rows := 2 * testkit.Fewer(200_000)
	p := newProject(t, `
		a: {type: range, count: `+strconv.Itoa(rows)+`}
		wide: {type: derive, input: a, columns: {pad: "'`+strings.Repeat("x", 200)+`' || cast(i % 10 as text)"}}
		m: {type: split, input: wide, where: i % 2 = 0}
		u: {type: union, inputs: [m.match, m.rest], save: false}
		w: {type: write_csv, input: u, path: out.csv, header: false}`)
	p.wantSpilled(p.runWith(client.Options{Workers: 3, Memory: int64(testkit.Fewer(4 << 20))}), true, "w") // the second half all comes early
	line := 0
	for text := range strings.Lines(p.read("out.csv")) {
		if want := fmt.Sprint(line*2%rows+line*2/rows, ","); !strings.HasPrefix(text, want) {
			t.Fatalf("line %d is %.20q, want %s", line, text, want)
		}
		line++
	}
	if line != rows {
		t.Errorf("the file has %d lines", line)
	}
}

func TestLimitStopsOnlyWhatNothingElseNeeds(t *testing.T) {
	const limited = "\nf: {type: filter, input: a, where: i % 2 = 1}\nl: {type: limit, input: f, count: 2, offset: 1}"
	for operators, want := range map[string]int64{
		"a: {type: range, count: 1e15}":                                                           -1,
		"a: {type: range, count: 900000, view: true}":                                             900000,
		"a: {type: range, count: 900000, save: true}":                                             900000,
		"a: {type: range, count: 900000}\nn: {type: aggregate, input: a, columns: {n: count(*)}}": 900000,
	} {
		p := newProject(t, operators+limited)
		if got := *p.step(p.run(), "a").Outputs[0].Rows; want >= 0 && got != want {
			t.Errorf("%s gave %d rows", operators, got)
		}
		p.wantRows("l", "i 3 5")
	}
}

func TestValuesDecideWhereThereIsNoOrder(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 100000}
		g: {type: aggregate, input: a, group_by: i, columns: {r: i % 7}}
		least: {type: limit, input: g, count: 2, offset: 3}
		ties: {type: sort, input: g, by: r desc}
		top: {type: limit, input: ties, count: 2}
		total: {type: aggregate, input: a, columns: {r: count(*)}}
		both: {type: union, inputs: [total, g]}
		head: {type: limit, input: both, count: 2}`)
	p.run()
	p.wantRows("least", "i,r 3,3 4,4")
	p.wantRows("top", "i,r 6,6 13,6")
	p.wantRows("head", "r,i 100000, 0,0")
}

func TestSortedFileIsAlwaysTheSame(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 70000}
		b: {type: derive, input: a, columns: {k: case when i % 11 > 0 then i * 7919 % 100 end}}
		s: {type: sort, input: b, by: k desc nulls first}
		w: {type: write_csv, input: s, path: out.csv}`)
	want := []string{"i,k\n"}
	for k := 100; k >= 0; k-- {
		for i := range 70000 {
			if k == 100 && i%11 == 0 {
				want = append(want, fmt.Sprintf("%d,\n", i))
			} else if i%11 > 0 && i*7919%100 == k {
				want = append(want, fmt.Sprintf("%d,%d\n", i, k))
			}
		}
	}
	for _, o := range []client.Options{{Workers: 1, NoCache: true}, {Workers: 4, BatchRows: 500}, {Workers: 1}, {Workers: 4}} {
		if p.runWith(o); p.read("out.csv") != strings.Join(want, "") {
			t.Errorf("%+v gave another file", o)
		}
	}
}

// The draw is part of split's behaviour. If these rows change, its Version must rise.
func TestSplitDrawIsPinned(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 12}
		g: {type: aggregate, input: a, group_by: i, columns: {t: "cast(i as text)"}}
		ordered: {type: split, input: a, fraction: 0.5, seed: 1}
		unordered: {type: split, input: g, fraction: 0.5, seed: 1}`)
	p.run()
	p.wantRows("ordered.match", "i 0 1 2 4 5 6 11")
	p.wantSet("unordered.match", "i,t 11,11 3,3 4,4 9,9")
}
