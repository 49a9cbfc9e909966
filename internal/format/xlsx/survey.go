package xlsx

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// SurveyVersion changes whenever the same file and options could give another Survey.
const SurveyVersion = 1

// maxListed is how many rows or ranges a notice names.
const maxListed = 5

// Options are the settings that a Survey depends on.
type Options struct {
	// Sheet is empty for the first visible sheet.
	Sheet string
	// Range and Skip each turn off the search for a title. Skip counts from the top of the range.
	Range *Area
	Skip  *int64
	// Header is nil if the user has not said whether there is one.
	Header *bool
}

// Survey is what one pass over a sheet found. It is remembered as JSON.
type Survey struct {
	Sheet string
	// Body has the rows of data, of which Rows are filled.
	Body Area
	Rows int64
	// KeepBlank says that a blank row above a filled one is a null, as it is in a single column.
	KeepBlank bool
	// Columns has those with a name or a value, from left to right. Their names are distinct.
	Columns []Column
	// Notices warn of what is left out or assumed.
	Notices []string
}

// Examine reads a whole sheet, and returns the first thing that is wrong or its survey.
func Examine(file io.ReaderAt, size int64, o Options) (*Survey, error) {
	b, err := openBook(file, size, o.Sheet)
	if err != nil {
		return nil, err
	}
	s := &Survey{Sheet: b.sheet, Body: *cmp.Or(o.Range, &wholeSheet)}
	if o.Sheet == "" && len(b.others) > 0 {
		s.warn("read only the sheet %q, and not %s; set `sheet` to confirm that", b.sheet, list(b.others, len(b.others)))
	}
	if err := s.examine(b, o); err != nil {
		return nil, fmt.Errorf("sheet %q: %w", b.sheet, err)
	}
	return s, nil
}

func (s *Survey) warn(format string, args ...any) {
	s.Notices = append(s.Notices, fmt.Sprintf(format, args...))
}

func list(items []string, count int) string {
	return textfile.Enumerate(items[:min(len(items), maxListed)], count)
}

func (s *Survey) examine(b *book, o Options) error {
	hasHeader := o.Header == nil || *o.Header
	if o.Skip != nil {
		s.Body.Top += int(min(*o.Skip, maxRows))
	} else if o.Range == nil && hasHeader {
		layout, err := findHeader(b)
		if err != nil {
			return err
		}
		s.Body.Top += int(layout.TitleLines)
		if layout.TitleLines > 0 {
			s.warn("skipped what is above row %d as a title; set `skip: %d` to confirm that", s.Body.Top, layout.TitleLines)
		}
		if layout.HeaderLikeData && o.Header == nil {
			s.warn("the header looks like a row of data; set `header` to false if it is one, or else to true")
		}
	}
	r := b.rows(s.Body)
	var columns columnSet
	if hasHeader && r.next() {
		for _, c := range r.cells {
			if c.kind == unsaved {
				return errUnsaved(reference(c.column, r.number))
			}
			columns.at(c.column).Name = string(bytes.TrimSpace(c.appendText(nil)))
		}
		s.Body.Top = r.number + 1
	}
	table := s.Body
	if hasHeader {
		table.Top--
	}
	s.examineBody(r, &columns, hasHeader)
	s.noteMerged(r.merged, table)
	if b.uncalculated && r.zeroFormulas && !r.otherFormulas {
		s.warn("every formula gives 0, and may never have been calculated; open and save the workbook in Excel or LibreOffice")
	}
	return r.err
}

func (s *Survey) examineBody(r *rows, columns *columnSet, hasHeader bool) {
	var gaps []string
	var isTotal bool
	last := s.Body.Top - 1
	for r.next() {
		if s.Rows == 0 && !hasHeader {
			s.Body.Top, last = r.number, r.number-1
		}
		for row := last + 1; row < r.number && len(gaps) < maxListed; row++ {
			gaps = append(gaps, strconv.Itoa(row))
		}
		last = r.number
		s.Rows++
		for i := range r.cells {
			columns.at(r.cells[i].column).observe(&r.cells[i], r.number)
		}
		isTotal = r.cells[0].kind == text && isTotalLabel(r.cells[0].text)
	}
	s.Columns = columns.named()
	s.KeepBlank = len(s.Columns) == 1
	if all := int64(last - s.Body.Top + 1); s.KeepBlank {
		s.Rows = all
	} else if len(gaps) > 0 {
		s.warn("skipped blank rows (%s); if what follows them is no part of the table, set `range`", list(gaps, int(all-s.Rows)))
	}
	if isTotal && !s.KeepBlank {
		s.warn("row %d, the last, looks like a total, but is read as data; `range` or a `filter` can leave it out", last)
	}
}

func isTotalLabel(label []byte) bool {
	label = bytes.TrimRight(label, ": ")
	return slices.ContainsFunc([]string{"total", "totals", "grand total"}, func(known string) bool {
		return len(label) == len(known) && strings.EqualFold(string(label), known)
	})
}

func (s *Survey) noteMerged(merged []string, table Area) {
	merged = slices.DeleteFunc(merged, func(name string) bool {
		area, err := ParseArea(name)
		return err != nil || !area.overlaps(table)
	})
	if len(merged) > 0 {
		s.warn("some cells are merged (%s); the first of each range has the value, and the others are empty", list(merged, len(merged)))
	}
}
