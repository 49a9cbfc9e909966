package window

import (
	"sort"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// pieceBytes is about what a piece in memory takes beside its rows.
const pieceBytes = 512

// tape holds the batches of a stream, as blocks that are numbered from 0, for as long as they may be read again. Each
// track has a piece for each block, so that reading one column back from disk costs no more than that column.
type tape struct {
	task   *ops.Task
	source rowsort.Stream
	tracks []*track
	// forgotten counts the blocks before the tracks' first pieces, and blocks all that were taken from the source.
	forgotten, blocks int

	claim *spill.Claim
	held  int
	file  *spill.File
}

func newTape(t *ops.Task, source rowsort.Stream) *tape {
	return &tape{task: t, source: source, claim: t.Space.Claim(), file: t.Space.File()}
}

func (t *tape) close() {
	t.claim.Release()
	t.file.Close()
}

// track is what a function makes of each block. Its rows are numbered from 0.
type track struct {
	*tape
	derive func(*vec.Batch) (*vec.Batch, error)
	pieces []piece
	rows   int64
}

// span is the rows [from, to).
type span struct{ from, to int64 }

func (s span) len() int64 { return s.to - s.from }

func (s span) holds(row int64) bool { return row >= s.from && row < s.to }

type piece struct {
	span
	// batch is nil if the rows are on disk.
	batch *vec.Batch
	size  int
	disk  spill.Block
}

// track adds a track, before any block is read.
func (t *tape) track(derive func(*vec.Batch) (*vec.Batch, error)) *track {
	added := &track{tape: t, derive: derive}
	t.tracks = append(t.tracks, added)
	return added
}

// column adds a track of one column.
func (t *tape) column(derive func(*vec.Batch) (*vec.Vector, error)) *track {
	return t.track(func(b *vec.Batch) (*vec.Batch, error) {
		v, err := derive(b)
		if err != nil {
			return nil, err
		}
		return &vec.Batch{Cols: []*vec.Vector{v}, Rows: v.Len}, nil
	})
}

// reach takes blocks from the source until the track has a row, and reports whether it does.
func (t *track) reach(row int64) (bool, error) {
	for row >= t.rows {
		b, err := t.source()
		if b == nil {
			return false, err
		}
		// The span is what places the values of a function that depends on order.
		b.Span = vec.Whole().Part(t.blocks, false)
		for _, each := range t.tracks {
			if err := each.add(b); err != nil {
				return false, err
			}
		}
		t.blocks++
	}
	return true, nil
}

func (t *track) add(block *vec.Batch) error {
	b, err := t.derive(block)
	if err != nil {
		return err
	}
	p := piece{span: span{t.rows, t.rows + int64(b.Rows)}, batch: b, size: b.Size() + pieceBytes}
	// The first two blocks are about to be read, so writing them would free nothing.
	if !t.claim.Fit(t.held+p.size) && len(t.pieces) >= 2 {
		p.batch = nil
		p.size = 0
		p.disk, err = t.file.Write(b)
		t.claim.Fit(t.held)
	}
	t.pieces = append(t.pieces, p)
	t.rows = p.to
	t.held = t.held + p.size
	return err
}

// forget drops the blocks before one.
func (t *tape) forget(block int) {
	n := block - t.forgotten
	for _, each := range t.tracks {
		for _, p := range each.pieces[:n] {
			t.held -= p.size
		}
		clear(each.pieces[:n])
		each.pieces = each.pieces[n:]
	}
	t.forgotten = block
}

// blockOf returns the block that holds a row, which the track has reached and not forgotten.
func (t *track) blockOf(row int64) int {
	return t.forgotten + sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].to > row })
}

// cursor is one piece of a track, in memory.
type cursor struct {
	track *track
	span
	block int
	batch *vec.Batch
	// values is the batch's first column.
	values *vec.Vector
}

// seek moves to the piece that holds a row, and returns the row's index in it.
func (c *cursor) seek(row int64) (index int, err error) {
	if !c.holds(row) {
		err = c.find(row)
	}
	return int(row - c.from), err
}

// find is the part of seek that is seldom needed. The hottest loops call it themselves, since seek is too large to be inlined.
func (c *cursor) find(row int64) error { return c.load(c.track.blockOf(row)) }

// load moves to a block. Every long loop comes by here, so this is where a piece of work ends.
func (c *cursor) load(block int) (err error) {
	p := c.track.pieces[block-c.track.forgotten]
	if p.batch == nil {
		if p.batch, err = p.disk.Read(); err != nil {
			return err
		}
	}
	c.span = p.span
	c.block = block
	c.batch = p.batch
	c.values = p.batch.Cols[0]
	return c.track.task.Pause()
}
