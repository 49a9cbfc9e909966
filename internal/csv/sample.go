package csv

import (
	"errors"
	"slices"

	"github.com/reprise-flow/reprise/internal/textfile"
)

const (
	// sampleRows is how many rows decide the delimiter and the header.
	sampleRows = 100
	// maxTitleRows is how far down a header is looked for.
	maxTitleRows = 20
)

// sample is the first rows of a file as one delimiter divides them, less the blank ones.
type sample struct {
	textfile.Chunk
	delimiter rune
	rows      []sampleRow
	// err is what was wrong with the row after the last.
	err error
	// header is the row that most likely names the columns. If doubtful, the rows above it may be data.
	header   int
	doubtful bool
}

type sampleRow struct {
	cells      []cell
	start, end int
	filled     int
	afterBlank bool
}

func takeSample(head textfile.Chunk, delimiter rune, o *Options) *sample {
	s := &sample{Chunk: head, delimiter: delimiter}
	split := splitter{dialect: newDialect(delimiter, o), Chunk: head}
	for blank := false; !split.done() && len(s.rows) < sampleRows; {
		row := sampleRow{start: split.at, afterBlank: blank}
		if row.cells, s.err = split.appendRow(nil); s.err != nil {
			break
		}
		row.end, row.filled = split.at, filled(row.cells)
		if blank = row.filled == 0; !blank {
			s.rows = append(s.rows, row)
		}
	}
	if len(s.rows) > 0 && o.Skip == nil && !o.NoHeader {
		s.findHeader()
	}
	return s
}

func (s *sample) tooWide() bool { return errors.Is(s.err, errTooWide) }

// usualLength returns the number of cells that most rows have, the greater in a tie.
func (s *sample) usualLength() int {
	counts, best := map[int]int{}, 0
	for _, row := range s.rows {
		n := len(row.cells)
		if counts[n]++; counts[n] > counts[best] || counts[n] == counts[best] && n > best {
			best = n
		}
	}
	return best
}

// findHeader looks below the first row if that names fewer columns than the table fills.
func (s *sample) findHeader() {
	length, full := s.usualLength(), 0
	for _, row := range s.rows {
		if len(row.cells) == length {
			full = max(full, row.filled)
		}
	}
	at := slices.IndexFunc(s.rows, func(r sampleRow) bool { return r.filled >= full })
	switch {
	case full < 2 || at > maxTitleRows:
	case at > 0:
		s.weighHeader(at)
	default:
		// The first row is full, but a second heading after a gap puts it in doubt.
		for at = 1; at < min(len(s.rows), maxTitleRows) && !s.doubtful; at++ {
			if s.apart(at) && s.count(s.rows[at].cells, word) == full && s.typedBelow(at) {
				s.header, s.doubtful = at, true
			}
		}
	}
}

// weighHeader decides between the first row and a fuller one further down.
func (s *sample) weighHeader(at int) {
	row, above := s.rows[at], s.rows[:at]
	words := s.count(row.cells, word)
	allWords := words == row.filled
	lone := !slices.ContainsFunc(above, func(r sampleRow) bool { return r.filled > 1 })
	title := lone && filled(above[0].cells[:1]) == 1
	comments := !slices.ContainsFunc(above, func(r sampleRow) bool { return s.Data[r.start] != '#' || len(r.cells) > 1 })
	switch {
	case s.apart(at) && words > 0:
		oneTitle := at == 1 && 2*above[0].filled <= row.filled && allWords
		s.header, s.doubtful = at, !lone && !oneTitle
	case !allWords:
	case title:
		s.header, s.doubtful = at, !comments && !s.typedBelow(at)
	case above[0].filled < row.filled-1 && s.typedBelow(at):
		s.header, s.doubtful = at, true
	}
}

// apart reports whether a blank line is above a row, in a table that is not double-spaced.
func (s *sample) apart(at int) bool {
	return s.rows[at].afterBlank && (at+1 == len(s.rows) || !s.rows[at+1].afterBlank)
}

// count returns how many cells have one of the traits.
func (s *sample) count(cells []cell, wanted traits) int {
	n, nulls := 0, new(Options).nullSet()
	for _, c := range cells {
		if text := s.Data[c.from:c.to]; !nulls.blank(text) && classify(text)&wanted != 0 {
			n++
		}
	}
	return n
}

// typedBelow reports whether some column holds values below a row, and no words.
func (s *sample) typedBelow(at int) bool {
	for i := range s.rows[at].cells {
		var column []cell
		for _, row := range s.rows[at+1:] {
			if i < len(row.cells) {
				column = append(column, row.cells[i])
			}
		}
		if s.count(column, word) == 0 && s.count(column, ^word) > 0 {
			return true
		}
	}
	return false
}

// shape returns what rows may look like under the header.
func (s *sample) shape(o *Options) Shape {
	header, body := s.rows[s.header].cells, s.rows[s.header+1:]
	shape := Shape{Delimiter: s.delimiter, Width: len(header), Least: len(header), Most: len(header)}
	for !o.NoHeader && filled(header[shape.Least-1:shape.Least]) == 0 {
		shape.Least--
	}
	if o.NullPadding {
		shape.Least = 1
	}
	// One row with an empty cell too many may have slipped by a column. If all have it, it is a trailing delimiter.
	if len(body) > 0 && !slices.ContainsFunc(body, func(r sampleRow) bool { return len(r.cells) != len(body[0].cells) }) {
		shape.Most = max(shape.Most, len(body[0].cells))
	}
	return shape
}

// fit returns the share of the table's rows that have the header's length, or 0 if that is a single cell.
func (s *sample) fit(o *Options) float64 {
	if len(s.rows) == 0 || len(s.rows[s.header].cells) == 1 {
		return 0
	}
	shape, fitting, table := s.shape(o), 0, s.rows[s.header:]
	for _, row := range table {
		if n := len(row.cells); n >= max(2, shape.Least) && n <= shape.Most && filled(row.cells[min(n, shape.Width):]) == 0 {
			fitting++
		}
	}
	if s.err != nil {
		return float64(fitting) / float64(len(table)+1)
	}
	return float64(fitting) / float64(len(table))
}
