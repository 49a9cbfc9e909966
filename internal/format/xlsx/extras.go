package xlsx

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// This file notices what people put around a table and a reader takes for data: totals, notes and a second table.

// extras watches the rows of a table's body.
type extras struct {
	// totals has the first rows with a formula that sums up its own column, and totalCount counts all of them.
	totals     []string
	totalCount int
	// lastFull is the last row with more than a lone text. labelled says that it calls itself a total, and is not in totals.
	lastFull int
	labelled bool
	// firstLone is the first row with only a text, or 0.
	firstLone int
}

func (e *extras) observe(r *rows) {
	if len(r.cells) == 1 && r.cells[0].kind == text {
		if e.firstLone == 0 {
			e.firstLone = r.number
		}
		return
	}
	e.lastFull = r.number
	e.labelled = !r.sumsUp && r.cells[0].kind == text && isTotalLabel(r.cells[0].text)
	if r.sumsUp {
		if e.totalCount++; len(e.totals) < maxListed {
			e.totals = append(e.totals, strconv.Itoa(r.number))
		}
	}
}

// warn is called after the last row, with the survey's columns filled in.
func (e *extras) warn(s *Survey) {
	const cure = "`range` or a `filter` can leave it out"
	if e.totalCount > 0 {
		s.warn("a row that sums up the cells above it (%s) is read as data; %s", list(e.totals, e.totalCount), cure)
	}
	if e.labelled && !s.KeepBlank {
		s.warn("row %d, the last, looks like a total, but is read as data; %s", e.lastFull, cure)
	}
	// After a blank row there is a warning already. In a narrow table a lone text is too often a row with a null.
	if e.lastFull > 0 && e.firstLone == e.lastFull+1 && len(s.Columns) > 2 {
		s.warn("row %d looks like a note below the table, but is read as data; %s", e.firstLone, cure)
	}
}

// isTotalLabel reports whether a short text begins or ends with a word such as Total.
func isTotalLabel(label []byte) bool {
	const longest = 40
	if len(label) > longest || !bytes.Contains(label, []byte("otal")) && !bytes.Contains(label, []byte("OTAL")) {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(string(label)), func(r rune) bool { return !unicode.IsLetter(r) })
	known := []string{"total", "totals", "subtotal"}
	return slices.Contains(known, words[0]) || slices.Contains(known, words[len(words)-1])
}

// sumsUp reports whether a formula is one call on several cells above it in its own column, as SUM(D2:D9) is in D10. The
// totals row of one of Excel's tables names its column instead. A file spells formulas in English, whatever the user sees.
func sumsUp(formula []byte, column, row int) bool {
	call, isCall := bytes.CutSuffix(formula, []byte(")"))
	if !isCall {
		return false
	}
	argument := call[bytes.LastIndexAny(call, "(,")+1:]
	if !bytes.Contains(argument, []byte(":")) {
		return bytes.HasPrefix(call, []byte("SUBTOTAL(")) && bytes.HasSuffix(call, []byte("]"))
	}
	area, err := ParseArea(string(argument))
	return err == nil && bytes.Count(call, []byte("(")) == 1 && area.Left == column && area.Right == column && area.Bottom < row
}

// noteGap warns if a column without any cell divides the others.
func (s *Survey) noteGap() {
	for i := 1; i < len(s.Columns); i++ {
		if gap := s.Columns[i-1].Number + 1; gap < s.Columns[i].Number {
			s.warn("column %s is empty; if what is to its right is no part of the table, or to confirm that it is, set `range`", columnLetters(gap))
			return
		}
	}
}
