package json

import (
	"bytes"
	"time"

	"github.com/reprise-flow/reprise/internal/format/textvalue"
	"github.com/reprise-flow/reprise/internal/vec"
)

// traits is a set of things that values can be. Surveys store it, so a change needs a new SurveyVersion.
type traits uint16

const (
	boolean traits = 1 << iota
	object
	array

	whole
	fraction
	notFinite
	pastInt    // a whole number that no int holds
	pastDouble // a number that a double would not give back

	word
	// These three are the bits of textvalue.TimeKinds, multiplied by date.
	date
	localTime
	zonedTime
	// These strings are how the writer spells some numbers, so among numbers they count as such.
	spelledNotFinite
	spelledFraction

	// sprawling is a value with so many keys that they are taken for data and not for the fields of a struct.
	sprawling
	// timeOfDay, such as "10:30:00", is a word unless Options.TimeTypes is set.
	timeOfDay

	numbers = whole | fraction | notFinite | pastInt | pastDouble
	times   = date | localTime | zonedTime
	spelled = spelledNotFinite | spelledFraction
	texts   = word | times | spelled | timeOfDay
)

func (t traits) has(some traits) bool { return t&some != 0 }

// only reports whether all values are within a family.
func (t traits) only(family traits) bool { return t&^family == 0 }

// addString adds the traits of a string, given without its quotes.
func (s *Shape) addString(text []byte, timeTypes bool) {
	if _, kind := textvalue.ParseISOTime(text); kind != 0 {
		s.Traits |= traits(kind) * date
	} else if timeTypes && textvalue.IsTimeOfDay(text) {
		s.Traits |= timeOfDay
	} else if before, after, ok := longFraction(text); ok {
		s.Traits |= spelledFraction
		s.Before = max(s.Before, before)
		s.After = max(s.After, after)
	} else {
		s.Traits |= classifyString(text)
	}
}

// longFraction reports whether text is a decimal with a fraction and more digits than a double is sure to give back.
// It counts the digits on each side of the point.
func longFraction(text []byte) (before, after int, ok bool) {
	if len(text) <= textvalue.SafeDigits {
		return 0, 0, false
	}
	text = bytes.TrimPrefix(bytes.TrimPrefix(text, []byte{'-'}), []byte{'0'})
	leading, trailing, ok := textvalue.CutFraction(text)
	if !ok || text[0] == '0' {
		return 0, 0, false
	}
	significant := len(leading) + len(trailing)
	if len(leading) == 0 {
		significant = len(bytes.TrimLeft(trailing, "0"))
	}
	return len(leading), len(trailing), significant > textvalue.SafeDigits
}

// classifyString returns the traits of a string's content. Only ISO 8601 counts as a date or time.
func classifyString(text []byte) traits {
	if _, ok := textvalue.ParseISODate(text); ok {
		return date
	}
	if textvalue.IsNotFinite(text) {
		return spelledNotFinite
	}
	if _, ok := vec.ParseDate(text[:min(len(text), len(time.DateOnly))]); !ok || len(text) < len(time.DateOnly) || text[4] != '-' {
		return word
	}
	t, ok := vec.ParseTimestamp(text)
	kind := textvalue.KindOfTime(t, len(text) > len(time.DateOnly))
	if !ok || kind == 0 {
		return word
	}
	return traits(kind) * date
}

// addPlain is the fast path of addNumber. It reports whether it could tell the number's traits.
func (s *Shape) addPlain(n textvalue.Plain, firstDigit byte) bool {
	switch _, isInt := n.Int(); {
	case n.After > 0:
		if !s.Traits.has(pastDouble) && !n.SurelyKept() {
			return false
		}
		s.Traits |= fraction
		if firstDigit == '0' {
			n.Before = 0
		}
	case !isInt:
		return false
	case n.Digits > 1<<53:
		s.Traits |= whole | pastDouble
	default:
		s.Traits |= whole
	}
	s.Before = max(s.Before, n.Before)
	s.After = max(s.After, n.After)
	return true
}

// addNumber adds the traits of a number, given as the file has it.
func (s *Shape) addNumber(number []byte) {
	unsigned := number
	if number[0] == '-' {
		unsigned = number[1:]
	}
	if unsigned[0] > '9' {
		s.Traits |= notFinite
		return
	}
	before := textvalue.CountDigits(unsigned)
	if before == len(unsigned) {
		s.addWhole(number, before)
		return
	}
	mantissa := unsigned[:before]
	after := 0
	if unsigned[before] == '.' {
		after = textvalue.CountDigits(unsigned[before+1:])
		mantissa = unsigned[:before+1+after]
	}
	short := len(unsigned) == len(mantissa) && before+after <= textvalue.SafeDigits
	s.Traits |= fraction
	if !short && !s.Traits.has(pastDouble) && !textvalue.DoubleKeeps(unsigned, mantissa) {
		s.Traits |= pastDouble
	}
	before = len(bytes.TrimPrefix(unsigned[:before], []byte{'0'}))
	if len(unsigned) > len(mantissa) {
		const far = 1 << 10
		exponent, ok := vec.ParseInt(unsigned[len(mantissa)+1:])
		if !ok || exponent < -far || exponent > far {
			exponent = far
		}
		before, after = before+int(exponent), after-int(exponent)
	}
	s.Before, s.After = max(s.Before, before), max(s.After, after)
}

func (s *Shape) addWhole(number []byte, digits int) {
	s.Traits |= whole
	s.Before = max(s.Before, digits)
	if digits <= textvalue.SafeDigits {
		return
	}
	if asInt, asDouble := textvalue.WholeFits(number); !asInt {
		s.Traits |= pastInt | pastDouble
	} else if !asDouble {
		s.Traits |= pastDouble
	}
}

// numberType returns the first of int, double and decimal that gives back every number, or else text.
func (s *Shape) numberType() vec.Type {
	switch {
	case s.Traits.only(whole | pastDouble):
		return vec.Int
	case !s.Traits.has(pastDouble | spelledFraction):
		return vec.Double
	case !s.Traits.has(notFinite|spelledNotFinite) && s.Before+s.After <= vec.MaxDigits:
		return vec.Decimal(vec.MaxDigits, s.After)
	}
	return vec.Text
}
