package vec

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"
)

// Units of the date and time types.
const (
	SecondsPerDay = 86_400
	MicrosPerDay  = SecondsPerDay * 1_000_000
)

// Format appends row i, which is not null, as SQL's cast to text spells it. AppendParsed reads it back unchanged.
func (v *Vector) Format(dst []byte, i int) []byte {
	switch v.Type.Kind {
	case KindBoolean:
		return strconv.AppendBool(dst, v.Bools[i])
	case KindDouble:
		return formatDouble(dst, v.Floats[i])
	case KindDecimal:
		return formatDecimal(dst, v.Unscaled(i), int(v.Type.Scale))
	case KindText:
		return append(dst, v.At(i)...)
	case KindBytes:
		return formatBytes(dst, v.At(i))
	case KindList, KindStruct:
		return v.formatNested(dst, i)
	case KindDate:
		return formatDate(dst, time.Unix(v.Ints[i]*SecondsPerDay, 0).UTC())
	case KindTimestamp:
		return formatTimestamp(dst, v.Ints[i])
	case KindTimestampTZ:
		return append(formatTimestamp(dst, v.Ints[i]), "+00"...)
	case KindTime:
		return formatClock(dst, uint64(v.Ints[i]))
	case KindInterval:
		return v.Period(i).format(dst)
	default:
		return strconv.AppendInt(dst, v.Ints[i], 10)
	}
}

// String returns row i as Format spells it, or NULL.
func (v *Vector) String(i int) string {
	if v.IsNull(i) {
		return "NULL"
	}
	return string(v.Format(nil, i))
}

func appendPair(dst []byte, n uint) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

func formatDate(dst []byte, t time.Time) []byte {
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return t.AppendFormat(dst, time.DateOnly)
	}
	dst = appendPair(appendPair(dst, uint(year)/100), uint(year)%100)
	dst = appendPair(append(dst, '-'), uint(month))
	return appendPair(append(dst, '-'), uint(day))
}

func formatTimestamp(dst []byte, micros int64) []byte {
	dst = formatDate(dst, time.UnixMicro(micros).UTC())
	return formatClock(append(dst, ' '), uint64((micros%MicrosPerDay+MicrosPerDay)%MicrosPerDay))
}

// formatClock appends microseconds as hours, of which there may be any number, minutes and seconds.
func formatClock(dst []byte, clock uint64) []byte {
	seconds := uint(clock / 1e6)
	if hours := seconds / 3600; hours < 100 {
		dst = appendPair(dst, hours)
	} else {
		dst = strconv.AppendUint(dst, uint64(hours), 10)
	}
	dst = appendPair(append(dst, ':'), seconds/60%60)
	dst = appendPair(append(dst, ':'), seconds%60)
	if clock%1e6 == 0 {
		return dst
	}
	return appendMillionths(dst, uint(clock%1e6))
}

// appendMillionths appends a point and as few places as a fraction needs, but at least one.
func appendMillionths(dst []byte, n uint) []byte {
	dst = appendPair(append(dst, '.'), n/10_000)
	if n%10_000 != 0 {
		dst = appendPair(dst, n/100%100)
	}
	if n%100 != 0 {
		dst = appendPair(dst, n%100)
	}
	if dst[len(dst)-1] == '0' {
		return dst[:len(dst)-1]
	}
	return dst
}

func formatDouble(dst []byte, f float64) []byte {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
	// No two numbers of up to 15 digits have the same double, so if one gives this double, none that is shorter does.
	if millionths := int64(min(size, 1e9)*1e6 + 0.5); millionths < 1e15 && float64(millionths)/1e6 == size {
		if math.Signbit(f) {
			dst = append(dst, '-')
		}
		return appendMillionths(strconv.AppendInt(dst, millionths/1e6, 10), uint(millionths%1e6))
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'f', -1, 64)
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

func formatDecimal(dst []byte, value Wide, scale int) []byte {
	if value.Sign() < 0 {
		dst = append(dst, '-')
		value = value.Negate()
	}
	var room [MaxDigits + 2]byte
	var digits []byte
	if value.HighBits() == 0 {
		digits = strconv.AppendUint(room[:0], value.LowBits(), 10)
	} else {
		digits = value.BigInt().Append(nil, 10)
	}
	whole := len(digits) - scale
	if whole > 0 {
		dst = append(dst, digits[:whole]...)
	} else {
		dst = append(dst, '0')
	}
	if scale == 0 {
		return dst
	}
	dst = append(dst, '.')
	for ; whole < 0; whole++ {
		dst = append(dst, '0')
	}
	return append(dst, digits[whole:]...)
}

func formatBytes(dst, value []byte) []byte {
	for _, c := range value {
		if c < ' ' || c > '~' || c == '\\' || c == '\'' || c == '"' {
			dst = fmt.Appendf(dst, `\x%02X`, c)
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}
