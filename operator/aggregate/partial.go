package aggregate

import (
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

const (
	// flushAt is how many groups and distinct values a partial worker holds before it passes them on. It keeps the
	// tables in the processor's cache.
	flushAt = 32 << 10
	// skipRows is how many rows bypass the table after one in which nearly every row was its own group.
	skipRows = 32 * flushAt
)

func (a *aggregate) startPartial(env operator.Env) operator.Factory {
	return func(host operator.Host) operator.Processor {
		return &partial{aggregate: a, host: host, batchRows: env.BatchRows, groups: a.newGrouped()}
	}
}

type partial struct {
	operator.Base
	*aggregate
	host      operator.Host
	batchRows int
	groups    *grouped
	// absorbed counts the rows in groups, and skip the rows that are still to bypass it.
	absorbed, skip int
	outgoing       []*vec.Batch
}

func (p *partial) Push(_ int, batch *vec.Batch) (operator.State, error) {
	if batch.Rows == 0 {
		return operator.Ready, nil
	}
	args := make([]*vec.Vector, len(p.calls))
	for i, c := range p.calls {
		if c.Arg != nil {
			var err error
			if args[i], err = c.Arg.Eval(batch); err != nil {
				return operator.Ready, err
			}
		}
	}
	if keys := batch.Pick(p.groupBy); p.skip > 0 {
		p.bypass(keys, args, batch.Rows)
	} else if err := p.absorb(keys, args, batch.Rows); err != nil {
		return operator.Ready, err
	}
	return p.Resume()
}

func (p *partial) absorb(keys, args []*vec.Vector, rows int) error {
	ids, err := p.groups.assign(keys, rows)
	if err != nil {
		return err
	}
	held := p.groups.Len
	for i, c := range p.calls {
		if !c.Distinct {
			feed(p.groups.accumulators[i], ids, args[i])
			continue
		}
		present, values := withoutNulls(ids, args[i])
		if err := p.groups.note(i, present, values[0]); err != nil {
			return err
		}
		held += p.groups.distinct[i].Len
	}
	if p.absorbed += rows; held >= flushAt {
		if p.groups.Len > p.absorbed*9/10 {
			p.skip = skipRows
		}
		p.flush()
	}
	return nil
}

// feed adds a call's argument, which is nil for count(*).
func feed(acc accumulator, ids []int32, arg *vec.Vector) {
	if arg != nil {
		var values []*vec.Vector
		ids, values = withoutNulls(ids, arg)
		arg = values[0]
	}
	acc.add(ids, arg)
}

// bypass makes each row a group of its own, without hashing.
func (p *partial) bypass(keys, args []*vec.Vector, rows int) {
	out, ids := p.begin(keys, rows), vec.Sequence(nil, rows)
	for i, c := range p.calls {
		if c.Distinct {
			out.Cols[c.first] = args[i]
			continue
		}
		acc := newAccumulator(c.Call)
		acc.grow(rows)
		feed(acc, ids, args[i])
		copy(out.Cols[c.first:], acc.state(0, rows))
	}
	p.skip -= rows
}

func (p *partial) flush() {
	g := p.groups
	for from := 0; from < g.Len; from += p.batchRows {
		to := min(from+p.batchRows, g.Len)
		out := p.begin(g.keys(from, to), to-from)
		for i, c := range p.calls {
			if !c.Distinct {
				copy(out.Cols[c.first:], g.accumulators[i].state(from, to))
			}
		}
	}
	for i, c := range p.calls {
		for from := 0; c.Distinct && from < g.distinct[i].Len; from += p.batchRows {
			ids, values := g.noted(i, from, min(from+p.batchRows, g.distinct[i].Len))
			p.begin((&vec.Batch{Cols: g.Keys}).Gather(ids).Cols, len(ids)).Cols[c.first] = values
		}
	}
	p.groups, p.absorbed = p.newGrouped(), 0
}

// begin queues a batch with these keys. Columns that the caller leaves out will be null.
func (p *partial) begin(keys []*vec.Vector, rows int) *vec.Batch {
	out := &vec.Batch{Cols: make([]*vec.Vector, len(p.between)), Rows: rows}
	copy(out.Cols, keys)
	p.outgoing = append(p.outgoing, out)
	return out
}

func (p *partial) End(int) (operator.State, error) {
	p.flush()
	return operator.More, nil
}

func (p *partial) Resume() (operator.State, error) {
	if len(p.outgoing) == 0 {
		return operator.Ready, nil
	}
	out := p.outgoing[0]
	p.outgoing[0], p.outgoing = nil, p.outgoing[1:]
	for c, f := range p.between {
		if out.Cols[c] == nil {
			out.Cols[c] = vec.AllNull(f.Type, out.Rows)
		}
	}
	p.host.Emit(0, out)
	return operator.More, nil
}
