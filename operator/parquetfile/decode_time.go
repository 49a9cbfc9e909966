package parquetfile

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/reprise-flow/reprise/internal/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2_440_588

func timestamps(t vec.Type, unit time.Duration) decoder {
	return func(s stretch) (*vec.Vector, error) { return lossless.Timestamps(s.ints(t), unit, s.goal) }
}

func times(unit time.Duration, inUTC bool) decoder {
	var zone string
	if inUTC {
		zone = "+00"
	}
	return func(s stretch) (*vec.Vector, error) { return lossless.Times(s.ints(vec.Int), unit, zone) }
}

// decodeInt96s decodes the nanoseconds of the day and the Julian day. It never forms their sum in nanoseconds, which
// would overflow after the year 2262.
func decodeInt96s(s stretch) (*vec.Vector, error) {
	const mostDays = (math.MaxInt64 - math.MaxInt64/1000) / vec.MicrosPerDay
	v, nanos := vec.New(vec.Timestamp, s.len()), make([]int16, s.len())
	for i, value := range s.Int96()[s.from:s.to] {
		days := int64(int32(value[2])) - julianEpoch
		if days < -mostDays || days > mostDays {
			return nil, lossless.ErrTimeRange
		}
		v.Ints[i], nanos[i] = lossless.SplitNanos(int64(value[1])<<32 | int64(value[0]))
		v.Ints[i] += days * vec.MicrosPerDay
	}
	return lossless.Fine(v, nanos, s.goal)
}

// decodeIntervals decodes counts of months, days and milliseconds.
var decodeIntervals = fromBytes(func(v *vec.Vector) (*vec.Vector, error) {
	return lossless.Spell(v, func(dst []byte, row int) []byte {
		count := func(i int) int64 { return int64(binary.LittleEndian.Uint32(v.At(row)[4*i:])) }
		return lossless.AppendInterval(dst, count(0), count(1), count(2)*int64(time.Millisecond))
	}), nil
})
