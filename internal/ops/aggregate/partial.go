package aggregate

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/condense"
	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// flushAt is how many groups and distinct values a partial worker holds before it passes them on. It keeps the
	// tables in the processor's cache, so settled groups, which stay there anyway, do not count. flushBytes does the same for long keys.
	flushAt    = 128 << 10
	flushBytes = 16 << 20
	// skipFactor is how many rows bypass the table, for each that it took, after it has failed to halve their number.
	skipFactor = 32
)

// partial is the condense.Summary of an operator's first step.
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
	// give emits a batch.
	give func(*vec.Batch)
}

func (g *grouper) runPartial(t *ops.Task, inputs int) error {
	return condense.Read(t, inputs, func(give func(*vec.Batch)) condense.Summary { return g.newPartial(t, give) })
}

func (g *grouper) newPartial(t *ops.Task, give func(*vec.Batch)) *partial {
	p := &partial{grouper: g, Task: t, claim: t.Space.Claim(), give: give}
	p.condenses = !slices.ContainsFunc(g.calls, func(c call) bool { return c.Holistic() && !c.Distinct })
	p.reset()
	return p
}

func (p *partial) Held() int {
	held := p.groups.Len
	for _, pairs := range p.pairs {
		if pairs != nil {
			held += pairs.Len
		}
	}
	return held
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

func (p *partial) Take(batch *vec.Batch) error {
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
	// most is the rows that the fullest table would pass on.
	held, most, size := p.groups.Len, p.groups.Len, p.groups.Size()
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
		most = max(most, p.pairs[i].Len)
		size = size + p.pairs[i].Size()
	}
	p.absorbed += rows
	if p.claim.Fit(size) && held < flushAt && size < flushBytes {
		return nil
	}
	if most > p.absorbed/2 {
		p.skip = skipFactor * p.absorbed
	}
	return p.Flush()
}

// bypass passes rows on as they are.
func (p *partial) bypass(keys, values []*vec.Vector, rows int) error {
	out := p.begin(vec.Compacted(keys), rows)
	for i, c := range p.calls {
		out.Cols[c.first] = values[i]
		if c.counts() {
			out.Cols[c.first] = vec.New(vec.Boolean, rows)
			if values[i] != nil {
				out.Cols[c.first].Nulls = values[i].Nulls
			}
		}
	}
	p.skip -= rows
	p.emit(out)
	return nil
}

func (p *partial) Flush() error {
	defer p.reset()
	keys := &vec.Batch{Cols: p.groups.Keys}
	for from, to := range vec.Stretches(p.groups.Len, p.BatchRows) {
		out := p.begin(keys.Slice(from, to).Cols, to-from)
		for i, acc := range p.accumulators {
			if acc != nil {
				copy(out.Cols[p.calls[i].first+1:], acc.State(from, to))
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
			out.Cols[c] = vec.Blank(f.Type, out.Rows)
		}
	}
	p.give(out)
}
