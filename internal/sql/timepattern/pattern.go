package timepattern

import (
	"fmt"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/reprise-flow/reprise/internal/lazy"
)

var directive = lazy.Regexp(`%:{0,3}(.?)`)

// The letters of the directives that read a date, a time of day and a zone.
const (
	date  = "YyGgCmBbhAawuVUWedjvFDx"
	Clock = "kHlIPpMSfcrTXRs"
	Zone  = "zZ+"
)

// Directives checks a pattern and returns the letters of its directives.
func Directives(pattern string) (letters string, err error) {
	for _, m := range directive().FindAllStringSubmatch(pattern, -1) {
		if m[1] == "" || !strings.Contains(date+Clock+Zone+"%tn", m[1]) {
			return "", UnknownDirective(pattern, m[0])
		}
		letters += m[1]
	}
	return letters, nil
}

// UnknownDirective is the error of Directives.
func UnknownDirective(pattern, directive string) error {
	return fmt.Errorf("format %q has the unknown directive %s", pattern, directive)
}

// Parse reads text in a pattern, as microseconds since 1970. It refuses two things that timefmt would accept wrongly:
// days that a month lacks, such as 31 February, and zone names, which timefmt takes for UTC.
func Parse(text, pattern string) (micros int64, ok bool) {
	t, err := timefmt.ParseInLocation(text, pattern, time.UTC)
	if err != nil || t.Year() < 0 || t.Year() > 9999 {
		return 0, false
	}
	if name, offset := t.Zone(); offset == 0 && name != "" && name != "UTC" && name != "GMT" {
		return 0, false
	}
	if t.Day() <= 3 {
		// The day may have overflowed from the month before. Parse again with the month overridden by January, which no
		// day overflows, and see whether the day stays the same.
		january, err := timefmt.ParseInLocation(text+"/1", pattern+"/%m", time.UTC)
		if err != nil || january.Day() != t.Day() {
			return 0, false
		}
	}
	return t.UnixMicro(), true
}
