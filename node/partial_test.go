package node_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

// largeSort has enough rows for its sort to be stored with only the needed columns.
const largeSort = `
	ids: {type: range, count: 200000}
	wide: {type: derive, input: ids, columns: {a: i % 10, b: i % 3, c: i * 2}}
	sorted: {type: sort, input: wide, by: -i}
	result: {type: aggregate, input: sorted, columns: {x: first(a)}}`

func TestResultWithSomeColumnsServesUntilAnotherIsNeeded(t *testing.T) {
	p := newProject(t, largeSort)
	p.run()
	p.wantRows("result", "x 9")

	p.change("first(a)", "max(a) + 1")
	p.wantRan(p.run(), "result/partial result/final")
	p.wantRows("result", "x 10")

	p.change("max(a) + 1", "first(c)")
	p.wantIn(p.step(p.run(), "sorted").Reason, `its saved result lacks column "c"`)
	p.wantRows("result", "x 399998")
}

func TestPartOfAResultIsNotShownAsTheWhole(t *testing.T) {
	const topRows = `
		ids: {type: range, count: 200000}
		sorted: {type: sort, input: ids, by: -i}
		result: {type: limit, input: sorted, count: 2}`
	for flow, part := range map[string]string{largeSort: "of its 4 columns", topRows: "its first 1,000 rows"} {
		p := newProject(t, flow)
		p.run()
		_, err := p.client.Result(p.Context(), p.flow, "", "sorted")
		p.wantError(err, client.NotStored, part, "view: true")
		if !slices.ContainsFunc(p.saved(), func(r client.SavedResult) bool { return strings.Contains(r.About, part) }) {
			t.Errorf("no saved result says that it holds %s", part)
		}

		p.change("by: -i", "by: -i, view: true")
		p.run()
		if lines := strings.Count(p.csv("sorted"), "\n"); lines != 200_001 {
			t.Errorf("the viewed sort has %d lines", lines)
		}
	}
}

func TestVerifyComparesTheNeededColumns(t *testing.T) {
	p := newProject(t, largeSort)
	p.runWith(client.Options{Until: []string{"sorted"}})
	verified, err := p.verify(client.Options{})
	p.must(err)
	p.wantIn(verified, "sorted.out")

	p.evict()
	p.run()
	p.change("first(a)", "first(c)")
	verified, err = p.verify(client.Options{})
	if err != nil || verified != "" {
		t.Errorf("with a column lacking, it verified %q: %v", verified, err)
	}
}

func TestUpdateIsRefusedIfItNeedsWhatARewriteLeftOut(t *testing.T) {
	t.Parallel()
	const flow = `
		ids: {type: range, count: 200000}
		wide: {type: derive, input: ids, columns: {a: i % 10, c: i * 2}}
		ranked: {type: window, input: wide, partition_by: a, order_by: i, columns: {place: row_number()}}
		best: {type: filter, input: ranked, where: place <= 3}
		h: {type: hook, input: best}
		result: {type: aggregate, input: h, columns: {n: count(*)}}`
	p := newProject(t, flow)
	run, release := p.midway(client.Options{})
	p.change("place <= 3", "place <= 50")
	_, _, err := run.Update(p.Context(), p.flow, nil)
	p.wantError(err, client.Invalid, "ranked")
	release()
	p.wait(run)
	p.wantRows("result", "n 30")

	p = newProject(t, `
		ids: {type: range, count: 200000}
		wide: {type: derive, input: ids, columns: {a: i % 10, c: i * 2}}
		sorted: {type: sort, input: wide, by: i}
		few: {type: range, count: 30}
		h: {type: hook, input: few}
		kept: {type: filter, input: sorted, where: a >= 9}
		joined: {type: join, left: kept, right: h, keys: i}
		result: {type: aggregate, input: joined, columns: {n: count(*)}}`)
	run, release = p.midway(client.Options{})
	p.await(run, func(r *client.Report) bool { return p.step(r, "sorted").State == client.Completed })
	p.change("a >= 9", "c >= 4")
	_, _, err = run.Update(p.Context(), p.flow, nil)
	p.wantError(err, client.Invalid, `sorted.out lacks column "c"`)
	release()
	p.wait(run)
	p.wantRows("result", "n 3")
}

func TestUpdateTearsNoRowAtAJoinWhoseSidesWereExchanged(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 100}
		h: {type: hook, input: a}
		first: {type: derive, input: h, columns: {a: $v}}
		big: {type: range, count: 100000}
		j: {type: join, left: first, right: big, keys: i}
		second: {type: derive, input: j, columns: {b: $v}}
		n: {type: aggregate, input: second, columns: {n: count(*), torn: sum(abs(a - b))}}
		params: {v: 0}`)
	run, release := p.midway(client.Options{})
	_, _, err := run.Update(p.Context(), p.flow, map[string]string{"v": "1"})
	p.wantError(err, client.Invalid, "j holds back the rows of its left input")
	release()
	p.wait(run)
	p.wantRows("n", "n,torn 100,0")
}

func TestWholeResultServesAPortThatNeedsOnlyAPart(t *testing.T) {
	const above = `
		ids: {type: range, count: 200000}
		sorted: {type: sort, input: ids, by: -i}
		ranked: {type: window, input: ids, order_by: -i, columns: {place: row_number()}}`
	p := newProject(t, above)
	p.run()
	p.edit(above + `
		top: {type: limit, input: sorted, count: 2}
		best: {type: filter, input: ranked, where: place <= 2}
		total: {type: aggregate, input: best, columns: {n: sum(i)}}`)
	p.wantRan(p.run(), "top best total/partial total/final")
	p.wantRows("top", "i 199999 199998")
	p.wantRows("total", "n 399997")

	p.wantRan(p.runWith(client.Options{Force: []string{"sorted"}}), "ids sorted top")
	p.change("count: 2}", "count: 3}")
	p.wantRan(p.run(), "top")
}

func TestReaderKeepsTheColumnsThatEarlierEditsNeeded(t *testing.T) {
	p := newProject(t, `
		rows: {type: read_csv, path: rows.csv}
		result: {type: aggregate, input: rows, columns: {n: sum(a)}}`)
	p.write("rows.csv", "a,b,c\n"+strings.Repeat("1000000,2000000,3000000\n", 120_000))
	p.run()
	p.change("sum(a)", "sum(b)")
	p.wantIn(p.step(p.run(), "rows").Reason, `lacks column "b"`)
	p.change("sum(b)", "max(a + b)")
	p.wantRan(p.run(), "result/partial result/final")
	p.wantRows("result", "n 3000000")
}
