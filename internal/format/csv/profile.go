package csv

import (
	"bytes"

	"github.com/reprise-flow/reprise/internal/format/textvalue"
)

// traits is a set of things that cells can look like. Surveys store it, so a change needs a new SurveyVersion.
type traits uint32

const (
	word traits = 1 << iota // nothing but text
	boolean

	whole         // 12
	point         // 1.5 or 1,234.5
	comma         // 1,5 or 1.234,5
	pointOrGroup  // 1.234
	commaOrGroup  // 1,234
	groupedCommas // 1,234,567
	groupedPoints // 1.234.567
	groupedSpaces // 1 234
	floating      // 1e+16, nan or inf
	codeLike      // 1E5, which may be a number or a code
	plus          // a whole number with a plus sign, which may be a telephone's
	minus
	large   // an int that a double may not hold
	fragile // a number that neither an int nor a double would give back

	// These three are the bits of textvalue.TimeKinds, multiplied by date.
	date
	localTime
	zonedTime

	dayFirst    // 31/12/2026
	monthFirst  // 12/31/2026
	eitherFirst // 03/04/2026

	// marked is a null marker such as NA, which is null unless the column is text.
	marked
	// padded has spaces inside its quotes, so it is text unless a type is declared.
	padded
	// timeOfDay, such as 10:30:00, is a word unless Options.TimeTypes is set.
	timeOfDay

	numbers = whole | point | comma | pointOrGroup | commaOrGroup | groupedCommas | groupedPoints | groupedSpaces |
		floating | codeLike | plus | minus | large | fragile
	times = date | localTime | zonedTime | dayFirst | monthFirst | eitherFirst
	// unclear are the traits that can make a column ambiguous.
	unclear = comma | pointOrGroup | commaOrGroup | eitherFirst
)

func (t traits) has(some traits) bool { return t&some != 0 }

// only reports whether there are values, and all are within a family.
func (t traits) only(family traits) bool { return t.has(family) && !t.has(^(family | marked)) }

// classify returns the traits of a cell that is not empty.
func classify(text []byte) traits {
	for _, mark := range []byte(".,") {
		if t := classifyQuickly(text, len(text), mark, 0); t != 0 {
			return t
		}
	}
	if t := classifyLongFraction(text); t != 0 {
		return t
	}
	if t := classifyTime(text); t != 0 {
		return t
	}
	if _, ok := parseTrueOrFalse(text); ok {
		return boolean
	}
	return classifyNumber(text)
}

func classifyPadded(text []byte, nulls *nullSet) traits {
	text = bytes.TrimSpace(text)
	if nulls.blank(text) {
		return padded
	}
	return padded | classify(text)
}

func parseTrueOrFalse(text []byte) (value, ok bool) {
	value = len(text) == len("true") && bytes.EqualFold(text, []byte("true"))
	return value, value || len(text) == len("false") && bytes.EqualFold(text, []byte("false"))
}

// maxExample is how many bytes of a cell a profile keeps.
const maxExample = 40

// Profile sums up a column's cells, as far as the first that can only be text.
type Profile struct {
	Traits traits `json:"t,omitempty"`
	// Line and Example are those of the first cell that could be read in two ways.
	Line    int64  `json:"l,omitempty"`
	Example string `json:"e,omitempty"`
	// WordLine and Word are those of the first cell that can only be text. A long one is left out.
	WordLine int64  `json:"k,omitempty"`
	Word     string `json:"w,omitempty"`
}

// Empty reports whether no cell has anything in it.
func (p Profile) Empty() bool { return p.Traits == 0 }

// observe adds one column of a grid.
func (p *Profile) observe(g *grid, column int, nulls *nullSet, timeTypes bool) {
	if !p.Traits.has(word) {
		g.unquote(column)
	}
	for row := 0; row < g.rows && !p.Traits.has(word); row++ {
		row = p.skipKnown(g, column, row, nulls)
		if row == g.rows {
			return
		}
		text := g.text(row, column)
		if nulls.blank(text) {
			if len(text) > 0 {
				p.Traits |= marked
			}
			continue
		}
		t := timeOfDay
		if !timeTypes || !textvalue.IsTimeOfDay(text) {
			t = classify(text)
		}
		if t == word {
			t = classifyPadded(text, nulls)
		}
		if t.has(unclear) && !p.Traits.has(unclear) {
			p.Line, p.Example = g.LineAt(g.offset(row, column)), string(text[:min(len(text), maxExample)])
		}
		if t.has(word) && len(text) <= maxExample {
			p.WordLine, p.Word = g.LineAt(g.offset(row, column)), string(text)
		}
		p.Traits |= t
	}
}

// skipKnown returns the first row, from the given one on, that could add a trait.
func (p *Profile) skipKnown(g *grid, column, row int, nulls *nullSet) int {
	switch {
	case p.Traits.has(whole | point | comma | pointOrGroup | commaOrGroup):
		return g.column(column, nulls).skipNumbers(row, p.Traits)
	case p.Traits.has(times):
		c := g.column(column, nulls)
		if p.Traits.has(date) {
			row = c.quickDates(nil, row)
		}
		return c.skipTimes(row, p.Traits)
	case p.Traits.has(boolean):
		return g.column(column, nulls).quickBooleans(nil, row)
	}
	return row
}

// add merges the profile of the cells that come next.
func (p *Profile) add(next Profile) {
	if p.Traits.has(word) {
		return
	}
	if !p.Traits.has(unclear) {
		p.Line, p.Example = next.Line, next.Example
	}
	p.Traits |= next.Traits
	p.WordLine, p.Word = next.WordLine, next.Word
}
