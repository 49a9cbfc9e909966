package node_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/client"
)

const total = `
	in: {type: read_csv, path: data/*.csv}
	sum: {type: aggregate, input: in, columns: {n: sum(n)}}`

// backdate gives data/a.csv one fixed mtime, long ago.
func (p *project) backdate() {
	p.Helper()
	p.must(os.Chtimes(p.path("data/a.csv"), time.Time{}, time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)))
}

func TestDigitChangedInPlace(t *testing.T) {
	p := newProject(t, total)
	p.write("data/a.csv", "n\n1\n2\n")
	p.backdate()
	p.run()
	p.write("data/a.csv", "n\n1\n7\n")
	p.backdate()
	p.wantIn(p.step(p.run(), "in").Reason, "the content of data/a.csv changed")
	p.wantRows("sum", "n 8")
}

func TestGlobGainsAndLosesFiles(t *testing.T) {
	p := newProject(t, total)
	p.write("data/b.csv", "n\n1\n")
	p.run()
	p.write("data/a.csv", "n\n10\n")
	p.backdate()
	p.wantIn(p.step(p.run(), "in").Reason, "data/a.csv was added")
	p.wantRows("in", "n 10 1")
	p.wantRows("sum", "n 11")
	p.must(os.Remove(p.path("data/b.csv")))
	p.wantIn(p.step(p.run(), "in").Reason, "data/b.csv was removed")
	p.wantRows("sum", "n 10")
}

func TestSourceOverwrittenMidRun(t *testing.T) {
	const rows = 1_000_000 // far more than the credit lets the reader run ahead
	first := "n\n" + strings.Repeat("1\n", rows)
	for name, c := range map[string]struct{ last, overwrite, want string }{
		"other digits":  {"{type: aggregate, input: h, columns: {n: sum(n)}}", "n\n" + strings.Repeat("2\n", rows), fmt.Sprint("n ", rows)},
		"garbage":       {"{type: aggregate, input: h, columns: {n: sum(n)}}", "x,y\n\"", fmt.Sprint("n ", rows)},
		"under a limit": {"{type: limit, input: h, count: 2}", "n\n" + strings.Repeat("2\n", rows), "n 1 1"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "in: {type: read_csv, path: a.csv}\nh: {type: hook, input: in}\nlast: "+c.last+"\nw: {type: write_csv, input: last, path: out.csv}")
			p.write("a.csv", first)
			p.hooks.onBatch = once(func() { _ = os.WriteFile(p.path("a.csv"), []byte(c.overwrite), 0o666) })
			_, err := p.try(client.Options{Workers: 1})
			p.wantError(err, client.RunFailed, "operator in", "a.csv changed while")
			p.wantSaved("")
			if _, err := os.Stat(p.path("out.csv")); err == nil {
				t.Error("the output file was written")
			}
			p.write("a.csv", first)
			p.run()
			p.wantRows("last", c.want)
		})
	}
}

func TestTouchAndMove(t *testing.T) {
	p := newProject(t, total)
	p.write("data/a.csv", "n\n1\n2\n")
	p.run()
	p.backdate()
	p.wantRan(p.run(), "")

	p.must(p.node.Close())
	p.must(os.Rename(p.dir, p.dir+" moved?#%"))
	p.dir += " moved?#%"
	p.start()
	p.load()
	p.wantRan(p.run(), "")
	p.wantRows("sum", "n 3")
}

