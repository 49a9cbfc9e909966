package join

import (
	"github.com/reprise-flow/reprise/internal/hashtable"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

func (j *join) startProbe(env operator.Env) operator.Factory {
	_, right := j.read(env.Wanted[0])
	shared := &table{workers: env.Workers, rows: vec.Empty(j.right, right)}
	for _, t := range j.keyTypes {
		shared.keys = append(shared.keys, vec.New(t, 0))
	}
	tested := j.schema.None()
	if j.where != nil {
		j.where.Mark(tested)
	}
	return func(host operator.Host) operator.Processor {
		return &probe{join: j, host: host, table: shared, wanted: env.Wanted[0], tested: tested, batchRows: env.BatchRows}
	}
}

// probe is one worker. It reads the table, helps to index it, and then takes each left batch in pieces: the pairs that
// match, a batch of them at a time, and for a left join the rows that were in none.
type probe struct {
	operator.Base
	*join
	host           operator.Host
	table          *table
	wanted, tested vec.Columns
	batchRows      int

	batch   *vec.Batch // nil while the table is indexed
	hasher  vec.Hasher
	cursor  hashtable.Cursor
	matched []bool
	scratch []int32
}

func (p *probe) Push(input int, batch *vec.Batch) (operator.State, error) {
	if input == tableInput {
		if p.host.Index() != 0 {
			return operator.Ready, nil
		}
		keys, err := p.keys(batch, p.rightKeys)
		if err == nil {
			p.table.add(batch, keys)
		}
		return operator.Ready, err
	}
	keys, err := p.keys(batch, p.leftKeys)
	if err != nil {
		return operator.Ready, err
	}
	p.cursor.Start(p.table.index, keys, p.hasher.Hash(keys, batch.Rows))
	p.batch, p.matched = batch, vec.Resize(p.matched, batch.Rows)
	clear(p.matched)
	return p.Resume()
}

func (p *probe) End(input int) (operator.State, error) {
	if input == tableInput {
		return operator.More, nil
	}
	return operator.Ready, nil
}

func (p *probe) Resume() (operator.State, error) {
	if p.batch == nil {
		return p.table.advance(p.host, &p.hasher)
	}
	left, right, err := p.nextPairs()
	if err != nil {
		return operator.Ready, err
	}
	for _, row := range left {
		p.matched[row] = true
	}
	p.emit(left, right)
	if !p.cursor.Done() {
		return operator.More, nil
	}
	if p.keepLeft {
		p.scratch = vec.Where(p.scratch, p.matched, false)
		p.emit(p.scratch, nil)
	}
	return operator.Ready, nil
}

func (p *probe) nextPairs() (left, right []int32, err error) {
	left, right = p.cursor.Next(p.batchRows)
	if p.where == nil || len(left) == 0 {
		return left, right, nil
	}
	if p.scratch, err = p.where.Select(p.combine(left, right, p.tested), p.scratch); err != nil {
		return nil, nil, err
	}
	for i, pair := range p.scratch {
		left[i], right[i] = left[pair], right[pair]
	}
	return left[:len(p.scratch)], right[:len(p.scratch)], nil
}

func (p *probe) emit(left, right []int32) {
	if len(left) > 0 {
		p.host.Emit(0, p.combine(left, right, p.wanted))
	}
}

// combine gathers some output columns for pairs of rows. Without right rows, the right columns are null.
func (p *probe) combine(left, right []int32, columns vec.Columns) *vec.Batch {
	out := &vec.Batch{Cols: make([]*vec.Vector, len(p.schema)), Rows: len(left)}
	for c, wanted := range columns {
		switch {
		case !wanted:
		case c < len(p.left):
			out.Cols[c] = p.batch.Cols[c].Gather(left)
		case right == nil:
			out.Cols[c] = vec.AllNull(p.schema[c].Type, len(left))
		default:
			out.Cols[c] = p.table.rows.Cols[p.rightColumns[c-len(p.left)]].Gather(right)
		}
	}
	return out
}
