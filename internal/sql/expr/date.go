package expr

import (
	"math"

	"github.com/reprise-flow/reprise/internal/vec"
)

// maxDays is how far from 1970 a date can be, so that every instant of it is a timestamp of 64 bits.
const maxDays = math.MaxInt64/vec.MicrosPerDay - 1

// timeArithmetic is + or - with an operand that is a date, a timestamp, a time or an interval.
func timeArithmetic(op string, a, b *term) (*term, error) {
	a, b = adaptTimeOperands(op, a, b)
	x, y := a, b
	if op == "+" && (a.typ == vec.Interval || b.typ == vec.Date) {
		x, y = b, a
	}
	switch {
	case a.typ == vec.Date && b.typ == vec.Int, op == "+" && a.typ == vec.Int && b.typ == vec.Date:
		return calculate(op, vec.Date, a, b), nil
	case op == "-" && a.typ == vec.Date && b.typ == vec.Date:
		return calculate(op, vec.Int, a, b).failingOnlyIf(false), nil
	case op == "-" && temporal(a.typ) && temporal(b.typ):
		return apply(vec.Interval, totalRowwise(timeBetween), withTime(a), withTime(b)), nil
	case op == "+" && x.typ == vec.Date && y.typ == vec.Time:
		return calculate(op, vec.Timestamp, withTime(x), y), nil
	case ofTime(x.typ) && y.typ == vec.Interval:
		return addInterval(x, y, op == "-"), nil
	}
	return nil, noOperator(op, a, b)
}

// adaptTimeOperands gives a type to an untyped literal in timeArithmetic.
func adaptTimeOperands(op string, a, b *term) (*term, *term) {
	switch {
	case b.typ == vec.Interval:
		a = adaptToFirst(a, vec.Timestamp, vec.Interval)
	case op == "-":
		a = adapt(a, b.typ)
	case b.typ == vec.Date:
		a = adapt(a, vec.Int)
	default:
		a = adapt(a, vec.Interval)
	}
	switch {
	case a.typ == vec.Date && op == "-":
		return a, adaptToFirst(b, vec.Int, vec.Date)
	case a.typ == vec.Date:
		return a, adapt(b, vec.Int)
	case op == "-":
		return a, adaptToFirst(b, vec.Interval, a.typ)
	case a.typ == vec.Interval:
		return a, adaptToFirst(b, vec.Timestamp, vec.Interval)
	}
	return a, adapt(b, vec.Interval)
}

// adaptToFirst reads an untyped literal as one type if it spells a value of that, and else as the other.
func adaptToFirst(t *term, one, other vec.Type) *term {
	if adapted := adapt(t, one); adapted.failure == nil {
		return adapted
	}
	return adapt(t, other)
}

func timestampsToDates(out *vec.Vector, args []*vec.Vector) {
	for i, x := range args[0].Ints {
		out.Ints[i] = floorDiv(x, vec.MicrosPerDay)
	}
}

// addMonths moves a timestamp to the same day of another month, or to that month's last day.
func addMonths(micros, months int64) (int64, bool) {
	// Any more months than this lead out of the range of dates, from anywhere in it, and could overflow below.
	const most = maxDays / 14
	if months < -most || months > most {
		return 0, false
	}
	days := floorDiv(micros, vec.MicrosPerDay)
	rest := floorMod(micros, vec.MicrosPerDay)
	year, month, day := civil(days)
	months += 12*year + month - 1
	days = min(monthStart(months)+day, monthStart(months+1)) - 1
	return days*vec.MicrosPerDay + rest, -maxDays <= days && days <= maxDays
}
