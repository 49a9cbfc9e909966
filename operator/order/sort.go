package order

import (
	"github.com/reprise-flow/reprise/internal/expr"
	"github.com/reprise-flow/reprise/internal/rowsort"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// Sort orders rows by expressions. Its workers share the rows, and each sorts whole ranges of keys.
var Sort = operator.Definition{
	Type: "sort", Version: 1, Arity: operator.OneInput, Outputs: operator.Out,
	New: func() operator.Settings { return &sortSettings{} },
}

type sortSettings struct {
	By []operator.SortKey `setting:"by,required"`
}

func (s *sortSettings) Bind(b *operator.Binder) []operator.Step {
	schema := b.Inputs[0].Schema
	if len(s.By) == 0 {
		b.Errorf(b.Lines["by"], "by is empty")
	}
	values := make([]*expr.Bound, len(s.By))
	for i, key := range s.By {
		values[i] = b.Expr(schema, operator.Expr{Tree: key.Tree, Line: key.Line})
		if values[i] != nil && values[i].Constant() {
			b.Errorf(key.Line, "%s is the same for every row, so it sorts nothing; name a column", key.Tree)
		}
	}
	return []operator.Step{{
		Inputs: operator.In(), Together: true,
		Outputs: []operator.Output{{Port: "out", Table: operator.Table{Schema: schema, Ordered: true}, Blocking: true}},
		Start: func(env operator.Env) operator.Factory {
			shared := newSorting(env, schema)
			return func(host operator.Host) operator.Processor {
				return shared.worker(host, func(batch *vec.Batch) error {
					keys := make([]rowsort.Key, len(values))
					for i, value := range values {
						v, err := value.Eval(batch)
						if err != nil {
							return err
						}
						keys[i] = rowsort.Key{Values: v, Descending: s.By[i].Descending, NullsFirst: s.By[i].NullsFirst}
					}
					shared.Add(batch, keys)
					return nil
				})
			}
		},
	}}
}

// sorting is what the workers of one sort share.
type sorting struct {
	*rowsort.Sorter
	env              operator.Env
	schema           vec.Schema
	added, scattered operator.Barrier
	output           operator.Factory
}

func newSorting(env operator.Env, schema vec.Schema) *sorting {
	return &sorting{Sorter: rowsort.New(schema, env.Workers), env: env, schema: schema}
}

// plan makes each range a unit of the output.
func (s *sorting) plan() {
	s.output = operator.Scan(s.env, s.schema, s.Plan(), func(unit int) (operator.Unit, error) {
		refs := s.Range(unit)
		return operator.Stretch(0, int64(len(refs)), s.env.BatchRows, func(from, to int64) *vec.Batch {
			return s.Rows(refs[from:to], s.env.Wanted[0])
		}), nil
	})
}

func (s *sorting) worker(host operator.Host, add func(*vec.Batch) error) operator.Processor {
	return &sortWorker{shared: s, host: host, add: add}
}

// sortWorker adds its input, scatters batches once all workers have added theirs, and emits ranges once all are scattered.
type sortWorker struct {
	operator.Base
	shared *sorting
	host   operator.Host
	add    func(*vec.Batch) error
	output operator.Processor
}

func (w *sortWorker) Push(_ int, batch *vec.Batch) (operator.State, error) {
	return operator.Ready, w.add(batch)
}

func (w *sortWorker) End(int) (operator.State, error) { return operator.More, nil }

func (w *sortWorker) Resume() (operator.State, error) {
	switch s := w.shared; {
	case w.output != nil:
		return w.output.Resume()
	case !s.added.Pass(w.host, s.env.Workers, s.plan):
		return operator.Waiting, nil
	case s.Scatter(w.host.Index()):
	case !s.scattered.Pass(w.host, s.env.Workers, nil):
		return operator.Waiting, nil
	default:
		w.output = s.output(w.host)
	}
	return operator.More, nil
}
