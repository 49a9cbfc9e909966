package node_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

func TestExplodeKeepsOrder(t *testing.T) {
	p := newProject(t, `
		in: {type: values, columns: {id: int, l: list<list<text>>}, rows: [[1, "[[a, b, c], [], [NULL]]"], [2, "[]"], [3, null], [4, "[NULL, [d]]"]]}
		once: {type: explode, input: in, column: l, view: true}
		twice: {type: explode, input: once, column: l}
		ids: {type: select, input: twice, columns: id}`)
	for _, rows := range []int{1, 2, 100} {
		p.runWith(client.Options{Workers: 3, BatchRows: rows, NoCache: true})
		p.wantLines("once", true, []string{`1,"[a, b, c]"`, "1,[]", "1,[NULL]", "4,", "4,[d]"})
		p.wantRows("ids", "id 1 1 1 1 4")
	}
	p.change("input: once, column: l", "input: once, column: id")
	_, err := p.try(client.Options{})
	p.wantError(err, client.Invalid, `column "id" is int, not a list`)
}

func TestSample(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 10000}
		some: {type: sample, input: a, count: 700}
		other: {type: sample, input: a, count: 700, seed: 1}
		all: {type: sample, input: a, count: 20000}
		tenth: {type: sample, input: a, fraction: 0.1}
		same: {type: join, kind: cross, left: a, right: one}
		one: {type: values, columns: {x: int}, rows: [1]}
		copies: {type: select, input: same, columns: x}
		few_copies: {type: sample, input: copies, fraction: 0.1}`)
	p.run()
	var some []int
	for _, line := range p.lines("some", true) {
		i, err := strconv.Atoi(line)
		p.must(err)
		some = append(some, i)
	}
	if len(slices.Compact(some)) != 700 || !slices.IsSorted(some) || some[350] < 4000 || some[350] > 6000 {
		t.Errorf("the sample is %v", some)
	}
	if p.csv("other") == p.csv("some") || len(p.lines("all", true)) != 10000 {
		t.Error("the seed or the count has no effect")
	}
	for _, port := range []string{"tenth", "few_copies"} {
		if n := len(p.lines(port, true)); n < 900 || n > 1100 {
			t.Errorf("%s has %d rows", port, n)
		}
	}
}

// Unordered rows are drawn by their values, so with one seed a second draw could pick just what the first did.
func TestADrawIsIndependentOfThoseAboveIt(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 8000}
		g: {type: distinct, input: a}
		first: {type: split, input: g, fraction: 0.5}
		second: {type: split, input: first.match, fraction: 0.5}
		third: {type: sample, input: second.rest, fraction: 0.5}`)
	p.run()
	for port, want := range map[string]int{"second.match": 2000, "third": 1000} {
		if n := len(p.lines(port, false)); n < want*9/10 || n > want*11/10 {
			t.Errorf("%s has %d rows, want about %d", port, n, want)
		}
	}
}

func TestAssert(t *testing.T) {
	const rows = `
		a: {type: range, count: 200000}
		b: {type: derive, input: a, columns: {k: i % 199998, note: "case when i <> 199999 then 'it' end"}}
		l: {type: limit, input: check, count: 2}
		w: {type: write_csv, input: l, path: out.csv}
		check: {type: assert, input: b, `
	for settings, want := range map[string][]string{
		"where: i < 199990":      {"operator check", "i < 199990 must be true", `i = 199990, k = 199990, note = "it"`, "and at least 5 more"},
		"where: note = 'it'":     {"i = 199999, k = 1, note = NULL"},
		"unique: k":              {"k must be unique", "k = "},
		"unique: [note, k]":      {`note = "it", k = 0`},
		"unique: i, where: true": nil,
	} {
		for _, memory := range []int64{0, 1 << 20} {
			p := newProject(t, rows+settings+"}")
			if _, err := p.try(client.Options{Workers: 2, Memory: memory}); want == nil {
				p.must(err)
				p.wantIn(p.read("out.csv"), "0,0,it\n1,1,it\n")
			} else {
				p.wantError(err, client.RunFailed, want...)
				p.wantSaved("")
			}
		}
	}
}

func TestEqualPartsOfADeriveFollowItsColumnsAndGuards(t *testing.T) {
	p := newProject(t, `
		in: {type: values, columns: {t: text, i: int}, rows: [['1', 1], [x, 2], ['3', 3]]}
		out: {type: derive, input: in, columns: {a: "case when t <> 'x' then t::int * 2 end", b: "case when i > 2 then t::int * 2 end", before: abs(i * 10), i: abs(i * 10), after: abs(i * 10)}}`)
	p.run()
	p.wantRows("out", "t,i,a,b,before,after 1,10,2,,10,100 x,20,,,20,200 3,30,6,6,30,300")
	p.change("after: abs(i * 10)", "after: t::int * 2")
	_, err := p.try(client.Options{})
	p.wantError(err, client.RunFailed, "column after", "'x'")
}
