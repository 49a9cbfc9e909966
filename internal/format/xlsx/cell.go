package xlsx

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Kinds is a set of kinds of cell. A cell has one.
type Kinds uint16

const (
	boolean Kinds = 1 << iota
	whole
	// large is a whole number that a double would round.
	large
	fraction
	date
	timestamp
	clock
	duration
	text
	// code is a number that its format gives leading zeros or dashes.
	code
	// failed is an error such as #DIV/0!, and unsaved a formula whose value the file lacks.
	failed
	unsaved

	numbers = whole | large | fraction
	values  = boolean | numbers | date | timestamp | clock | duration
)

const (
	dayMillis = 24 * 60 * 60 * 1000
	dayMicros = dayMillis * 1000
	// The number that each date system gives to 1 January 1970.
	epoch1900, epoch1904 = 25569, 24107
	// leapDay is the number of 29 February 1900, which Excel counts although there was no such day.
	leapDay = 60
	// The days from 1970 to the years 1 and 10000.
	firstDay, endDay = -719162, 2932897
	// shownDigits is how many digits of a number Excel shows and takes.
	shownDigits = 15
)

// dateSystem says which day a number stands for.
type dateSystem int

const (
	from1900 dateSystem = iota
	// from1900WithoutLeapDay is LibreOffice's. It agrees with Excel's only from March 1900 on.
	from1900WithoutLeapDay
	from1904
)

type cell struct {
	column int
	kind   Kinds
	// integer is a whole number, 0 or 1 for a boolean, or the microseconds of a date or a time.
	integer int64
	float   float64
	// text is valid until the next row is read.
	text []byte
}

// setNumber takes a stored number for what its format says it is.
func (c *cell) setNumber(stored []byte, format numberFormat, dates dateSystem) (ok bool) {
	if c.integer, ok = vec.ParseInt(stored); ok {
		c.kind, c.float = wholeKind(c.integer), float64(c.integer)
	} else if c.float, ok = vec.ParseDouble(stored); !ok {
		return false
	} else if c.float == math.Trunc(c.float) && math.Abs(c.float) <= 1<<53 {
		c.kind, c.integer = whole, int64(c.float)
	} else {
		c.kind = fraction
	}
	switch {
	case format.kind&values != 0:
		c.setTime(format.kind, dates)
	case format.kind == code && c.kind != fraction && c.integer >= 0:
		if shown := format.code.show(c.integer); shown != strconv.FormatInt(c.integer, 10) {
			c.kind, c.text = code, []byte(shown)
		}
	}
	return true
}

func wholeKind(n int64) Kinds {
	if n > 1<<53 || n < -1<<53 {
		return large
	}
	return whole
}

// setTime rounds to milliseconds, as Excel does. A number that is no date stays a number.
func (c *cell) setTime(shown Kinds, dates dateSystem) {
	epoch := float64(epoch1900)
	if dates == from1904 {
		epoch = epoch1904
	} else if dates == from1900 && c.float >= 1 && c.float < leapDay {
		epoch--
	}
	if days := c.float - epoch; days < firstDay || days >= endDay || math.IsNaN(days) {
		return
	}
	c.integer = int64(math.Round(c.float*dayMillis)) * 1000
	switch {
	case shown == clock && c.float >= 0 && c.float <= 1:
		c.kind = clock
	case shown == duration, shown == clock && c.float <= leapDay:
		c.kind = duration
	case dates == from1900 && math.Floor(c.float) == leapDay:
		c.kind, c.text = text, []byte("1900-02-29")
	default:
		c.integer -= int64(epoch) * dayMicros
		c.kind = timestamp
		if shown == date && c.integer%dayMicros == 0 {
			c.kind = date
		}
	}
}

// setISO reads a date or a time that is stored as text.
func (c *cell) setISO(stored []byte, format numberFormat) (ok bool) {
	if c.integer, ok = vec.ParseExactTime(stored); ok {
		c.kind = clock
		return true
	}
	t, err := time.Parse(time.DateOnly, string(stored))
	c.kind = date
	if err != nil {
		t, err = time.Parse("2006-01-02T15:04:05", string(bytes.TrimSuffix(stored, []byte("Z"))))
		if format.kind != date || t.UnixMicro()%dayMicros != 0 {
			c.kind = timestamp
		}
	}
	c.integer = t.UnixMicro()
	return err == nil
}

// appendText spells a cell. A fraction gets the digits that Excel shows, so 0.1 + 0.2 is 0.3.
func (c *cell) appendText(dst []byte) []byte {
	switch c.kind {
	case boolean:
		return strconv.AppendBool(dst, c.integer != 0)
	case whole, large:
		return strconv.AppendInt(dst, c.integer, 10)
	case fraction:
		shown, _ := strconv.ParseFloat(strconv.FormatFloat(c.float, 'e', shownDigits-1, 64), 64)
		return strconv.AppendFloat(dst, shown, 'f', -1, 64)
	case date:
		return time.UnixMicro(c.integer).UTC().AppendFormat(dst, time.DateOnly)
	case timestamp:
		return time.UnixMicro(c.integer).UTC().AppendFormat(dst, time.DateTime+".999999")
	case clock, duration:
		if c.integer < 0 {
			dst = append(dst, '-')
		}
		micros := max(c.integer, -c.integer)
		hours := micros / time.Hour.Microseconds()
		if hours < 10 {
			dst = append(dst, '0')
		}
		return time.UnixMicro(micros).UTC().AppendFormat(strconv.AppendInt(dst, hours, 10), ":04:05.999999")
	}
	return append(dst, c.text...)
}

// isMarker reports whether a text stands for null in a column of another type, as it does in CSV.
func isMarker(content []byte) bool {
	switch string(bytes.TrimSpace(content)) {
	case "", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", `\N`:
		return true
	}
	return false
}

// resembles returns the kind of value that a text spells in the plain way, or else text.
func resembles(content []byte) Kinds {
	content = bytes.TrimSpace(content)
	var scratch [32]byte
	if n, ok := vec.ParseInt(content); ok && bytes.Equal(strconv.AppendInt(scratch[:0], n, 10), content) {
		return wholeKind(n)
	}
	if f, ok := vec.ParseDouble(content); ok {
		spelled := strconv.AppendFloat(scratch[:0], f, 'f', -1, 64)
		padded := bytes.Contains(spelled, []byte(".")) && bytes.Equal(spelled, bytes.TrimRight(content, "0"))
		if padded || bytes.Equal(spelled, content) || math.IsNaN(f) || math.IsInf(f, 0) && len(content) <= len("-inf") {
			return fraction
		}
	}
	if _, err := time.Parse(time.DateOnly, string(content)); err == nil {
		return date
	}
	if _, err := time.Parse(time.DateTime, strings.Replace(string(content), "T", " ", 1)); err == nil {
		return timestamp
	}
	return text
}
