package vec

import (
	"cmp"
	"math"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow/decimal128"
)

// Period is the value of an interval. Its parts are kept apart, since months differ in length, and each has its own sign.
type Period struct{ Months, Days, Micros int64 }

const (
	// DaysPerMonth is the length of a month where intervals are compared or divided.
	DaysPerMonth = 30
	// MaxPeriodMicros bounds an interval's Micros, to about 292 years, since Arrow counts them in nanoseconds.
	MaxPeriodMicros = math.MaxInt64 / 1000
)

// Pack returns the period as a vector holds it, and whether an interval can hold it: its months and days must fit in 32 bits.
func (p Period) Pack() (_ Wide, fits bool) {
	fits = p.Months == int64(int32(p.Months)) && p.Days == int64(int32(p.Days)) && -MaxPeriodMicros <= p.Micros && p.Micros <= MaxPeriodMicros
	return decimal128.New(p.Months<<32|int64(uint32(p.Days)), uint64(p.Micros)), fits
}

// Period returns row i of an interval vector.
func (v *Vector) Period(i int) Period {
	high := v.Wides[i].HighBits()
	return Period{high >> 32, int64(int32(high)), int64(v.Wides[i].LowBits())}
}

// Normalized carries each 24 hours over into a day, and then each 30 days into a month. As in DuckDB, a part never borrows from
// one of the other sign.
func (p Period) Normalized() Period {
	days := p.Days + p.Micros/MicrosPerDay
	return Period{p.Months + days/DaysPerMonth, days % DaysPerMonth, p.Micros % MicrosPerDay}
}

// Key returns a number that compares as SQL compares intervals: by the parts of their Normalized forms, in turn.
func (p Period) Key() Wide {
	p = p.Normalized()
	return decimal128.New(p.Months*2*DaysPerMonth+p.Days, uint64(p.Micros+MicrosPerDay))
}

// ComparePeriods orders periods by their keys. Of two with one key, that with more months, or else more days, comes first.
func ComparePeriods(a, b Period) int {
	return cmp.Or(a.Key().Cmp(b.Key()), cmp.Compare(b.Months, a.Months), cmp.Compare(b.Days, a.Days))
}

// Plus returns p + count × unit, and whether each part fits in 64 bits.
func (p Period) Plus(count int64, unit Period) (_ Period, fits bool) {
	fits = true
	part := func(x, size int64) int64 {
		y := count * size
		sum := x + y
		overflows := size != 0 && (y/size != count || size == -1 && count == math.MinInt64) || (x^sum)&(y^sum) < 0
		fits = fits && !overflows
		return sum
	}
	p = Period{part(p.Months, unit.Months), part(p.Days, unit.Days), part(p.Micros, unit.Micros)}
	return p, fits
}

// format appends the period as in "1 year 2 months -3 days 04:05:06.7".
func (p Period) format(dst []byte) []byte {
	start := len(dst)
	for _, part := range [...]struct {
		count int64
		unit  string
	}{{p.Months / 12, " year"}, {p.Months % 12, " month"}, {p.Days, " day"}} {
		if part.count == 0 {
			continue
		}
		dst = append(strconv.AppendInt(dst, part.count, 10), part.unit...)
		if part.count != 1 && part.count != -1 {
			dst = append(dst, 's')
		}
		dst = append(dst, ' ')
	}
	switch {
	case p.Micros == 0 && len(dst) > start:
		return dst[:len(dst)-1]
	case p.Micros < 0:
		return formatClock(append(dst, '-'), uint64(-p.Micros))
	}
	return formatClock(dst, uint64(p.Micros))
}
