package vec

import (
	"bytes"
	"math"
	"strings"
)

// periodUnits has each unit under all of its spellings.
var periodUnits = func() map[string]Period {
	units := map[string]Period{}
	for names, unit := range map[string]Period{
		"millennium millenniums millennia mil mils": {Months: 12_000},
		"century centuries cent c":                  {Months: 1200},
		"decade decades dec decs":                   {Months: 120},
		"year years yr yrs y":                       {Months: 12},
		"quarter quarters":                          {Months: 3},
		"month months mon mons":                     {Months: 1},
		"week weeks w":                              {Days: 7},
		"day days d":                                {Days: 1},
		"hour hours hr hrs h":                       {Micros: 3600e6},
		"minute minutes min mins m":                 {Micros: 60e6},
		"second seconds sec secs s":                 {Micros: 1e6},
		"millisecond milliseconds msecond mseconds msec msecs ms": {Micros: 1000},
		"microsecond microseconds usecond useconds usec usecs us": {Micros: 1},
	} {
		for _, name := range strings.Fields(names) {
			units[name] = unit
		}
	}
	return units
}()

// PeriodUnit returns the length of a unit, such as "week" or "hrs", or the zero value for any other word.
func PeriodUnit(name string) Period { return periodUnits[name] }

// ParsedPeriod is what ParsePeriod found.
type ParsedPeriod struct {
	Period
	// Exact says that no part of a fraction was cut off, and Overflows that a part has no room in 64 bits.
	Exact, Overflows bool
}

// ParsePeriod reads numbers with units, and then optionally "ago" or a length such as 04:05:06.7. It also reads a number
// alone, as seconds, and the durations of ISO 8601, such as P1Y2M3DT4H5M6.7S. The result may be too long for an interval; see
// Period.Pack.
func ParsePeriod(text []byte) (ParsedPeriod, bool) {
	s := periodScanner{timeScanner{rest: bytes.ToLower(bytes.TrimSpace(text))}, ParsedPeriod{Exact: true}}
	if s.take('p') {
		s.iso()
	} else {
		s.take('@')
		s.words()
	}
	return s.ParsedPeriod, !s.failed && len(s.rest) == 0
}

// ParseExactInterval is ParsePeriod for a text of which an interval loses nothing.
func ParseExactInterval(text []byte) (Wide, bool) {
	p, ok := ParsePeriod(text)
	packed, fits := p.Pack()
	return packed, ok && fits && p.Exact && !p.Overflows
}

type periodScanner struct {
	timeScanner
	ParsedPeriod
}

func (s *periodScanner) words() {
	if len(bytes.TrimLeft(s.rest, "+-.0123456789")) == 0 {
		s.rest = append(s.rest, 's') // it is a copy
	}
	for more := true; more && !s.failed; more = len(s.rest) > 0 {
		s.skipSpaces()
		sign, whole := s.signedNumber()
		if bytes.HasPrefix(s.rest, []byte{':'}) {
			micros, exact := s.afterHours()
			s.add(whole, Period{Micros: sign * 3600e6})
			s.add(micros, Period{Micros: sign})
			s.Exact = s.Exact && exact
			return
		}
		millionths := s.millionths()
		s.skipSpaces()
		after := bytes.TrimLeft(s.rest, "abcdefghijklmnopqrstuvwxyz")
		s.addUnits(sign*whole, sign*millionths, periodUnits[string(s.rest[:len(s.rest)-len(after)])])
		s.rest = after
		s.skipSpaces()
		if string(s.rest) == "ago" {
			sum := s.Period
			s.Period = Period{}
			s.add(-1, sum)
			s.rest = nil
		}
	}
}

// iso reads what follows the P.
func (s *periodScanner) iso() {
	units := map[byte]string{'y': "year", 'm': "month", 'w': "week", 'd': "day"}
	for more := true; more && !s.failed; more = len(s.rest) > 0 {
		if s.take('t') {
			units = map[byte]string{'h': "hour", 'm': "minute", 's': "second"}
		}
		sign, whole := s.signedNumber()
		millionths := s.millionths()
		if len(s.rest) == 0 {
			s.failed = true
			return
		}
		s.addUnits(sign*whole, sign*millionths, periodUnits[units[s.rest[0]]])
		s.rest = s.rest[1:]
	}
}

func (s *periodScanner) skipSpaces() { s.rest = bytes.TrimLeft(s.rest, spaces) }

func (s *periodScanner) signedNumber() (sign, whole int64) {
	digits, negative := cutSign(s.rest)
	s.rest = bytes.TrimLeft(digits, "0123456789")
	digits = digits[:len(digits)-len(s.rest)]
	whole, fits := ParseInt(digits)
	s.failed = s.failed || len(digits) == 0
	s.Overflows = s.Overflows || !fits
	return 1 - 2*int64(Bit(negative)), whole
}

func (s *periodScanner) millionths() int64 {
	if !s.take('.') {
		return 0
	}
	millionths, exact := s.fraction()
	s.Exact = s.Exact && exact
	return millionths
}

func (s *periodScanner) add(count int64, unit Period) {
	var fits bool
	s.Period, fits = s.Plus(count, unit)
	s.Overflows = s.Overflows || !fits
}

// addUnits adds a number of some unit. As in DuckDB, a fraction of a year ends at months, one of a quarter or a month at days,
// and one of a microsecond is rounded.
func (s *periodScanner) addUnits(whole, millionths int64, unit Period) {
	const million = 1_000_000
	s.failed = s.failed || unit == Period{}
	s.add(whole, unit)
	var part Period
	var left int64
	switch {
	case unit.Months >= 12:
		part.Months, left = millionths*unit.Months/million, millionths*unit.Months%million
	case unit.Months > 0:
		days := millionths * unit.Months % million * DaysPerMonth
		part.Months, part.Days, left = millionths*unit.Months/million, days/million, days%million
	case unit.Days > 0:
		part.Days, part.Micros = millionths*unit.Days/million, millionths*unit.Days%million*SecondsPerDay
	case unit.Micros == 1:
		part.Micros, left = int64(math.Round(float64(millionths)/million)), millionths
	default:
		part.Micros, left = millionths*unit.Micros/million, millionths*unit.Micros%million
	}
	s.add(1, part)
	s.Exact = s.Exact && left == 0
}
