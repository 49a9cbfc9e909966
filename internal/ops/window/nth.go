package window

import (
	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// nth gives the value at one place in each frame.
func (s *stage) nth(call expr.WindowCall) overFrames {
	f := s.newFinder(call)
	return func(frames []span) (*vec.Vector, error) {
		for _, frame := range frames {
			if err := f.add(frame, call.N); err != nil {
				return nil, err
			}
		}
		return f.picks.Take(), nil
	}
}

// finder collects values by their places in frames.
type finder struct {
	values cursor
	// narrow is nil unless nulls are ignored. See withoutNulls.
	narrow func(span) (span, error)
	picks  *accumulate.Picks
}

func (s *stage) newFinder(call expr.WindowCall) *finder {
	f := &finder{picks: accumulate.NewPicks(call.Type)}
	if call.IgnoreNulls {
		f.values.track, f.narrow = s.withoutNulls(call.Arg)
	} else {
		f.values.track = s.tape.column(call.Arg.Eval)
	}
	return f
}

// add picks the value at place n of a frame, or null if there is none. A negative n counts from the end.
func (f *finder) add(frame span, n int64) (err error) {
	if f.narrow != nil {
		if frame, err = f.narrow(frame); err != nil {
			return err
		}
	}
	row := frame.from + n - 1
	if n < 0 {
		row = frame.to + n
	}
	if !frame.holds(row) {
		f.picks.AddNull()
		return nil
	}
	if !f.values.holds(row) {
		if err := f.values.find(row); err != nil {
			return err
		}
	}
	f.picks.Add(f.values.values, int(row-f.values.from))
	return nil
}

// withoutNulls adds a track of the values that are not null. narrow turns a frame into the rows of that track.
func (s *stage) withoutNulls(arg *expr.Bound) (present *track, narrow func(span) (span, error)) {
	var latest *vec.Vector
	var seen int64
	// A row's tally is twice the values before it, plus one if it has a value itself.
	tallies := s.tape.column(func(b *vec.Batch) (_ *vec.Vector, err error) {
		if latest, err = arg.Eval(b); err != nil {
			return nil, err
		}
		out := vec.New(vec.Int, b.Rows)
		for i := range out.Ints {
			own := int64(vec.Bit(!latest.IsNull(i)))
			out.Ints[i] = 2*seen + own
			seen = seen + own
		}
		return out, nil
	})
	present = s.tape.column(func(*vec.Batch) (*vec.Vector, error) {
		if latest.Nulls == nil {
			return latest, nil
		}
		return latest.Gather(vec.Where(nil, latest.Nulls, false)), nil
	})
	first, last := cursor{track: tallies}, cursor{track: tallies}
	return present, func(frame span) (span, error) {
		if frame.len() == 0 {
			return frame, nil
		}
		i, err := first.seek(frame.from)
		if err != nil {
			return frame, err
		}
		j, err := last.seek(frame.to - 1)
		if err != nil {
			return frame, err
		}
		return span{first.values.Ints[i] / 2, (last.values.Ints[j] + 1) / 2}, nil
	}
}
