package expr

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/sql/timepattern"
	"github.com/reprise-flow/reprise/internal/vec"
)

// formatPiece matches one piece of a format: a directive, in which a - turns padding off, or a run of spaces, or a run
// of other text.
var formatPiece = lazy.Regexp(`%-[dmyHIMSj]|%:{0,3}.?|\s+|[^%\s]+`)

// isoDirectives are the directives that C formats in the American way, but SQL in that of ISO 8601.
var isoDirectives = map[string]string{"%c": "%Y-%m-%d %H:%M:%S", "%x": "%Y-%m-%d"}

func formatTime(args []*term) (*term, error) {
	format := args[1].value.String(0)
	zoneName := ""
	if args[0].typ == vec.TimestampTZ {
		zoneName = "UTC"
	}
	special := map[string]string{"%z": "+00", "%Z": zoneName, "%n": "%f000", "%g": "%f"}
	// timefmt has no directive for milliseconds. So the format is split after each %g, which is written as
	// microseconds, and the last three digits of each part but the last are cut off.
	parts := []string{""}
	for _, piece := range formatPiece().FindAllString(format, -1) {
		if _, err := timepattern.Directives(strings.Replace(piece, "%-", "%", vec.Bit(len(piece) == len("%-d")))); err != nil {
			return nil, timepattern.UnknownDirective(format, piece)
		}
		written, ok := special[piece]
		if !ok {
			written = cmp.Or(isoDirectives[piece], piece)
		}
		parts[len(parts)-1] += written
		if piece == "%g" {
			parts = append(parts, "")
		}
	}
	return apply(vec.Text, rowwise(func(r *row) error {
		t := time.UnixMicro(r.int(0)).UTC()
		for i, part := range parts {
			r.out.Bytes = timefmt.AppendFormat(r.out.Bytes[:len(r.out.Bytes)-3*min(i, 1)], t, part)
		}
		return nil
	}), withTime(args[0])), nil
}

// parsingPattern spells a format as timepattern does.
func parsingPattern(format string) (string, error) {
	var pattern strings.Builder
	for _, piece := range formatPiece().FindAllString(strings.TrimSpace(format), -1) {
		switch {
		case piece == "%n":
			return "", errors.New("times have no nanoseconds; %f reads up to six digits")
		case piece == "%g":
			piece = "%f"
		case strings.TrimLeft(piece, " \t\n\f\r") == "":
			piece = "%t"
		case len(piece) == len("%-d") && strings.HasPrefix(piece, "%-"):
			piece = "%" + piece[2:]
		}
		pattern.WriteString(cmp.Or(isoDirectives[piece], piece))
	}
	return pattern.String(), nil
}

// parseTime is strptime, with one format or a list of formats to try in turn.
func (c caster) parseTime(args []*term) (*term, error) {
	formats := args[1].value
	typ := vec.Timestamp
	if isList(args[1]) {
		formats = formats.Elements()
	}
	if formats.Type != vec.Text || slices.Contains(formats.Nulls, true) {
		return nil, errors.New("format must be text, or a list of texts")
	}
	patterns := make([]string, formats.Len)
	for i := range patterns {
		var err error
		if patterns[i], err = parsingPattern(formats.String(i)); err != nil {
			return nil, err
		}
		letters, err := timepattern.Directives(patterns[i])
		if err != nil {
			return nil, err
		}
		if strings.ContainsAny(letters, timepattern.Zone) {
			typ = vec.TimestampTZ
		}
	}
	return apply(typ, rowwise(func(r *row) error {
		text := string(bytes.TrimSpace(r.text(0)))
		for _, pattern := range patterns {
			if micros, ok := timepattern.Parse(text, pattern); ok {
				return r.setInt(micros)
			}
		}
		if c.lenient {
			return r.setNull()
		}
		return fmt.Errorf("%s is no time in the format %s", r.show(0), r.show(1))
	}), args...), nil
}
