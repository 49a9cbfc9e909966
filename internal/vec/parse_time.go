package vec

import (
	"bytes"
	"time"
)

// ParseDate reads a year of four digits, a month and a day, divided by - or /, as days since 1970-01-01.
func ParseDate(text []byte) (int64, bool) {
	s := timeScanner{rest: text}
	days := s.date()
	return days, !s.failed && len(s.rest) == 0
}

// ParsedTime is what ParseTimestamp found.
type ParsedTime struct {
	// Micros counts from 1970-01-01, in UTC if the text named an offset.
	Micros int64
	// Zoned says that the text named an offset or Z.
	Zoned bool
	// Exact says that no digit below a microsecond was cut off.
	Exact bool
}

// ParseTimestamp reads a date and, optionally, a time of day and an offset, as ISO 8601 and SQL write them.
func ParseTimestamp(text []byte) (ParsedTime, bool) {
	s := timeScanner{rest: text}
	t := ParsedTime{Micros: s.date() * MicrosPerDay, Exact: true}
	if s.take('T') || s.take(' ') {
		seconds := s.number(1, 2, 23) * 3600
		s.expect(':')
		seconds += s.number(2, 2, 59) * 60
		if s.take(':') {
			seconds += s.number(2, 2, 59)
			if s.take('.') {
				var micros int64
				micros, t.Exact = s.fraction()
				t.Micros += micros
			}
		}
		t.Zoned = len(s.rest) > 0
		if t.Zoned {
			seconds -= s.offset()
		}
		t.Micros += seconds * 1_000_000
	}
	return t, !s.failed && len(s.rest) == 0
}

// ParseTime reads a time of day such as 9:30 or 23:59:59.5, up to 24:00, and optionally an offset. Micros counts from
// midnight as the time is written, and east is the offset in seconds.
func ParseTime(text []byte) (t ParsedTime, east int64, ok bool) {
	s := timeScanner{rest: text}
	hours := s.number(1, 2, 24)
	t.Micros, t.Exact = s.afterHours()
	t.Micros += hours * 3600e6
	t.Zoned = len(s.rest) > 0
	if t.Zoned {
		east = s.offset()
	}
	return t, east, !s.failed && len(s.rest) == 0 && t.Micros <= MicrosPerDay
}

// ParseExactTime is ParseTime for a text of which a time loses nothing: it has no digit below a microsecond, and no offset
// but that of UTC.
func ParseExactTime(text []byte) (micros int64, ok bool) {
	t, east, ok := ParseTime(text)
	return t.Micros, ok && t.Exact && east == 0
}

// timeScanner reads the parts of a time in turn, and remembers whether any was malformed.
type timeScanner struct {
	rest   []byte
	failed bool
}

func (s *timeScanner) take(c byte) bool {
	if len(s.rest) == 0 || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *timeScanner) expect(c byte) { s.failed = !s.take(c) || s.failed }

func (s *timeScanner) number(fewest, most int, largest int64) int64 {
	var value int64
	n := 0
	for ; n < most && n < len(s.rest) && s.rest[n]-'0' <= 9; n++ {
		value = value*10 + int64(s.rest[n]-'0')
	}
	s.rest = s.rest[n:]
	s.failed = s.failed || n < fewest || value > largest
	return value
}

func (s *timeScanner) date() int64 {
	year := s.number(4, 4, 9999)
	separator := byte('-')
	if !s.take(separator) {
		separator = '/'
		s.expect(separator)
	}
	month := s.number(1, 2, 12)
	s.expect(separator)
	day := s.number(1, 2, 31)
	s.failed = s.failed || month == 0 || day == 0
	if s.failed {
		return 0
	}
	t := time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	s.failed = day > 28 && t.Day() != int(day)
	return t.Unix() / SecondsPerDay
}

// afterHours reads a colon and minutes, and then any seconds and their fraction.
func (s *timeScanner) afterHours() (micros int64, exact bool) {
	s.expect(':')
	seconds := s.number(1, 2, 59) * 60
	exact = true
	if s.take(':') {
		seconds += s.number(1, 2, 59)
		if s.take('.') {
			micros, exact = s.fraction()
		}
	}
	return seconds*1e6 + micros, exact
}

func (s *timeScanner) fraction() (micros int64, exact bool) {
	before := len(s.rest)
	micros = s.number(1, 6, 999_999)
	for range 6 - (before - len(s.rest)) {
		micros *= 10
	}
	return micros, s.number(0, 12, 999_999_999_999) == 0
}

func (s *timeScanner) offset() int64 {
	s.take(' ')
	if rest, ok := bytes.CutPrefix(s.rest, []byte("UTC")); ok {
		s.rest = rest
		return 0
	}
	if s.take('Z') {
		return 0
	}
	sign := int64(-1)
	if !s.take('-') {
		sign = 1
		s.expect('+')
	}
	seconds := s.number(2, 2, 23) * 3600
	if s.take(':') || len(s.rest) > 0 {
		seconds += s.number(2, 2, 59) * 60
	}
	return sign * seconds
}
