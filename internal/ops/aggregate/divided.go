package aggregate

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds the final step of an aggregate that has no keys, and one call with DISTINCT. One worker would have to tell
// all of that call's values apart. Instead they are divided by their hashes, and the first worker merges what each has found.

// dividingColumn returns the column between the steps that has those values, if the aggregate is such.
func (g *grouper) dividingColumn() (column int, ok bool) {
	others := slices.DeleteFunc(slices.Clone(g.calls), call.merges)
	if len(g.keys) > 0 || len(others) != 1 || others[0].Holistic() {
		return 0, false
	}
	return others[0].first, true
}

func (g *grouper) startDivided(env ops.Env) ops.Factory {
	rounds := make([]*round, env.Workers)
	return ops.Sequential(func(t *ops.Task) error {
		r := g.newRound(t)
		rounds[t.Index()] = r
		var ids []int32
		if err := t.Read(func(b *vec.Batch) error {
			ids = vec.Grow(ids, b.Rows)
			return r.Add(b, ids, 1)
		}); err != nil {
			return err
		}
		if err := r.complete(1); err != nil {
			return err
		}
		if err := t.Meet(nil); err != nil || t.Index() > 0 {
			return err
		}
		for _, other := range rounds[1:] {
			for i, acc := range r.accumulators {
				acc.Merge(accumulate.WithoutNulls([]int32{0}, other.accumulators[i].State(0, 1)...))
			}
		}
		return r.emit(&vec.Batch{}, 1)
	})(env)
}
