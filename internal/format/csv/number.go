package csv

import (
	"bytes"

	"github.com/reprise-flow/reprise/internal/format/textvalue"
)

// scanCell reads a cell that is a textvalue.Plain with a decimal mark. The cell is the first bytes of a text.
func scanCell(text []byte, size int, mark byte) (textvalue.Plain, bool) {
	n, end := textvalue.ScanPlain(text, mark)
	return n, end > 0 && end == size
}

// scanDouble is scanCell for a number that may have an exponent.
func scanDouble(text []byte, size int, mark byte) (textvalue.Plain, bool) {
	n, end := textvalue.ScanPlain(text, mark)
	if end > 0 && end < size {
		return n.Times(text[end:size])
	}
	return n, end > 0 && end == size
}

// classifyQuickly is the fast path of classifyNumber for a cell that is the first bytes of a text. It returns 0 for what it
// does not know, and may leave out traits that are known already.
func classifyQuickly(text []byte, size int, mark byte, known traits) (t traits) {
	n, end := textvalue.ScanPlain(text, mark)
	if end == 0 || end > size {
		return 0
	}
	first := text[0]
	if n.Negative {
		t = minus
		first = text[1]
	}
	if first == '0' && n.Before > 1 {
		t |= fragile
	}
	if n.After == 0 {
		if _, fits := n.Int(); end < size {
			return 0
		} else if !fits {
			t |= fragile
		} else if n.Digits > 1<<53 {
			t |= large
		}
		return t | whole
	}
	value, ok := n, true
	if end < size {
		value, ok = n.Times(text[end:size])
	}
	if !ok || !known.has(fragile) && !value.SurelyKept() {
		return 0
	}
	group := n.After == 3 && n.Before <= 3 && first != '0'
	switch {
	case mark == '.' && group:
		return t | pointOrGroup
	case mark == '.':
		return t | point
	case group:
		return t | commaOrGroup
	}
	return t | comma
}

// classifyLongFraction is the fast path for fractions with more digits than those. It returns 0 for what it does not know.
func classifyLongFraction(text []byte) traits {
	if len(text) <= textvalue.SafeDigits {
		return 0
	}
	t := point
	if text[0] == '-' {
		t = point | minus
		text = text[1:]
	}
	before, _, ok := textvalue.CutFraction(text)
	if !ok || len(before) == 0 {
		return 0
	}
	if text[0] == '0' && len(before) > 1 || !textvalue.DoubleKeeps(text, text) {
		t |= fragile
	}
	return t
}

func classifyNumber(text []byte) traits {
	if textvalue.IsNotFinite(text) || string(text) == "Inf" || string(text) == "-Inf" { // the last two are R's
		return floating
	}
	var room [textvalue.Room]byte
	mark, fraction, orGroup, groups := byte('.'), point, pointOrGroup, groupedCommas
	plain, ok := appendPlainNumber(room[:0], text, mark)
	if !ok || bytes.IndexByte(text, '.') < 0 && bytes.Count(text, []byte{','}) == 1 {
		mark, fraction, orGroup, groups = ',', comma, commaOrGroup, groupedPoints
		if plain, ok = appendPlainNumber(room[:0], text, mark); !ok {
			return word
		}
	}
	t := classifyPlainNumber(plain)
	switch {
	case t.has(point):
		var other [textvalue.Room]byte
		if _, either := appendPlainNumber(other[:0], text, otherMark(mark)); either {
			fraction = orGroup
		}
		return t&^point | fraction
	case bytes.IndexByte(text, otherMark(mark)) >= 0:
		return t | groups
	case bytes.ContainsAny(text, groupSpaces):
		return t | groupedSpaces
	}
	return t
}

// classifyPlainNumber returns the traits of a number that appendPlainNumber has normalized.
func classifyPlainNumber(plain []byte) (t traits) {
	unsigned := bytes.TrimLeft(plain, "+-")
	if plain[0] == '-' {
		t |= minus
	}
	if len(unsigned) > 1 && unsigned[0] == '0' && unsigned[1]-'0' <= 9 {
		t |= fragile
	}
	mantissa, exponent, scientific := bytes.Cut(unsigned, []byte{'e'})
	switch {
	case bytes.IndexByte(mantissa, '.') >= 0:
		t |= point
	case scientific && exponent[0]-'0' <= 9:
		t |= codeLike
	case scientific:
		t |= floating
	default:
		if plain[0] == '+' {
			t |= plus
		}
		if asInt, asDouble := textvalue.WholeFits(plain); !asInt {
			t |= fragile
		} else if !asDouble {
			t |= large
		}
		return t | whole
	}
	if !textvalue.DoubleKeeps(unsigned, mantissa) {
		t |= fragile
	}
	return t
}
