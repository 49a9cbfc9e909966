package csv

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reprise-flow/reprise/internal/format/textvalue"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Reading says how a column's cells become values.
type Reading struct {
	vec.Field
	// Pattern is empty, or a strptime pattern that passed PatternType.
	Pattern string

	mark     byte
	dayFirst bool
}

// Describe appends what tells the reading of a column from the usual one for its type and pattern, as far as that matters to the
// cells that a survey has seen.
func (r *Reading) Describe(description []byte, s *Survey, column int) []byte {
	t := s.Profiles[column].Traits &^ marked
	switch {
	case r.Type.Numeric() && r.mark == ',' && t.has(^(whole | plus | minus | large)):
		return append(description, " decimal comma"...)
	case r.Temporal() && r.dayFirst && t.has(^(date | localTime | zonedTime)):
		return append(description, " day first"...)
	}
	return description
}

// Sighting is one file's occurrence of a column.
type Sighting struct {
	File   string
	Survey *Survey
	Column int
}

// evidence is the merged profile of some sightings.
type evidence struct {
	Profile
	// file holds the profile's Example.
	file string
	// commas says that a column of these files has decimal commas for certain, and points that one has decimal points.
	commas, points bool
}

func (e *evidence) add(s Sighting) {
	if !e.Traits.has(unclear) {
		e.file = s.File
	}
	e.Profile.add(s.Survey.Profiles[s.Column])
	e.commas = e.commas || s.Survey.DecimalCommas
	e.points = e.points || s.Survey.DecimalPoints
}

// Infer returns a column's reading for each file that has it, of which there must be at least one. The type is the same
// in all: the wanted one if that is known, or else the narrowest that fits every cell. Its error names a file.
func Infer(wanted Reading, sightings []Sighting, o *Options) ([]Reading, error) {
	// Files with different delimiters come from different places, so each kind has its own decimal mark.
	var all evidence
	kinds := map[rune]*evidence{}
	for _, s := range sightings {
		if kinds[s.Survey.Delimiter] == nil {
			kinds[s.Survey.Delimiter] = &evidence{}
		}
		kinds[s.Survey.Delimiter].add(s)
		all.add(s)
	}
	declared := wanted.Type.Known()
	if !declared {
		wanted.Type = all.Traits.family()
	}
	if wanted.Temporal() && wanted.Pattern == "" {
		wanted.dayFirst = all.Traits.has(dayFirst)
		if all.Traits.has(eitherFirst) && !all.Traits.has(dayFirst|monthFirst) {
			return nil, all.unclearDate(wanted.Name)
		}
	}
	readings := make([]Reading, len(sightings))
	var fractions, misfit bool
	for i, s := range sightings {
		readings[i] = wanted
		if !wanted.Type.Numeric() {
			continue
		}
		kind := kinds[s.Survey.Delimiter]
		mark, sure := o.Decimal, true
		if mark == 0 {
			mark, sure = kind.decimalMark(s.Survey.Delimiter, declared)
		}
		if !sure {
			return nil, kind.unclearNumber(wanted.Name)
		}
		readings[i].mark = cmp.Or(mark, '.')
		misfit = misfit || mark == 0 || !kind.Traits.fits(mark)
		fractions = fractions || kind.Traits.fractional(mark)
	}
	if !declared && wanted.Type.Numeric() {
		for i := range readings {
			readings[i].Type = all.Traits.numberType(fractions, misfit)
		}
	}
	return readings, nil
}

// Temporal reports whether the type is a date or a timestamp.
func (r *Reading) Temporal() bool {
	return r.Type == vec.Date || r.Type == vec.Timestamp || r.Type == vec.TimestampTZ
}

// family returns the type that the traits point to, with Int for any number.
func (t traits) family() vec.Type {
	switch {
	case t.only(boolean):
		return vec.Boolean
	case t.only(timeOfDay):
		return vec.Time
	case t.only(numbers) && !t.has(fragile):
		return vec.Int
	case !t.only(times), t.has(dayFirst) && t.has(monthFirst):
		return vec.Text
	}
	return textvalue.TimeKinds(t & (date | localTime | zonedTime) / date).Type()
}

func (t traits) numberType(fractions, misfit bool) vec.Type {
	switch {
	case misfit, fractions && t.has(large), !t.has(numbers &^ (codeLike | minus)):
		return vec.Text
	case fractions:
		return vec.Double
	case t.has(groupedSpaces), t.has(plus) && !t.has(minus):
		return vec.Text
	}
	return vec.Int
}

// fits reports whether every number can be read with a decimal mark.
func (t traits) fits(mark byte) bool {
	if mark == ',' {
		return !t.has(point | groupedCommas)
	}
	return !t.has(comma | groupedPoints)
}

func (t traits) fractional(mark byte) bool {
	if mark == ',' {
		return t.has(comma | commaOrGroup | floating | codeLike)
	}
	return t.has(point | pointOrGroup | floating | codeLike)
}

// decimalMark infers the decimal mark when no setting gives it. The mark is 0 if the cells are better left as text, and
// sure is false if the user must choose.
func (e *evidence) decimalMark(delimiter rune, declared bool) (mark byte, sure bool) {
	t := e.Traits
	// Between commas, "1,2" is a list as likely as a number, and stays as it is.
	mayBeText := delimiter == ',' && !declared
	switch {
	case t.has(point):
		return '.', true
	case !t.has(comma | commaOrGroup | groupedCommas | groupedPoints):
		// Semicolons are usual where a point divides thousands.
		mayGroup := e.commas || delimiter == ';' && !e.points
		return '.', !t.has(pointOrGroup) || !mayGroup
	case mayBeText:
		return 0, true
	case t.fits(',') && (t.has(comma) || t.has(commaOrGroup) && e.commas):
		return ',', delimiter == ';' || declared
	case t.fits(',') && t.has(commaOrGroup):
		return 0, false
	}
	return 0, true
}

func (e *evidence) unclearDate(column string) error {
	divider := string(e.Example[textvalue.CountDigits([]byte(e.Example))])
	clock := ""
	if colons := strings.Count(e.Example, ":"); colons > 0 {
		clock = " %H:%M" + strings.Repeat(":%S", min(colons-1, 1))
		if strings.HasSuffix(e.Example, "M") {
			clock = strings.Replace(clock, "H", "I", 1) + " %p"
		}
	}
	pattern := func(first, second string) string { return first + divider + second + divider + "%Y" + clock }
	return fmt.Errorf("%s, line %d: column %q has dates such as %s, and none shows whether the day or the month comes "+
		"first; set `formats: {%q: %q}`, or %q", e.file, e.Line, column, e.Example,
		column, pattern("%d", "%m"), pattern("%m", "%d"))
}

func (e *evidence) unclearNumber(column string) error {
	return fmt.Errorf("%s, line %d: column %q has numbers such as %s, whose decimal mark is unclear; set `decimal` to "+
		`"," or ".", or make the column text in `+"`types`", e.file, e.Line, column, e.Example)
}
