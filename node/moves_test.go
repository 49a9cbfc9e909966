package node_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

// filteredJoin is large enough for its filter to move above its join.
const filteredJoin = `
	ids: {type: range, count: 200000}
	events: {type: derive, input: ids, columns: {shop: i % 100}}
	few: {type: range, count: 100}
	shops: {type: select, input: few, rename: {i: shop}}
	joined: {type: join, left: events, right: shops, keys: shop}
	kept: {type: filter, input: joined, where: i < 1000}
	result: {type: aggregate, input: kept, columns: {n: count(*)}}`

func hasStep(report *client.Report, id string) bool {
	return slices.ContainsFunc(report.Steps, func(s client.Step) bool { return s.ID == id })
}

func TestMovedFilterIsReportedAndItsJoinIsNotShown(t *testing.T) {
	p := newProject(t, filteredJoin)
	report := p.run()
	p.wantRows("result", "n 1000")
	if early, last := p.step(report, "kept/on_events"), p.step(report, "kept"); early.Operator != "kept" || early.RowsIn != 200_000 || last.RowsIn != 1000 {
		t.Errorf("the filter's steps are %+v and %+v", early, last)
	}
	_, err := p.client.Result(p.Context(), p.flow, "", "joined")
	p.wantError(err, client.NotStored, "view: true")

	p.change("keys: shop", "keys: shop, view: true")
	if hasStep(p.run(), "kept/on_events") || strings.Count(p.csv("joined"), "\n") != 200_001 {
		t.Error("the filter has moved above a join that is viewed")
	}
}

func TestFilterStaysBelowASavedJoin(t *testing.T) {
	p := newProject(t, filteredJoin)
	p.runWith(client.Options{Until: []string{"joined"}})
	p.wantRan(p.run(), "kept result/partial result/final")
	p.wantRows("result", "n 1000")

	p.evict()
	if !hasStep(p.run(), "kept/on_events") {
		t.Error("the filter stays below a join that is no longer saved")
	}
}

const largeJoin = `
	a: {type: range, count: 200000}
	b: {type: range, count: 150000}
	table: {type: derive, input: b, columns: {j: i + 100000}}
	joined: {type: join, left: a, right: table, keys: i, kind: semi}
	result: {type: aggregate, input: joined, columns: {n: count(*)}}`

func TestLargeBuildOutlastsAnEditOfItsJoin(t *testing.T) {
	p := newProject(t, largeJoin)
	p.run()
	p.wantRows("result", "n 150000")
	p.change("kind: semi", "kind: anti")
	p.wantRan(p.run(), "a joined/probe result/partial result/final")
	p.wantRows("result", "n 50000")
}

func TestJoinDoesNotCopyATableThatIsSaved(t *testing.T) {
	p := newProject(t, largeJoin)
	p.change("100000}", "100000}, save: true")
	if hasStep(p.run(), "joined/build") {
		t.Error("the join has a build step")
	}
	p.wantRows("result", "n 150000")
	p.change("count: 200000", "count: 120000")
	p.wantRan(p.run(), "a joined/probe result/partial result/final")
	p.wantRows("result", "n 120000")
}

func TestUpdateOfAMovedFilter(t *testing.T) {
	const flow = `
		ids: {type: range, count: 100000}
		h: {type: hook, input: ids}
		events: {type: derive, input: h, columns: {shop: i % 10}}
		few: {type: range, count: 10}
		named: {type: derive, input: few, columns: {size: i * 2}}
		shops: {type: select, input: named, rename: {i: shop}}
		joined: {type: join, left: events, right: shops, keys: shop}
		kept: {type: filter, input: joined, where: i < 1000 and size < 4}
		result: {type: aggregate, input: kept, columns: {n: count(*)}}`
	p := newProject(t, flow)
	run, release := p.midway(client.Options{})
	for _, c := range [][2]string{{"i < 500 and size < 2", "tested early"}, {"i < size", "in another way"}} {
		p.change("i < 1000 and size < 4", c[0])
		_, _, err := run.Update(p.Context(), p.flow, nil)
		p.wantError(err, client.Invalid, c[1])
		p.change(c[0], "i < 1000 and size < 4")
	}
	if update := p.update(run, "i < 1000", "i < 500"); !slices.Contains(update.Steps, "kept/on_events") {
		t.Errorf("the update changed %v", update.Steps)
	}
	release()
	p.wait(run)
	p.wantRows("result", "n 100")
}
