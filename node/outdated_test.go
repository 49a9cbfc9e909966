package node_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

// gc trims the warehouse under its default limit, and returns the ports whose results went, in order.
func (p *project) gc(o client.TrimOptions) string {
	p.Helper()
	trimmed, err := p.client.Trim(p.Context(), o)
	p.must(err)
	var ports []string
	for _, e := range trimmed.Evicted {
		ports = append(ports, e.Port)
	}
	slices.Sort(ports)
	return strings.Join(ports, " ")
}

// holdings describes the saved results and the lineage, as far as they grow with a warehouse's history.
func (p *project) holdings() string {
	p.Helper()
	var lines []string
	for _, saved := range p.saved() {
		lines = append(lines, saved.Port)
	}
	var links int
	p.must(p.catalog().QueryRow("SELECT count(*) FROM port_lineage").Scan(&links))
	return fmt.Sprint(lines, " and ", links, " links of lineage")
}

func TestDailyRunsOnceTrimmedHoldWhatOneRunDoes(t *testing.T) {
	const flow = dailyTotals + "\n\tresult: {type: sort, input: totals, by: g}"
	eachStorage(t, flow, func(p *project) {
		for day := range 12 {
			p.write(fmt.Sprintf("days/%02d.csv", day), fmt.Sprintf("g,n\na,%d\n", day+1))
			p.runAndRelease(client.Options{})
		}
		before := len(p.saved())
		if would := p.gc(client.TrimOptions{DryRun: true}); len(p.saved()) != before || would == "" || p.gc(client.TrimOptions{}) != would {
			p.Errorf("a dry run differs from a trim, or evicts: %s", would)
		}
		var ports []string
		for _, saved := range p.saved() {
			if slices.Contains(ports, saved.Port) {
				p.Errorf("%s has several results", saved.Port)
			}
			ports = append(ports, saved.Port)
		}
		p.wantRan(p.runAndRelease(client.Options{}), "")
		p.write("days/12.csv", "g,n\na,100\n")
		p.wantRead(p.run(), 1, "1 of 13 files is new")
		p.wantRows("result", "g,total,opening a,178,1")
	})
}

func TestTheCatalogOfDailyRunsIsTrimmedToo(t *testing.T) {
	p := newProject(t, `
		day: {type: read_csv, path: day.csv}
		kept: {type: filter, input: day, where: n > 0}
		result: {type: sort, input: kept, by: n}`)
	var first string
	for day := range 5 {
		p.write("day.csv", fmt.Sprintf("n\n%d\n", day+1))
		if p.runAndRelease(client.Options{}); day == 0 {
			first = p.holdings()
		}
	}
	if p.gc(client.TrimOptions{}); p.holdings() != first {
		t.Errorf("the warehouse holds %s, and after one run %s", p.holdings(), first)
	}
}

func TestOnlyAChangeOfDataOutdatesAResult(t *testing.T) {
	p := newProject(t, `
		in: {type: read_csv, path: "${n}.csv"}
		kept: {type: filter, input: in, where: amount > 5}
		result: {type: sort, input: kept, by: i}
		params: {n: 1}`)
	p.write("1.csv", sales)
	p.write("2.csv", sales+"4,c,40\n")
	p.runAndRelease(setN(2))
	p.runAndRelease(setN(1))
	p.change("amount > 5", "amount > 15")
	p.runAndRelease(setN(1))
	if evicted := p.gc(client.TrimOptions{}); evicted != "" {
		t.Errorf("another path and an edit outdate %s", evicted)
	}

	// The data that was used last counts, even if it is the older.
	p.write("1.csv", strings.Replace(sales, "1,a,10", "5,d,50", 1))
	p.runAndRelease(setN(1))
	p.write("1.csv", sales)
	p.runAndRelease(setN(1))
	if evicted := p.gc(client.TrimOptions{}); evicted != "in.out result.out" {
		t.Errorf("a change of data outdates %s", evicted)
	}
	p.change("amount > 15", "amount > 25")
	p.wantRan(p.run(), "kept result")
}

func TestANewColumnInTheDataOutdatesAResult(t *testing.T) {
	p := newProject(t, "day: {type: read_csv, path: day.csv}")
	for _, content := range []string{"n\n1\n", "n,note\n2,x\n"} {
		p.write("day.csv", content)
		p.runAndRelease(client.Options{})
	}
	if evicted := p.gc(client.TrimOptions{}); evicted != "day.out" {
		t.Errorf("evicted %q", evicted)
	}
	p.wantRan(p.run(), "")
}

func TestResultsOfUsersCodeAreNotOutdated(t *testing.T) {
	p := newProject(t, paidFlow)
	answer := p.firstRun()
	p.write("sales.csv", strings.Replace(sales, "1,a,10", "5,d,50", 1))
	p.runAndRelease(client.Options{})
	if evicted := p.gc(client.TrimOptions{}); evicted != "ids.out in.out" {
		t.Errorf("evicted %s", evicted)
	}
	p.write("sales.csv", sales)
	p.wantSpared("", answer)
}