func TestCosmeticEditsRunNothing(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 5}
		b: {type: filter, input: a, where: i>$least and i!=3}
		params: {least: 1, unused: 1}`)
	p.run()
	p.edit(`
		kept: {where: "(i  >  $least) AND i <> 3 -- why", input: numbers.out, type: filter, workers: 7, description: x, view: true} # note
		numbers: {count: 5, type: range, save: true}
		params: {unused: 2, least: 1}`)
	p.wantRan(p.run(), "")
	p.wantRows("kept", "i 2 4")
	p.wantSaved("kept.out")
}

const written = `
	a: {type: range, count: 5}
	b: {type: filter, input: a, where: i > 2}
	w: {type: write_csv, input: b, path: out/b.csv}`

func TestUndoneEditRunsOnlyTheWriter(t *testing.T) {
	p := newProject(t, written)
	p.run()
	p.change("i > 2", "i > 3")
	p.run()
	p.wantIn(p.read("out/b.csv"), "i\n4\n")
	p.change("i > 3", "i > 2")
	p.wantRan(p.run(), "w")
	p.wantIn(p.read("out/b.csv"), "i\n3\n4\n")
}

func TestOutputFileIsWrittenAgain(t *testing.T) {
	p := newProject(t, written)
	p.run()
	for _, spoil := range []func(){func() { p.must(os.RemoveAll(p.path("out"))) }, func() { p.write("out/b.csv", "edited") }} {
		spoil()
		if p.wantRan(p.run(), "w"); p.read("out/b.csv") != "i\n3\n4\n" {
			t.Errorf("the file holds %q", p.read("out/b.csv"))
		}
	}
}

func TestSourceCutShortByLimitIsNotSaved(t *testing.T) {
	const rows = 1_000_000
	p := newProject(t, `
		in: {type: read_csv, path: a.csv}
		few: {type: limit, input: in, count: 2}
		all: {type: aggregate, input: few, columns: {n: count(*)}}`)
	p.write("a.csv", "n\n"+strings.Repeat("1\n", rows))
	if read := *p.step(p.run(), "in").Outputs[0].Rows; read == rows {
		t.Errorf("the limit did not stop the reader")
	}
	p.wantSaved("all/final.out")
	p.change("  few: {type: limit, input: in, count: 2}\n", "", "input: few", "input: in")
	p.run()
	p.wantRows("all", fmt.Sprint("n ", rows))
}

func TestNowRunsEveryTimeWithOneInstant(t *testing.T) {
	p := newProject(t, `
		in: {type: read_csv, path: a.csv}
		recent: {type: filter, input: in, where: day < now()}
		stamped: {type: derive, input: recent, columns: {at: now()}}
		instants: {type: aggregate, input: stamped, columns: {rows: count(*), instants: count(distinct at)}}`)
	p.write("a.csv", "day\n"+strings.Repeat("2001-01-01\n9999-01-01\n", 500))
	options := client.Options{Workers: 4, BatchRows: 10}
	p.runWith(options)
	report := p.runWith(options)
	p.wantRan(report, "recent stamped instants/partial instants/final")
	p.wantIn(p.step(report, "recent").Reason, "now()")
	p.wantIn(p.step(report, "instants/final").Reason, "below", "now()")
	p.wantRows("instants", "rows,instants 500,1")
	for _, r := range p.saved() {
		if r.Usable != (r.Port == "in.out") {
			t.Errorf("the saved result of %s is usable: %t", r.Port, r.Usable)
		}
	}
}

func TestSplitHalvesSurviveEviction(t *testing.T) {
	for name, input := range map[string]string{
		"ordered":   "{type: derive, input: r, columns: {i: i % 500}}",
		"unordered": "{type: join, left: half, right: half, keys: i}",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, `
				r: {type: range, count: 1000}
				half: {type: derive, input: r, columns: {i: i % 500}}
				in: `+input+`
				m: {type: split, input: in, fraction: 0.3, seed: 4, save: true}
				u: {type: union, inputs: [m.match, m.rest]}
				each: {type: aggregate, input: u, group_by: i, columns: {n: count(*)}}
				check: {type: aggregate, input: each, columns: {values: count(*), spread: max(n) - min(n)}}`)
			report := p.runWith(client.Options{Workers: 1})
			ports := p.step(report, "m").Outputs
			if share := float64(*ports[0].Rows) / float64(*ports[0].Rows+*ports[1].Rows); share < 0.26 || share > 0.34 {
				t.Errorf("%.2f of the rows matched", share)
			}
			p.keepOnly("m.match")
			if reads := links(p.runWith(client.Options{Workers: 5, BatchRows: 7}), "cache_read"); reads != "m.match>u.in" {
				t.Errorf("cache reads are %q", reads)
			}
			p.wantRows("check", "values,spread 500,0")
		})
	}
}

func TestForceEvictsAllThatWasMadeFromIt(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 5, save: true}
		b: {type: filter, input: a, where: i > 0}
		c: {type: filter, input: b, where: i < 9}
		d: {type: filter, input: c, where: i <> $not}
		other: {type: limit, input: a, count: 1}
		params: {not: 1}`)
	variant, force := client.Options{Set: map[string]string{"not": "2"}}, client.Options{Force: []string{"b"}, Until: []string{"b"}}
	p.run()
	p.runWith(variant)
	p.wantRan(p.plan(force), "b")
	p.wantSaved("a.out d.out d.out other.out")

	p.wantRan(p.runWith(force), "b")
	p.wantRan(p.run(), "c d")
	p.wantRan(p.runWith(variant), "c d")
}

