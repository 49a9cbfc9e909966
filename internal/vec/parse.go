package vec

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow/decimal128"
)

// AppendParsed reads text as a value of v's type and adds it as a row. It refuses text that the type cannot hold
// exactly, such as 1.234 for decimal(5,2). Only doubles round. Spaces count only in text and bytes.
func (v *Vector) AppendParsed(text []byte) error {
	if !v.appendParsed(text) {
		return fmt.Errorf("%.80q is not a valid %s", text, v.Type)
	}
	return nil
}

func (v *Vector) appendParsed(text []byte) bool {
	if v.Type.Nested() {
		// A row that fails half way must leave nothing behind.
		row := New(v.Type, 0)
		if !row.AppendNested(text, (*Vector).appendParsed) {
			return false
		}
		v.Append(row)
		return true
	}
	if v.Type.Layout() == LayoutBytes {
		value := text
		ok := utf8.Valid(text)
		if v.Type.Kind == KindBytes {
			value, ok = ParseBytes(text)
		}
		if ok {
			v.AppendBytes(value)
		}
		return ok
	}
	text = bytes.TrimSpace(text)
	switch v.Type.Kind {
	case KindBoolean:
		value, ok := ParseBoolean(text)
		return ok && push(v, &v.Bools, value)
	case KindDouble:
		value, ok := ParseDouble(text)
		return ok && push(v, &v.Floats, value)
	case KindDecimal:
		value, exact, ok := ParseDecimal(text, v.Type)
		if v.Type.Layout() == LayoutWides {
			return ok && exact && push(v, &v.Wides, value)
		}
		return ok && exact && push(v, &v.Ints, int64(value.LowBits()))
	case KindDate:
		value, ok := ParseDate(text)
		return ok && push(v, &v.Ints, value)
	case KindTimestamp, KindTimestampTZ:
		t, ok := ParseTimestamp(text)
		return ok && t.Exact && push(v, &v.Ints, t.Micros)
	case KindTime:
		value, ok := ParseExactTime(text)
		return ok && push(v, &v.Ints, value)
	case KindInterval:
		value, ok := ParseExactInterval(text)
		return ok && push(v, &v.Wides, value)
	default:
		value, ok := ParseInt(text)
		return ok && push(v, &v.Ints, value)
	}
}

func push[T any](v *Vector, values *[]T, value T) bool {
	*values = append(*values, value)
	v.appended()
	return true
}

// ParseBoolean reads true, t, yes, y or 1, and their opposites, in any case.
func ParseBoolean(text []byte) (value, ok bool) {
	switch string(bytes.ToLower(text)) {
	case "true", "t", "yes", "y", "1":
		return true, true
	case "false", "f", "no", "n", "0":
		return false, true
	}
	return false, false
}

func cutSign(text []byte) (rest []byte, negative bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// ParseInt reads an optional sign and decimal digits.
func ParseInt(text []byte) (int64, bool) {
	digits, negative := cutSign(text)
	if len(digits) == 0 {
		return 0, false
	}
	var value int64
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, false
		}
		value = value*10 + int64(c-'0')
	}
	if len(digits) > NarrowDigits {
		checked, err := strconv.ParseInt(string(text), 10, 64)
		return checked, err == nil
	}
	if negative {
		value = -value
	}
	return value, true
}

// ParseDouble reads a decimal number with an optional exponent, or inf, infinity or nan. It refuses a number too
// large for a double.
func ParseDouble(text []byte) (float64, bool) {
	if digits, _ := cutSign(text); len(digits) > 1 && digits[1]|0x20 == 'x' || bytes.IndexByte(text, '_') >= 0 {
		return 0, false
	}
	value, err := strconv.ParseFloat(string(text), 64)
	return value, err == nil
}

// ParseDecimal reads a decimal number with an optional exponent as the unscaled value of decimal type t. It rounds
// half away from zero; exact says that nothing was rounded off.
func ParseDecimal(text []byte, t Type) (value Wide, exact, ok bool) {
	text, negative := cutSign(text)
	shift := int(t.Scale)
	if e := bytes.IndexAny(text, "eE"); e >= 0 {
		exponent, ok := ParseInt(text[e+1:])
		if !ok || exponent < math.MinInt16 || exponent > math.MaxInt16 {
			return Wide{}, false, false
		}
		text = text[:e]
		shift = shift + int(exponent)
	}
	whole, fraction, _ := bytes.Cut(text, []byte{'.'})
	count := len(whole) + len(fraction)
	if count == 0 {
		return Wide{}, false, false
	}
	kept := len(whole) + shift
	significant := 0
	roundUp := false
	exact = true
	for i := range max(count, kept) {
		var digit byte
		if i < len(whole) {
			digit = whole[i] - '0'
		} else if i < count {
			digit = fraction[i-len(whole)] - '0'
		}
		switch {
		case digit > 9:
			return Wide{}, false, false
		case i >= kept:
			exact = exact && digit == 0
			roundUp = roundUp || i == kept && digit >= 5
		case significant > 0 || digit > 0:
			significant++
			if significant > int(t.Precision) {
				return Wide{}, false, false
			}
			value = value.Mul(decimal128.FromU64(10)).Add(decimal128.FromU64(uint64(digit)))
		}
	}
	if roundUp {
		value = value.Add(decimal128.FromU64(1))
		if !value.FitsInPrecision(int32(t.Precision)) {
			return Wide{}, false, false
		}
	}
	if negative {
		value = value.Negate()
	}
	return value, exact, true
}

// ParseBytes reads text in which \xAB stands for one byte.
func ParseBytes(text []byte) ([]byte, bool) {
	var out []byte
	for {
		before, after, escaped := bytes.Cut(text, []byte{'\\'})
		out = append(out, before...)
		if !escaped {
			return out, true
		}
		if len(after) < 3 || after[0] != 'x' {
			return nil, false
		}
		var err error
		if out, err = hex.AppendDecode(out, after[1:3]); err != nil {
			return nil, false
		}
		text = after[3:]
	}
}
