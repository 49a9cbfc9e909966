package expr

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/vec"
)

// intervalParts are the date parts that an interval has, but for epoch. Nothing is carried: 100 hours have no day.
var intervalParts = map[string]func(vec.Period) int64{
	"millennium":  func(p vec.Period) int64 { return p.Months / 12_000 },
	"century":     func(p vec.Period) int64 { return p.Months / 1200 },
	"decade":      func(p vec.Period) int64 { return p.Months / 120 },
	"year":        func(p vec.Period) int64 { return p.Months / 12 },
	"quarter":     func(p vec.Period) int64 { return p.Months%12/3 + 1 },
	"month":       func(p vec.Period) int64 { return p.Months % 12 },
	"day":         func(p vec.Period) int64 { return p.Days },
	"hour":        func(p vec.Period) int64 { return p.Micros / 3600e6 },
	"minute":      func(p vec.Period) int64 { return p.Micros / 60e6 % 60 },
	"second":      func(p vec.Period) int64 { return p.Micros / 1e6 % 60 },
	"millisecond": func(p vec.Period) int64 { return p.Micros / 1000 % 60_000 },
	"microsecond": func(p vec.Period) int64 { return p.Micros % 60e6 },
}

func partOfInterval(name string, t *term) (*term, error) {
	if name == "epoch" {
		return apply(vec.Double, totalRowwise(intervalSeconds), t), nil
	}
	part, ok := intervalParts[name]
	if !ok {
		return nil, fmt.Errorf("an interval has no %s", name)
	}
	return apply(vec.Int, totalRowwise(func(r *row) error { return r.setInt(part(r.period(0))) }), t), nil
}

// intervalSeconds counts each whole year as 365¼ days, and each other month as 30.
func intervalSeconds(r *row) error {
	p := r.period(0)
	years := p.Months / 12
	days := 365*years + vec.DaysPerMonth*(p.Months%12) + p.Days
	r.out.Floats[r.i] = float64(days*vec.SecondsPerDay+years*vec.SecondsPerDay/4) + float64(p.Micros)/1e6
	return nil
}

// countInInterval counts units of so many microseconds. Unlike intervalSeconds, it takes all months as 30 days.
func countInInterval(t *term, unit int64) *term {
	return apply(vec.Int, rowwise(func(r *row) error {
		p := r.period(0)
		return r.setTime(addTimes(p.Micros/unit, p.Months*vec.DaysPerMonth+p.Days, vec.MicrosPerDay/unit))
	}), t)
}

// truncateInterval drops what is smaller than a unit, towards zero.
func truncateInterval(unit span, t *term) *term {
	return apply(vec.Interval, totalRowwise(func(r *row) error {
		p := r.period(0)
		switch days := unit.micros / vec.MicrosPerDay; {
		case unit.months != 0:
			p = vec.Period{Months: p.Months - p.Months%unit.months}
		case days != 0:
			p = vec.Period{Months: p.Months, Days: p.Days - p.Days%days}
		default:
			p.Micros -= p.Micros % unit.micros
		}
		return r.setPeriod(p, true)
	}), t)
}
