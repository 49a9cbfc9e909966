package main

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/reprise-flow/reprise/benchmarks/internal/edit"
)

// smallBench has a copy of the small data, with lineitem as CSV too.
func smallBench(t *testing.T) bench {
	t.Helper()
	data := t.TempDir()
	must(t, os.CopyFS(data, os.DirFS(smallData(t))))
	engines := enginesOn(t, data)
	_, err := engines.WriteCSV(t.Context())
	must(t, err)
	return bench{Engines: engines, options: options{threads: 2, runs: 1}, scratch: t.TempDir()}
}

func TestEditsAndOtherMeasuresGiveRightAnswers(t *testing.T) {
	b := smallBench(t)
	t.Run("other measures", func(t *testing.T) {
		t.Parallel()
		b := b
		b.queries, b.measures = []query{"q01"}, []string{"queries", "saving", "csv", "unchanged"}
		figures, err := b.measureAll(t.Context())
		if err != nil || len(figures) != 9 {
			t.Errorf("got %v and %v", figures, err)
		}
		path := filepath.Join(t.TempDir(), "diamonds.yaml")
		must(t, os.WriteFile(path, []byte(diamonds(3)), 0o600))
		_, err = b.Workflow(path, t.TempDir()).Plan(t.Context(), 10)
		must(t, err)
	})
	for _, s := range sequences {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			if s.name == "python" {
				needPython(t)
			}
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
