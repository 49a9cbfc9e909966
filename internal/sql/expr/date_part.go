package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/internal/vec"
)

// datePart is what extract takes from a date, timestamp or time. See also intervalParts.
type datePart struct {
	// A part has either ofDay, which takes the days since 1970, or ofTime, which takes the microseconds since midnight.
	// epoch has neither.
	ofDay, ofTime func(int64) int64
	// unit is the length of time that the part stands for in date_trunc and date_diff.
	unit span
}

var dateParts = map[string]datePart{
	"millennium":  {ofDay: era(1000), unit: units["millennium"]},
	"century":     {ofDay: era(100), unit: units["century"]},
	"decade":      {ofDay: func(d int64) int64 { return yearOf(d) / 10 }, unit: units["decade"]},
	"year":        {ofDay: yearOf, unit: units["year"]},
	"quarter":     {ofDay: func(d int64) int64 { _, month, _ := civil(d); return (month + 2) / 3 }, unit: units["quarter"]},
	"month":       {ofDay: func(d int64) int64 { _, month, _ := civil(d); return month }, unit: units["month"]},
	"week":        {ofDay: func(d int64) int64 { _, week := isoWeek(d); return week }, unit: units["week"]},
	"yearweek":    {ofDay: yearWeek, unit: units["week"]},
	"isoyear":     {ofDay: func(d int64) int64 { year, _ := isoWeek(d); return year }},
	"day":         {ofDay: func(d int64) int64 { _, _, day := civil(d); return day }, unit: units["day"]},
	"dayofweek":   {ofDay: func(d int64) int64 { return floorMod(d+4, 7) }, unit: units["day"]},
	"isodow":      {ofDay: func(d int64) int64 { return sinceMonday(d) + 1 }, unit: units["day"]},
	"dayofyear":   {ofDay: func(d int64) int64 { return d - monthStart(12*yearOf(d)) + 1 }, unit: units["day"]},
	"hour":        {ofTime: func(t int64) int64 { return t / 3600e6 }, unit: units["hour"]},
	"minute":      {ofTime: func(t int64) int64 { return t / 60e6 % 60 }, unit: units["minute"]},
	"second":      {ofTime: func(t int64) int64 { return t / 1e6 % 60 }, unit: units["second"]},
	"millisecond": {ofTime: func(t int64) int64 { return t / 1000 % 60_000 }, unit: units["millisecond"]},
	"microsecond": {ofTime: func(t int64) int64 { return t % 60e6 }, unit: units["microsecond"]},
	"epoch":       {unit: units["second"]},
}

// Both are other names for date parts. An alias can also be called as a function, and an abbreviation cannot.
var (
	partAliases       = map[string]string{"dayofmonth": "day", "weekday": "dayofweek", "weekofyear": "week"}
	partAbbreviations = map[string]string{
		"dow": "dayofweek", "doy": "dayofyear", "y": "year", "yr": "year", "mon": "month", "w": "week", "d": "day", "h": "hour",
		"hr": "hour", "m": "minute", "min": "minute", "s": "second", "sec": "second", "ms": "millisecond", "msec": "millisecond",
		"us": "microsecond", "usec": "microsecond", "centuries": "century", "millennia": "millennium",
	}
)

// era numbers centuries or millennia, of which the first begins with year 1 and none is 0.
func era(years int64) func(int64) int64 {
	return func(days int64) int64 {
		year := yearOf(days)
		if year > 0 {
			return (year-1)/years + 1
		}
		return year/years - 1
	}
}

func yearWeek(days int64) int64 {
	year, week := isoWeek(days)
	if year <= 0 {
		week = -week
	}
	return 100*year + week
}

// partNamed returns the key in dateParts that a constant text stands for.
func partNamed(name *term) (string, error) {
	word := strings.ToLower(name.value.String(0))
	for _, word := range []string{word, strings.TrimSuffix(word, "s")} {
		for _, key := range []string{word, partAliases[word], partAbbreviations[word]} {
			if _, ok := dateParts[key]; ok {
				return key, nil
			}
		}
	}
	if err := unsupportedParts.Find("date part", word); err != nil {
		return "", err
	}
	return "", suggest.Unknown("date part", word, slices.Sorted(maps.Keys(dateParts)))
}

func datePartFunctions() map[string]function {
	family := map[string]function{"date_part": define(func(args []*term) (*term, error) {
		part, err := partNamed(args[0])
		if err != nil {
			return nil, err
		}
		return partOf(part, args[1])
	}, textArg("part").constant(), anyTimeArg("t"))}
	family["datepart"] = family["date_part"]
	for name := range dateParts {
		family[name] = define(func(args []*term) (*term, error) { return partOf(name, args[0]) }, anyTimeArg("t"))
	}
	return withAliases(family, partAliases)
}

// anyTimeArg is momentArg for a function that also takes a time or an interval.
func anyTimeArg(name string) param {
	return argAmong(name, "a date, timestamp, time or interval", vec.Timestamp, ofTime)
}

func partOf(name string, t *term) (*term, error) {
	switch {
	case t.typ == vec.Interval:
		return partOfInterval(name, t)
	case t.typ == vec.Time && dateParts[name].ofDay != nil:
		return nil, fmt.Errorf("a time has no %s", name)
	}
	return dateParts[name].of(t), nil
}

func (p datePart) of(t *term) *term {
	switch {
	case p.ofTime != nil && t.typ == vec.Time:
		return mapInts(vec.Int, t, p.ofTime)
	case p.ofDay != nil:
		return mapInts(vec.Int, convert(t, vec.Date), p.ofDay)
	case p.ofTime != nil:
		return mapInts(vec.Int, convert(t, vec.Timestamp), func(x int64) int64 { return p.ofTime(floorMod(x, vec.MicrosPerDay)) })
	}
	return apply(vec.Double, total(func(out *vec.Vector, args []*vec.Vector) {
		for i, x := range args[0].Ints {
			out.Floats[i] = float64(x) / 1e6
		}
	}), withTime(t))
}

// mapInts applies a function that has a result for every number.
//
//go:noinline
func mapInts(typ vec.Type, t *term, f func(int64) int64) *term {
	return apply(typ, total(func(out *vec.Vector, args []*vec.Vector) {
		for i, x := range args[0].Ints {
			out.Ints[i] = f(x)
		}
	}), t)
}
