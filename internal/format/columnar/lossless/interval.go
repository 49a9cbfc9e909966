package lossless

import (
	"fmt"
	"math/big"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

// HasTimeTypes reports whether a type holds a time or an interval, at any depth.
func HasTimeTypes(t vec.Type) bool { return t.Holds(vec.KindTime) || t.Holds(vec.KindInterval) }

// Intervals converts calendar intervals, of which shape has only the length and the nulls. Unless the goal is an interval, it spells
// them as ISO 8601 does.
func Intervals(shape *vec.Vector, goal Goal, parts func(row int) (months, days, nanos int64)) (*vec.Vector, error) {
	spell := func(dst []byte, row int) []byte {
		months, days, nanos := parts(row)
		return append(AppendDecimal(fmt.Appendf(dst, "P%dM%dDT", months, days), big.NewInt(nanos), 9), 'S')
	}
	if goal.Type != vec.Interval {
		return Spell(shape, spell), nil
	}
	return periods(shape, goal, spell, func(row int) (vec.Period, bool) {
		months, days, nanos := parts(row)
		return vec.Period{Months: months, Days: days, Micros: nanos / 1000}, nanos%1000 == 0
	})
}

// Durations converts counts of some unit to intervals. As in DuckDB they have no days, unless they are too long to do without.
func Durations(counts *vec.Vector, unit time.Duration, goal Goal) (*vec.Vector, error) {
	spell := func(dst []byte, row int) []byte { return fmt.Appendf(dst, "%d times %s", counts.Ints[row], unit) }
	return periods(counts, goal, spell, func(row int) (vec.Period, bool) {
		count := counts.Ints[row]
		if unit == time.Nanosecond {
			return vec.Period{Micros: count / 1000}, count%1000 == 0
		}
		size := unit.Microseconds()
		if most := vec.MaxPeriodMicros / size; -most <= count && count <= most {
			return vec.Period{Micros: count * size}, true
		}
		perDay := vec.MicrosPerDay / size
		return vec.Period{Days: count / perDay, Micros: count % perDay * size}, true
	})
}

// periods makes a vector of intervals. spell gives a row for an error.
func periods(shape *vec.Vector, goal Goal, spell func([]byte, int) []byte, at func(row int) (_ vec.Period, exact bool)) (*vec.Vector, error) {
	out := vec.New(vec.Interval, shape.Len)
	out.Nulls = shape.Nulls
	for row := range out.Wides {
		if out.IsNull(row) {
			continue
		}
		p, exact := at(row)
		var fits bool
		out.Wides[row], fits = p.Pack()
		if !fits {
			return nil, fmt.Errorf("%s is outside the range of an interval", spell(nil, row))
		}
		if !exact && !goal.Cuts {
			return nil, fmt.Errorf("%s %w", spell(nil, row), ErrTooFine)
		}
	}
	return out, nil
}
