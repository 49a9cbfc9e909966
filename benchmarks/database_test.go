package main

import (
	"os"
	"testing"
)

func TestTheDatabaseMeasureChecksItsRows(t *testing.T) {
	if os.Getenv(postgresVariable) == "" && os.Getenv("CI") == "" {
		t.Skip("needs a PostgreSQL server named by " + postgresVariable)
	}
	b := bench{Engines: enginesOn(t, ""), options: options{runs: 1}, scratch: t.TempDir()}
	if figures, err := b.measureDatabase(t.Context(), []int64{100}); err != nil || len(figures) != 3 {
		t.Errorf("got %d figures and %v", len(figures), err)
	}
}
