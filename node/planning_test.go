package node_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// levels spells a report's regions, with skip regions in brackets.
func levels(report *client.Report) string {
	var all []string
	for _, level := range report.Levels {
		var regions []string
		for _, r := range level {
			regions = append(regions, fmt.Sprintf(map[bool]string{false: "%d{%s}", true: "%d[%s]"}[r.Skipped], r.ID, strings.Join(r.Steps, " ")))
		}
		all = append(all, strings.Join(regions, " "))
	}
	return strings.Join(all, " | ")
}

func links(report *client.Report, status string) string {
	var found []string
	for _, l := range report.Links {
		if l.Status == status {
			found = append(found, l.From+">"+l.To)
		}
	}
	return strings.Join(found, " ")
}

// saveAll runs the workflow with every port saved. `save` is not in the key, so it can be taken out again.
func (p *project) saveAll() {
	p.Helper()
	p.change("{type:", "{save: true, type:")
	p.run()
	p.change("{save: true, type:", "{type:")
}

// The cases of package region, with rows flowing through them.
func TestPlanningCasesWithRows(t *testing.T) {
	t.Parallel()
	const (
		chain = `
			a: {type: range, count: 6}
			b: {type: filter, input: a, where: i > 1}
			c: {type: derive, input: b, columns: {i: i * 10}}`
		source = `
			s: {type: range, count: 6}
			m: {type: split, input: s, where: i < 2}
			x: {type: derive, input: m.match, columns: {i: i + 10}}`
		fork = source + `
			y: {type: derive, input: m.rest, columns: {i: i + 20}}`
		join = `
			s: {type: range, count: 3}
			t: {type: range, count: 5}
			j: {type: join, left: t, right: s, keys: [i], view: true}`
		two = `
			a: {type: range, count: 2}
			b: {type: range, count: 3}`
	)
	viewed := func(operators, name string) string {
		return strings.Replace(operators, name+": {", name+": {view: true, ", 1)
	}
	cases := []struct {
		name, operators, saved, levels, reads string
		// rows gives results in order or, for names that begin with ~, as sets.
		rows map[string]string
	}{
		{"the worked example", `
			A: {type: range, count: 5, view: true}
			B: {type: filter, input: A, where: i > 1, view: true}
			D: {type: range, count: 4}
			E: {type: derive, input: D, columns: {e: i * 2}}
			C: {type: join, left: E, right: B, keys: [i]}
			G: {type: derive, input: C, columns: {g: e + 1}, view: true}`,
			"B.out D.out", "3[B] 4[D] | 0{A} 1{C/build} | 2{E C/probe G}", "D.out>E.in B.out>C/build.in",
			map[string]string{"A": "i 0 1 2 3 4", "B": "i 2 3 4", "~G": "i,e,g 2,4,5 3,6,7"}},
		{"nothing saved", chain, "", "0{a b c}", "", map[string]string{"c": "i 20 30 40 50"}},
		{"the end saved", chain, "c.out", "0[a b c]", "", map[string]string{"c": "i 20 30 40 50"}},
		{"the middle saved", chain, "b.out", "1[a b] | 0{c}", "b.out>c.in", map[string]string{"c": "i 20 30 40 50"}},
		{"a viewed step above a saved one", viewed(chain, "b"), "c.out", "1[c] | 0{a b}", "", map[string]string{"b": "i 2 3 4 5", "c": "i 20 30 40 50"}},
		{"a writer", chain + "\nw: {type: write_csv, input: c, path: out.csv}", "c.out", "1[a b c] | 0{w}", "c.out>w.in", nil},
		{"one of two inputs saved", join, "t.out", "2[t] | 0{s j/build} | 1{j/probe}", "t.out>j/probe.in", map[string]string{"~j": "i 0 1 2"}},
		{"three saved sources into one port", two + `
			c: {type: range, count: 1}
			u: {type: union, inputs: [b, c, a]}`,
			"a.out b.out c.out", "1[a] 2[b] 3[c] | 0{u}", "b.out>u.in c.out>u.in a.out>u.in", map[string]string{"u": "i 0 1 2 0 0 1"}},
		{"one of two ports saved", fork, "m.match", "0{s m y} 1{x}", "m.match>x.in", map[string]string{"x": "i 10 11", "y": "i 22 23 24 25"}},
		{"a saved port that is stored again", viewed(fork, "m"), "m.match", "0{s m y} 1{x}", "m.match>x.in",
			map[string]string{"m.match": "i 0 1", "m.rest": "i 2 3 4 5", "x": "i 10 11"}},
		{"a saved port that nothing reads", fork, "m.match x.out", "1[x] | 0{s m y}", "", map[string]string{"x": "i 10 11", "y": "i 22 23 24 25"}},
		{"a skip region below a retained step", fork + "\nw: {type: limit, input: x, count: 1}", "w.out", "1[x w] | 0{s m y}", "",
			map[string]string{"w": "i 10", "y": "i 22 23 24 25"}},
		{"an unlinked port is required", source, "x.out", "1[x] | 0{s m}", "", map[string]string{"m.rest": "i 2 3 4 5"}},
		{"an unlinked port that is saved", source, "x.out m.rest", "0[s m x]", "", map[string]string{"m.rest": "i 2 3 4 5"}},
		{"a viewed join", join, "j/probe.out", "0[s t j/build j/probe]", "", map[string]string{"~j": "i 0 1 2"}},
		{"a viewed aggregate", chain + "\ng: {type: aggregate, input: c, columns: {n: sum(i)}, view: true}", "g/final.out",
			"0[a b c g/partial g/final]", "", map[string]string{"g": "n 140"}},
		{"two separate chains", two + `
			x: {type: limit, input: a, count: 1}
			y: {type: limit, input: b, offset: 1}`, "x.out y.out", "0[a x] 1[b y]", "", map[string]string{"x": "i 0", "y": "i 1 2"}},
		{"a saved build", join, "j/build.out", "1[s j/build] | 0{t j/probe}", "j/build.out>j/probe.table", map[string]string{"~j": "i 0 1 2"}},
		{"hashing below a saved result", `
			s: {type: range, count: 1000}
			x: {type: derive, input: s, columns: {k: i % 3}}
			y: {type: aggregate, input: x, group_by: k, columns: {n: count(*)}}`,
			"x.out", "1[s x] | 0{y/partial y/final}", "x.out>y/partial.in", map[string]string{"~y": "k,n 0,334 1,333 2,333"}},
		{"a saved port inside a diamond", fork + "\nu: {type: union, inputs: [x, y]}", "m.match", "0{s m x y u}", "m.match>x.in",
			map[string]string{"u": "i 10 11 22 23 24 25"}},
		{"a saved input beside a materialized link", two + `
			o: {type: sort, input: b, by: i desc}
			u: {type: union, inputs: [a, o]}`, "a.out", "2[a] | 0{b o} | 1{u}", "a.out>u.in", map[string]string{"u": "i 0 1 2 1 0"}},
		{"a saved input beside a pipelined link", two + `
			slow: {type: throttle, input: b, rows_per_second: 100}
			u: {type: union, inputs: [a, slow]}`, "a.out", "1[a] | 0{b slow u}", "a.out>u.in", map[string]string{"u": "i 0 1 0 1 2"}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, strings.ReplaceAll(c.operators, "{view: true, type:", "{type:"))
			p.saveAll()
			p.edit(c.operators)
			p.keepOnly(strings.Fields(c.saved)...)
			p.write("out.csv", "")
			for _, report := range []*client.Report{p.plan(client.Options{}), p.runWith(client.Options{Workers: 3, BatchRows: 2})} {
				if got, reads := levels(report), links(report, "cache_read"); got != c.levels || reads != c.reads {
					t.Errorf("got %s with the cache reads %q, want %s with %q", got, reads, c.levels, c.reads)
				}
			}
			for port, want := range c.rows {
				if name, unordered := strings.CutPrefix(port, "~"); unordered {
					p.wantSet(name, want)
				} else {
					p.wantRows(name, want)
				}
			}
			if got := p.read("out.csv"); c.rows == nil && got != "i\n20\n30\n40\n50\n" {
				t.Errorf("the file holds %q", got)
			}
		})
	}
}

