package expr

import "github.com/reprise-flow/reprise/internal/vec"

// intSeries defines range, which ends before its stop, or generate_series, which includes it.
func intSeries(includesStop bool) function {
	k := rowwise(func(r *row) error {
		start, step := r.int(0), r.int(2)
		steps, some := stepsWithin(start, r.int(1), step, includesStop)
		if !some {
			return nil
		}
		if steps >= maxValue/vec.ValueBytes {
			return errTooLong
		}
		elements := r.out.Children[0]
		for i := range int64(steps) + 1 {
			elements.Ints = append(elements.Ints, start+i*step)
		}
		elements.Len = len(elements.Ints)
		return nil
	})
	return swelling(define(func(args []*term) (*term, error) {
		if len(args) == 1 {
			args = []*term{integer(vec.Int, 0), args[0]}
		}
		if len(args) == 2 {
			args = append(args, integer(vec.Int, 1))
		}
		return apply(vec.List(vec.Int), k, args...), nil
	}, intArg("start"), intArg("stop").or(nil), intArg("step").or(nil)))
}

// stepsWithin returns how many steps lead from start to the last number of a series. If the series is empty, some is
// false. The distances are unsigned, so that none overflows.
func stepsWithin(start, stop, step int64, includesStop bool) (steps uint64, some bool) {
	stride := uint64(step)
	if step < 0 {
		start, stop = stop, start
		stride = -stride
	}
	if step == 0 || start > stop || start == stop && !includesStop {
		return 0, false
	}
	return (uint64(stop-start) - uint64(vec.Bit(!includesStop))) / stride, true
}
