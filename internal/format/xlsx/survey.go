package xlsx

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// SurveyVersion changes whenever the same file and options could give another Survey.
const SurveyVersion = 2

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
func Examine(file io.ReaderAt, size int64, o Options, space *spill.Space) (*Survey, error) {
	b, err := openBook(file, size, o.Sheet, space)
	if err != nil {
		return nil, err
	}
	defer b.shared.close()
	s := &Survey{Sheet: b.sheet, Body: *cmp.Or(o.Range, &wholeSheet)}
	if o.Sheet == "" && len(b.others) > 0 {
		s.warn("read only the sheet %q, and not %s; set `sheet` to confirm that", b.sheet, list(b.others, len(b.others)))
	}
	if err := s.examine(b, o); err != nil {
		return nil, fmt.Errorf("sheet %q: %w", b.sheet, err)
	}
	if o.Sheet == "" && len(b.others) > 0 && len(s.Columns) == 0 {
		return nil, fmt.Errorf("nothing is to be read in the first sheet, %q; set `sheet` to one of %q", b.sheet, b.others)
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
	var merged []string
	mergedCount := 0
	r.onMerged = func(name string) {
		if area, err := ParseArea(name); err == nil && area.overlaps(table) {
			merged = append(merged[:min(mergedCount, maxListed)], name)
			mergedCount++
		}
	}
	s.examineBody(r, &columns, hasHeader)
	if mergedCount > 0 {
		s.warn("some cells are merged (%s); the first of each range has the value, and the others are empty", list(merged, mergedCount))
	}
	if o.Range == nil {
		s.noteGap()
	}
	if b.uncalculated && r.zeroFormulas && !r.otherFormulas {
		s.warn("every formula gives 0, and may never have been calculated; open and save the workbook in Excel or LibreOffice")
	}
	return r.err
}

func (s *Survey) examineBody(r *rows, columns *columnSet, hasHeader bool) {
	var gaps []string
	var around extras
	r.watchFormulas = true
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
		around.observe(r)
	}
	s.Columns = columns.named()
	s.KeepBlank = len(s.Columns) == 1
	if all := int64(last - s.Body.Top + 1); s.KeepBlank {
		s.Rows = all
	} else if len(gaps) > 0 {
		s.warn("skipped blank rows (%s); if what follows them is no part of the table, set `range`", list(gaps, int(all-s.Rows)))
	}
	around.warn(s)
}
