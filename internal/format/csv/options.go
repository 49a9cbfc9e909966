package csv

import (
	"fmt"
	"unicode/utf8"
)

// Options are the settings that a Survey depends on. The zero value of each leaves the matter to the file.
type Options struct {
	Delimiter rune
	// Literal says that a quote is an ordinary character.
	Literal bool
	// Escape is what ParseEscape gave.
	Escape   byte
	NoHeader bool
	// RowNames says whether a header with one cell too few lacks the name of the first column.
	RowNames *bool
	// Skip is the number of lines above the header.
	Skip *int64
	// Nulls are null in every column, and replace the usual markers.
	Nulls []string
	// Decimal is '.' or ','.
	Decimal byte
	// Encoding is a name that passed textfile.CheckEncoding.
	Encoding string
	// KeepEmptyRows says whether a row of empty cells is a row of nulls. By default it is only in a single column.
	KeepEmptyRows *bool
	// NullPadding allows rows that end early.
	NullPadding bool
	// TimeTypes lets a column be inferred to be a time.
	TimeTypes bool `json:",omitempty"`
	// KeepSpaces leaves its padding on text that is not in quotes.
	KeepSpaces bool `json:",omitempty"`
	// PartSize is about how many bytes of text make a Part. It never changes the rows.
	PartSize int
}

// ParseDelimiter reads a delimiter as a user writes it.
func ParseDelimiter(text string) (rune, error) {
	if text == `\t` || text == "tab" {
		return '\t', nil
	}
	r, size := utf8.DecodeRuneInString(text)
	if size != len(text) || r == utf8.RuneError || r == 0 || r == '"' || r == '\r' || r == '\n' {
		return 0, fmt.Errorf("delimiter must be one character other than a quote or a line break, not %q", text)
	}
	return r, nil
}

// ParseEscape reads the character that stands before a quote inside quotes. It gives 0 for the quote itself.
func ParseEscape(text string) (byte, error) {
	switch {
	case text == `"`:
		return 0, nil
	case len(text) != 1 || text[0] <= ' ' || text[0] >= utf8.RuneSelf:
		return 0, fmt.Errorf(`escape must be one visible ASCII character, such as '\', not %q`, text)
	}
	return text[0], nil
}

// nullSet holds the texts that stand for null.
type nullSet struct {
	texts []string
	// starts marks their first bytes, which rules out most cells at once.
	starts [256]bool
	// numeric says that some start as a number does.
	numeric bool
	// everywhere says that they are null in text columns too.
	everywhere bool
}

var usualNulls = []string{"NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", `\N`}

var usualNullSet = new(Options).nullSet()

func (o *Options) nullSet() *nullSet {
	s := &nullSet{texts: o.Nulls, everywhere: len(o.Nulls) > 0}
	if !s.everywhere {
		s.texts = usualNulls
	}
	for _, text := range s.texts {
		if text != "" {
			s.starts[text[0]] = true
			s.numeric = s.numeric || text[0] == '-' || text[0]-'0' <= 9
		}
	}
	return s
}

// blank reports whether a cell is null in a column of any type but text.
func (s *nullSet) blank(text []byte) bool {
	return len(text) == 0 || s.starts[text[0]] && s.has(text)
}

func (s *nullSet) has(text []byte) bool {
	for _, null := range s.texts {
		if null == string(text) {
			return true
		}
	}
	return false
}
