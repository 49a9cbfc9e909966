package window

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// overFrames computes a call for each of some frames. From one frame to the next, either end may move in either
// direction, but it seldom moves back. A frame may be empty.
type overFrames func(frames []span) (*vec.Vector, error)

// framer is the function that finds each row's frame, and computes a run of equal frames once.
type framer struct {
	start, end edge
	compute    overFrames
	space      *spill.Space

	froms, tos []int64
	frames     []span
	picks      []int32
	// last is the frame that was computed last, and lastResult has its result as its only row.
	last       span
	lastResult *vec.Vector
}

func (s *stage) framed(frame expr.Frame, compute overFrames) function {
	f := &framer{start: s.edge(frame.Start, 0), end: s.edge(frame.End, 1), compute: compute, space: s.tape.task.Space}
	return f.results
}

func (f *framer) results(c *chunk) (*vec.Vector, error) {
	if err := f.find(c); err != nil {
		return nil, err
	}
	fresh := f.frames
	carried := f.lastResult != nil && fresh[0] == f.last
	fresh = fresh[vec.Bit(carried):]
	if len(fresh) == 0 {
		return f.spread(f.lastResult)
	}
	results, err := f.compute(fresh)
	if err != nil {
		return nil, err
	}
	if carried {
		f.lastResult.Append(results)
		results = f.lastResult
	}
	f.last = fresh[len(fresh)-1]
	f.lastResult = vec.New(results.Type, 0)
	f.lastResult.Append(results.Slice(results.Len-1, results.Len))
	if results.Len == c.Rows {
		return results, nil
	}
	return f.spread(results)
}

// spread gives each row the result of its frame.
func (f *framer) spread(results *vec.Vector) (*vec.Vector, error) {
	if results.Type.Varies() {
		weights := (&vec.Batch{Cols: []*vec.Vector{results}, Rows: results.Len}).Weights()
		total := 0
		for _, pick := range f.picks {
			total += weights[pick]
		}
		if err := checkChunk(f.space, len(f.picks), total); err != nil {
			return nil, err
		}
	}
	return results.Gather(f.picks), nil
}

// checkChunk refuses results that are far larger than those before them, by which the chunk's rows were chosen.
func checkChunk(space *spill.Space, rows, weight int) error {
	if rows > 1 && weight > space.LargestValue() {
		return spill.TooLarge(fmt.Sprintf("the results for %d successive rows", rows), space.LargestValue())
	}
	return nil
}

// find sets frames, and picks to each row's index in those.
func (f *framer) find(c *chunk) error {
	f.froms = vec.Resize(f.froms, c.Rows)
	f.tos = vec.Resize(f.tos, c.Rows)
	f.picks = vec.Resize(f.picks, c.Rows)
	f.frames = vec.Resize(f.frames, c.Rows)
	if err := f.start.find(c, f.froms); err != nil {
		return err
	}
	if err := f.end.find(c, f.tos); err != nil {
		return err
	}
	frames, count, last := f.frames, 0, span{-1, -1}
	for i, from := range f.froms {
		frame := span{from, max(from, f.tos[i])}
		frames[count] = frame
		count += vec.Bit((frame.from^last.from)|(frame.to^last.to) != 0)
		f.picks[i] = int32(count - 1)
		last = frame
	}
	f.frames = frames[:count]
	return nil
}

// edge finds one end of frames.
type edge struct {
	expr.Edge
	// side is 0 for a frame's first row, and 1 for the row after its last.
	side int

	// The rest is for expr.EdgeValue. Row at is where the search for the row before ended.
	order     expr.SortKey
	keyColumn int
	keys      cursor
	at        int64
}

func (s *stage) edge(of expr.Edge, side int) edge {
	e := edge{Edge: of, side: side, keyColumn: len(s.out) + keyColumn}
	if of.Kind == expr.EdgeValue {
		e.order = s.orderBy[0]
		e.keys.track = s.tape.column(func(b *vec.Batch) (*vec.Vector, error) { return e.ofKey(of.Key, b) })
	}
	return e
}

// ofKey computes a key or a limit. Doubles become ints that compare as they do.
func (e *edge) ofKey(value *expr.Bound, b *vec.Batch) (*vec.Vector, error) {
	values, err := value.Eval(&vec.Batch{Cols: b.Cols[e.keyColumn:][:1], Rows: b.Rows})
	if err != nil {
		return nil, err
	}
	return values.AsKeys().Ranks(), nil
}

func (e *edge) find(c *chunk, out []int64) error {
	switch e.Kind {
	case expr.EdgeValue:
		return e.search(c, out)
	case expr.EdgeRows:
		for i, partition := range c.partitions {
			out[i] = min(max(c.first+int64(i+e.side)+e.Rows, partition.from), partition.to)
		}
	default:
		groups := c.partitions
		if e.Kind == expr.EdgePeers {
			groups = c.peers
		}
		for i, group := range groups {
			out[i] = group.from + int64(e.side)*group.len()
		}
	}
	return nil
}

func (e *edge) search(c *chunk, out []int64) error {
	limits, err := e.ofKey(e.Limit, c.Batch)
	for i := 0; i < len(out) && err == nil; i++ {
		if (i == 0 || c.first+int64(i) == c.peers[i].from) && !e.moveInPiece(c.partitions[i], limits, i) {
			err = e.move(c.partitions[i], limits, i)
		}
		out[i] = e.at
	}
	return err
}

// moveInPiece is move for ints without nulls, as far as the piece of keys that is at hand. It reports whether that has the edge.
func (e *edge) moveInPiece(partition span, limits *vec.Vector, i int) bool {
	piece := &e.keys
	from, to, at := max(partition.from, piece.from), min(partition.to, piece.to), max(e.at, partition.from)
	if from >= to || at < from || at > to || limits.Ints == nil || limits.IsNull(i) || piece.values.Nulls != nil {
		return false
	}
	keys, flip := piece.values.Ints, -int64(vec.Bit(e.order.Descending))
	limit := limits.Ints[i] ^ flip
	isBefore := func(row int64) bool {
		key := keys[row-piece.from] ^ flip
		return key < limit || key == limit && e.side == 1
	}
	for at < to && isBefore(at) {
		at++
	}
	for at > from && !isBefore(at-1) {
		at--
	}
	e.at = at
	return (at < to || to == partition.to) && (at > from || from == partition.from)
}

// move finds the edge for a limit. It can lie before the last one: a month before March 31, 01:00 is earlier than a
// month before March 30, 23:00.
func (e *edge) move(partition span, limits *vec.Vector, i int) error {
	e.at = max(e.at, partition.from)
	began := e.at
	for ; e.at < partition.to; e.at++ {
		if before, err := e.isBefore(e.at, limits, i); err != nil {
			return err
		} else if !before {
			break
		}
	}
	if e.at > began {
		return nil
	}
	for ; e.at > partition.from; e.at-- {
		if before, err := e.isBefore(e.at-1, limits, i); before || err != nil {
			return err
		}
	}
	return nil
}

// isBefore reports whether a row comes before the edge that a limit sets.
func (e *edge) isBefore(row int64, limits *vec.Vector, i int) (bool, error) {
	j, err := e.keys.seek(row)
	if err != nil {
		return false, err
	}
	order, reversed := vec.CompareKeys(e.keys.values, j, limits, i), e.order.Descending
	if e.keys.values.IsNull(j) || limits.IsNull(i) {
		reversed = e.order.NullsFirst
	}
	if reversed {
		order = -order
	}
	return order < e.side, nil
}
