package expr

import (
	"errors"
	"fmt"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file binds the INTERVAL keyword, alone and where it moves a date or timestamp.

// span is a length of time. Days all have 24 hours, since the time zone is UTC.
type span struct{ months, micros int64 }

var units = map[string]span{
	"millennium": {months: 12_000}, "century": {months: 1200}, "decade": {months: 120},
	"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1},
	"week": {micros: 7 * vec.MicrosPerDay}, "day": {micros: vec.MicrosPerDay},
	"hour": {micros: 3600e6}, "minute": {micros: 60e6}, "second": {micros: 1e6},
	"millisecond": {micros: 1000}, "microsecond": {micros: 1},
}

var irregularPlurals = map[string]string{"centuries": "century", "millennia": "millennium"}

var errLongInterval = errors.New("overflow: the interval is too long")

// unitName returns the singular of a unit written in lower case, or "" for any other word.
func unitName(word string) string {
	if name := strings.TrimSuffix(word, "s"); units[name] != (span{}) {
		return name
	}
	return irregularPlurals[word]
}

// intervalOf makes an interval of a count of some unit. Without a unit, count is text such as '1 year 2 days'.
func intervalOf(count *term, unit string) (*term, error) {
	if unit == "" {
		_, err := parsePeriod(count)
		return convert(count, vec.Interval), err
	}
	size := vec.PeriodUnit(unit)
	count = adaptOperand(count, vec.Int)
	if count.typ != vec.Int && count.typ.Numeric() && (unit == "second" || unit == "millisecond") {
		return apply(vec.Interval, rowwise(func(r *row) error { return r.setMicros(r.float(0) * float64(size.Micros)) }), convert(count, vec.Double)), nil
	}
	count, err := require(count, vec.Int, "the count of an interval")
	if err != nil {
		return nil, err
	}
	return apply(vec.Interval, rowwise(func(r *row) error { return r.setPeriod(vec.Period{}.Plus(r.int(0), size)) }), count), nil
}

// intervalFunctions returns to_days and its like, one for each unit, and normalized_interval.
func intervalFunctions() map[string]function {
	family := map[string]function{"normalized_interval": gives(vec.Interval, rowwise(func(r *row) error {
		return r.setPeriod(r.period(0).Normalized(), true)
	}), typedArg("interval", vec.Interval))}
	for _, plural := range strings.Fields("millennia centuries decades years quarters months weeks days hours minutes seconds milliseconds microseconds") {
		family["to_"+plural] = define(func(args []*term) (*term, error) { return intervalOf(args[0], unitName(plural)) }, anyArg("count"))
	}
	return family
}

// parsePeriod reads the constant text that follows INTERVAL.
func parsePeriod(text *term) (vec.Period, error) {
	p, ok := vec.ParsePeriod(text.value.At(0))
	switch {
	case !ok:
		return vec.Period{}, errors.New("expected numbers, each with a unit, as in '1 year 6 months', '90 minutes' or '2 days 04:30:00'")
	case p.Overflows:
		return vec.Period{}, errLongInterval
	}
	return p.Period, nil
}

// spanOf counts a period's days as 24 hours.
func spanOf(p vec.Period) (span, error) {
	micros, ok := addTimes(p.Micros, p.Days, vec.MicrosPerDay)
	if !ok {
		return span{}, errLongInterval
	}
	return span{p.Months, micros}, nil
}

// splitShift recognises the sum or difference of something and an interval. For any other node, interval is nil.
func splitShift(n *Node) (moment, interval *Node, backwards bool) {
	if n.level() != levelSum {
		return nil, nil, false
	}
	for side := 1; side >= vec.Bit(n.text == "-"); side-- {
		interval = n.args[side]
		backwards = n.text == "-"
		for interval.form == formSign {
			backwards = backwards != (interval.text == "-")
			interval = interval.args[0]
		}
		if interval.form == formInterval {
			return n.args[1-side], interval, backwards
		}
	}
	return nil, nil, false
}

// shift adds or subtracts what intervalOf would make. It moves a date or timestamp without making that interval, which is quicker
// and reaches further.
func shift(moment, count *term, unit string, backwards bool) (*term, error) {
	moment = withTime(adapt(moment, vec.Timestamp))
	if unit != "" {
		count = adaptOperand(count, vec.Int)
	}
	switch {
	case !ofTime(moment.typ):
		return nil, fmt.Errorf("an interval is added to a date, timestamp, time or interval, not %s", moment.typ)
	case temporal(moment.typ) && unit == "":
		p, err := parsePeriod(count)
		if err != nil {
			return nil, err
		}
		whole, err := spanOf(p)
		return moveBy(moment, whole, backwards), err
	case temporal(moment.typ) && count.typ == vec.Int:
		return move(moment, count, unit, backwards), nil
	}
	interval, err := intervalOf(count, unit)
	if err != nil {
		return nil, err
	}
	return addInterval(moment, interval, backwards), nil
}

func moveBy(moment *term, whole span, backwards bool) *term {
	if whole.months != 0 {
		moment = move(moment, integer(vec.Int, whole.months), "month", backwards)
	}
	return move(moment, integer(vec.Int, whole.micros), "microsecond", backwards)
}

// addTimes returns x + count × size.
func addTimes(x, count, size int64) (int64, bool) {
	y, ok := multiply(count, size)
	sum := x + y
	return sum, ok && (x^sum)&(y^sum) >= 0
}

func move(moment, count *term, unit string, backwards bool) *term {
	step := units[unit]
	op := "+"
	if backwards {
		step = span{-step.months, -step.micros}
		op = "-"
	}
	valid := boundsOf(moment.typ)
	return apply(moment.typ, &kernel{
		loop: func(out *vec.Vector, args []*vec.Vector, from int) int {
			moments, counts, ma, mb := intPair(args)
			for i := from; i < out.Len; i++ {
				x, ok := addTimes(moments[i&ma], counts[i&mb], step.micros)
				if months, fits := multiply(counts[i&mb], step.months); step.months != 0 {
					x, ok = addMonths(x, months)
					ok = ok && fits
				}
				if !ok || !valid.holds(x) {
					return i
				}
				out.Ints[i] = x
			}
			return out.Len
		},
		explain: func(args []*vec.Vector, row int) error {
			return fmt.Errorf("overflow: %s %s interval %s %s is out of range for %s",
				show(args[0], row), op, show(args[1], row), unit, args[0].Type)
		},
	}, moment, count).monotoneIf(step.months == 0) // months take the last days of one month to the same day
}
