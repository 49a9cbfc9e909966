package lossless

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

var (
	// ErrTooFine says that a timestamp, time or interval would lose digits. A Goal that Cuts, or that is text, avoids it.
	ErrTooFine = errors.New("has digits below a microsecond, which its type cannot hold")
	// ErrTimeRange says that a value overflows when counted in microseconds.
	ErrTimeRange = errors.New("a value is outside the range of a timestamp")
)

// Timestamps converts counts of some unit to microseconds, in place. The vector must be the caller's own, with 0 in null
// rows. Nanoseconds are instead formatted as text if the goal is text.
func Timestamps(v *vec.Vector, unit time.Duration, goal Goal) (*vec.Vector, error) {
	if unit == time.Nanosecond {
		nanos := make([]int16, v.Len)
		for i, value := range v.Ints {
			v.Ints[i], nanos[i] = SplitNanos(value)
		}
		return Fine(v, nanos, goal)
	}
	if micros := unit.Microseconds(); micros > 1 {
		if !Within(v.Ints, math.MaxInt64/micros) {
			return nil, ErrTimeRange
		}
		for i := range v.Ints {
			v.Ints[i] *= micros
		}
	}
	return v, nil
}

// SplitNanos returns the whole microseconds, rounded down, and the nanoseconds that are left.
func SplitNanos(count int64) (micros int64, nanos int16) {
	borrow := count % 1000 >> 63
	return count/1000 + borrow, int16(count%1000 + 1000&borrow)
}

// Fine finishes the conversion of timestamps that had nanoseconds: v has their microseconds, and nanos the remainders.
// For a goal of text it formats them in full. Otherwise a remainder is an error, unless the goal Cuts.
func Fine(v *vec.Vector, nanos []int16, goal Goal) (*vec.Vector, error) {
	layout := "2006-01-02 15:04:05.999999999"
	if v.Type == vec.TimestampTZ {
		layout += "-07"
	}
	spell := func(dst []byte, row int) []byte {
		return time.UnixMicro(v.Ints[row]).Add(time.Duration(nanos[row])).UTC().AppendFormat(dst, layout)
	}
	if goal.Type == vec.Text {
		return Spell(v, spell), nil
	}
	if row := slices.IndexFunc(nanos, func(n int16) bool { return n != 0 }); row >= 0 && !goal.Cuts {
		return nil, fmt.Errorf("%s %w", spell(nil, row), ErrTooFine)
	}
	return v, nil
}

// Times converts times of day. The ints count some unit from midnight, and are 0 in null rows. Unless the goal is a time, it
// formats them as text, each followed by zone.
func Times(v *vec.Vector, unit time.Duration, zone string, goal Goal) (*vec.Vector, error) {
	for _, count := range v.Ints {
		if count < 0 || count > int64(24*time.Hour/unit) {
			return nil, fmt.Errorf("%d times %s is no time of day", count, unit)
		}
	}
	spell := func(dst []byte, row int) []byte {
		d := time.Duration(v.Ints[row]) * unit
		dst = fmt.Appendf(dst, "%02d:%02d:%02d.%09d", d/time.Hour, d/time.Minute%60, d/time.Second%60, d%time.Second)
		return append(trimFraction(dst), zone...)
	}
	if goal.Type != vec.Time {
		return Spell(v, spell), nil
	}
	out := vec.New(vec.Time, v.Len)
	out.Nulls = v.Nulls
	for row, count := range v.Ints {
		d := time.Duration(count) * unit
		if d%time.Microsecond != 0 && !goal.Cuts {
			return nil, fmt.Errorf("%s %w", spell(nil, row), ErrTooFine)
		}
		out.Ints[row] = d.Microseconds()
	}
	return out, nil
}
