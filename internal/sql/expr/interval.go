package expr

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/vec"
)

// span is a length of time. Days all have 24 hours, since the time zone is UTC.
type span struct{ months, micros int64 }

var units = map[string]span{
	"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1},
	"week": {micros: 7 * vec.MicrosPerDay}, "day": {micros: vec.MicrosPerDay},
	"hour": {micros: 3600e6}, "minute": {micros: 60e6}, "second": {micros: 1e6},
	"millisecond": {micros: 1000}, "microsecond": {micros: 1},
}

// unitName returns the singular of a unit written in lower case, or "" for any other word.
func unitName(word string) string {
	if name := strings.TrimSuffix(word, "s"); units[name] != (span{}) {
		return name
	}
	return ""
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

// shift moves a date or timestamp by a count of some unit. Without a unit, count is text such as '1 year 2 days'.
func shift(moment, count *term, unit string, backwards bool) (*term, error) {
	moment = withTime(adapt(moment, vec.Timestamp))
	if !temporal(moment.typ) {
		return nil, fmt.Errorf("an interval moves a date or timestamp, not %s", moment.typ)
	}
	if unit != "" {
		count, err := require(adaptOperand(count, vec.Int), vec.Int, "the count of an interval")
		if err != nil {
			return nil, err
		}
		return move(moment, count, unit, backwards), nil
	}
	whole, err := parseSpan(count.value.String(0))
	if err != nil {
		return nil, err
	}
	if whole.months != 0 {
		moment = move(moment, integer(vec.Int, whole.months), "month", backwards)
	}
	return move(moment, integer(vec.Int, whole.micros), "microsecond", backwards), nil
}

var spanPart = lazy.Regexp(`^\s*([-+]?\d+)\s*([a-z]+)\s*`)

func parseSpan(text string) (span, error) {
	var whole span
	for rest := strings.ToLower(text); ; {
		m := spanPart().FindStringSubmatch(rest)
		if m == nil || unitName(m[2]) == "" {
			return span{}, errors.New("expected whole numbers, each with a unit, as in '1 year 6 months' or '90 minutes'")
		}
		sum := &whole.micros
		size := units[unitName(m[2])].micros
		if size == 0 {
			sum = &whole.months
			size = units[unitName(m[2])].months
		}
		count, err := strconv.ParseInt(m[1], 10, 64)
		var ok bool
		*sum, ok = addTimes(*sum, count, size)
		if err != nil || !ok {
			return span{}, errors.New("overflow: the interval is too long")
		}
		rest = rest[len(m[0]):]
		if rest == "" {
			return whole, nil
		}
	}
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
