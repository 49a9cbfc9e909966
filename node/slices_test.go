package node_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

const dailyTotals = `
	days: {type: read_csv, path: days/*.csv}
	kept: {type: filter, input: days, where: n > 0}
	totals: {type: aggregate, input: kept, group_by: g, columns: {total: sum(n), opening: first(n)}}`

func newDays(t *testing.T, operators string) *project {
	p := newProject(t, operators)
	p.write("days/2.csv", "g,n\na,2\nb,20\n")
	p.write("days/4.csv", "g,n\na,4\nb,40\n")
	p.write("days/6.csv", "g,n\na,6\nb,60\n")
	p.run()
	return p
}

// wantRead checks why the source ran, and how many rows it gave.
func (p *project) wantRead(report *client.Report, rows int64, reason string) {
	p.Helper()
	step := p.step(report, "days")
	if p.wantIn(step.Reason, reason); *step.Outputs[0].Rows != rows {
		p.Errorf("days gave %d rows, want %d", *step.Outputs[0].Rows, rows)
	}
}

func TestOnlyTheFilesThatChangedAreRead(t *testing.T) {
	p := newDays(t, dailyTotals)
	p.write("days/1.csv", "g,n\na,1\n")
	p.wantIn(p.step(p.plan(client.Options{}), "days").Reason, "1 of 4 files is new")
	report := p.run()
	p.wantRead(report, 1, "file days/1.csv was added; 1 of 4 files is new")
	p.wantIn(p.step(report, "kept").Reason, "it runs for 1 of 4 slices")
	p.wantSet("totals", "g,total,opening a,13,1 b,120,20")

	p.write("days/2.csv", "g,n\nb,21\n")
	p.wantRead(p.run(), 1, "the content of days/2.csv changed; 1 of 4 files is read")
	p.wantSet("totals", "g,total,opening a,11,1 b,121,21")

	p.must(os.Rename(p.path("days/6.csv"), p.path("days/0.csv")))
	p.wantRead(p.run(), 0, "file days/6.csv was renamed to days/0.csv; no file is read")
	p.wantSet("totals", "g,total,opening a,11,6 b,121,60")

	p.must(os.Remove(p.path("days/0.csv")))
	p.wantRead(p.run(), 0, "file days/0.csv was removed; no file is read")
	p.wantSet("totals", "g,total,opening a,5,1 b,61,21")
}

func TestAFileThatMovesToAnotherPartitionIsReadAndIsNotCalledNew(t *testing.T) {
	p := newProject(t, `
		days: {type: read_csv, path: days/*/*.csv}
		totals: {type: aggregate, input: days, group_by: day, columns: {total: sum(n)}}`)
	p.write("days/day=1/all.csv", "n\n10\n")
	p.write("days/day=2/all.csv", "n\n20\n")
	p.run()
	p.must(os.Rename(p.path("days/day=1"), p.path("days/day=3")))
	p.wantRead(p.run(), 1, "was renamed to days/day=3/all.csv; 1 of 2 files is read")
	p.wantSet("totals", "day,total 2,20 3,10")
}

func TestAWiderTypeReadsAllFilesAndAnUnusedColumnDoesNot(t *testing.T) {
	p := newDays(t, dailyTotals)
	p.write("days/7.csv", "g,note,n\na,x,7\n")
	p.wantRead(p.run(), 1, "1 of 4 files is new")
	p.write("days/8.csv", "g,n\na,0.5\n")
	p.wantRead(p.run(), 8, `all is read again, since the type of column "n" changed from int to double`)
	p.wantSet("totals", "g,total,opening a,19.5,2.0 b,120.0,20.0")
}

// A table this large is stored with only the columns that are used.
func TestSlicesWithSomeColumnsServeANewColumnAndAnEditThatNeedsFewer(t *testing.T) {
	const rows = 60_000
	p := newProject(t, `
		days: {type: read_csv, path: days/*.csv}
		large: {type: sort, input: days, by: n desc}
		top: {type: limit, input: large, count: 2}
		result: {type: select, input: top, columns: [n, g]}`)
	for day := range 3 {
		var text strings.Builder
		for row := range rows {
			fmt.Fprintf(&text, "g%d,%d,unused\n", day, day*rows+row)
		}
		p.write(fmt.Sprintf("days/%d.csv", day), "g,n,other\n"+text.String())
	}
	p.run()
	p.write("days/3.csv", "note,g,n\nx,g3,200000\n")
	p.wantIn(p.step(p.run(), "days").Reason, "1 of 4 files is new, and no other is read")
	p.wantRows("result", "n,g 200000,g3 179999,g2")

	p.change("[n, g]", "[n]")
	p.write("days/4.csv", "g,n\ng4,190000\n")
	p.wantIn(p.step(p.run(), "days").Reason, "1 of 5 files is new, and no other is read")
	p.wantRows("result", "n 200000 190000")
}

