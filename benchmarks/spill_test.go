package main

import (
	"path/filepath"
	"testing"
)

func TestSpillingWorkflowsGiveTheirAnswers(t *testing.T) {
	engines := enginesOn(t, "")
	paths, err := filepath.Glob(spillPath("*"))
	if err != nil || len(paths) < len(grown) {
		t.Fatal(paths, err)
	}
	const rows = 200_000
	for _, path := range paths {
		w := engines.Workflow(path, t.TempDir()).Set("rows", "200_000").Within("2MB")
		if _, err := w.Run(t.Context(), totals("rows", rows, rows*(rows-1)/2)); err != nil {
			t.Error(err)
		}
	}
}
