package columnartest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/columnarreader"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Reader runs one format.
type Reader struct{ columnar.Format }

// Settings returns those that read some files. A column written "name: type" is also declared.
func Settings(t testing.TB, paths []string, columns ...string) *columnarreader.Settings {
	t.Helper()
	s := &columnarreader.Settings{}
	for _, path := range paths {
		f, err := source.Fingerprint(t.Context(), path, filepath.Base(path), testkit.Memory{})
		if err != nil {
			t.Fatal(err)
		}
		s.Path.List = append(s.Path.List, f)
	}
	for _, column := range columns {
		name, typ, declared := strings.Cut(column, ": ")
		if declared {
			entry := ops.Entry[vec.Type]{Name: name}
			if err := entry.Value.UnmarshalText([]byte(typ)); err != nil {
				t.Fatal(err)
			}
			s.Types = append(s.Types, entry)
		}
		s.Columns = append(s.Columns, ops.Column{Name: name})
	}
	return s
}

// Remarks is what a reader says beside its problems while it is bound.
type Remarks struct{ Revisions, Warnings []string }

// Remarks binds sound settings.
func (r Reader) Remarks(t testing.TB, s *columnarreader.Settings, m testkit.Memory) Remarks {
	t.Helper()
	_, remarks, err := r.bind(s, m)
	if err != nil {
		t.Fatal(err)
	}
	return remarks
}

// Bind returns the step, if there is one, and the problems.
func (r Reader) Bind(s *columnarreader.Settings, m testkit.Memory) (step ops.Step, problems error) {
	step, _, problems = r.bind(s, m)
	return step, problems
}

func (r Reader) bind(s *columnarreader.Settings, m testkit.Memory) (step ops.Step, remarks Remarks, problems error) {
	steps := columnarreader.Bind(r.Format, &ops.Binder{
		Context: context.Background(), Memory: m,
		Report:          func(_ ops.Line, problem error) { problems = errors.Join(problems, problem) },
		DependOnFolders: func(string, []byte) {},
		Revise:          func(revision string) { remarks.Revisions = append(remarks.Revisions, revision) },
		Warn:            func(message string) { remarks.Warnings = append(remarks.Warnings, message) },
	}, *s)
	if len(steps) > 0 {
		step = steps[0]
	}
	return step, remarks, problems
}

// MustBind is Bind for sound settings.
func (r Reader) MustBind(t testing.TB, s *columnarreader.Settings) ops.Step {
	t.Helper()
	step, err := r.Bind(s, testkit.Memory{})
	if err != nil {
		t.Fatal(err)
	}
	return step
}

// host passes batches to a function.
type host struct {
	ops.Unchanging
	take func(b *vec.Batch)
}

func (host) Index() int                 { return 0 }
func (host) Wake()                      {}
func (h host) Emit(_ int, b *vec.Batch) { h.take(b) }

// Drive runs a step, and passes on its batches.
func Drive(step ops.Step, env ops.Env, emit func(b *vec.Batch)) error {
	if env.Wanted == nil {
		env.Wanted = []vec.Columns{step.Outputs[0].Schema.All()}
	}
	env.Context = context.Background()
	factory := step.Start(env)
	var workers errgroup.Group
	for range max(1, env.Workers) {
		workers.Go(func() error {
			p := factory(host{take: emit})
			defer p.Close()
			for {
				if state, err := p.Resume(); err != nil || state != ops.More {
					return err
				}
			}
		})
	}
	return workers.Wait()
}

// Result is all that a run emitted, in order. It is looked at only after the run, so a reused buffer would show.
type Result struct {
	Schema  vec.Schema
	Batches []*vec.Batch
	Rows    int
}

// Run runs a step, and checks the batches' spans, sizes and types.
func Run(step ops.Step, env ops.Env) (Result, error) {
	r := Result{Schema: step.Outputs[0].Schema}
	var mu sync.Mutex
	err := Drive(step, env, func(b *vec.Batch) {
		mu.Lock()
		defer mu.Unlock()
		r.Batches, r.Rows = append(r.Batches, b), r.Rows+b.Rows
	})
	if err != nil {
		return r, err
	}
	slices.SortFunc(r.Batches, func(a, b *vec.Batch) int { return a.Span.From.Compare(b.Span.From) })
	var at vec.Position
	for _, b := range r.Batches {
		if b.Span.From.Compare(at) != 0 || b.Rows > env.BatchRows {
			return r, fmt.Errorf("%d rows at %v follow %v", b.Rows, b.Span, at)
		}
		for i, v := range b.Cols {
			if v != nil && (v.Len != b.Rows || v.Type != r.Schema[i].Type) {
				return r, fmt.Errorf("column %d has %d rows of %s in a batch of %d", i, v.Len, v.Type, b.Rows)
			}
		}
		at = b.Span.To
	}
	if at.Compare(vec.End) != 0 {
		return r, fmt.Errorf("the spans end at %v", at)
	}
	return r, nil
}

// Read binds and runs with small batches on several workers.
func (r Reader) Read(t testing.TB, paths []string, columns ...string) (Result, error) {
	t.Helper()
	step, err := r.Bind(Settings(t, paths, columns...), testkit.Memory{})
	if err != nil {
		return Result{}, err
	}
	return Run(step, ops.Env{Workers: 3, BatchRows: 100})
}

// MustRead is Read for sound files.
func (r Reader) MustRead(t testing.TB, paths []string, columns ...string) Result {
	t.Helper()
	result, err := r.Read(t, paths, columns...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Column spells each cell of a column.
func (r Result) Column(i int) []string {
	var cells []string
	for _, b := range r.Batches {
		for row := range b.Rows {
			cells = append(cells, b.Cols[i].String(row))
		}
	}
	return cells
}

// Expect compares a small result with one "name type: cell, cell" for each column.
func (r Result) Expect(t testing.TB, want ...string) {
	t.Helper()
	var got []string
	for i, f := range r.Schema {
		got = append(got, fmt.Sprintf("%s %s: %s", f.Name, f.Type, strings.Join(r.Column(i), ", ")))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// ExpectError checks that an error has every part.
func ExpectError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
