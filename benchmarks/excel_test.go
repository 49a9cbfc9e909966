package main

import "testing"

func TestTheMeasureOfExcelChecksItsAnswers(t *testing.T) {
	t.Parallel()
	needPython(t)
	b := bench{Engines: enginesOn(t, ""), options: options{runs: 1}, scratch: t.TempDir()}
	if figures, err := b.measureExcel(t.Context(), []int{200}); err != nil || len(figures) != 2 {
		t.Errorf("it gave %d figures and %v", len(figures), err)
	}
}
