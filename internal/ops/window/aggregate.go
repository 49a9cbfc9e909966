package window

import (
	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// function picks the way to compute a call, and adds the tracks that it reads.
func (s *stage) function(call expr.WindowCall) function {
	if f := ranking(call); f != nil {
		return f
	}
	switch {
	case call.Count != nil:
		return s.varyingNth(call)
	case call.Func == expr.Nth:
		return s.framed(call.Frame, s.nth(call))
	case call.Arg == nil:
		return s.framed(call.Frame, countRows)
	}
	f := accumulate.Of(call.Call)
	values := s.tape.column(f.Values)
	switch {
	case f.Func == expr.Min, f.Func == expr.Max, f.Func == expr.First, f.Func == expr.Last:
		return s.framed(call.Frame, newExtremes(f, values).results)
	case !f.Moves(), needsAllValues(call) && call.Frame.Whole():
		return s.framed(call.Frame, (&collecting{Function: f, values: cursor{track: values}}).results)
	}
	slide := &sliding{Moving: f.Moving(), head: cursor{track: values}, tail: cursor{track: values}, claim: s.tape.task.Space.Claim()}
	return s.framed(call.Frame, slide.results)
}

// needsAllValues reports whether a call is an aggregate that keeps its values, or their places.
func needsAllValues(c expr.WindowCall) bool {
	return c.Distinct || c.Func.DependsOnOrder() || accumulate.Function{Call: c.Call}.Holistic()
}

func countRows(frames []span) (*vec.Vector, error) {
	out := vec.New(vec.Int, len(frames))
	for i, frame := range frames {
		out.Ints[i] = frame.len()
	}
	return out, nil
}

// sliding gets from one frame to the next by the rows that enter and leave.
type sliding struct {
	accumulate.Moving
	head, tail cursor
	frame      span
	claim      *spill.Claim
}

func (s *sliding) results(frames []span) (*vec.Vector, error) {
	for _, frame := range frames {
		if frame.from >= s.frame.to || frame.from < s.frame.from || frame.to < s.frame.to {
			s.Clear()
			s.frame = span{frame.from, frame.from}
		}
		if err := s.move(&s.tail, span{s.frame.from, frame.from}, -1); err != nil {
			return nil, err
		}
		if err := s.move(&s.head, span{s.frame.to, frame.to}, 1); err != nil {
			return nil, err
		}
		s.frame = frame
		if err := s.Note(); err != nil {
			return nil, err
		}
	}
	s.claim.Fit(s.Size()) // it cannot spill, but others can make room
	return s.Take()
}

// move has some rows enter or leave, a piece at a time.
func (s *sliding) move(c *cursor, rows span, sign int64) error {
	for ; rows.from < rows.to; rows.from = c.to {
		if !c.holds(rows.from) {
			if err := c.find(rows.from); err != nil {
				return err
			}
		}
		s.Move(c.values, int(rows.from-c.from), int(min(rows.to, c.to)-c.from), sign)
	}
	return nil
}

// collecting computes each frame as a group of its own, at the cost of all of its rows.
type collecting struct {
	accumulate.Function
	values    cursor
	ids, rows []int32
}

// collectedRows is how many values a collector is given at once.
const collectedRows = 16 << 10

func (c *collecting) results(frames []span) (*vec.Vector, error) {
	task := c.values.track.task
	groups := c.Collector(task.Space, task.Pause)
	all := frames[0]
	defer groups.Close()
	groups.Grow(len(frames))
	for _, frame := range frames {
		all = span{min(all.from, frame.from), max(all.to, frame.to)}
	}
	for ; all.from < all.to; all.from = c.values.to {
		if _, err := c.values.seek(all.from); err != nil {
			return nil, err
		}
		if err := c.addPiece(groups, frames); err != nil {
			return nil, err
		}
	}
	if err := groups.Finish(); err != nil {
		return nil, err
	}
	return groups.Result(0, len(frames))
}

// addPiece gives each frame's group its values in the cursor's piece.
func (c *collecting) addPiece(groups accumulate.Collector, frames []span) error {
	piece := &c.values
	for id, frame := range frames {
		for row := max(frame.from, piece.from); row < min(frame.to, piece.to); row++ {
			if i := int(row - piece.from); !piece.values.IsNull(i) {
				c.ids = append(c.ids, int32(id))
				c.rows = append(c.rows, int32(i))
			}
		}
		if len(c.ids) == 0 || len(c.ids) < collectedRows && id+1 < len(frames) {
			continue
		}
		values := piece.values.Gather(c.rows)
		values.Nulls = nil
		if err := groups.Add(c.ids, []*vec.Vector{values}); err != nil {
			return err
		}
		if err := c.checkWeight(groups, len(frames)); err != nil {
			return err
		}
		c.ids = c.ids[:0]
		c.rows = c.rows[:0]
		if id+1 < len(frames) {
			if err := piece.track.task.Pause(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *collecting) checkWeight(groups accumulate.Collector, frames int) error {
	if !c.Type.Varies() {
		return nil
	}
	weights, total := make([]int, frames), 0
	groups.Weigh(weights)
	for _, weight := range weights {
		total += weight
	}
	return checkChunk(c.values.track.task.Space, frames, total)
}
