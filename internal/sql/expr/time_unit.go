package expr

import (
	"errors"
	"fmt"

	"github.com/reprise-flow/reprise/internal/vec"
)

// byUnit defines a function whose first argument names a unit of time.
func byUnit(bind func(unit span, moments []*term) *term, moments ...param) function {
	return define(func(args []*term) (*term, error) {
		name, err := partNamed(args[0])
		if err != nil {
			return nil, err
		}
		part := dateParts[name]
		if part.unit == (span{}) {
			return nil, fmt.Errorf("%s is no unit of time", show(args[0].value, 0))
		}
		for i, t := range args {
			args[i] = withTime(t)
			if t.typ == vec.Time && part.ofDay != nil {
				return nil, fmt.Errorf("a time has no %s", name)
			}
		}
		if first, last := args[1].typ, args[len(args)-1].typ; (first == vec.Time) != (last == vec.Time) {
			return nil, fmt.Errorf("cannot mix %s and %s; cast one of them", first, last)
		}
		return bind(part.unit, args[1:]), nil
	}, append([]param{textArg("part").constant()}, moments...)...)
}

// These are the origins for truncating times. Spans of months count from January 2000, and shorter ones from its first
// Monday.
const (
	originMonth  = 12 * 2000
	originMicros = 10_959 * vec.MicrosPerDay
)

// momentOrArg is momentArg for a function that takes one more type.
func momentOrArg(name string, other vec.Type) param {
	return argAmong(name, "a date, timestamp or "+other.String(), vec.Timestamp, func(t vec.Type) bool { return temporal(t) || t == other })
}

func truncateTime(width span, moments []*term) *term {
	if moments[0].typ == vec.Interval {
		return truncateInterval(width, moments[0])
	}
	return apply(moments[0].typ, rowwise(func(r *row) error {
		x := r.int(0)
		if width.months == 0 {
			return r.setTime(addTimes(x, floorMod(floorMod(x, width.micros)-originMicros%width.micros, width.micros), -1))
		}
		month := monthOf(floorDiv(x, vec.MicrosPerDay))
		return r.setTime(multiply(monthStart(month-floorMod(month-originMonth, width.months)), vec.MicrosPerDay))
	}), moments[0]).monotoneIf(true)
}

// timeBucket binds time_bucket.
func (b *binder) timeBucket(n *Node) *term {
	return b.build(n, n.args, func(args []*term) (*term, error) {
		width, err := bucketWidth(args[0])
		if err != nil {
			return nil, err
		}
		t, err := momentArg("t").accept(args[1])
		if err != nil {
			return nil, err
		}
		return convert(truncateTime(width, []*term{withTime(t)}), t.typ), nil
	})
}

func bucketWidth(t *term) (span, error) {
	t, err := argAmong("the width", "an interval, such as interval 15 minute", vec.Interval, func(t vec.Type) bool { return t == vec.Interval }).constant().accept(t)
	if err != nil {
		return span{}, err
	}
	width, err := spanOf(t.value.Period(0))
	if err == nil && (min(width.months, width.micros) != 0 || width == span{} || width.months > maxDays) {
		err = errors.New("the width must be positive, and either whole months or have none")
	}
	return width, err
}

// boundariesBetween is date_diff: it counts the boundaries of a unit between two moments. Weeks are an exception, and
// are the difference in days divided by 7.
func boundariesBetween(unit span, moments []*term) *term {
	per := int64(1)
	index := func(x int64) int64 { return floorDiv(x, unit.micros) }
	switch {
	case unit.months != 0:
		index = func(x int64) int64 { return floorDiv(monthOf(floorDiv(x, vec.MicrosPerDay)), unit.months) }
	case unit == units["week"]:
		per = 7
		unit = units["day"]
	}
	steps := calculate("-", vec.Int, mapInts(vec.Int, moments[1], index), mapInts(vec.Int, moments[0], index))
	steps = steps.failingOnlyIf(unit == units["microsecond"])
	if per == 1 {
		return steps
	}
	return calculate("//", vec.Int, steps, integer(vec.Int, per))
}

// unitsBetween counts whole units.
func unitsBetween(unit span, moments []*term) *term {
	if unit.months == 0 {
		return calculate("//", vec.Int, calculate("-", vec.Int, moments[1], moments[0]), integer(vec.Int, unit.micros))
	}
	return apply(vec.Int, rowwise(func(r *row) error {
		start := min(r.int(0), r.int(1))
		end := max(r.int(0), r.int(1))
		months := monthOf(floorDiv(end, vec.MicrosPerDay)) - monthOf(floorDiv(start, vec.MicrosPerDay))
		if reached, ok := addMonths(start, months); !ok || reached > end {
			months--
		}
		if r.int(0) > r.int(1) {
			months = -months
		}
		return r.setInt(months / unit.months)
	}), moments...)
}
