package parquetfile

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/internal/vec"
)

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2_440_588

var errTimeRange = errors.New("a value is outside the range of a timestamp")

func timestamps(t vec.Type, unit time.Duration) decoder {
	return func(values encoding.Values, from, to int) (*vec.Vector, error) {
		v := &vec.Vector{Type: t, Len: to - from, Ints: copyInts(values, from, to)}
		switch unit {
		case time.Millisecond:
			return v, toMicros(v.Ints, 1000)
		case time.Nanosecond:
			for i, nanos := range v.Ints {
				if nanos%1000 != 0 {
					return nil, tooFine(time.Unix(0, nanos))
				}
				v.Ints[i] = nanos / 1000
			}
		}
		return v, nil
	}
}

// toMicros converts, in place, from a unit of so many microseconds.
func toMicros(values []int64, unit int64) error {
	if !within(values, math.MaxInt64/unit) {
		return errTimeRange
	}
	for i := range values {
		values[i] *= unit
	}
	return nil
}

// decodeInt96s decodes the nanoseconds of the day and the Julian day. It never forms their sum in nanoseconds, which
// would overflow after the year 2262.
func decodeInt96s(values encoding.Values, from, to int) (*vec.Vector, error) {
	const mostDays = (math.MaxInt64 - math.MaxInt64/1000) / vec.MicrosPerDay
	v := vec.New(vec.Timestamp, to-from)
	for i, value := range values.Int96()[from:to] {
		nanos, days := int64(value[1])<<32|int64(value[0]), int64(int32(value[2]))-julianEpoch
		if days < -mostDays || days > mostDays {
			return nil, errTimeRange
		}
		if nanos%1000 != 0 {
			return nil, tooFine(time.Unix(days*vec.SecondsPerDay, nanos))
		}
		v.Ints[i] = days*vec.MicrosPerDay + nanos/1000
	}
	return v, nil
}

func tooFine(t time.Time) error {
	return fmt.Errorf("%s has digits below a microsecond, which a timestamp cannot hold; "+
		"round the column when writing the file, or leave it out with `columns`", t.UTC().Format("2006-01-02 15:04:05.000000000"))
}
