package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

// An INTERVAL is three unsigned counts of 32 bits: months, days and milliseconds.
const intervalBytes = 12

func decodeIntervals(s stretch) (*vec.Vector, error) {
	return fromBytes(func(v *vec.Vector) (*vec.Vector, error) {
		return lossless.Intervals(v, s.goal, func(row int) (months, days, nanos int64) {
			count := func(i int) int64 { return int64(binary.LittleEndian.Uint32(v.At(row)[4*i:])) }
			return count(0), count(1), count(2) * int64(time.Millisecond)
		})
	})(s)
}

// checkIntervals refuses an interval that would change in the file. The vector has no nulls.
func checkIntervals(v *vec.Vector) error {
	for row := range v.Len {
		switch p := v.Period(row); {
		case min(p.Months, p.Days, p.Micros) < 0, p.Micros/1000 > math.MaxUint32:
			return fmt.Errorf("an INTERVAL in Parquet has no negative parts and at most 1193 hours, so it cannot hold %s; "+
				"write epoch(x), which gives seconds, or cast it to text", v.String(row))
		case p.Micros%1000 != 0:
			return fmt.Errorf("an INTERVAL in Parquet ends at milliseconds, so it cannot hold %s; "+
				"write date_trunc('millisecond', x), or cast it to text", v.String(row))
		}
	}
	return nil
}

// appendIntervals appends values that passed checkIntervals, in the PLAIN encoding.
func appendIntervals(dst []byte, v *vec.Vector) []byte {
	for row := range v.Len {
		p := v.Period(row)
		for _, count := range [...]int64{p.Months, p.Days, p.Micros / 1000} {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(count))
		}
	}
	return dst
}
