package xlsx

import (
	"strconv"
	"strings"
	"unicode"
)

// This file holds the number formats that make a code of a number, as 00000 does for a postal code.

// In a mask these stand for a format's 0, which always shows a digit, and its #. They differ from any literal character.
const (
	paddedPlace = '\x00'
	barePlace   = '\x01'
	places      = string(paddedPlace) + string(barePlace)
)

var placeOf = map[string]string{"0": string(paddedPlace), "#": string(barePlace)}

// codeFormat shows a number by the mask of the first section whose condition it meets.
type codeFormat []codeSection

type codeSection struct {
	mask string
	// The section is for the numbers from least to most.
	least, most float64
}

// parseCode returns nil unless some section is a code's.
func parseCode(sections []section) (f codeFormat) {
	for _, s := range sections {
		if s.least > s.most {
			continue
		}
		if strings.Trim(s.symbols, "0#-/() +") != "" {
			return nil
		}
		f = append(f, codeSection{s.mask, s.least, s.most})
		if !s.conditional {
			break // the next is for negative numbers
		}
	}
	for _, s := range f {
		if isCode(s.mask) {
			return f
		}
	}
	return nil
}

// isCode reports whether a mask can put zeros before a number's digits, and has no unit after them.
func isCode(mask string) bool {
	first, last := strings.IndexAny(mask, places), strings.LastIndexAny(mask, places)
	if first < 0 || strings.ContainsFunc(mask[last:], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsSymbol(r) || r == '%' }) {
		return false
	}
	return strings.Contains(mask[:first], "0") || mask[first] == paddedPlace && first < last
}

// show returns a whole number that is not negative as the format shows it.
func (f codeFormat) show(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for _, s := range f {
		if float64(n) >= s.least && float64(n) <= s.most {
			return fill(s.mask, digits)
		}
	}
	return digits
}

// fill puts digits in a mask's places, from the right. The first place takes all that are left.
func fill(mask, digits string) string {
	first := strings.IndexAny(mask, places)
	if first < 0 {
		return digits
	}
	var shown string
	for i := len(mask) - 1; i >= first; i-- {
		switch {
		case mask[i] != paddedPlace && mask[i] != barePlace:
			shown = mask[i:i+1] + shown
		case digits != "":
			shown = digits[len(digits)-1:] + shown
			digits = digits[:len(digits)-1]
		case mask[i] == paddedPlace:
			shown = "0" + shown
		}
	}
	return strings.TrimSpace(mask[:first] + digits + shown)
}
