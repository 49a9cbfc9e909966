package texttest

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

type host struct {
	ops.Unchanging
	batches []*vec.Batch
}

func (*host) Index() int                 { return 0 }
func (*host) Wake()                      {}
func (h *host) Emit(_ int, b *vec.Batch) { h.batches = append(h.batches, b) }

// Run returns a step's batches in order, having checked that they tile it.
func Run(t testing.TB, step ops.Step, workers, batchRows int, wanted vec.Columns) ([]*vec.Batch, error) {
	t.Helper()
	space := testkit.Space(t, 1<<30, workers)
	factory := step.Start(ops.Env{Context: context.Background(), Workers: workers, BatchRows: batchRows, Wanted: []vec.Columns{wanted}, Space: space})
	hosts, failures := make([]host, workers), make([]error, workers)
	var group sync.WaitGroup
	for i := range hosts {
		group.Go(func() {
			p := factory(&hosts[i])
			defer p.Close()
			for state := ops.More; state == ops.More && failures[i] == nil; {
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
		if b.Span.From.Compare(at) != 0 || b.Rows > batchRows {
			t.Fatalf("a batch of %d rows at %v follows %v", b.Rows, b.Span, at)
		}
		at = b.Span.To
	}
	if at.Compare(vec.End) != 0 {
		t.Fatalf("the batches end at %v", at)
	}
	return batches, nil
}

// Table is all the rows of a step.
type Table struct {
	Schema vec.Schema
	*vec.Batch
}

// Read runs a step for all of its columns.
func Read(t testing.TB, step ops.Step, workers, batchRows int) (Table, error) {
	t.Helper()
	schema := step.Outputs[0].Schema
	batches, err := Run(t, step, workers, batchRows, schema.All())
	r := Table{schema, vec.Empty(schema, schema.All())}
	for _, b := range batches {
		r.Append(b)
	}
	return r, err
}

// ReadSlice runs a step for one of its slices.
func ReadSlice(t testing.TB, step ops.Step, slice int) Table {
	t.Helper()
	schema := step.Outputs[0].Schema
	env := ops.Env{Context: t.Context(), Workers: 1, BatchRows: 100, Wanted: []vec.Columns{schema.All()}, Slices: make([]bool, len(step.Slices))}
	env.Slices[slice] = true
	var h host
	p := step.Start(env)(&h)
	defer p.Close()
	Settle(t, p)(ops.More, nil)
	r := Table{schema, vec.Empty(schema, schema.All())}
	for _, b := range h.batches {
		r.Append(b)
	}
	return r
}

// String gives the schema and then the rows, such as `a int, b text / 1 "x" / NULL ""`.
func (r Table) String() string {
	var fields []string
	for _, f := range r.Schema {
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

// StartWriter binds a writer and returns its one worker.
func StartWriter(t testing.TB, s ops.Settings, schema vec.Schema) (ops.Processor, error) {
	b, problems := Binder(t.Context(), nil)
	b.Inputs = []ops.Table{{Schema: schema, Ordered: true}}
	return s.Bind(b)[0].Start(ops.Env{Context: t.Context(), Workers: 1, Space: testkit.Space(t, 1<<20, 1), Untouched: func() {}})(&host{}), *problems
}

// Settle returns a function that takes the outcome of a call, and resumes the processor until it wants input or has ended.
func Settle(t testing.TB, p ops.Processor) func(ops.State, error) {
	return func(state ops.State, err error) {
		t.Helper()
		for err == nil && (state == ops.More || state == ops.Waiting) {
			runtime.Gosched()
			state, err = p.Resume()
		}
		Must(t, err)
	}
}

// Write sends a table to a writer in three batches, the first one last.
func Write(t testing.TB, s ops.Settings, r Table) {
	t.Helper()
	p, err := StartWriter(t, s, r.Schema)
	Must(t, err)
	defer p.Close()
	for _, i := range []int{2, 1, 0} {
		b := r.Slice(r.Rows*i/3, r.Rows*(i+1)/3)
		b.Span = vec.Whole().Part(i, i == 2)
		Settle(t, p)(p.Push(0, b))
	}
	Settle(t, p)(p.End(0))
}
