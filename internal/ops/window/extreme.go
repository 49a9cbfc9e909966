package window

import (
	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// extremes finds the least or greatest value of frames. A frame is a part of the block at each of its ends, and whole
// blocks in between, of which only the best values are kept. Each of the three has a queue.
type extremes struct {
	accumulate.Function
	// better is what vec.Compare gives for a value that beats another.
	better int
	ends   [2]end
	// between has a row for each block from firstBlock on, which reader has read.
	between    queue
	firstBlock int
	reader     end

	best  value
	picks *accumulate.Picks
}

// value is a row of a vector that is not null, or the zero value.
type value struct {
	of  *vec.Vector
	row int
}

// end is a cursor with a queue for its piece.
type end struct {
	cursor
	queue queue
}

func newExtremes(f accumulate.Function, values *track) *extremes {
	e := &extremes{Function: f, better: 2*vec.Bit(f.Func == expr.Max || f.Func == expr.Last) - 1, picks: accumulate.NewPicks(f.Takes)}
	e.reader = end{cursor{track: values}, queue{better: e.better}}
	e.ends = [2]end{e.reader, e.reader}
	e.between = queue{better: e.better}
	return e
}

func (e *extremes) results(frames []span) (*vec.Vector, error) {
	for _, frame := range frames {
		e.best = value{}
		if frame.len() > 0 {
			if err := e.challenge(frame); err != nil {
				return nil, err
			}
		}
		if e.best.of == nil {
			e.picks.AddNull()
		} else {
			e.picks.Add(e.best.of, e.best.row)
		}
	}
	if e.Func.DependsOnOrder() {
		return e.picks.Take().Field(1), nil // of an accumulate.Placed pair
	}
	return e.picks.Take(), nil
}

// challenge lets the best of some rows take the place of e.best.
func (e *extremes) challenge(rows span) error {
	left, right := &e.ends[0], &e.ends[1]
	from, err := left.seek(rows.from)
	if err != nil {
		return err
	}
	e.offer(left.best(from, int(min(rows.to, left.to)-left.from)))
	if rows.to <= left.to {
		return nil
	}
	last, err := right.seek(rows.to - 1)
	if err != nil {
		return err
	}
	e.offer(right.best(0, last+1))
	if left.block+1 == right.block {
		return nil
	}
	if err := e.cover(left.block+1, right.block); err != nil {
		return err
	}
	e.offer(e.between.best(left.block+1-e.firstBlock, right.block-e.firstBlock))
	return nil
}

func (e *extremes) offer(v value) {
	if v.of != nil && (e.best.of == nil || vec.Compare(v.of, v.row, e.best.of, e.best.row) == e.better) {
		e.best = v
	}
}

// cover makes sure that between has the blocks [from, to).
func (e *extremes) cover(from, to int) error {
	if e.between.values == nil || from < e.firstBlock || from > e.firstBlock+e.between.values.Len {
		e.firstBlock = from
		e.between.start(vec.New(e.Takes, 0))
	}
	bests := e.between.values
	for e.firstBlock+bests.Len < to {
		if err := e.reader.load(e.firstBlock + bests.Len); err != nil {
			return err
		}
		if best := e.reader.best(0, e.reader.values.Len); best.of == nil {
			bests.AppendNull()
		} else {
			bests.Append(best.of.Slice(best.row, best.row+1))
		}
	}
	return nil
}

func (e *end) best(from, to int) value {
	if e.queue.values != e.values {
		e.queue.start(e.values)
	}
	return e.queue.best(from, to)
}

// queue finds the best of a stretch of a vector's rows, to which more may be appended. It is monotonic, so that
// takes constant time on average, for as long as neither end of the stretch moves back.
type queue struct {
	better int
	values *vec.Vector
	// ranks, unless it is nil, has an int for each row, which compares as the value does.
	ranks []int64
	// rows[first:] is those of the rows [from, to) that beat all after them.
	rows            []int32
	first, from, to int
}

func (q *queue) start(values *vec.Vector) {
	*q = queue{better: q.better, values: values, rows: q.rows[:0]}
	if values.Len > 0 && !values.Type.Nested() {
		q.ranks = values.Ranks().Ints
	}
}

func (q *queue) beats(a, b int) bool {
	if q.ranks == nil {
		return vec.Compare(q.values, a, q.values, b) == q.better
	}
	flip := int64(q.better >> 1)
	return q.ranks[a]^flip > q.ranks[b]^flip
}

func (q *queue) best(from, to int) value {
	if from < q.from || to < q.to || from >= q.to {
		q.rows, q.first, q.to = q.rows[:0], 0, from
	}
	rows, first := q.rows, q.first
	for row := q.to; row < to; row++ {
		if q.values.IsNull(row) {
			continue
		}
		for len(rows) > first && !q.beats(int(rows[len(rows)-1]), row) {
			rows = rows[:len(rows)-1]
		}
		rows = append(rows, int32(row))
	}
	for first < len(rows) && int(rows[first]) < from {
		first++
	}
	q.rows, q.first, q.from, q.to = rows, first, from, to
	if first == len(rows) {
		return value{}
	}
	return value{q.values, int(rows[first])}
}
