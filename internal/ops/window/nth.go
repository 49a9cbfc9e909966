package window

import (
	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// nth gives the value at one place in each frame.
func (s *stage) nth(call expr.WindowCall) overFrames {
	values := cursor{}
	var narrow func(span) (span, error)
	if call.IgnoreNulls {
		values.track, narrow = s.withoutNulls(call.Arg)
	} else {
		values.track = s.tape.column(call.Arg.Eval)
	}
	picks := accumulate.NewPicks(call.Type)
	return func(frames []span) (*vec.Vector, error) {
		for _, frame := range frames {
			if narrow != nil {
				var err error
				if frame, err = narrow(frame); err != nil {
					return nil, err
				}
			}
			row := frame.from + call.N - 1
			if call.N < 0 {
				row = frame.to + call.N
			}
			if !frame.holds(row) {
				picks.AddNull()
				continue
			}
			if !values.holds(row) {
				if err := values.find(row); err != nil {
					return nil, err
				}
			}
			picks.Add(values.values, int(row-values.from))
		}
		return picks.Take(), nil
	}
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
