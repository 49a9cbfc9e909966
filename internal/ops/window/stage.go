package window

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// A chunk has at most chunkRows, for which the slowest function takes a few milliseconds. The first has few rows, and
// just one where a result may be as large as a partition.
const (
	chunkRows      = 4096
	firstChunkRows = 16
)

// chunk is the rows that are being computed.
type chunk struct {
	*vec.Batch
	// first is the number of the first row.
	first int64
	// partitions and peers have an element for each row. peers is nil if no function needs it.
	partitions, peers []span
}

// function computes a call for one chunk after another.
type function func(c *chunk) (*vec.Vector, error)

// stage computes some assignments in one pass over the rows.
type stage struct {
	*plan
	own       []assignment
	functions [][]function
	tape      *tape
	rows      cursor

	partitions, peers grouper
	chunk             chunk
	done              int64
	// share is the rows to compute. counters are the functions that must see the rows before those too.
	share    span
	counters []function
	// most is the rows that the next chunk may have.
	most int
}

func newStage(t *ops.Task, p *plan, own []assignment, source rowsort.Stream, share span) *stage {
	s := &stage{plan: p, own: own, tape: newTape(t, source), share: share, most: firstChunkRows}
	s.rows.track = s.tape.track(func(b *vec.Batch) (*vec.Batch, error) { return b, nil })
	s.partitions.starts.track = s.extra(partitionColumn)
	if p.anyCall(needsPeers) {
		s.peers.starts.track = s.extra(peersColumn)
	}
	for _, a := range own {
		var functions []function
		before := len(s.tape.tracks)
		for _, call := range a.calls {
			functions = append(functions, s.function(call))
			if call.Func == expr.DenseRank {
				s.counters = append(s.counters, functions[len(functions)-1])
			}
			if call.Type.Varies() {
				s.most = 1
			}
		}
		for _, added := range s.tape.tracks[before:] {
			derive := added.derive
			added.derive = func(b *vec.Batch) (*vec.Batch, error) {
				b, err := derive(b)
				return b, a.blame(err)
			}
		}
		s.functions = append(s.functions, functions)
	}
	return s
}

// blame says in which column an error arose.
func (a assignment) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %s: %w", a.name, err)
}

// extra adds a track of one of the columns that follow the output's.
func (s *stage) extra(column int) *track {
	return s.tape.column(func(b *vec.Batch) (*vec.Vector, error) { return b.Cols[len(s.out)+column], nil })
}

// next is the stage's rowsort.Stream.
func (s *stage) next() (*vec.Batch, error) {
	if err := s.skip(); err != nil {
		return nil, err
	}
	if more, err := s.advance(min(int64(s.most), s.share.to-s.done)); !more || err != nil {
		return nil, err
	}
	s.most = min(4*s.most, chunkRows)
	out := &vec.Batch{Cols: slices.Clone(s.chunk.Cols), Rows: s.chunk.Rows}
	for i, a := range s.own {
		var err error
		if out.Cols[a.column], err = s.evaluate(a, s.functions[i], out); err != nil {
			return nil, a.blame(err)
		}
	}
	return out, nil
}

// skip moves past the rows before the share.
func (s *stage) skip() error {
	for s.done < s.share.from {
		if _, err := s.advance(min(chunkRows, s.share.from-s.done)); err != nil {
			return err
		}
		for _, count := range s.counters {
			if _, err := count(&s.chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

// advance moves to the next chunk of at most so many rows, if there is one. The tape then holds all of that chunk's partitions.
func (s *stage) advance(most int64) (more bool, err error) {
	if more, err := s.rows.track.reach(s.done); !more || most == 0 {
		return false, err
	}
	from, err := s.rows.seek(s.done)
	if err != nil {
		return false, err
	}
	c := &s.chunk
	c.Batch = s.rows.batch.Slice(from, min(from+int(most), s.rows.batch.Rows))
	c.first = s.done
	s.done += int64(c.Rows)
	if c.partitions, err = s.partitions.groups(c.partitions, c.first, c.Cols[len(s.out)+partitionColumn].Bools); err != nil {
		return false, err
	}
	s.tape.forget(s.rows.track.blockOf(c.partitions[0].from))
	if starts := c.Cols[len(s.out)+peersColumn]; starts != nil {
		c.peers, err = s.peers.groups(c.peers, c.first, starts.Bools)
	}
	return true, err
}

func (s *stage) evaluate(a assignment, functions []function, sofar *vec.Batch) (*vec.Vector, error) {
	cols := slices.Clip(sofar.Cols[:a.width])
	for _, f := range functions {
		results, err := f(&s.chunk)
		if err == nil {
			err = s.tape.task.Pause()
		}
		if err != nil {
			return nil, err
		}
		cols = append(cols, results)
		s.most = min(s.most, vec.RowsIn(vec.BatchBytes, results.Len, results.Size()))
	}
	values, err := a.value.Eval(&vec.Batch{Cols: cols, Rows: sofar.Rows})
	if err == nil {
		s.most = min(s.most, vec.RowsIn(vec.BatchBytes, values.Len, values.Weight()))
	}
	return values, err
}

// grouper divides the rows into groups, by a track that marks the first row of each.
type grouper struct {
	starts cursor
	// current is the group of the last row so far.
	current span
}

// groups returns the group of each of the next rows, given the number of the first and their marks. It reuses scratch.
func (g *grouper) groups(scratch []span, first int64, starts []bool) (groups []span, err error) {
	groups = vec.Resize(scratch, len(starts))
	from := g.current.from
	for i, start := range starts {
		if start {
			from = first + int64(i)
		}
		groups[i].from = from
	}
	if end := first + int64(len(starts)); g.current.to < end {
		g.current.from = from
		g.current.to, err = g.nextStart(end)
	}
	to := g.current.to
	for i := len(starts) - 1; i >= 0; i-- {
		groups[i].to = to
		if starts[i] {
			to = first + int64(i)
		}
	}
	return groups, err
}

// nextStart returns the first row from one on that starts a group, or the end of the rows.
func (g *grouper) nextStart(row int64) (int64, error) {
	for ; ; row = g.starts.to {
		if more, err := g.starts.track.reach(row); !more {
			return row, err
		}
		from, err := g.starts.seek(row)
		if err != nil {
			return row, err
		}
		if i := slices.Index(g.starts.values.Bools[from:], true); i >= 0 {
			return row + int64(i), nil
		}
	}
}
