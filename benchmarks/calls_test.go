package main

import "testing"

func TestTheMeasuresOfCallsCheckTheirAnswers(t *testing.T) {
	needPython(t)
	b := bench{Engines: enginesOn(t, ""), options: options{runs: 1}, scratch: t.TempDir()}
	small := callsSize{concurrent: 20, limited: 30, remembered: 50, added: 5}
	if figures, err := b.measureService(t.Context(), small); err != nil || len(figures) != 2 {
		t.Errorf("the service gave %d figures and %v", len(figures), err)
	}
	if figures, err := b.measureRemembered(t.Context(), small); err != nil || len(figures) != 4 {
		t.Errorf("remembering gave %d figures and %v", len(figures), err)
	}
}
