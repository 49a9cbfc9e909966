package node_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

// wantFailedAsserts runs the workflow, and checks which steps it names.
func (p *project) wantFailedAsserts(o client.Options, want ...string) *client.Report {
	p.Helper()
	report, err := p.try(o)
	var failed []string
	for _, step := range report.Steps {
		if step.State == client.Failed {
			failed = append(failed, step.ID)
			p.wantIn(fmt.Sprint(err), "operator "+step.ID+": the assertion failed")
		}
	}
	if slices.Sort(failed); !slices.Equal(failed, want) || strings.Count(fmt.Sprint(err), "operator ") != len(want) {
		p.Errorf("%q have failed, want %q: %v", failed, want, err)
	}
	return report
}

func TestOneRunReportsAllFailedAsserts(t *testing.T) {
	for _, o := range []client.Options{{Workers: 1}, {Workers: 3, BatchRows: 100}, {Workers: 2, NoCache: true}} {
		p := newProject(t, `
			rows: {type: range, count: 3000}
			a: {type: assert, input: rows, where: i <> 5}
			holds: {type: assert, input: a, where: i >= 0}
			b: {type: assert, input: holds, where: i <> 2990}
			totals: {type: aggregate, input: b, group_by: {k: i % 3}, columns: {n: count(*)}, view: true}
			c: {type: assert, input: totals, unique: n}
			out: {type: write_csv, input: b, path: out.csv}
			cast: {type: derive, input: a, columns: {x: "(case when i = 5 then 'x' else '1' end)::int"}}
			unreached: {type: assert, input: cast, where: x = 1}
			others: {type: range, count: 10}
			joined: {type: join, left: others, right: rows, keys: i}
			d: {type: assert, input: joined, where: i > 0}`)
		// The second run would pass the asserts, if the first had saved what lies below them.
		for range 2 {
			p.wantFailedAsserts(o, "a", "b", "c", "d")
		}
		if _, err := os.Stat(p.path("out.csv")); err == nil {
			t.Error("the file was written")
		}
		_, err := p.client.Result(p.Context(), p.flow, "", "totals")
		p.wantIn(fmt.Sprint(err), "totals.out has no result")
		p.wantLocations(len(p.saved()))
	}
}

func TestNoCodeRunsBelowAFailedAssert(t *testing.T) {
	p := &project{T: t, dir: t.TempDir(), hooks: &hooks{}}
	p.withServices()
	p.edit(`
		rows: {type: range, count: 10}
		a: {type: assert, input: rows, where: i <> 5}
		b: {type: assert, input: a, where: i <> 6}
		ask: {type: paid, input: a, service: first}
		unreached: {type: assert, input: ask, where: i < 0}`)
	p.wantFailedAsserts(client.Options{Workers: 1}, "a", "b")
}

func TestAssertsOverSlicesAreAllReported(t *testing.T) {
	p := newDays(t, `
		days: {type: read_csv, path: days/*.csv}
		a: {type: assert, input: days, where: n > 0}
		totals: {type: aggregate, input: a, group_by: g, columns: {total: sum(n)}}
		b: {type: assert, input: totals, where: total <> 11}`)
	p.write("days/7.csv", "g,n\na,-1\n")
	p.wantFailedAsserts(client.Options{}, "a", "b")
	p.write("days/7.csv", "g,n\na,1\n")
	p.run()
	p.wantSet("b", "g,total a,13 b,120")
}
