package window

import (
	"fmt"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// bind returns the steps of a window whose columns are called c0, c1 and so on.
func bind(t testing.TB, in ops.Table, partitionBy, orderBy, columns []string) []ops.Step {
	var s settings
	for _, name := range partitionBy {
		s.PartitionBy = append(s.PartitionBy, ops.Column{Name: name})
	}
	for _, key := range orderBy {
		s.OrderBy = append(s.OrderBy, ops.SortKey{Order: must(expr.ParseOrder(key))})
	}
	for i, text := range columns {
		s.Columns = append(s.Columns, ops.Entry[ops.Expr]{Name: fmt.Sprint("c", i), Value: ops.Expr{Tree: must(expr.Parse(text))}})
	}
	return s.Bind(&ops.Binder{Inputs: []ops.Table{in}, Report: func(_ ops.Line, problem error) { t.Fatal(problem) }})
}

// driver runs steps one after another. Their workers take turns on one goroutine.
type driver struct {
	space     *spill.Space
	batchRows int
	// workers is 1 if it is not set.
	workers int
	// paused, unless it is nil, is called after each piece of work.
	paused func()
	out    []*vec.Batch
}

type host struct {
	ops.Unchanging
	*driver
	index int
}

func (h host) Index() int               { return h.index }
func (h host) Wake()                    {}
func (h host) Emit(_ int, b *vec.Batch) { h.out = append(h.out, b) }

// run returns the batches of the last step, in their order.
func (d *driver) run(steps []ops.Step, in []*vec.Batch) (_ []*vec.Batch, err error) {
	for _, step := range steps {
		if err := d.runStep(step, in); err != nil {
			return nil, err
		}
		in, d.out = d.out, nil
	}
	slices.SortStableFunc(in, func(a, b *vec.Batch) int { return a.Span.From.Compare(b.Span.From) })
	return in, nil
}

func (d *driver) runStep(step ops.Step, in []*vec.Batch) (err error) {
	env := ops.Env{Workers: max(d.workers, 1), BatchRows: d.batchRows, Wanted: []vec.Columns{step.Outputs[0].Schema.All()}, Space: d.space}
	factory := step.Start(env)
	workers, states, ended := make([]ops.Processor, env.Workers), make([]ops.State, env.Workers), make([]bool, env.Workers)
	for i := range workers {
		workers[i] = factory(host{driver: d, index: i})
		defer workers[i].Close()
	}
	for turn, done := 0, 0; done < len(workers) && err == nil; turn++ {
		i := turn % len(workers)
		switch {
		case states[i] != ops.Ready:
			states[i], err = workers[i].Resume()
		case len(in) > 0:
			states[i], err = workers[i].Push(0, in[0])
			in = in[1:]
		case !ended[i]:
			ended[i] = true
			states[i], err = workers[i].End(0)
		default:
			continue
		}
		done += vec.Bit(ended[i] && states[i] == ops.Ready)
		if d.paused != nil {
			d.paused()
		}
	}
	return err
}

// cut divides rows into batches, which have spans if they are ordered.
func cut(all *vec.Batch, rows int, ordered bool) (batches []*vec.Batch) {
	for from, to := range vec.Stretches(all.Rows, rows) {
		b := all.Slice(from, to)
		if ordered {
			b.Span = vec.Whole().Part(len(batches), to == all.Rows)
		}
		batches = append(batches, b)
	}
	return batches
}
