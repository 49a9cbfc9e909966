package window

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds ntile, nth_value, lag and lead for a count that may differ from row to row. A null count gives null.

func varyingNtile(call expr.WindowCall) function {
	return func(c *chunk) (*vec.Vector, error) {
		buckets, err := call.Count.Eval(c.Batch)
		if err != nil {
			return nil, err
		}
		out := vec.New(vec.Int, c.Rows)
		out.Nulls = buckets.Nulls
		for i, partition := range c.partitions {
			switch n := buckets.Ints[i]; {
			case buckets.IsNull(i):
			case n < 1:
				return nil, fmt.Errorf("the number of buckets must be at least 1, not %d", n)
			default:
				out.Ints[i] = bucket(c.first+int64(i)-partition.from, partition.len(), n)
			}
		}
		return out, nil
	}
}

func (s *stage) varyingNth(call expr.WindowCall) function {
	f := &framer{start: s.edge(call.Frame.Start, 0), end: s.edge(call.Frame.End, 1)}
	finder := s.newFinder(call)
	return func(c *chunk) (*vec.Vector, error) {
		counts, err := call.Count.Eval(c.Batch)
		if err == nil {
			err = f.find(c)
		}
		if err != nil {
			return nil, err
		}
		for i, pick := range f.picks {
			frame, row := f.frames[pick], c.first+int64(i)
			n := min(max(counts.Ints[i], -frame.len()-1), frame.len()+1) // any further is as far outside, and might overflow
			switch {
			case counts.IsNull(i), call.Direction == 0 && n < 1:
				finder.picks.AddNull()
			case call.Direction == 0:
				err = finder.add(frame, n)
			case n == 0:
				err = finder.add(span{row, row + 1}, 1)
			case n*call.Direction < 0:
				err = finder.add(span{frame.from, row}, n*call.Direction)
			default:
				err = finder.add(span{row + 1, frame.to}, n*call.Direction)
			}
			if err != nil {
				return nil, err
			}
		}
		return finder.picks.Take(), nil
	}
}
