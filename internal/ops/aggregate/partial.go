package aggregate

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// flushAt is how many groups and distinct values a partial worker holds before it passes them on. It keeps the
	// tables in the processor's cache, so settled groups, which stay there anyway, do not count. flushBytes does the same for long keys.
	flushAt    = 32 << 10
	flushBytes = 16 << 20
	// skipRows is how many rows bypass the table after one in which nearly every row was its own group.
	skipRows = 32 * flushAt
)

type partial struct {
	*grouper
	*ops.Task
	claim *spill.Claim
	// condenses is false if every row must reach the final step.
	condenses bool

	groups *hashtable.Groups
	// For each call there is either its accumulator, or the pairs of a group and a value that it has seen.
	accumulators []accumulate.Accumulator
	pairs        []*hashtable.Groups
	// absorbed counts the rows in groups, and skip the rows that are still to bypass it.
	absorbed, skip int
}

func (g *grouper) runPartial(t *ops.Task, inputs int) error {
	p := &partial{grouper: g, Task: t, claim: t.Space.Claim()}
	p.condenses = !slices.ContainsFunc(g.calls, func(c call) bool { return c.Holistic() && !c.Distinct })
	p.reset()
	for range inputs {
		if err := t.ReadInPieces(p.take); err != nil {
			return err
		}
	}
	return p.flush()
}

func (p *partial) reset() {
	p.absorbed = 0
	if p.groups != nil && p.groups.Len >= flushAt {
		p.groups.Clear() // it filled within the budget, and will again
	} else {
		p.groups = hashtable.NewGroups(p.keys.Types())
	}
	p.accumulators = make([]accumulate.Accumulator, len(p.calls))
	p.pairs = make([]*hashtable.Groups, len(p.calls))
	for i, c := range p.calls {
		if c.merges() {
			p.accumulators[i] = c.Accumulator()
		} else {
			p.pairs[i] = hashtable.NewGroups([]vec.Type{vec.Int, c.Takes})
		}
	}
	p.claim.Release()
}

func (p *partial) take(batch *vec.Batch) error {
	if batch.Rows == 0 {
		return nil
	}
	keys, values, err := p.prepare(p.Input(), batch)
	switch {
	case err != nil:
		return err
	case p.skip > 0 || !p.condenses:
		return p.bypass(keys, values, batch.Rows)
	}
	return p.absorb(keys, values, batch.Rows)
}

func (p *partial) absorb(keys, values []*vec.Vector, rows int) error {
	all, err := p.groups.Assign(keys, rows)
	if err != nil {
		return err
	}
	held, size := p.groups.Len, p.groups.Size()
	if p.groups.Settled() {
		held = 0
	}
	for i, acc := range p.accumulators {
		ids, cols := accumulate.WithoutNulls(all, values[i])
		if acc != nil {
			acc.Grow(p.groups.Len)
			acc.Add(ids, cols[0])
			size += acc.Size()
			continue
		}
		if _, err := p.pairs[i].Assign([]*vec.Vector{accumulate.IDs(ids), cols[0]}, len(ids)); err != nil {
			return err
		}
		held = held + p.pairs[i].Len
		size = size + p.pairs[i].Size()
	}
	p.absorbed += rows
	if p.claim.Fit(size) && held < flushAt && size < flushBytes {
		return nil
	}
	if p.groups.Len > p.absorbed*9/10 {
		p.skip = skipRows
	}
	return p.flush()
}

// bypass makes each row a group of its own, without hashing.
func (p *partial) bypass(keys, values []*vec.Vector, rows int) error {
	out, all := p.begin(keys, rows), vec.Sequence(nil, rows)
	for i, c := range p.calls {
		if !c.merges() {
			out.Cols[c.first] = values[i]
			continue
		}
		acc := c.Accumulator()
		ids, cols := accumulate.WithoutNulls(all, values[i])
		acc.Grow(rows)
		acc.Add(ids, cols[0])
		copy(out.Cols[c.first:], acc.State(0, rows))
	}
	p.skip -= rows
	p.emit(out)
	return nil
}

func (p *partial) flush() error {
	defer p.reset()
	keys := &vec.Batch{Cols: p.groups.Keys}
	for from, to := range vec.Stretches(p.groups.Len, p.BatchRows) {
		out := p.begin(keys.Slice(from, to).Cols, to-from)
		for i, acc := range p.accumulators {
			if acc != nil {
				copy(out.Cols[p.calls[i].first:], acc.State(from, to))
			}
		}
		p.emit(out)
		if err := p.Pause(); err != nil {
			return err
		}
	}
	for i, pairs := range p.pairs {
		if pairs != nil {
			if err := p.flushPairs(keys, pairs, p.calls[i].first); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *partial) flushPairs(keys *vec.Batch, pairs *hashtable.Groups, column int) error {
	ids := make([]int32, pairs.Len)
	weights := make([]int, pairs.Len)
	for i, id := range pairs.Keys[0].Ints {
		ids[i] = int32(id)
	}
	keys.Weigh(weights, ids)
	for from, to := range vec.Cuts(weights, p.BatchRows) {
		out := p.begin(keys.Gather(ids[from:to]).Cols, to-from)
		out.Cols[column] = pairs.Keys[1].Slice(from, to)
		p.emit(out)
		if err := p.Pause(); err != nil {
			return err
		}
	}
	return nil
}

// begin returns a batch with these keys, for emit.
func (p *partial) begin(keys []*vec.Vector, rows int) *vec.Batch {
	out := &vec.Batch{Cols: make([]*vec.Vector, len(p.between)), Rows: rows}
	copy(out.Cols, keys)
	return out
}

// emit makes null the columns that a batch lacks.
func (p *partial) emit(out *vec.Batch) {
	for c, f := range p.between {
		if out.Cols[c] == nil {
			out.Cols[c] = vec.AllNull(f.Type, out.Rows)
		}
	}
	p.Emit(0, out)
}
