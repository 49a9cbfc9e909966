package expr

import (
	"fmt"
	"math"

	"github.com/reprise-flow/reprise/internal/vec"
)

func (r *row) period(arg int) vec.Period { return r.args[arg].Period(r.at(arg)) }

// setPeriod writes an interval, unless it overflowed or the type cannot hold it.
func (r *row) setPeriod(p vec.Period, ok bool) error {
	packed, fits := p.Pack()
	if !ok || !fits {
		return fmt.Errorf("overflow: the result for %s is out of range for interval", r.showAll())
	}
	r.out.Wides[r.i] = packed
	return nil
}

// setMicros writes an interval of the nearest whole number of microseconds.
func (r *row) setMicros(micros float64) error {
	return r.setPeriod(vec.Period{Micros: int64(math.Round(micros))}, math.Abs(micros) < 1<<63)
}

// addInterval adds an interval to a date, timestamp, time or interval, or subtracts it.
func addInterval(t, interval *term, backwards bool) *term {
	sign := 1 - 2*int64(vec.Bit(backwards))
	switch t.typ {
	case vec.Interval:
		return apply(t.typ, rowwise(func(r *row) error { return r.setPeriod(r.period(0).Plus(sign, r.period(1))) }), t, interval)
	case vec.Time:
		return apply(t.typ, totalRowwise(func(r *row) error {
			return r.setInt(floorMod(r.int(0)+sign*r.period(1).Micros, vec.MicrosPerDay))
		}), t, interval)
	}
	t = withTime(t)
	if interval.isValue() {
		if whole, err := spanOf(interval.value.Period(0)); err == nil {
			return moveBy(t, whole, backwards)
		}
	}
	return apply(t.typ, rowwise(func(r *row) error {
		p := r.period(1)
		x, ok := r.int(0), true
		if p.Months != 0 {
			x, ok = addMonths(x, sign*p.Months)
		}
		x, daysFit := addTimes(x, p.Days, sign*vec.MicrosPerDay)
		x, microsFit := addTimes(x, p.Micros, sign)
		return r.setTime(x, ok && daysFit && microsFit)
	}), t, interval)
}

// timeBetween subtracts two timestamps, which gives days and less than a day more.
func timeBetween(r *row) error {
	later, earlier, sign := r.inOrder()
	micros := uint64(later - earlier)
	return r.setPeriod(vec.Period{Days: sign * int64(micros/vec.MicrosPerDay), Micros: sign * int64(micros%vec.MicrosPerDay)}, true)
}

// age subtracts two timestamps part by part. A month that is borrowed has as many days as that of the earlier one.
func age(r *row) error {
	later, earlier, sign := r.inOrder()
	lastDay, firstDay := floorDiv(later, vec.MicrosPerDay), floorDiv(earlier, vec.MicrosPerDay)
	lastMonth, firstMonth := monthOf(lastDay), monthOf(firstDay)
	p := vec.Period{
		Months: lastMonth - firstMonth,
		Days:   (lastDay - monthStart(lastMonth)) - (firstDay - monthStart(firstMonth)),
		Micros: floorMod(later, vec.MicrosPerDay) - floorMod(earlier, vec.MicrosPerDay),
	}
	if p.Micros < 0 {
		p.Micros += vec.MicrosPerDay
		p.Days--
	}
	if p.Days < 0 {
		p.Days += monthStart(firstMonth+1) - monthStart(firstMonth)
		p.Months--
	}
	return r.setPeriod(vec.Period{}.Plus(sign, p))
}

// inOrder sorts the first two arguments. The sign is that of the first minus the second.
func (r *row) inOrder() (later, earlier, sign int64) {
	if r.int(0) < r.int(1) {
		return r.int(1), r.int(0), -1
	}
	return r.int(0), r.int(1), 1
}

// scaleInterval multiplies or divides an interval by a number. Division by zero gives null.
func scaleInterval(op string, interval, number *term) *term {
	if op == "*" && number.typ == vec.Int {
		return apply(vec.Interval, rowwise(func(r *row) error { return r.setPeriod(vec.Period{}.Plus(r.int(1), r.period(0))) }), interval, number)
	}
	return apply(vec.Interval, rowwise(func(r *row) error {
		factor := r.float(1)
		if op == "/" {
			if factor == 0 {
				return r.setNull()
			}
			factor = 1 / factor
		}
		return r.setPeriod(scaledPeriod(r.period(0), factor))
	}), interval, convert(number, vec.Double))
}

// scaledPeriod scales each part, and hands a fraction of a month down to the days, and one of a day to the microseconds. It rounds
// at the same points as DuckDB. The conversions to float64 keep the compiler from fusing operations.
func scaledPeriod(p vec.Period, factor float64) (_ vec.Period, ok bool) {
	scale := func(part int64) float64 { return float64(float64(part) * factor) }
	toMillionths := func(x float64) float64 { return math.RoundToEven(x*1e6) / 1e6 }
	months, ofMonth := math.Modf(scale(p.Months))
	days, ofDay := math.Modf(scale(p.Days))
	fromMonth := toMillionths(ofMonth * vec.DaysPerMonth)
	seconds := toMillionths((ofDay + fromMonth - math.Trunc(fromMonth)) * vec.SecondsPerDay)
	fromSeconds := math.Trunc(seconds / vec.SecondsPerDay)
	seconds -= float64(fromSeconds * vec.SecondsPerDay)
	days += math.Trunc(fromMonth) + fromSeconds
	micros := math.RoundToEven(scale(p.Micros) + float64(seconds*1e6))
	return vec.Period{Months: int64(months), Days: int64(days), Micros: int64(micros)}, math.Abs(months)+math.Abs(days)+math.Abs(micros) < 1<<62
}