func TestReasons(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 50}
		b: {type: derive, input: a, columns: {x: i * 2, y: i}}
		c: {type: filter, input: b, where: x > $least}
		d: {type: aggregate, input: c, columns: {n: count(*)}}
		params: {least: 3}`)
	want := func(o client.Options, reasons ...string) {
		t.Helper()
		report := p.plan(o)
		for i := 0; i < len(reasons); i += 2 {
			if got := p.step(report, reasons[i]).Reason; got != reasons[i+1] {
				t.Errorf("%s: got %q, want %q", reasons[i], got, reasons[i+1])
			}
		}
	}
	want(client.Options{}, "a", "it has not run before")
	p.run()
	want(client.Options{}, "a", "nothing that runs needs it", "d/final", "saved result is reused")
	want(client.Options{NoCache: true}, "a", "--no-cache is set")
	want(client.Options{Force: []string{"c"}}, "c", "--force names it", "d/final", "it is below c, which --force names")
	want(client.Options{Set: map[string]string{"least": "5"}}, "c", "least changed from 3 to 5 (in where of c)")
	p.change("i * 2", "i * 3")
	want(client.Options{},
		"a", "unchanged, but its result is not saved and b needs it",
		"b", "columns.x of b changed from `i * 2` to `i * 3`",
		"c", "it is below b, which changed",
		"d/final", "it is below b, which changed")
	p.change("i * 3", "i * 2", "input: c", "input: b")
	want(client.Options{}, "d/partial", "it reads b.out in place of c.out", "d/final", "it reads b.out in place of c.out")
}

func TestNoCacheMatchesAndSavesNothing(t *testing.T) {
	p := newProject(t, total)
	p.write("data/a.csv", "n\n1\n2\n")
	for range 2 {
		p.wantRan(p.runWith(client.Options{NoCache: true}), "in sum/partial sum/final")
		p.wantRows("sum", "n 3")
	}
	p.wantSaved("")
	p.run()
	p.wantRan(p.runWith(client.Options{NoCache: true}), "in sum/partial sum/final")
	p.wantSaved("in.out sum/final.out")
}

func TestEvict(t *testing.T) {
	p := newProject(t, total)
	p.write("data/a.csv", "n\n1\n2\n")
	p.run()
	mine := p.flow
	p.change("operators:", "name: FLOW\noperators:")
	p.run()

	p.change("sum: {", "renamed: {")
	_, err := p.client.Evict(t.Context(), p.flow, "renamd")
	p.wantError(err, client.Invalid, `did you mean "renamed"`)
	evicted, err := p.client.Evict(t.Context(), p.flow, "renamed")
	p.must(err)
	p.wantSaved("in.out")
	if _, err := os.Stat(evicted[0].Files[0]); err == nil {
		t.Error("the evicted result's file is still there")
	}
	_, err = p.client.Evict(t.Context(), p.flow)
	p.must(err)
	p.wantSaved("")

	p.flow = mine
	p.wantRan(p.run(), "")
}
