package expr

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/reprise-flow/reprise/internal/sql/expr/zone"
	"github.com/reprise-flow/reprise/internal/vec"
)

var timeFunctions = withAliases(map[string]function{
	"date_trunc":     byUnit(truncateTime, momentOrArg("t", vec.Interval)),
	"date_diff":      byUnit(boundariesBetween, momentOrArg("start", vec.Time), momentOrArg("end", vec.Time)),
	"date_sub":       byUnit(unitsBetween, momentOrArg("start", vec.Time), momentOrArg("end", vec.Time)),
	"date_add":       {params: []param{momentArg("t"), anyArg("interval")}},
	"time_bucket":    {params: []param{anyArg("interval"), momentArg("t")}},
	"last_day":       gives(vec.Date, rowwise(lastDay), momentArg("t").as(vec.Date)),
	"dayname":        naming(func(days int64) string { return time.Weekday(floorMod(days+4, 7)).String() }),
	"monthname":      naming(func(days int64) string { return time.Month(floorMod(monthOf(days), 12) + 1).String() }),
	"make_date":      gives(vec.Date, rowwise(makeDate), intArg("year"), intArg("month"), intArg("day")),
	"make_timestamp": gives(vec.Timestamp, rowwise(makeTimestamp), intArg("year"), intArg("month"), intArg("day"), intArg("hour"), intArg("minute"), doubleArg("second")),
	"make_time":      gives(vec.Time, rowwise(makeTime), intArg("hour"), intArg("minute"), doubleArg("second")),
	"age":            gives(vec.Interval, totalRowwise(age), momentArg("end").as(vec.Timestamp), momentArg("start").as(vec.Timestamp)),
	"to_timestamp":   gives(vec.TimestampTZ, rowwise(fromSeconds), doubleArg("seconds")),
	"epoch_ms":       define(epochMillis, anyArg("x")),
	"epoch_us":       define(func(args []*term) (*term, error) { return countSince1970(args[0], 1), nil }, anyTimeArg("t")),
	"timezone":       define(inZone, textArg("zone"), momentArg("t")),
	"strftime":       define(formatTime, momentArg("t"), textArg("format").constant()),
	"strptime":       define(caster{}.parseTime, textArg("s"), anyArg("format").constant()),
	"try_strptime":   define(caster{lenient: true}.parseTime, textArg("s"), anyArg("format").constant()),
}, map[string]string{"datetrunc": "date_trunc", "datediff": "date_diff", "datesub": "date_sub"})

// withTime makes a date a timestamp, and leaves any other type as it is.
func withTime(t *term) *term {
	if t.typ == vec.Date {
		return convert(t, vec.Timestamp)
	}
	return t
}

// setTime writes a date or timestamp, unless it overflowed or its type cannot hold it.
func (r *row) setTime(x int64, ok bool) error {
	if !ok || !boundsOf(r.out.Type).holds(x) {
		return fmt.Errorf("overflow: the result for %s is out of range for %s", r.showAll(), r.out.Type)
	}
	return r.setInt(x)
}

func lastDay(r *row) error { return r.setTime(monthStart(monthOf(r.int(0))+1)-1, true) }

func naming(name func(days int64) string) function {
	return gives(vec.Text, totalRowwise(func(r *row) error {
		r.out.Bytes = append(r.out.Bytes, name(r.int(0))...)
		return nil
	}), momentArg("t").as(vec.Date))
}

// day reads the first three arguments as a year, a month and a day.
func (r *row) day() (days int64, ok bool) {
	const years = maxDays / 365
	year, month, day := r.int(0), r.int(1), r.int(2)
	start := monthStart(12*year + month - 1)
	return start + day - 1, bounds{-years, years}.holds(year) && bounds{1, 12}.holds(month) && 1 <= day && day <= monthStart(12*year+month)-start
}

func makeDate(r *row) error {
	days, ok := r.day()
	if !ok {
		return fmt.Errorf("make_date(%s) is no date", r.showAll())
	}
	return r.setTime(days, true)
}

// clock reads three arguments, from the given one on, as an hour, a minute and a second.
func (r *row) clock(first int) (micros int64, ok bool) {
	hour, minute, second := r.int(first), r.int(first+1), r.float(first+2)
	micros = hour*3600e6 + minute*60e6 + int64(math.Round(second*1e6))
	return micros, bounds{0, 24}.holds(hour) && bounds{0, 59}.holds(minute) && 0 <= second && second < 61 && micros <= vec.MicrosPerDay
}

func makeTime(r *row) error {
	micros, ok := r.clock(0)
	if !ok {
		return fmt.Errorf("make_time(%s) is no time", r.showAll())
	}
	return r.setInt(micros)
}

func makeTimestamp(r *row) error {
	days, ok := r.day()
	micros, valid := r.clock(3)
	if !ok || !valid {
		return fmt.Errorf("make_timestamp(%s) is no time", r.showAll())
	}
	return r.setTime(addTimes(micros, days, vec.MicrosPerDay))
}

func fromSeconds(r *row) error {
	micros := math.RoundToEven(r.float(0) * 1e6)
	return r.setTime(int64(micros), math.Abs(micros) < 1<<63)
}

// epochMillis converts in either direction.
func epochMillis(args []*term) (*term, error) {
	switch x := adapt(args[0], vec.Timestamp); {
	case x.typ == vec.Int:
		return apply(vec.Timestamp, rowwise(func(r *row) error { return r.setTime(multiply(r.int(0), 1000)) }), x), nil
	case ofTime(x.typ):
		return countSince1970(x, 1000), nil
	}
	return nil, errors.New("x must be an int, a date, a timestamp, a time or an interval, not " + args[0].typ.String())
}

// countSince1970 counts units of so many microseconds. For a time it counts from midnight, and for an interval its length.
func countSince1970(t *term, unit int64) *term {
	if t.typ == vec.Interval {
		return countInInterval(t, unit)
	}
	return mapInts(vec.Int, withTime(t), func(micros int64) int64 { return micros / unit })
}

// inZone gives an instant's local time, or a local time's instant.
func inZone(args []*term) (*term, error) {
	typ := vec.TimestampTZ
	offset := zone.Zone.OffsetOf
	direction := int64(-1e6)
	args[1] = withTime(args[1])
	if args[1].typ == vec.TimestampTZ {
		typ = vec.Timestamp
		offset = zone.Zone.OffsetAt
		direction = 1e6
	}
	return compiled(typ, args, 0, zone.Load, func(r *row, z zone.Zone) error {
		return r.setTime(addTimes(r.int(1), offset(z, floorDiv(r.int(1), 1e6)), direction))
	})
}
