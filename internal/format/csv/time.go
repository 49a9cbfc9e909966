package csv

import (
	"bytes"
	"time"

	"github.com/reprise-flow/reprise/internal/format/textvalue"
	"github.com/reprise-flow/reprise/internal/vec"
)

// classifyTime returns 0 for what is no date or timestamp.
func classifyTime(text []byte) traits {
	if _, ok := textvalue.ParseISODate(text); ok {
		return date
	}
	t, ok := parseYearFirst(text)
	var order traits
	if !ok {
		byDay, dayFits := parseYearLast(text, true)
		byMonth, monthFits := parseYearLast(text, false)
		switch {
		case dayFits && monthFits && byDay != byMonth:
			t, order = byDay, eitherFirst
		case dayFits && monthFits:
			t = byDay
		case dayFits:
			t, order = byDay, dayFirst
		case monthFits:
			t, order = byMonth, monthFirst
		default:
			return 0
		}
	}
	kind := textvalue.KindOfTime(t, bytes.IndexByte(text, ':') >= 0)
	if kind == 0 {
		return word
	}
	return order | traits(kind)*date
}

func parseYearFirst(text []byte) (vec.ParsedTime, bool) {
	if len(text) < len("2026-1-1") || text[4] != '-' && text[4] != '/' {
		return vec.ParsedTime{}, false
	}
	return vec.ParseTimestamp(text)
}

var namedMonthLayouts = []string{"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006"}

// scanYearLast is the fast path for a date such as 31/12/2026 or 1.2.2026, and a time of day such as 7:30 or 07:30:00. It
// returns the traits that classifyTime would, or 0, and the value in the order that they show or else in the given one.
func scanYearLast(text []byte, dayComesFirst bool) (micros int64, t traits) {
	first, rest := cutPair(text)
	if len(rest) == 0 || rest[0] != '/' && rest[0] != '.' && rest[0] != '-' {
		return 0, 0
	}
	divider := rest[0]
	second, rest := cutPair(rest[1:])
	if len(rest) < len("/2026") || rest[0] != divider {
		return 0, 0
	}
	switch {
	case first > 12:
		t, dayComesFirst = dayFirst, true
	case second > 12:
		t, dayComesFirst = monthFirst, false
	case first != second:
		t = eitherFirst
	}
	month, day := first, second
	if dayComesFirst {
		month, day = second, first
	}
	iso := [...]byte{
		rest[1], rest[2], rest[3], rest[4], '-', '0' + month/10, '0' + month%10, '-', '0' + day/10, '0' + day%10,
		' ', '0', '0', ':', '0', '0', ':', '0', '0',
	}
	clock, timed := bytes.CutPrefix(rest[len("/2026"):], []byte{' '})
	if !timed {
		if days, ok := textvalue.ParseISODate(iso[:len(time.DateOnly)]); ok && len(clock) == 0 {
			return days * vec.MicrosPerDay, t | date
		}
		return 0, 0
	}
	hour, clock := cutPair(clock)
	if len(clock) != len(":04") && len(clock) != len(":04:05") {
		return 0, 0
	}
	iso[11], iso[12] = '0'+hour/10, '0'+hour%10
	copy(iso[13:], clock)
	if micros, kind := textvalue.ParseISOTime(iso[:]); kind != 0 {
		return micros, t | localTime
	}
	return 0, 0
}

// cutPair reads a number of one or two digits. Without one, nothing is left of the text.
func cutPair(text []byte) (n byte, rest []byte) {
	switch {
	case len(text) == 0 || text[0]-'0' > 9:
		return 0, nil
	case len(text) == 1 || text[1]-'0' > 9:
		return text[0] - '0', text[1:]
	}
	return (text[0]-'0')*10 + text[1] - '0', text[2:]
}

// parseYearLast reads a date such as 31/12/2026, 31.12.2026 or 31 Dec 2026, and any time of day after it.
func parseYearLast(text []byte, dayComesFirst bool) (vec.ParsedTime, bool) {
	var room [textvalue.Room]byte
	iso, clock, ok := appendNumericDate(room[:0], text, dayComesFirst)
	if !ok {
		iso, clock, ok = appendNamedDate(room[:0], text)
	}
	if !ok {
		return vec.ParsedTime{}, false
	}
	clock, morning := bytes.CutSuffix(clock, []byte(" AM"))
	clock, afternoon := bytes.CutSuffix(clock, []byte(" PM"))
	t, ok := vec.ParseTimestamp(append(iso, clock...))
	if ok && (morning || afternoon) {
		const hour = vec.MicrosPerDay / 24
		hours := (t.Micros%vec.MicrosPerDay + vec.MicrosPerDay) % vec.MicrosPerDay / hour
		t.Micros -= hours / 12 * 12 * hour
		if afternoon {
			t.Micros += 12 * hour
		}
		ok = hours >= 1 && hours <= 12 && !t.Zoned
	}
	return t, ok
}

func appendNumericDate(dst, text []byte, dayComesFirst bool) (iso, clock []byte, ok bool) {
	n := textvalue.CountDigits(text)
	if n == 0 || n > 2 || n == len(text) || text[n] != '/' && text[n] != '.' && text[n] != '-' {
		return nil, nil, false
	}
	month := text[:n]
	day, year, _ := bytes.Cut(text[n+1:], text[n:n+1])
	if len(day) > 2 || textvalue.CountDigits(day) != len(day) || textvalue.CountDigits(year) != 4 {
		return nil, nil, false
	}
	if dayComesFirst {
		day, month = month, day
	}
	dst = append(append(dst, year[:4]...), '-')
	dst = append(append(dst, month...), '-')
	return append(dst, day...), year[4:], true
}

func appendNamedDate(dst, text []byte) (iso, clock []byte, ok bool) {
	end := len(text)
	if colon := bytes.IndexByte(text, ':'); colon >= 0 {
		end = bytes.LastIndexByte(text[:colon], ' ')
	}
	if end < len("1 Jan 2026") || textvalue.CountDigits(text[end-4:]) != 4 || text[end-5] != ' ' && text[end-5] != '-' {
		return nil, nil, false
	}
	for _, layout := range namedMonthLayouts {
		if t, err := time.Parse(layout, string(text[:end])); err == nil {
			return t.AppendFormat(dst, time.DateOnly), text[end:], true
		}
	}
	return nil, nil, false
}
