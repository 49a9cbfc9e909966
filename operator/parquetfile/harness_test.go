package parquetfile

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

	"github.com/reprise-flow/reprise/internal/source"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

type memory = testkit.Memory

func settingsFor(t testing.TB, paths []string, columns ...string) *readSettings {
	t.Helper()
	s := Read.New().(*readSettings)
	for _, path := range paths {
		f, err := source.Fingerprint(t.Context(), path, filepath.Base(path), memory{})
		if err != nil {
			t.Fatal(err)
		}
		s.Path.List = append(s.Path.List, f)
	}
	for _, name := range columns {
		s.Columns = append(s.Columns, operator.Column{Name: name})
	}
	return s
}

func bind(s *readSettings, m memory) (step operator.Step, problems error) {
	steps := s.Bind(&operator.Binder{
		Context: context.Background(), Memory: m,
		Report: func(_ operator.Line, problem error) { problems = errors.Join(problems, problem) },
	})
	if len(steps) > 0 {
		step = steps[0]
	}
	return step, problems
}

func mustBind(t testing.TB, s *readSettings) operator.Step {
	t.Helper()
	step, err := bind(s, memory{})
	if err != nil {
		t.Fatal(err)
	}
	return step
}

// host passes batches to a function.
type host func(b *vec.Batch)

func (host) Index() int                 { return 0 }
func (host) Wake()                      {}
func (h host) Emit(_ int, b *vec.Batch) { h(b) }

func drive(step operator.Step, env operator.Env, emit host) error {
	if env.Wanted == nil {
		env.Wanted = []vec.Columns{step.Outputs[0].Schema.All()}
	}
	factory := step.Start(env)
	var workers errgroup.Group
	for range max(1, env.Workers) {
		workers.Go(func() error {
			p := factory(emit)
			defer p.Close()
			for {
				if state, err := p.Resume(); err != nil || state != operator.More {
					return err
				}
			}
		})
	}
	return workers.Wait()
}

// result is all that a run emitted, in order. It is looked at only after the run, so a reused buffer would show.
type result struct {
	schema  vec.Schema
	batches []*vec.Batch
	rows    int
}

func run(step operator.Step, env operator.Env) (result, error) {
	r := result{schema: step.Outputs[0].Schema}
	var mu sync.Mutex
	err := drive(step, env, func(b *vec.Batch) {
		mu.Lock()
		defer mu.Unlock()
		r.batches, r.rows = append(r.batches, b), r.rows+b.Rows
	})
	if err != nil {
		return r, err
	}
	slices.SortFunc(r.batches, func(a, b *vec.Batch) int { return a.Span.From.Compare(b.Span.From) })
	var at vec.Position
	for _, b := range r.batches {
		if b.Span.From.Compare(at) != 0 || b.Rows > env.BatchRows {
			return r, fmt.Errorf("%d rows at %v follow %v", b.Rows, b.Span, at)
		}
		for i, v := range b.Cols {
			if v != nil && (v.Len != b.Rows || v.Type != r.schema[i].Type) {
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

// read binds and runs with small batches on several workers.
func read(t testing.TB, paths []string, columns ...string) (result, error) {
	t.Helper()
	step, err := bind(settingsFor(t, paths, columns...), memory{})
	if err != nil {
		return result{}, err
	}
	return run(step, operator.Env{Workers: 3, BatchRows: 100})
}

func mustRead(t testing.TB, paths []string, columns ...string) result {
	t.Helper()
	r, err := read(t, paths, columns...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r result) column(i int) []string {
	var cells []string
	for _, b := range r.batches {
		for row := range b.Rows {
			cells = append(cells, b.Cols[i].String(row))
		}
	}
	return cells
}

// expect compares a small result with one "name type: cell, cell" for each column.
func (r result) expect(t testing.TB, want ...string) {
	t.Helper()
	var got []string
	for i, f := range r.schema {
		got = append(got, fmt.Sprintf("%s %s: %s", f.Name, f.Type, strings.Join(r.column(i), ", ")))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func expectError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
