package parquet

import (
	"math"
	"time"

	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	day = 24 * time.Hour
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch = 2_440_588
)

// decodeTimes is the decoder of dates and timestamps.
func (l *leaf) decodeTimes(s stretch) (*vec.Vector, error) {
	if s.Kind() == encoding.Int96 {
		return decodeInt96s(s, l.calendar)
	}
	v := s.ints(l.typ)
	finite := func() (*vec.Vector, error) {
		if err := l.calendar.rebase(v.Ints, int64(day/l.unit)); err != nil || l.typ == vec.Date {
			return v, err
		}
		return lossless.Timestamps(v, l.unit, s.goal)
	}
	if l.infinity == 0 {
		return finite()
	}
	return lossless.WithInfinities(v, l.infinity, s.goal, finite)
}

// infinityOf returns the count that stands for infinity in a leaf of dates or timestamps, or 0.
func (f *footer) infinityOf(l *leaf) int64 {
	switch {
	case l.typ == vec.Date:
		return lossless.InfiniteDate
	case l.unit == time.Nanosecond && f.writer.name != duckDB: // in pandas, the largest count is an ordinary timestamp
		return 0
	}
	return lossless.InfiniteTimestamp
}

func times(unit time.Duration, inUTC bool) decoder {
	var zone string
	if inUTC {
		zone = "+00"
	}
	return func(s stretch) (*vec.Vector, error) { return lossless.Times(s.ints(vec.Int), unit, zone, s.goal) }
}

// decodeInt96s decodes the nanoseconds of the day and the Julian day. It never forms their sum in nanoseconds, which
// would overflow after the year 2262.
func decodeInt96s(s stretch, c calendar) (*vec.Vector, error) {
	const mostDays = (math.MaxInt64 - math.MaxInt64/1000) / vec.MicrosPerDay
	v := vec.New(vec.Timestamp, s.len())
	nanos := make([]int16, s.len())
	for i, value := range s.Int96()[s.from:s.to] {
		days := int64(int32(value[2])) - julianEpoch
		v.Ints[i], nanos[i] = lossless.SplitNanos(int64(value[1])<<32 | int64(value[0]))
		v.Ints[i] += days * vec.MicrosPerDay
		// Spark counts microseconds from Julian day 0, which overflows after the year 287564. Overflowing back undoes that.
		wrapped := days < 0 && days+julianEpoch >= math.MinInt64/vec.MicrosPerDay && v.Ints[i] > 0
		if (days < -mostDays || days > mostDays) && !wrapped {
			return nil, lossless.ErrTimeRange
		}
	}
	if err := c.rebase(v.Ints, vec.MicrosPerDay); err != nil {
		return nil, err
	}
	return lossless.Fine(v, nanos, s.goal)
}
