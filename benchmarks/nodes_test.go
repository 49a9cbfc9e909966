package main

import "testing"

func TestTheMeasuresOfNodesCheckTheirAnswers(t *testing.T) {
	b := bench{Engines: enginesOn(t, smallData(t)), options: options{runs: 1}, scratch: t.TempDir(), queries: []query{"q03"}}
	if figures, err := b.measureHeavyKey(t.Context(), 1000); err != nil || len(figures) != 2 || figures[0].ratio < 1 {
		t.Errorf("the heavy key gave %v and %v", figures, err)
	}
	if _, err := b.measureKills(t.Context()); err != nil {
		t.Error(err)
	}
}
