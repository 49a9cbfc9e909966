package csvfile

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-flow/reprise/internal/source"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

type memory = testkit.Memory

// binder joins its problems, each after its line, into the error that it returns a pointer to.
func binder(ctx context.Context, m memory) (*operator.Binder, *error) {
	var problems error
	return &operator.Binder{
		Context: ctx, Memory: m,
		Lines:  map[string]operator.Line{"delimiter": 11, "skip": 12, "decimal": 13, "encoding": 14},
		Report: func(at operator.Line, err error) { problems = errors.Join(problems, fmt.Errorf("@%d %w", at, err)) },
	}, &problems
}

type host struct{ batches []*vec.Batch }

func (*host) Index() int                 { return 0 }
func (*host) Wake()                      {}
func (h *host) Emit(_ int, b *vec.Batch) { h.batches = append(h.batches, b) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

// reading returns the default settings for some files.
func reading(t testing.TB, paths ...string) *readSettings {
	t.Helper()
	s := Read.New().(*readSettings)
	s.Path.Line = 10
	for _, path := range paths {
		f, err := source.Fingerprint(t.Context(), path, filepath.Base(path), memory{})
		must(t, err)
		s.Path.List = append(s.Path.List, f)
	}
	return s
}

// holding is reading for new files, named 1.csv and so on.
func holding(t testing.TB, contents ...string) *readSettings {
	t.Helper()
	dir, paths := t.TempDir(), make([]string, len(contents))
	for i, content := range contents {
		paths[i] = filepath.Join(dir, fmt.Sprintf("%d.csv", i+1))
		must(t, os.WriteFile(paths[i], []byte(content), 0o600))
	}
	return reading(t, paths...)
}

// config is what must not change the rows.
type config struct{ workers, batchRows, partSize int }

var usual = config{workers: 1, batchRows: 8192}

func (c config) bind(ctx context.Context, s *readSettings, m memory) (operator.Step, error) {
	b, problems := binder(ctx, m)
	if o, ok := s.options(b); ok {
		o.PartSize = c.partSize
		if steps := s.bindWith(b, o); len(steps) > 0 {
			return steps[0], *problems
		}
	}
	return operator.Step{}, *problems
}

// run returns a step's batches in order, having checked that they tile it.
func (c config) run(t testing.TB, step operator.Step, wanted vec.Columns) ([]*vec.Batch, error) {
	t.Helper()
	factory := step.Start(operator.Env{Workers: c.workers, BatchRows: c.batchRows, Wanted: []vec.Columns{wanted}})
	hosts, failures := make([]host, c.workers), make([]error, c.workers)
	var group sync.WaitGroup
	for i := range hosts {
		group.Go(func() {
			p := factory(&hosts[i])
			defer p.Close()
			for state := operator.More; state == operator.More && failures[i] == nil; {
				state, failures[i] = p.Resume()
			}
		})
	}
	group.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	var batches []*vec.Batch
	for _, h := range hosts {
		batches = append(batches, h.batches...)
	}
	slices.SortFunc(batches, func(a, b *vec.Batch) int { return a.Span.From.Compare(b.Span.From) })
	var at vec.Position
	for _, b := range batches {
		if b.Span.From.Compare(at) != 0 || b.Rows > c.batchRows {
			t.Fatalf("a batch of %d rows at %v follows %v", b.Rows, b.Span, at)
		}
		at = b.Span.To
	}
	if at.Compare(vec.End) != 0 {
		t.Fatalf("the batches end at %v", at)
	}
	return batches, nil
}

type result struct {
	schema vec.Schema
	*vec.Batch
}

func (c config) read(t testing.TB, s *readSettings) (result, error) {
	t.Helper()
	step, err := c.bind(t.Context(), s, memory{})
	if err != nil {
		return result{}, err
	}
	schema := step.Outputs[0].Schema
	batches, err := c.run(t, step, schema.All())
	r := result{schema, vec.Empty(schema, schema.All())}
	for _, b := range batches {
		r.Append(b)
	}
	return r, err
}

// String gives the schema and then the rows, such as `a int, b text / 1 "x" / NULL ""`.
func (r result) String() string {
	var fields []string
	for _, f := range r.schema {
		fields = append(fields, f.Name+" "+f.Type.String())
	}
	lines := []string{strings.Join(fields, ", ")}
	for row := range r.Rows {
		var cells []string
		for _, col := range r.Cols {
			if col.Type == vec.Text && !col.IsNull(row) {
				cells = append(cells, strconv.Quote(col.String(row)))
			} else {
				cells = append(cells, col.String(row))
			}
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, " / ")
}

var configs = []config{usual, {workers: 3, batchRows: 2, partSize: 7}}

func wantTable(t *testing.T, s *readSettings, want string) {
	t.Helper()
	for _, c := range configs {
		got, err := c.read(t, s)
		must(t, err)
		if got.String() != want {
			t.Fatalf("with %+v\n got %.2000s\nwant %.2000s", c, got, want)
		}
	}
}

func wantRefusal(t *testing.T, s *readSettings, parts ...string) {
	t.Helper()
	for _, c := range configs {
		_, err := c.read(t, s)
		wantError(t, err, parts...)
	}
}

// setting changes a reader's settings.
type setting func(*readSettings)

func with(s *readSettings, change setting) *readSettings {
	if change != nil {
		change(s)
	}
	return s
}

func typed(name string, t vec.Type) setting {
	return func(s *readSettings) {
		s.Types = append(s.Types, operator.Entry[vec.Type]{Name: name, Value: t, Line: 20})
	}
}

func format(name, pattern string) setting {
	return func(s *readSettings) {
		s.Formats = append(s.Formats, operator.Entry[string]{Name: name, Value: pattern, Line: 21})
	}
}

func decimal(mark string) setting   { return func(s *readSettings) { s.Decimal = &mark } }
func delimiter(text string) setting { return func(s *readSettings) { s.Delimiter = &text } }
func encoded(name string) setting   { return func(s *readSettings) { s.Encoding = name } }
func skip(lines int64) setting      { return func(s *readSettings) { s.Skip = &lines } }
func noHeader(s *readSettings)      { s.Header = false }

func packed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}
