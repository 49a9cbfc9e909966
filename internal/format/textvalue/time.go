package textvalue

import (
	"encoding/binary"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

// TimeKinds is a set of the kinds of dates and times that a column's values are. Surveys store the bits in this order.
type TimeKinds uint8

// The kinds of dates and times.
const (
	Date      TimeKinds = 1 << iota // 2026-12-31
	LocalTime                       // 2026-12-31 23:59
	ZonedTime                       // 2026-12-31 23:59+01:00
)

// KindOfTime returns the kind of a parsed text, given whether that had a time of day. It returns 0 if a timestamp would
// lose some of its digits, in which case the value must stay text.
func KindOfTime(t vec.ParsedTime, hasClock bool) TimeKinds {
	switch {
	case !t.Exact:
		return 0
	case t.Zoned:
		return ZonedTime
	case hasClock:
		return LocalTime
	}
	return Date
}

// Type returns the type of a column with these kinds. That is text if only some have an offset, since none is made up.
func (k TimeKinds) Type() vec.Type {
	switch {
	case k == ZonedTime:
		return vec.TimestampTZ
	case k&ZonedTime != 0:
		return vec.Text
	case k&LocalTime != 0:
		return vec.Timestamp
	}
	return vec.Date
}

// IsTimeOfDay reports whether text is inferred to be a time, as 9:30 and 09:30:00.5 are. Texts such as 1:2, and those with an offset,
// are not.
func IsTimeOfDay(text []byte) bool {
	colon := CountDigits(text)
	if colon > 2 || len(text) < colon+len(":30") || CountDigits(text[colon+1:]) != 2 {
		return false
	}
	t, _, ok := vec.ParseTime(text)
	return ok && t.Exact && !t.Zoned
}

// ParseISODate is the fast path for dates such as 2026-12-31. It refuses leap days and the year 0, which a general
// parser such as vec.ParseDate takes.
func ParseISODate(text []byte) (days int64, ok bool) {
	const dashes, daysTo1970 = 0xff<<32 | 0xff<<56, 719_468
	if len(text) != len(time.DateOnly) {
		return 0, false
	}
	head := binary.LittleEndian.Uint64(text) ^ ('0'*lowBits&^dashes | '-'*lowBits&dashes)
	tens, ones := text[8]-'0', text[9]-'0'
	month := &months[byte(head>>36|head>>48)]
	if nonDigits(head)|head&dashes != 0 || tens > 9 || ones > 9 || uint32(head) == 0 || (tens<<4|ones)-1 >= month.lastDay {
		return 0, false
	}
	pairs := uint32(head) * (10<<8 + 1) >> 8 & 0x00ff00ff
	year := pairs*(100<<16+1)>>16 - uint32(month.beforeMarch)
	centuries := year / 100
	return int64(year*365+year/4-centuries+centuries/4+uint32(month.daysSinceMarch)+uint32(tens*10+ones)-1) - daysTo1970, true
}

// months is indexed by a month's two digits, taken as hexadecimal ones. Counting years from March puts the leap day last.
var months = [256]struct {
	// lastDay is the last that the month has in every year, with its digits taken likewise.
	lastDay, beforeMarch byte
	daysSinceMarch       uint16
}{
	0x01: {0x31, 1, 306}, 0x02: {0x28, 1, 337}, 0x03: {0x31, 0, 0}, 0x04: {0x30, 0, 31},
	0x05: {0x31, 0, 61}, 0x06: {0x30, 0, 92}, 0x07: {0x31, 0, 122}, 0x08: {0x31, 0, 153},
	0x09: {0x30, 0, 184}, 0x10: {0x31, 0, 214}, 0x11: {0x30, 0, 245}, 0x12: {0x31, 0, 275},
}

// ParseISOTime is the fast path for such a date, a space or T, and a time such as 23:59:59.123456+01:00, whose fraction and
// offset are optional. It returns the kind 0 for what it leaves to vec.ParseTimestamp.
func ParseISOTime(text []byte) (micros int64, kind TimeKinds) {
	const dayEnd, clockEnd, colons = len(time.DateOnly), len(time.DateTime), 0xff<<16 | 0xff<<40
	if len(text) < clockEnd || text[dayEnd] != ' ' && text[dayEnd] != 'T' {
		return 0, 0
	}
	days, ok := ParseISODate(text[:dayEnd])
	clock := binary.LittleEndian.Uint64(text[dayEnd+1:]) ^ ('0'*lowBits&^colons | ':'*lowBits&colons)
	pairs := clock*10 + clock>>8
	hours, minutes, seconds := int64(byte(pairs)), int64(byte(pairs>>24)), int64(byte(pairs>>48))
	if !ok || nonDigits(clock)|clock&colons != 0 || hours > 23 || minutes > 59 || seconds > 59 {
		return 0, 0
	}
	micros = (days*vec.SecondsPerDay + hours*3600 + minutes*60 + seconds) * 1e6
	rest := text[clockEnd:]
	if len(rest) > 0 && rest[0] == '.' {
		const places = 6
		fraction, end := scanDigits(rest, 1, 0)
		if end == 1 || end-1 > places {
			return 0, 0
		}
		micros += int64(fraction * PowersOfTen[places-(end-1)])
		rest = rest[end:]
	}
	if len(rest) == 0 {
		return micros, LocalTime
	}
	if east, ok := parseOffset(rest); ok {
		return micros - east*60e6, ZonedTime
	}
	return 0, 0
}

// parseOffset reads Z, +01 or -03:30 as minutes.
func parseOffset(text []byte) (east int64, ok bool) {
	if len(text) != len("+01") && (len(text) != len("+01:00") || text[3] != ':') {
		return 0, string(text) == "Z"
	}
	hours, end := scanDigits(text, 1, 0)
	minutes := uint64(0)
	if end == len("+01") && end < len(text) {
		minutes, end = scanDigits(text, end+1, 0)
	}
	east = int64(hours*60 + minutes)
	if text[0] == '-' {
		east = -east
	}
	return east, end == len(text) && hours <= 23 && minutes <= 59 && (text[0] == '-' || text[0] == '+')
}
