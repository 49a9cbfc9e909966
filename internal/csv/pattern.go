package csv

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/reprise-flow/reprise/internal/vec"
)

var directive = regexp.MustCompile(`%:{0,3}(.?)`)

const (
	dateDirectives  = "YyGgCmBbhAawuVUWedjvFDx"
	clockDirectives = "kHlIPpMSfcrTXRs"
	zoneDirectives  = "zZ+"
)

// PatternType checks a strptime pattern and returns the type that it reads.
func PatternType(pattern string) (vec.Type, error) {
	var letters string
	for _, m := range directive.FindAllStringSubmatch(pattern, -1) {
		if m[1] == "" || !strings.Contains(dateDirectives+clockDirectives+zoneDirectives+"%tn", m[1]) {
			return vec.Type{}, fmt.Errorf("format %q has the unknown directive %s", pattern, m[0])
		}
		letters += m[1]
	}
	switch {
	case !strings.ContainsAny(letters, "YyGgvFDxcs+"):
		return vec.Type{}, fmt.Errorf("format %q has no year; write a strptime pattern such as %q", pattern, "%d/%m/%Y")
	case strings.ContainsAny(letters, zoneDirectives):
		return vec.TimestampTZ, nil
	case strings.ContainsAny(letters, clockDirectives):
		return vec.Timestamp, nil
	}
	return vec.Date, nil
}

// parsePattern refuses what timefmt would bend into a time: 31 February, and zone names, which it takes for UTC.
func parsePattern(text, pattern string) (micros int64, ok bool) {
	t, err := timefmt.ParseInLocation(text, pattern, time.UTC)
	if err != nil || t.Year() < 0 || t.Year() > 9999 {
		return 0, false
	}
	if name, offset := t.Zone(); offset == 0 && name != "" && name != "UTC" && name != "GMT" {
		return 0, false
	}
	if t.Day() <= 3 {
		// A later month overrides the first, and no day overflows January.
		january, err := timefmt.ParseInLocation(text+"/1", pattern+"/%m", time.UTC)
		if err != nil || january.Day() != t.Day() {
			return 0, false
		}
	}
	return t.UnixMicro(), true
}
