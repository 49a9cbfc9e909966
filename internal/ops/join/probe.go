package join

import (
	"iter"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// shared is what a probe's workers on one node have in common.
type shared struct {
	*join
	leftColumns, rightColumns, testedColumns vec.Columns
	// hazards is nil unless the join may stop at a row's first match, where they allow it.
	hazards *hazards
	// The right input is in whole. If that is nil, rights and lefts have each worker's share of the two inputs.
	whole         *table
	rights, lefts []*spill.Partitions
	// dealt holds, for each worker, a right batch that the first has left for it to divide.
	dealt []chan *vec.Batch
	turns *turns
	// shuffle is nil unless the node has only a share of the rows.
	shuffle *shuffle
}

// probe is one worker.
type probe struct {
	*shared
	*ops.Task
	claim  *spill.Claim
	hasher vec.Hasher
	cursor hashtable.Cursor
	// rangeCursor takes the place of cursor if the join has ranges.
	rangeCursor rowsort.IntervalCursor
	scratch     []int32
	weights     []int
	// loaded has the rows of the tables of a piece.
	loaded [mostShards]vec.Buffer
	// nullKeys counts the rows with a null key that have been spilled.
	nullKeys uint64
}

func (j *join) startProbe(env ops.Env, among *shuffle) ops.Factory {
	s := &shared{join: j, shuffle: among, testedColumns: j.tested(), turns: newTurns(env.Workers)}
	s.rights = make([]*spill.Partitions, env.Workers)
	s.lefts = make([]*spill.Partitions, env.Workers)
	for range env.Workers {
		s.dealt = append(s.dealt, make(chan *vec.Batch, 1))
	}
	if !j.pairs {
		s.hazards = j.findHazards(j.where)
	}
	s.leftColumns, s.rightColumns = j.read(env.Wanted[0])
	return ops.Sequential(func(t *ops.Task) error {
		p := &probe{shared: s, Task: t, claim: t.Space.Claim()}
		if err := p.collect(); err != nil {
			return err
		}
		if among != nil && p.Index() == 0 {
			if err := p.sendFilter(s.whole); err != nil {
				return err
			}
		}
		if err := p.Meet(nil); err != nil {
			return err
		}
		if s.whole == nil {
			return p.joinOnDisk()
		}
		return p.joinInMemory()
	})(env)
}

// collect reads the right input. The first worker gets all of the node's, and keeps it.
func (p *probe) collect() error {
	if p.Index() != 0 {
		return p.Read(func(*vec.Batch) error { return p.divideDealt() })
	}
	p.whole = p.newTable()
	next := 0
	err := p.readSide(p.rightColumns, p.rightKeys, func(batch *vec.Batch) error {
		if p.whole == nil {
			next = (next + 1) % len(p.dealt)
			return p.deal(next, batch)
		}
		rows := p.whole.rows
		rows.Append(batch)
		if rows.Rows == batch.Rows {
			p.expectAll(rows)
		}
		if p.claim.Fit(p.tableBytes(rows.Rows, rows.Size())) && !tooLong(rows.Rows) {
			return nil
		}
		return p.moveToDisk()
	})
	if err != nil || p.whole == nil {
		return err
	}
	p.seal(p.whole)
	if err := p.beginWhole(p.whole); err != nil {
		return err
	}
	if err := p.codeText(p.whole); err != nil {
		return err
	}
	return p.indexRanges(p.whole)
}

// expectAll makes room for a stored table whose first batch has come, if it is likely to fit. That saves growing it step by step.
func (p *probe) expectAll(first *vec.Batch) {
	if first.Rows <= p.BatchRows/8 || p.Input() >= len(p.StoredRows) {
		return
	}
	times := int(p.StoredRows[p.Input()])/first.Rows + 1
	for _, col := range first.Cols {
		if col != nil && p.tableBytes(first.Rows, first.Size())*times < p.Space.Room()/2 {
			col.Expect(times)
		}
	}
}

func (p *probe) readSide(needed vec.Columns, keys []key, take func(*vec.Batch) error) error {
	return p.Read(func(batch *vec.Batch) error {
		batch, err := p.withKeys(batch, needed, keys)
		if err != nil {
			return err
		}
		return take(batch)
	})
}

func (p *probe) joinInMemory() error {
	if err := p.index(p.whole); err != nil {
		return err
	}
	if err := p.Meet(nil); err != nil {
		return err
	}
	if p.shuffle != nil {
		p.shuffle.heavy.inMemory.Store(true)
	} else if p.Publish != nil && p.Index() == 0 {
		p.Publish(0, p.runtimeFilter(p.whole))
	}
	var matched []bool
	err := p.readSide(p.leftColumns, p.leftKeys, func(batch *vec.Batch) error {
		matched = vec.Resize(matched, batch.Rows)
		clear(matched)
		if p.shuffle != nil {
			return p.matchShuffled(batch, matched)
		}
		return p.match(p.whole, batch, matched, true)
	})
	if err != nil || !p.sweeps() {
		return err
	}
	if err := p.Meet(nil); err != nil {
		return err
	}
	return p.sweep(p.whole)
}

// match gives the pairs of a left batch and a table, and marks the rows that are in any. After the last table that the
// batch meets, it gives the left rows that the join wants on their own.
func (p *probe) match(t *table, batch *vec.Batch, matched []bool, last bool) error {
	stopEarly := p.mayStopEarly(t, batch)
	for p.startPairs(t, batch); p.morePairs(); {
		left, right := p.nextPairs(t, matched, stopEarly)
		if err := p.giveInBatches(t, batch, left, right, matched); err != nil {
			return err
		}
		if p.morePairs() {
			if err := p.Pause(); err != nil {
				return err
			}
		}
	}
	if !last {
		return nil
	}
	return p.giveLeftAlone(batch, matched)
}

// giveInBatches is give for any number of pairs of a left batch's rows and a table's.
func (p *probe) giveInBatches(t *table, batch *vec.Batch, left, right []int32, matched []bool) error {
	for from, to := range p.cuts(picked{batch: batch, rows: left}, t.pick(right), t.wide.Load()) {
		err := p.give(t, picked{batch: batch, rows: left[from:to]}, t.pick(right[from:to]), matched)
		if err == nil && to < len(left) {
			err = p.Pause()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// giveLeftAlone gives the rows of a left batch that the join wants on their own, by whether they have a match.
func (p *probe) giveLeftAlone(batch *vec.Batch, matched []bool) error {
	if !p.matchedLeft && !p.unmatchedLeft {
		return nil
	}
	p.scratch = vec.Where(p.scratch, matched, p.matchedLeft)
	return p.sendAlone(batch, p.scratch, func(some picked) *vec.Batch { return p.combine(some, picked{}, p.Wanted[0]) })
}

// cuts divides pairs into batches. It weighs each only if some right row is wide, or left rows of any size repeat.
func (p *probe) cuts(left, right picked, wide bool) iter.Seq2[int, int] {
	varies := func(col *vec.Vector) bool { return col != nil && col.Type.Varies() }
	if !wide && (!slices.ContainsFunc(left.batch.Cols, varies) || left.ascend()) {
		return vec.Stretches(len(left.rows), min(p.BatchRows, vec.RowsIn(vec.BatchBytes, left.batch.Rows, left.batch.Size())))
	}
	p.weights = vec.Resize(p.weights, len(left.rows))
	clear(p.weights)
	left.batch.Weigh(p.weights, left.rows)
	if wide {
		right.batch.Weigh(p.weights, right.rows)
	}
	return vec.Cuts(p.weights, p.BatchRows)
}

func (p *probe) startPairs(t *table, batch *vec.Batch) {
	if p.ranges != nil {
		p.startRanges(t, batch)
		return
	}
	keys := vec.Compacted(p.keysOf(batch))
	p.cursor.Start(t.index, keys, t.hashes(&p.hasher, keys, batch.Rows))
}

// morePairs asks both cursors, since the one that is not in use has no pair.
func (p *probe) morePairs() bool { return !p.cursor.Done() || !p.rangeCursor.Done() }

func (p *probe) nextPairs(t *table, matched []bool, stopEarly bool) (left, right []int32) {
	switch {
	case p.ranges != nil && !stopEarly:
		return p.rangeCursor.Next(p.BatchRows, nil)
	case p.ranges != nil:
		return p.rangeCursor.Next(p.BatchRows, matched)
	case !stopEarly:
		return p.cursor.Next(p.BatchRows)
	case p.sweeps():
		return p.cursor.NextUnmarked(p.BatchRows, t.matched)
	}
	return p.cursor.NextFew(p.BatchRows, matched)
}

// give marks and emits those of some pairs that meet the condition.
func (p *probe) give(t *table, left, right picked, matched []bool) (err error) {
	if p.where != nil {
		if p.scratch, err = p.where.Select(p.combine(left, right, p.testedColumns), p.scratch); err != nil {
			return err
		}
		for i, pair := range p.scratch {
			left.rows[i], right.rows[i] = left.rows[pair], right.rows[pair]
		}
		left.rows, right.rows = left.rows[:len(p.scratch)], right.rows[:len(p.scratch)]
	}
	if p.matchedLeft || p.unmatchedLeft {
		for _, row := range left.rows {
			matched[row] = true
		}
	}
	if p.sweeps() {
		t.matched.Set(right.rows)
	}
	if p.pairs && len(left.rows) > 0 {
		p.Emit(0, p.combine(left, right, p.Wanted[0]))
	}
	return nil
}

// sendAlone gives rows of one side without a partner.
func (p *probe) sendAlone(batch *vec.Batch, rows []int32, combine func(picked) *vec.Batch) error {
	for some := range slices.Chunk(rows, min(p.BatchRows, vec.RowsIn(vec.BatchBytes, batch.Rows, batch.Size()))) {
		if err := p.Send(0, combine(picked{batch: batch, rows: some})); err != nil {
			return err
		}
	}
	return nil
}

// picked is some rows of one side's batch. The zero value stands for nulls.
type picked struct {
	batch *vec.Batch
	rows  []int32
	// lends is that of the table, if the rows are a table's.
	lends vec.Columns
}

func (t *table) pick(rows []int32) picked { return picked{t.rows, rows, t.lends} }

func (s picked) gather(column int) *vec.Vector {
	if s.lends != nil && s.lends[column] {
		return s.batch.Cols[column].Refer(s.rows)
	}
	return s.batch.Cols[column].Gather(s.rows)
}

// ascend reports whether each row comes after the one before, so that none repeats.
func (s picked) ascend() bool {
	for i := 1; i < len(s.rows); i++ {
		if s.rows[i] <= s.rows[i-1] {
			return false
		}
	}
	return true
}

// all reports whether the rows are those of the batch, in their order.
func (s picked) all() bool {
	return s.batch != nil && len(s.rows) == s.batch.Rows && s.ascend()
}

// combine gathers some columns for pairs of rows.
func (p *probe) combine(left, right picked, columns vec.Columns) *vec.Batch {
	out := &vec.Batch{Cols: make([]*vec.Vector, len(columns)), Rows: max(len(left.rows), len(right.rows))}
	allLeft := left.all()
	for c, wanted := range columns {
		switch from := p.origins[c]; {
		case !wanted:
		case p.mirrored && from.right != none && right.batch != nil:
			out.Cols[c] = right.gather(from.right)
		case from.left != none && allLeft:
			out.Cols[c] = left.batch.Cols[from.left]
		case from.left != none && left.batch != nil:
			out.Cols[c] = left.gather(from.left)
		case from.right != none && right.batch != nil:
			out.Cols[c] = right.gather(from.right)
		default:
			out.Cols[c] = vec.AllNull(p.paired[c].Type, out.Rows)
		}
	}
	return out
}
