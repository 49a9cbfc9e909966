package xlsx

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Column is what the cells of one column of a sheet are like.
type Column struct {
	Name string
	// Number is 1 for column A.
	Number int
	// Kinds has those of the cells, and Spelled those that the texts resemble. Neither counts markers of null.
	Kinds, Spelled Kinds
	// The first cell with a text that resembles no value, with an error, and with a formula that lacks its value.
	Word, Failed, Unsaved string `json:",omitempty"`
	// Prose says that some text does not even look like a number, an amount or a date.
	Prose bool `json:",omitempty"`
}

func (c *Column) observe(value *cell, row int) {
	if value.kind == text && isMarker(value.text) {
		c.Spelled |= failed // which is null too
		return
	}
	c.Prose = c.Prose || value.kind == text && !looksLikeValue(value.text)
	first := c.Kinds&value.kind == 0
	switch {
	case value.kind == text && c.Word == "":
		kind := resembles(value.text)
		c.Spelled |= kind
		if kind == text {
			c.Word = fmt.Sprintf("%.40q in %s", value.text, reference(c.Number, row))
		}
	case value.kind == failed && first:
		c.Failed = fmt.Sprintf("%s in %s", value.text, reference(c.Number, row))
	case value.kind == unsaved && first:
		c.Unsaved = reference(c.Number, row)
	}
	c.Kinds |= value.kind
}

// looksLikeValue reports whether a text has digits, and at most a short word beside them, as 1,5 and 12 kg and 1 Jul 2024 do.
// Codes such as 007 and A12 do not.
func looksLikeValue(content []byte) bool {
	var digits, letters int
	for _, r := range string(content) {
		digits += vec.Bit(unicode.IsDigit(r))
		if letters += vec.Bit(unicode.IsLetter(r)); letters > len("Jul") {
			return false
		}
	}
	if digits == len(content) {
		return digits == 1 || !bytes.HasPrefix(content, []byte("0"))
	}
	return digits > 0 && (letters == 0 || bytes.ContainsAny(content, " :") || bytes.Count(content, []byte("-")) == 2)
}

// ValuesAsText reports whether the column has only texts, all of which look like numbers or dates.
func (c *Column) ValuesAsText() bool { return c.Kinds&^failed == text && !c.Prose }

func errUnsaved(cell string) error {
	return fmt.Errorf("the formula in %s has no saved value; open and save the workbook in Excel or LibreOffice, "+
		"or leave the cell out with `range` or `columns`", cell)
}

// Check returns an error if some cell of the column cannot be known.
func (c *Column) Check() error {
	if c.Unsaved != "" {
		return errUnsaved(c.Unsaved)
	}
	return nil
}

// Infer returns the type that fits every cell of a column in several sheets. Mixed says that this is text only because the
// cells are of different kinds. A column of nothing but texts is text, whatever they spell.
func Infer(columns []*Column) (t vec.Type, mixed bool) {
	var kinds, spelled Kinds
	for _, c := range columns {
		kinds |= c.Kinds
		spelled |= c.Spelled
	}
	if kinds&values == 0 || kinds&code != 0 {
		return vec.Text, false
	}
	all := kinds&values | spelled&^failed
	for _, candidate := range []struct {
		holds Kinds
		vec.Type
	}{
		{boolean, vec.Boolean}, {whole | large, vec.Int}, {whole | fraction, vec.Double}, {date, vec.Date},
		{date | timestamp, vec.Timestamp}, {clock, vec.Time}, {clock | duration, vec.Interval},
	} {
		if all&^candidate.holds == 0 {
			return candidate.Type, false
		}
	}
	return vec.Text, true
}

// columnSet has a sheet's columns from A on.
type columnSet []Column

func (s *columnSet) at(number int) *Column {
	for len(*s) < number {
		*s = append(*s, Column{Number: len(*s) + 1})
	}
	return &(*s)[number-1]
}

// named returns the columns that have a name or a cell, under distinct names. A blank name is made from the column's place
// in the table, and a repeated one gets a number.
func (s *columnSet) named() []Column {
	columns := slices.DeleteFunc(*s, func(c Column) bool { return c.Name == "" && c.Kinds|c.Spelled == 0 })
	written, taken := map[string]bool{}, map[string]bool{}
	for _, c := range columns {
		written[c.Name] = true
	}
	for i := range columns {
		c := &columns[i]
		own := c.Name
		if own == "" {
			c.Name = fmt.Sprintf("column%d", c.Number-columns[0].Number+1)
		}
		for base, n := c.Name, 2; taken[c.Name] || c.Name != own && written[c.Name]; n++ {
			c.Name = fmt.Sprintf("%s_%d", base, n)
		}
		taken[c.Name] = true
	}
	return columns
}
