package join

import (
	"github.com/reprise-flow/reprise/internal/spill"
	"github.com/reprise-flow/reprise/internal/vec"
)

// lookupBytes is how many bytes can be divided in the time that one row takes to look up in a large table.
const lookupBytes = 64

// divide adds a batch of either side to partitions. Rows with a null key match nothing, so they are spread evenly.
func (p *probe) divide(into *spill.Partitions, batch *vec.Batch) error {
	keys := p.keysOf(batch)
	hashes := p.hasher.Hash(keys, batch.Rows)
	for _, key := range keys {
		for row, null := range key.Nulls {
			if null {
				hashes[row], p.nullKeys = p.nullKeys, p.nullKeys+1
			}
		}
	}
	return into.Add(batch, hashes)
}

// ownRights returns this worker's share of the right input.
func (p *probe) ownRights() *spill.Partitions {
	if p.rights[p.Index()] == nil {
		p.rights[p.Index()] = p.Space.Partitions(0)
	}
	return p.rights[p.Index()]
}

// deal leaves a right batch to a worker, unless that one is behind.
func (p *probe) deal(worker int, batch *vec.Batch) error {
	if worker == p.Index() || len(p.dealt[worker]) > 0 {
		return p.divide(p.ownRights(), batch)
	}
	p.dealt[worker] <- batch
	return nil
}

func (p *probe) divideDealt() error {
	select {
	case batch := <-p.dealt[p.Index()]:
		return p.divide(p.ownRights(), batch)
	default:
		return nil
	}
}

// moveToDisk gives up the table that was being filled.
func (p *probe) moveToDisk() error {
	rows := p.whole.rows
	p.whole = nil
	for from, to := range vec.Stretches(rows.Rows, min(stretchRows, vec.RowsIn(vec.BatchBytes, rows.Rows, rows.Size()))) {
		if err := p.divide(p.ownRights(), rows.Slice(from, to)); err != nil {
			return err
		}
		if err := p.Pause(); err != nil {
			return err
		}
	}
	defer p.claim.Release()
	return p.ownRights().Flush()
}

// joinOnDisk divides the left input as the right was. The workers then take the pairs of partitions in turn.
func (p *probe) joinOnDisk() error {
	if err := p.divideDealt(); err != nil {
		return err
	}
	if err := p.ownRights().Flush(); err != nil {
		return err
	}
	own := p.Space.Partitions(0)
	if err := p.readSide(p.leftColumns, p.leftKeys, func(batch *vec.Batch) error { return p.divide(own, batch) }); err != nil {
		return err
	}
	if err := own.Flush(); err != nil {
		return err
	}
	p.lefts[p.Index()] = own
	if err := p.Meet(nil); err != nil {
		return err
	}
	return p.joinPartitions(p.lefts, p.rights, 0, p.turn)
}

// side is one side's rows in one partition.
type side struct {
	spill.Run
	rows, size int
	// shrank says that dividing left the partition with clearly less than all.
	shrank bool
}

func sideOf(partition int, all []*spill.Partitions) (s side) {
	whole := 0
	for _, some := range all {
		s.Run, whole = append(s.Run, some.Runs[partition]...), whole+some.Size
	}
	s.rows, s.size = s.Total()
	s.shrank = s.size < whole/4*3
	return s
}

func (p *probe) joinPartitions(lefts, rights []*spill.Partitions, level int, turn func() int) error {
	for i := turn(); i < spill.Fanout; i = turn() {
		left, right := sideOf(i, lefts), sideOf(i, rights)
		if len(left.Run) == 0 && (!p.unmatchedRight || len(right.Run) == 0) || len(right.Run) == 0 && !p.unmatchedLeft {
			continue
		}
		// A right side that is still too large is either divided again, which writes and reads both sides, or taken in
		// pieces, which reads and looks up the left for each. Dividing is of no use once a single key is left.
		var err error
		pieces, pass := p.pieces(right.Run), left.size+lookupBytes*left.rows
		if (len(pieces)-1)*pass > left.size+right.size && (left.shrank || right.shrank) {
			err = p.divideAgain(left.Run, right.Run, level+1)
		} else {
			err = p.joinPieces(left.Run, pieces)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *probe) divideAgain(left, right spill.Run, level int) error {
	var divided []*spill.Partitions
	for _, run := range []spill.Run{left, right} {
		into := p.Space.Partitions(level)
		defer into.Close()
		if err := run.Each(p.Pause, func(batch *vec.Batch) error { return p.divide(into, batch) }); err != nil {
			return err
		}
		if err := into.Flush(); err != nil {
			return err
		}
		divided = append(divided, into)
	}
	next := -1
	return p.joinPartitions(divided[:1], divided[1:], level, func() int { next++; return next })
}

// pieces cuts right rows into tables that each fit in half of a worker's room. There is at least one.
func (p *probe) pieces(right spill.Run) (pieces []spill.Run) {
	start, rows, size := 0, 0, 0
	for i, block := range right {
		if rows, size = rows+block.Rows, size+block.Size; i > start && (tableBytes(rows, size) > p.Space.Room()/2 || tooLong(rows)) {
			pieces, start, rows, size = append(pieces, right[start:i]), i, block.Rows, block.Size
		}
	}
	return append(pieces, right[start:])
}

// joinPieces streams the left rows past a table of each piece.
func (p *probe) joinPieces(left spill.Run, pieces []spill.Run) error {
	defer p.claim.Release()
	// matched carries the marks of each left block from one piece to the next.
	matched := make([][]bool, len(left))
	for i, piece := range pieces {
		t, err := p.load(piece)
		if err != nil {
			return err
		}
		block, last := -1, i == len(pieces)-1
		if err := left.Each(p.Pause, func(batch *vec.Batch) error {
			block++
			marks := vec.Grow(matched[block], batch.Rows)
			if matched[block] = nil; !last && (p.matchedLeft || p.unmatchedLeft) {
				matched[block] = marks
			}
			return p.match(t, batch, marks, last)
		}); err != nil {
			return err
		}
		if err := p.sweep(t); err != nil {
			return err
		}
	}
	return nil
}

func (p *probe) load(piece spill.Run) (*table, error) {
	t := p.newTable()
	rows, size := piece.Total()
	p.claim.Fit(tableBytes(rows, size))
	sized := false
	if err := piece.Each(p.Pause, func(batch *vec.Batch) error {
		// A sample of the rows tells how large each column will be, which spares copying them as they grow.
		if t.rows.Append(batch); !sized && t.rows.Rows > rows/16 && t.rows.Rows < rows {
			sized = true
			times := min(rows/t.rows.Rows, size/max(t.rows.Size(), 1)) + 1
			for _, col := range t.rows.Cols {
				if col != nil {
					col.Expect(times)
				}
			}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	p.seal(t)
	return t, p.index(t)
}
