package csv

import (
	"bytes"
	"fmt"

	"github.com/reprise-flow/reprise/internal/format/textvalue"
	"github.com/reprise-flow/reprise/internal/sql/timepattern"
	"github.com/reprise-flow/reprise/internal/vec"
)

// The functions in this file read one cell that is not empty.

func parseBoolean(text []byte) (value, ok bool) {
	if value, ok = parseTrueOrFalse(text); ok {
		return value, true
	}
	return vec.ParseBoolean(text)
}

// parseInt also accepts a whole number written like 12.0, but never rounds.
func (r *Reading) parseInt(text []byte) (int64, bool) {
	if value, ok := vec.ParseInt(text); ok {
		return value, true
	}
	var room [textvalue.Room]byte
	if plain, ok := appendPlainNumber(room[:0], text, r.mark); ok {
		return textvalue.ParseWhole(plain)
	}
	return 0, false
}

func (r *Reading) parseDouble(text []byte) (float64, bool) {
	if r.mark == '.' || bytes.IndexByte(text, '.') < 0 {
		if value, ok := vec.ParseDouble(text); ok {
			return value, true
		}
	}
	var room [textvalue.Room]byte
	if plain, ok := appendPlainNumber(room[:0], text, r.mark); ok {
		return vec.ParseDouble(plain)
	}
	return 0, false
}

// parseNarrow returns the unscaled value of a decimal that is held in 64 bits.
func (r *Reading) parseNarrow(text []byte) (int64, bool) {
	value, ok := r.parseWide(text)
	return int64(value.LowBits()), ok
}

func (r *Reading) parseWide(text []byte) (vec.Wide, bool) {
	var room [textvalue.Room]byte
	plain, ok := appendPlainNumber(room[:0], text, r.mark)
	if !ok {
		return vec.Wide{}, false
	}
	value, exact, ok := vec.ParseDecimal(plain, r.Type)
	return value, ok && exact
}

// AppendText parses and appends a value that does not come from a cell, such as a folder's name. Of the reading's
// settings only Pattern applies.
func (r *Reading) AppendText(to *vec.Vector, text []byte) error {
	if r.Pattern == "" {
		return to.AppendParsed(text)
	}
	value, ok := r.parseTime(text)
	if !ok {
		return fmt.Errorf("%.80q is not a valid %s in the format %q", text, r.Type, r.Pattern)
	}
	to.Append(&vec.Vector{Type: to.Type, Len: 1, Ints: []int64{value}})
	return nil
}

// parseTime gives days for a date, which may be written with the time of midnight, and else microseconds.
func (r *Reading) parseTime(text []byte) (int64, bool) {
	isDate := r.Type.Kind == vec.KindDate
	if isDate && r.Pattern == "" {
		if days, ok := textvalue.ParseISODate(text); ok {
			return days, true
		}
	}
	micros, ok := r.parseMicros(text)
	if isDate {
		return micros / vec.MicrosPerDay, ok && micros%vec.MicrosPerDay == 0
	}
	return micros, ok
}

func (r *Reading) parseMicros(text []byte) (int64, bool) {
	if r.Pattern != "" {
		return timepattern.Parse(string(text), r.Pattern)
	}
	other := dayFirst
	if r.dayFirst {
		other = monthFirst
	}
	if micros, t := scanYearLast(text, r.dayFirst); t != 0 && !t.has(other) {
		return micros, true
	}
	t, ok := parseYearFirst(text)
	if !ok {
		t, ok = parseYearLast(text, r.dayFirst)
	}
	return t.Micros, ok && t.Exact
}
