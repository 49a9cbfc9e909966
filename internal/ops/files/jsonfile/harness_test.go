package jsonfile

import (
	"fmt"
	"testing"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

// setting changes a reader's settings.
type setting func(*readSettings)

func reading(t testing.TB, change setting, paths ...string) *readSettings {
	s := Read.New().(*readSettings)
	if s.Path = texttest.Files(t, paths...); change != nil {
		change(s)
	}
	return s
}

// holding is reading for new files, named 1.json and so on.
func holding(t testing.TB, change setting, contents ...string) *readSettings {
	return reading(t, change, texttest.Save(t, ".json", contents...)...)
}

func bind(t testing.TB, s *readSettings, m testkit.Memory) (step ops.Step, err error) {
	b, problems := texttest.Binder(t.Context(), m)
	b.Stash = spill.NewStash(spill.NewBudget(1<<30), 0)
	if steps := s.Bind(b); len(steps) > 0 {
		step = steps[0]
	}
	return step, *problems
}

func read(t testing.TB, s *readSettings, workers, batchRows int) (texttest.Table, error) {
	step, err := bind(t, s, testkit.Memory{})
	if err != nil {
		return texttest.Table{}, err
	}
	// The first reading uses up the stash, so the second has no index.
	first, firstErr := texttest.Read(t, step, workers, batchRows)
	second, err := texttest.Read(t, step, workers, batchRows)
	if fmt.Sprint(firstErr) != fmt.Sprint(err) && workers == 1 || first.String() != second.String() {
		t.Fatalf("with the index: %.2000s, %v\nwithout: %.2000s, %v", first, firstErr, second, err)
	}
	return second, err
}

// wantTable reads the files whole, and in tiny parts on several workers.
func wantTable(t *testing.T, s *readSettings, want string) {
	t.Helper()
	for _, c := range []struct{ workers, batchRows, partSize int }{{1, 8192, 0}, {3, 2, 7}} {
		s.PartSize = c.partSize
		got, err := read(t, s, c.workers, c.batchRows)
		if texttest.Must(t, err); got.String() != want {
			t.Fatalf("with %+v\n got %.2000s\nwant %.2000s", c, got, want)
		}
	}
}

func wantRefusal(t *testing.T, s *readSettings, parts ...string) {
	t.Helper()
	_, err := read(t, s, 1, 8192)
	texttest.WantError(t, err, parts...)
}

func typed(name, spelling string) setting {
	return func(s *readSettings) {
		t, err := vec.ParseType(spelling)
		if err != nil {
			panic(err)
		}
		s.Types = append(s.Types, ops.Entry[vec.Type]{Name: name, Value: t, Line: 20})
	}
}

func rows(keys ...string) setting {
	return func(s *readSettings) { s.Rows = append([]string{}, keys...) }
}
func raw(s *readSettings)        { s.Raw = true }
func skipCutOff(s *readSettings) { s.SkipCutOff = true }
func lastKey(s *readSettings)    { s.DuplicateKeys = "last" }
