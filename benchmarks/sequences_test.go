package main

import (
	"maps"
	"os"
	"testing"

	"github.com/reprise-flow/reprise/benchmarks/internal/edit"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// smallBench has a copy of the small data, with lineitem as CSV too.
func smallBench(t *testing.T) bench {
	t.Helper()
	data := t.TempDir()
	must(t, os.CopyFS(data, os.DirFS(smallData(t))))
	engines, err := engine.Build(t.Context(), t.TempDir(), data, 2)
	must(t, err)
	_, err = engines.WriteCSV(t.Context())
	must(t, err)
	return bench{Engines: engines, options: options{threads: 2, runs: 1}, scratch: t.TempDir()}
}

func TestEveryEditGivesDuckDBsAnswer(t *testing.T) {
	b := smallBench(t)
	for _, s := range sequences {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			versions, err := s.versions()
			must(t, err)
			places := map[edit.Place]int{}
			for _, v := range versions {
				places[v.Place]++
			}
			if want := (map[edit.Place]int{edit.Start: 1, edit.End: 5, edit.Middle: 3, edit.Source: 1, edit.Undo: 1}); !maps.Equal(places, want) {
				t.Errorf("the edits fall at %v, want %v", places, want)
			}
			_, err = b.sit(t.Context(), s, versions)
			must(t, err)
		})
	}
}
