package node_test

import (
	"testing"

	"github.com/reprise-flow/reprise/client"
)

const filteredSort = `
	ids: {type: range, count: 200000}
	sorted: {type: sort, input: ids, by: i desc}
	few: {type: filter, input: sorted, where: i < 2000}
	result: {type: limit, input: few, count: 2}`

func TestTopRowsOfAFilteredSortDoNotServeForMore(t *testing.T) {
	p := newProject(t, filteredSort)
	p.run()
	p.wantRows("result", "i 1999 1998")
	p.change("count: 2}", "count: 1, offset: 1500}")
	p.run()
	p.wantRows("result", "i 499")
}

func TestFilterDoesNotPassASavedSort(t *testing.T) {
	p := newProject(t, filteredSort)
	p.run()
	p.change("i desc", "i desc, view: true")
	p.wantIn(p.step(p.run(), "sorted").Reason, "around sorted, which has `view: true`")
	p.change(", view: true", "", "i < 2000", "i < 3000")
	p.wantRan(p.run(), "few result")
	p.wantRows("result", "i 2999 2998")
}

func TestTimeSavedLeavesOutWorkThatARunFromScratchWouldNotDo(t *testing.T) {
	p := newProject(t, filteredSort)
	p.runWith(client.Options{Until: []string{"sorted"}})
	whole := p.plan(client.Options{Until: []string{"sorted"}}).TimeSaved
	if saved := p.plan(client.Options{}).TimeSaved; saved >= whole {
		t.Errorf("skipping the whole sort is said to save %v of its %v", saved, whole)
	}
}