// The filter reads the only column that the top-k does not need, so at first its slices hold all columns at no cost.
func TestSlicesWithAllColumnsServeANewColumn(t *testing.T) {
	p := newProject(t, `
		days: {type: read_csv, path: days/*.csv}
		kept: {type: filter, input: days, where: g <> 'b'}
		large: {type: sort, input: kept, by: n desc}
		top: {type: limit, input: large, count: 2}
		result: {type: select, input: top, columns: n}`)
	p.write("days/1.csv", "g,n\n"+strings.Repeat("a,1\n", 100_000))
	p.write("days/2.csv", "g,n\nb,9\na,5\n"+strings.Repeat("a,2\n", 100_000))
	p.run()
	p.write("days/3.csv", "note,g,n\nx,a,3\n")
	p.wantRead(p.run(), 1, "1 of 3 files is new, and no other is read")
	p.wantRows("result", "n 5 3")
}

func TestAChangedTableIsProbedWithSavedSlices(t *testing.T) {
	const flow = `
		days: {type: read_csv, path: days/*.csv}
		names: {type: values, columns: {g: text, name: text}, rows: [[a, Ann]]}
		named: {type: join, left: days, right: names, keys: g}
		totals: {type: aggregate, input: named, group_by: name, columns: {total: sum(n)}}`
	p := newDays(t, flow)
	p.write("days/7.csv", "g,n\nb,70\n")
	p.change("[a, Ann]", "[b, Bo]")
	p.wantRead(p.run(), 7, "1 of 4 files is new")
	p.wantSet("totals", "name,total Bo,190")
}

func TestANewExecutionOfATableRunsAllSlicesAndSaysSo(t *testing.T) {
	p := newDays(t, `
		days: {type: read_csv, path: days/*.csv}
		draw: {type: serial, notes: words.txt}
		both: {type: join, kind: cross, left: days, right: draw, suffix: _drawn}
		totals: {type: aggregate, input: both, columns: {total: sum(n), draws: max(n_drawn) - min(n_drawn)}}`)
	p.write("days/7.csv", "g,n\na,7\n")
	p.wantIn(p.step(p.run(), "totals/partial").Reason, "it runs for 1 of 4 slices")
	p.write("days/8.csv", "g,n\na,8\n")
	p.write("words.txt", "other")
	p.wantIn(p.step(p.run(), "totals/partial").Reason, "it runs for all slices, since the saved ones come from an earlier execution of draw")
	p.wantRows("totals", "total,draws 147,0")
}

func TestDamagedSlicesAreComputedAgain(t *testing.T) {
	p := newDays(t, dailyTotals)
	for _, saved := range p.saved() {
		if saved.Port == "totals/partial.out" {
			p.must(os.Truncate(saved.Files[0], 10))
		}
	}
	p.write("days/7.csv", "g,n\na,7\n")
	p.wantIn(strings.Join(p.run().Warnings, "\n"), "the saved slices of totals/partial.out are missing or damaged")
	p.wantSet("totals", "g,total,opening a,19,2 b,120,20")
}

func TestForceAndEvictionReachSavedSlices(t *testing.T) {
	p := newDays(t, dailyTotals)
	p.write("days/7.csv", "g,n\na,7\n")
	if step := p.step(p.runWith(client.Options{Force: []string{"days"}}), "days"); step.SlicesReused > 0 {
		t.Errorf("a forced source reused %d slices", step.SlicesReused)
	}
	p.write("days/8.csv", "g,n\na,8\n")
	_, err := p.client.Evict(t.Context(), p.flow)
	p.must(err)
	p.wantRead(p.run(), 8, "all is read again")
}

// Each file has every group, so the states of files that are kept apart soon outweigh those of a first run.
func TestStatesOfFilesThatCameSinglyAreMerged(t *testing.T) {
	t.Parallel()
	const groups, first, last = 1500, 48, 80
	p := newProject(t, `
		days: {type: read_csv, path: days/*.csv}
		totals: {type: aggregate, input: days, group_by: g, columns: {total: sum(n)}}`)
	var most int64
	for day := range last {
		var text strings.Builder
		for row := range 8 * groups {
			fmt.Fprintf(&text, "%d,%d\n", row%groups, day)
		}
		p.write(fmt.Sprintf("days/%02d.csv", day), "g,n\n"+text.String())
		if day >= first {
			most = *p.step(p.runWith(client.Options{Workers: 1}), "totals/partial").Outputs[0].Rows
		}
	}
	if singly := int64((last - first) * groups); most == 0 || most > singly/2 {
		t.Errorf("%d states are saved; the last files alone would have %d", most, singly)
	}
	p.wantIn(p.csv("totals"), fmt.Sprintf("\n7,%d\n", 8*last*(last-1)/2))
}
