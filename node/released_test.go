package node_test

import (
	"os"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// testdata/released is a project that the first release ran twice with each kind of catalog, first with least=5. It is never
// edited. Each catalog's warehouse is the folder of its name, and postgres.sql is from `pg_dump --inserts`.
func TestAReleasedProjectCarriesOnInEachCatalog(t *testing.T) {
	for _, kind := range []string{"sqlite", "postgres"} {
		t.Run(kind, func(t *testing.T) {
			p := &project{T: t, dir: t.TempDir(), hooks: &hooks{}}
			p.must(os.CopyFS(p.dir, os.DirFS("testdata/released")))
			p.config.Warehouse = p.path(kind)
			if kind == "postgres" {
				p.config.Catalog = testkit.Postgres(t)
				_, err := p.catalog().Exec(p.read("postgres.sql"))
				p.must(err)
			}
			p.load()
			p.start()
			p.wantReleasedResults()
			p.wantReleasedResultsReused()
			p.wantDailyRunsAfterUpgrade()
		})
	}
}

func (p *project) wantReleasedResults() {
	p.wantRuns(2)
	p.wantRows("result", "name,total,latest Ann,3,2026-03-02 Bo,10,2026-03-01")
	checked, err := p.client.Verify(p.Context(), p.flow)
	if p.must(err); len(checked) != 6 || slices.ContainsFunc(checked, func(r client.SavedResult) bool { return !r.Usable }) {
		p.Errorf("the warehouse holds %+v", checked)
	}
	if evicted := p.gc(client.TrimOptions{}); evicted != "" {
		p.Errorf("gc evicts %s", evicted)
	}
}

func (p *project) wantReleasedResultsReused() {
	least := func(value string) *client.Report {
		return p.runAndRelease(client.Options{Set: map[string]string{"least": value}})
	}
	p.wantRan(least("0"), "")
	p.wantRan(least("5"), "")
	report := least("4")
	p.wantRan(report, "large result")
	p.wantIn(p.step(report, "large").Reason, "least changed from 5 to 4")
	p.wantRows("result", "name,total,latest Bo,10,2026-03-01")
}

// wantDailyRunsAfterUpgrade uses what the migrations have added: slices, cut-off and series.
func (p *project) wantDailyRunsAfterUpgrade() {
	p.write("days/3.csv", "day,g,n\n2026-03-03,a,4\n")
	p.wantRead(p.runAndRelease(client.Options{}), 5, "file days/3.csv was added")
	p.write("days/4.csv", "day,g,n\n2026-03-04,b,-1\n")
	report := p.runAndRelease(client.Options{})
	p.wantIn(p.step(report, "days").Reason, "1 of 4 files is new, and no other is read")
	p.wantIn(report.CutOff, "totals gave the same rows as before")
	if evicted := p.gc(client.TrimOptions{}); evicted != "totals/final.out" {
		p.Errorf("gc evicts %s", evicted)
	}
	p.wantRan(p.run(), "")
	p.write("days/5.csv", "day,g,n\n2026-03-05,b,20\n")
	p.wantRead(p.run(), 1, "1 of 5 files is new")
	p.wantRows("result", "name,total,latest Ann,7,2026-03-03 Bo,30,2026-03-05")
}
