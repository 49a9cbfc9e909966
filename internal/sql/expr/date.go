package expr

import (
	"math"

	"github.com/reprise-flow/reprise/internal/vec"
)

// maxDays is how far from 1970 a date can be, so that every instant of it is a timestamp of 64 bits.
const maxDays = math.MaxInt64/vec.MicrosPerDay - 1

// dateArithmetic is + or - with an operand that is a date or timestamp, and none that is an interval.
func dateArithmetic(op string, a, b *term) (*term, error) {
	if op == "-" {
		a = adapt(a, b.typ)
		if b.isValue() && b.typ == vec.Text {
			b = adaptToDateOrDays(b)
		}
	}
	a, b = adapt(a, vec.Int), adapt(b, vec.Int)
	switch {
	case a.typ == vec.Date && b.typ == vec.Int, op == "+" && a.typ == vec.Int && b.typ == vec.Date:
		return calculate(op, vec.Date, a, b), nil
	case op == "-" && a.typ == vec.Date && b.typ == vec.Date:
		return calculate(op, vec.Int, a, b).failingOnlyIf(false), nil
	}
	return nil, noOperator(op, a, b)
}

// adaptToDateOrDays reads a literal that is subtracted from a date as whichever it spells.
func adaptToDateOrDays(t *term) *term {
	if days := adapt(t, vec.Int); days.failure == nil {
		return days
	}
	return adapt(t, vec.Date)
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
