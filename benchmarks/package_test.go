package main

import "testing"

func TestTheMeasureOfThePackageChecksItsAnswers(t *testing.T) {
	needPython(t)
	b := bench{Engines: enginesOn(t, ""), options: options{runs: 1}, scratch: t.TempDir()}
	if figures, err := b.measurePackage(t.Context(), []int64{1000}); err != nil || len(figures) != 3 {
		t.Errorf("it gave %d figures and %v", len(figures), err)
	}
}
