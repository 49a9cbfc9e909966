package join

import (
	"cmp"
	"slices"
	"sort"

	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds the probe of an as-of join. Its workers sort the right rows together, and keep one for each key and value. If those
// fit in memory, each left row finds its key by hashing and its match by binary search. Otherwise each worker sorts its left rows too,
// and merges them with the right ones on disk.

// sortedRights is what the workers of an as-of probe on one node have in common.
type sortedRights struct {
	team     *rowsort.Team
	sections []rowsort.Section
	turn     func() int
	// Each section's rows are in runs if they are onDisk, and else in batches until they are put in the table.
	onDisk  bool
	runs    []spill.Run
	batches [][]*vec.Batch
	// table has all rows, and its index has each key once. The rows of key k are [starts[k], starts[k+1]).
	table  *table
	starts []int32
}

// asOfProbe is one worker.
type asOfProbe struct {
	*probe
	*sortedRights
	// matched marks the rows of the left batch that have a match, and lefts and rights hold the pairs that are still to be given.
	matched       []bool
	lefts, rights []int32
}

func (j *join) startAsOf(env ops.Env) ops.Factory {
	s := &shared{join: j}
	s.leftColumns, s.rightColumns = j.asOfRead(env.Wanted[0])
	output := rowsort.Output{BatchRows: env.BatchRows, Marks: []int{len(j.commonKeys) + 1}}
	sorted := &sortedRights{team: rowsort.NewTeam(env.Workers, output), turn: ops.Share{}.Turns()}
	return ops.Sequential(func(t *ops.Task) error {
		p := &asOfProbe{probe: &probe{shared: s, Task: t, claim: t.Space.Claim()}, sortedRights: sorted}
		if err := p.sortRights(); err != nil {
			return err
		}
		if p.onDisk {
			return p.merge()
		}
		if p.Index() == 0 {
			if err := p.fillTable(); err != nil {
				return err
			}
		}
		if err := p.Meet(nil); err != nil {
			return err
		}
		return p.readValues(p.leftColumns, ops.Left, p.search)
	})(env)
}

func (p *asOfProbe) readValues(needed vec.Columns, side int, take func(*vec.Batch) error) error {
	return p.ReadInPieces(func(batch *vec.Batch) error {
		batch, err := p.withValue(batch, needed, side)
		if err != nil {
			return err
		}
		return take(batch)
	})
}

// sortRights reads the right input. Every worker is sent all of it, and the first keeps it. They then share the sorting.
func (p *asOfProbe) sortRights() (err error) {
	sorter := rowsort.New(p.Space, p.Pause)
	if p.Index() == 0 {
		err = p.readValues(p.rightColumns, ops.Right, func(batch *vec.Batch) error {
			batch = p.matchable(batch)
			return sorter.Add(batch, p.sortKeysOf(batch))
		})
	} else {
		err = p.Read(func(*vec.Batch) error { return nil })
	}
	if err != nil {
		return err
	}
	if err := p.team.Finish(p.Index(), sorter, p.Meet); err != nil {
		return err
	}
	if err := p.Meet(p.placeRights); err != nil {
		return err
	}
	file := p.Space.File()
	for i := p.turn(); i < len(p.sections); i = p.turn() {
		if err := p.Drain(p.team.Section(p.sections[i]), func(batch *vec.Batch) error { return p.keep(i, batch, file) }); err != nil {
			return err
		}
	}
	if err := p.Meet(func() { p.team = nil }); err != nil {
		return err
	}
	sorter.Close()
	return nil
}

// matchable returns the rows that have no null as a key or as their value.
func (p *asOfProbe) matchable(batch *vec.Batch) *vec.Batch {
	var nulls []bool
	for _, col := range batch.Cols[len(p.right):] {
		for row, null := range col.Nulls {
			if null {
				nulls = vec.Grow(nulls, batch.Rows)
				nulls[row] = true
			}
		}
	}
	if nulls == nil {
		return batch
	}
	return batch.Gather(vec.Where(nil, nulls, false))
}

// placeRights decides whether the sorted rows stay in memory.
func (p *asOfProbe) placeRights() {
	p.sections = p.team.Sections()
	p.runs = make([]spill.Run, len(p.sections))
	p.batches = make([][]*vec.Batch, len(p.sections))
	p.onDisk = !p.team.InMemory()
	if p.onDisk {
		return
	}
	rows := 0
	for _, batch := range p.team.Input() {
		rows += batch.Rows
	}
	if p.onDisk = !p.claim.Fit(p.tableBytes(rows, p.team.Size())) || tooLong(rows); p.onDisk {
		p.claim.Release()
	}
}

// keep takes sorted rows, whose last column marks the first of each that tie.
func (p *asOfProbe) keep(section int, batch *vec.Batch, file *spill.File) error {
	last := len(batch.Cols) - 1
	p.scratch = vec.Where(p.scratch, batch.Cols[last].Bools, true)
	firsts := &vec.Batch{Cols: batch.Cols[:last], Rows: batch.Rows}
	if len(p.scratch) < batch.Rows {
		firsts = firsts.Gather(p.scratch)
	}
	switch {
	case firsts.Rows == 0:
		return nil
	case !p.onDisk:
		p.batches[section] = append(p.batches[section], firsts)
		return nil
	}
	block, err := file.Write(firsts)
	p.runs[section] = append(p.runs[section], block)
	return err
}

func (p *asOfProbe) fillTable() error {
	t := p.newTable()
	t.rows.Cols = slices.Insert(t.rows.Cols, len(p.right), vec.New(p.asOf.common, 0))
	for section, batches := range p.batches {
		for _, batch := range batches {
			t.rows.Append(batch)
			for row := t.rows.Rows - batch.Rows; row < t.rows.Rows; row++ {
				if row == 0 || p.compareKeys(t.rows, row-1, t.rows, row) != 0 {
					p.starts = append(p.starts, int32(row))
				}
			}
			if slices.Max(batch.Weights()) > narrowBytes {
				t.wide.Store(true)
			}
			if err := p.Pause(); err != nil {
				return err
			}
		}
		p.batches[section] = nil
	}
	keys := (&vec.Batch{Cols: p.keysOf(t.rows)}).Gather(p.starts)
	t.index = hashtable.NewIndex(keys.Cols, len(p.starts))
	for from, to := range vec.Stretches(len(p.starts), stretchRows) {
		t.index.Insert(from, p.hasher.Hash(keys.Slice(from, to).Cols, to-from))
		if err := p.Pause(); err != nil {
			return err
		}
	}
	p.starts = append(p.starts, int32(t.rows.Rows))
	p.table = t
	return nil
}

func (p *asOfProbe) compareKeys(a *vec.Batch, i int, b *vec.Batch, j int) int {
	others := p.keysOf(b)
	for k, key := range p.keysOf(a) {
		if order := vec.CompareKeys(key, i, others[k], j); order != 0 {
			return order
		}
	}
	return 0
}

// search joins a left batch with the table.
func (p *asOfProbe) search(batch *vec.Batch) error {
	values, sorted := p.valueOf(batch), p.valueOf(p.table.rows)
	p.begin(batch)
	for p.startPairs(p.table, batch); !p.cursor.Done(); {
		rows, keys := p.cursor.Next(p.BatchRows)
		for i, row := range rows {
			from, to := int(p.starts[keys[i]]), int(p.starts[keys[i]+1])
			if values.IsNull(int(row)) {
				continue
			}
			if count := p.asOf.countHolding(sorted, from, to, values, int(row)); count > 0 {
				p.pair(int(row), from+count-1)
			}
		}
	}
	if err := p.flush(p.table, batch); err != nil {
		return err
	}
	return p.giveLeftAlone(batch, p.matched)
}

// countHolding returns for how many of the sorted right values [from, to) the condition holds with a left one. Those come first.
func (q *inequality) countHolding(sorted *vec.Vector, from, to int, values *vec.Vector, row int) int {
	if q.common.Layout() == vec.LayoutInts {
		ints, value := sorted.Ints[from:to], values.Ints[row]
		return sort.Search(len(ints), func(i int) bool { return !q.holds(cmp.Compare(ints[i], value)) })
	}
	return sort.Search(to-from, func(i int) bool { return !q.holds(vec.CompareKeys(sorted, from+i, values, row)) })
}

func (p *asOfProbe) begin(batch *vec.Batch) {
	p.matched = vec.Resize(p.matched, batch.Rows)
	clear(p.matched)
}

func (p *asOfProbe) pair(left, right int) {
	p.lefts = append(p.lefts, int32(left))
	p.rights = append(p.rights, int32(right))
}

// flush gives the pairs that have been found between a left batch and a table.
func (p *asOfProbe) flush(t *table, batch *vec.Batch) error {
	if len(p.lefts) == 0 {
		return nil
	}
	err := p.giveInBatches(t, batch, p.lefts, p.rights, p.matched)
	p.lefts, p.rights = p.lefts[:0], p.rights[:0]
	return err
}

// walk is a worker's place among the right rows on disk.
type walk struct {
	// rest has the blocks after ahead, whose row next is the first that no left row has passed.
	rest  spill.Run
	ahead *table
	next  int
	// passed has the row before that one, at last. It is nil at first.
	passed *table
	last   int
}

// merge joins this worker's left rows with the right ones on disk.
func (p *asOfProbe) merge() error {
	sorter := rowsort.New(p.Space, p.Pause)
	defer sorter.Close()
	if err := p.readValues(p.leftColumns, ops.Left, func(batch *vec.Batch) error { return sorter.Add(batch, p.sortKeysOf(batch)) }); err != nil {
		return err
	}
	sorted, err := sorter.Sorted(p.BatchRows)
	if err != nil {
		return err
	}
	w := &walk{rest: slices.Concat(p.runs...), ahead: &table{rows: &vec.Batch{}}}
	return p.Drain(sorted, func(batch *vec.Batch) error {
		p.begin(batch)
		for row := range batch.Rows {
			if p.valueOf(batch).IsNull(row) {
				continue
			}
			if err := p.advance(w, batch, row); err != nil {
				return err
			}
			if w.passed != nil && p.compareKeys(w.passed.rows, w.last, batch, row) == 0 {
				p.pair(row, w.last)
			}
		}
		if err := p.flush(w.passed, batch); err != nil {
			return err
		}
		return p.giveLeftAlone(batch, p.matched)
	})
}

// advance passes the right rows that come before a left row. It gives the pairs of each block that it leaves behind.
func (p *asOfProbe) advance(w *walk, batch *vec.Batch, row int) error {
	for ; w.next < w.ahead.rows.Rows || len(w.rest) > 0; w.next++ {
		if w.next == w.ahead.rows.Rows {
			if err := p.readBlock(w); err != nil {
				return err
			}
		}
		order := p.compareKeys(w.ahead.rows, w.next, batch, row)
		if order > 0 || order == 0 && !p.asOf.holds(vec.CompareKeys(p.valueOf(w.ahead.rows), w.next, p.valueOf(batch), row)) {
			break
		}
		if w.passed != w.ahead {
			if err := p.flush(w.passed, batch); err != nil {
				return err
			}
		}
		w.passed, w.last = w.ahead, w.next
	}
	return nil
}

func (p *asOfProbe) readBlock(w *walk) error {
	rows, err := w.rest[0].Read()
	if err != nil {
		return err
	}
	w.rest = w.rest[1:]
	w.ahead, w.next = &table{rows: rows}, 0
	w.ahead.wide.Store(true) // which is cheaper to assume than to find out
	return p.Pause()
}