func TestPortStoredAgainGetsNewLocation(t *testing.T) {
	p := newProject(t, `
		s: {type: range, count: 6}
		m: {type: split, input: s, where: i < 2, view: true}
		x: {type: derive, input: m.match, columns: {i: i + 10}}`)
	p.run()
	p.keepOnly("m.match")
	old := p.saved()[0].Files[0]
	p.run()
	if _, err := os.Stat(old); err != nil || p.saved()[0].Files[0] == old {
		t.Errorf("the old copy gives %v, and the catalog points to %s", err, p.saved()[0].Files[0])
	}
	p.must(p.node.Close())
	if _, err := os.Stat(old); err == nil {
		t.Error("the old copy outlasts its readers")
	}
}

func TestBlockingPortIsStoredOnceForTwoReaders(t *testing.T) {
	p := newProject(t, `
		s: {type: range, count: 3}
		b: {type: sort, input: s, by: i desc}
		x: {type: limit, input: b, count: 1}
		y: {type: limit, input: b, offset: 1}`)
	if got := links(p.run(), "materialized"); got != "b.out>x.in b.out>y.in" {
		t.Errorf("materialized %q", got)
	}
	copies, err := filepath.Glob(p.path(".reprise/flow/" + p.saved()[0].Key + "/*"))
	if p.must(err); len(copies) != 1 {
		t.Errorf("b is stored at %v", copies)
	}
	p.wantRows("x", "i 2")
	p.wantRows("y", "i 1 0")
}

