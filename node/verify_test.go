package node_test

import (
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

func (p *project) verify(o client.Options) (verified string, err error) {
	o.Verify = true
	report, err := p.try(o)
	for _, step := range report.Steps {
		for _, out := range step.Outputs {
			if out.Verified {
				verified += " " + out.Name
			}
		}
	}
	return strings.TrimSpace(verified), err
}

func TestVerifyDoesNotDependOnWorkersOrBatches(t *testing.T) {
	eachStorage(t, `
		r: {type: range, count: 3000}
		d: {type: derive, input: r, columns: {k: i % 700, t: "cast(i % 9 as text)", l: "[i, null]", x: i / 7}, save: true}
		g: {type: aggregate, input: d, group_by: k, columns: {s: sum(x)}, view: true}
		j: {type: join, left: d, right: g, keys: k}
		head: {type: limit, input: d, count: 1}`, func(p *project) {
		p.runWith(client.Options{Workers: 1})
		before := p.saved()
		if verified, err := p.verify(client.Options{Workers: 3, BatchRows: 400}); err != nil || len(strings.Fields(verified)) != 4 {
			p.Errorf("verified %q: %v", verified, err)
		}
		for i, r := range p.saved() {
			if r.Run != before[i].Run {
				p.Errorf("%s was replaced", r.Port)
			}
		}
	})
}

func TestVerifyNamesTheFirstOperatorThatDiffers(t *testing.T) {
	p := newProject(t, `
		below: {type: filter, input: draw, where: n > 0}
		draw: {type: serial}
		same: {type: range, count: 2}`)
	p.run()
	want := p.csv("below")
	verified, err := p.verify(client.Options{})
	if p.wantError(err, client.RunFailed, "operator draw: draw.out differs", "other values"); verified != "same.out" {
		t.Errorf("verified %q", verified)
	}
	if p.wantRan(p.run(), ""); p.csv("below") != want {
		t.Error("the saved result was replaced")
	}
}

// Each case passes off the result of one version as that of another.
func TestVerifyNotices(t *testing.T) {
	for _, c := range []struct{ saved, fresh, difference string }{
		{"[[1, a], [2, b]]", "[[2, b], [1, a]]", "another order"},
		{"[[1, a], [2, b]]", "[[1, b], [2, a]]", "other values"},
		{"[[1, a], [1, a]]", "[[2, a], [2, a]]", "other values"},
		{"[[0.0, a]]", "[['-0.0', a]]", "other values"},
		{"[[1, '']]", "[[1, null]]", "other values"},
		{"[[1, a]]", "[[1, a], [1, a]]", "2 rows in place of 1"},
	} {
		p := newProject(t, "v: {type: values, columns: {x: double, t: text}, rows: "+c.saved+"}")
		p.runWith(client.Options{Workers: 1})
		p.change(c.saved, c.fresh)
		p.runWith(client.Options{Workers: 1})
		_, err := p.catalog().Exec("UPDATE operator_port_cache SET location = (SELECT location FROM operator_port_cache ORDER BY written_at LIMIT 1)")
		p.must(err)
		_, err = p.verify(client.Options{})
		p.wantError(err, client.RunFailed, c.difference)
	}
}

func TestVerifyDoesNotPassWhatItCouldNotCompare(t *testing.T) {
	p := newProject(t, "a: {type: range, count: 10000}")
	p.wantIn(strings.Join(p.runWith(client.Options{Verify: true}).Warnings, "\n"), "no saved result")
	p.runWith(client.Options{Workers: 1})
	p.must(flip(p.saved()[0].Files[0]))
	_, err := p.verify(client.Options{})
	p.wantError(err, client.RunFailed, "a.out was not compared", "damaged")
	p.wantSaved("")
}

func TestListingSaysWhatIsUsable(t *testing.T) {
	p := newProject(t, "draw: {type: serial, notes: words.txt}\nf: {type: filter, input: draw, where: n > -$n}\nparams: {n: 1}")
	want := func(o client.Options, want string) {
		t.Helper()
		results, _, err := p.client.SavedFor(t.Context(), p.flow, o)
		p.must(err)
		var usable []string
		for _, r := range results {
			if r.Usable {
				usable = append(usable, r.About)
			}
		}
		if got := strings.Join(usable, "; "); got != want || len(results) != 3 {
			t.Errorf("usable are %q of %d, want %q", got, len(results), want)
		}
	}
	p.run()
	p.runWith(setN(2))
	want(client.Options{}, `serial notes="words.txt" threads=0; filter n=1 where=n > -$n`)
	want(setN(2), `serial notes="words.txt" threads=0; filter n=2 where=n > -$n`)
	p.write("words.txt", "a")
	want(client.Options{}, "")
	p.wantIn(p.saved()[0].Reason, "words.txt")
}
