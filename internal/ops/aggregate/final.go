package aggregate

import (
	"iter"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/exec/grouping"
	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

func (g *grouper) runFinal(t *ops.Task) error {
	table := grouping.New(t.Space, t.Pause, g.between, g.keyColumns, func() grouping.Fold { return g.newRound(t) })
	if err := t.Read(table.Add); err != nil {
		return err
	}
	return table.Finish()
}

// round is what a final worker has gathered for the groups that it holds at one time.
type round struct {
	*grouper
	task       *ops.Task
	collectors []accumulate.Collector
	// accumulators has, for each call that is not holistic, what its collector adds to.
	accumulators []accumulate.Accumulator
}

func (g *grouper) newRound(t *ops.Task) *round {
	r := &round{grouper: g, task: t, accumulators: make([]accumulate.Accumulator, len(g.calls))}
	for i, c := range g.calls {
		if c.Holistic() {
			r.collectors = append(r.collectors, c.Collector(t.Space, t.Pause))
			continue
		}
		r.accumulators[i] = c.Accumulator()
		r.collectors = append(r.collectors, accumulate.Collecting(r.accumulators[i]))
		if c.Distinct {
			r.collectors[i] = c.Deduplicating(r.collectors[i], len(g.keys) > 0, t.Space, t.Pause)
		}
	}
	return r
}

func (r *round) Add(b *vec.Batch, all []int32, groups int) error {
	for i, c := range r.calls {
		r.collectors[i].Grow(groups)
		if state := b.Cols[c.first+1 : c.last]; c.merges() && !state[0].IsBlank() {
			r.accumulators[i].Merge(accumulate.WithoutNulls(all, state...))
		}
		if values := b.Cols[c.first]; !values.IsBlank() {
			if err := r.collectors[i].Add(accumulate.WithoutNulls(all, values)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *round) Size() (size int) {
	for _, c := range r.collectors {
		size += c.Size()
	}
	return size
}

func (r *round) Finish(groups *hashtable.Groups) error {
	count := max(groups.Len, vec.Bit(len(r.keys) == 0)) // without keys, the one group exists even if no row came
	for _, c := range r.collectors {
		defer c.Close()
	}
	if err := r.complete(count); err != nil {
		return err
	}
	return r.emit(&vec.Batch{Cols: groups.Keys}, count)
}

// complete ends the collecting, for so many groups.
func (r *round) complete(count int) error {
	for _, c := range r.collectors {
		c.Grow(count)
		if err := c.Finish(); err != nil {
			return err
		}
	}
	return nil
}

func (r *round) emit(keys *vec.Batch, count int) error {
	for from, to := range r.stretches(count, min(r.task.BatchRows, vec.RowsIn(vec.BatchBytes, count, keys.Size()+r.Size()/2))) {
		totals := keys.Slice(from, to)
		for _, c := range r.collectors {
			total, err := c.Result(from, to)
			if err != nil {
				return err
			}
			totals.Cols = append(totals.Cols, total)
		}
		if err := expr.InPieces(totals, r.send); err != nil {
			return err
		}
	}
	return nil
}

// stretches cuts the groups into batches of at most so many, and of fewer where holistic calls have large results.
func (r *round) stretches(count, most int) iter.Seq2[int, int] {
	if !slices.ContainsFunc(r.calls, call.Holistic) {
		return vec.Stretches(count, most)
	}
	weights := make([]int, count)
	for _, c := range r.collectors {
		c.Weigh(weights)
	}
	return vec.Cuts(weights, most)
}

func (r *round) send(totals *vec.Batch) error {
	out, err := r.finish(totals)
	if err != nil {
		return err
	}
	return r.task.Send(0, out)
}
