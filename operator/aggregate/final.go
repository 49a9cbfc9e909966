package aggregate

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

func (a *aggregate) startFinal(env operator.Env) operator.Factory {
	return func(host operator.Host) operator.Processor {
		return &final{aggregate: a, host: host, batchRows: env.BatchRows, groups: a.newGrouped()}
	}
}

type final struct {
	operator.Base
	*aggregate
	host      operator.Host
	batchRows int
	groups    *grouped
	emitted   int
}

func (f *final) Push(_ int, batch *vec.Batch) (operator.State, error) {
	g := f.groups
	all, err := g.assign(batch.Cols[:len(f.groupBy)], batch.Rows)
	if err != nil {
		return operator.Ready, err
	}
	for i, c := range f.calls {
		ids, cols := withoutNulls(all, batch.Cols[c.first:c.last]...)
		if !c.Distinct {
			g.accumulators[i].merge(ids, cols)
			continue
		}
		before := g.distinct[i].Len
		if err := g.note(i, ids, cols[0]); err != nil {
			return operator.Ready, err
		}
		g.accumulators[i].add(g.noted(i, before, g.distinct[i].Len))
	}
	return operator.Ready, nil
}

func (f *final) End(int) (state operator.State, err error) {
	if len(f.groupBy) == 0 {
		_, err = f.groups.assign(nil, 1) // the one group exists even if no row came
	}
	return operator.More, err
}

func (f *final) Resume() (operator.State, error) {
	from, to := f.emitted, min(f.emitted+f.batchRows, f.groups.Len)
	if f.emitted = to; from == to {
		return operator.Ready, nil
	}
	totals := &vec.Batch{Cols: f.groups.keys(from, to), Rows: to - from}
	for _, acc := range f.groups.accumulators {
		total, err := acc.result(from, to)
		if err != nil {
			return operator.Ready, err
		}
		totals.Cols = append(totals.Cols, total)
	}
	out := &vec.Batch{Cols: f.groups.keys(from, to), Rows: to - from}
	for _, result := range f.results {
		values, err := result.Eval(totals)
		if err != nil {
			return operator.Ready, fmt.Errorf("column %s: %w", f.out[len(out.Cols)].Name, err)
		}
		out.Cols = append(out.Cols, values)
	}
	f.host.Emit(0, out)
	return operator.More, nil
}