func TestMisplacedResultsAreUnusable(t *testing.T) {
	for name, damage := range map[string]string{
		"another port's location":     "location = (SELECT location FROM operator_port_cache WHERE port_name = 'a.out')",
		"another workflow's location": "location = 'other' || substr(location, 5)",
		"another warehouse's":         "warehouse_id = 'other'",
		"an unknown port":             "port_key = 'unknown'",
		"another recipe":              "canonical = canonical || ' '",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, `
				a: {type: range, count: 4, save: true}
				b: {type: filter, input: a, where: i > 1}`)
			p.run()
			_, err := p.catalog().Exec("UPDATE operator_port_cache SET " + damage + " WHERE port_name = 'b.out'")
			p.must(err)
			report := p.run()
			p.wantRan(report, "b")
			p.wantRows("b", "i 2 3")
			if strings.HasSuffix(name, "location") {
				p.wantIn(strings.Join(report.Warnings, "\n"), "b.out", "not this port's")
			}
			p.wantRan(p.run(), "")
		})
	}
}

// The joins get 2.4 MB or more on each link, where a worker has 1 MB of credit.
func TestCyclesEndWithEverySubsetSaved(t *testing.T) {
	t.Parallel()
	const wide = "columns: {a: i + 1, b: i + 2, c: i + 3, d: i + 4, e: i + 5}"
	for name, c := range map[string]struct{ operators, ports, want string }{
		"both sides of a join": {`
			r: {type: range, count: 60000}
			s: {type: derive, input: r, ` + wide + `}
			j: {type: join, left: s, right: s, keys: [i], suffix: _2}
			total: {type: aggregate, input: j, columns: {n: sum(a + b + c + d + e - e_2)}}`,
			"r.out s.out j/build.out j/probe.out", "n 7200480000"},
		"two joins crossed": {`
			r: {type: range, count: 60000}
			q: {type: range, count: 50000}
			s: {type: derive, input: r, ` + wide + `}
			t: {type: derive, input: q, ` + wide + `}
			j: {type: join, left: t, right: s, keys: [i], suffix: _2}
			k: {type: join, left: s, right: t, keys: [i], suffix: _2}
			u: {type: union, inputs: [j, k]}
			total: {type: aggregate, input: u, columns: {n: sum(a + b + c + d + e - e_2)}}`,
			"s.out t.out j/build.out k/build.out j/probe.out k/probe.out", "n 10000800000"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.operators)
			if got := strings.Fields(links(p.plan(client.Options{}), "materialized")); len(got) != 2*strings.Count(c.operators, "join") {
				t.Errorf("materialized %v, want both inputs of each probe, since all probes share a region", got)
			}
			p.saveAll()
			db, ports := p.catalog(), strings.Fields(c.ports)
			_, err := db.Exec("CREATE TABLE everything AS SELECT * FROM operator_port_cache")
			p.must(err)
			for subset := 0; subset < 1<<len(ports); subset += testkit.Stride(1) {
				_, err := db.Exec("INSERT OR REPLACE INTO operator_port_cache SELECT * FROM everything")
				p.must(err)
				p.keepOnly(slices.DeleteFunc(slices.Clone(ports), func(port string) bool { return subset>>slices.Index(ports, port)&1 == 0 })...)
				p.runWith(client.Options{Workers: 1 + subset%2})
				p.wantRows("total", c.want)
			}
		})
	}
}
