package csv

import (
	"bytes"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// windowSize is how many bytes are indexed at once. They and their spans stay in the processor's nearest caches.
const windowSize = 16 << 10

// Shape says which rows a file may have.
type Shape struct {
	Delimiter rune
	// Width is the number of columns. A row has from Least to Most cells, and those past Width are empty.
	Width, Least, Most int
}

// span is a range of a chunk that holds one cell, perhaps with its padding and quotes.
type span struct{ from, to int32 }

// grid locates the cells of some rows of a chunk. Each row takes Most spans.
type grid struct {
	splitter
	Shape
	keepEmpty, keepSpaces bool
	// nullRow is the text of a row of nulls that is marked by padding, and so is kept although empty rows are skipped. It
	// is nil if a setting decides about empty rows.
	nullRow []byte
	// empty records the empty rows so far, if nullRow is set.
	empty EmptyRows

	spans []span
	rows  int
	// oddUntil is the end of a window that the index could not split. Rows before it go through the splitter.
	oddUntil int
	cells    []cell
	// sparse says that the last window had few cells for its size.
	sparse bool
}

var spareSpans = sync.Pool{New: func() any { return new([]span) }}

func newGrid(shape Shape, o *Options) *grid {
	g := &grid{splitter: splitter{dialect: newDialect(shape.Delimiter, o)}, Shape: shape, keepEmpty: shape.Width == 1, keepSpaces: o.KeepSpaces}
	if o.KeepEmptyRows != nil {
		g.keepEmpty = *o.KeepEmptyRows
	} else if shape.Width > 1 {
		g.nullRow = paddedNullRow(shape.Delimiter, shape.Width)
	}
	return g
}

// begin starts on a chunk, and borrows memory for the spans. A call of end must follow.
func (g *grid) begin(c textfile.Chunk) {
	g.Chunk = c
	g.at = 0
	g.oddUntil = 0
	g.spans = *spareSpans.Get().(*[]span)
}

// end returns the spans' memory to the pool. It does not release the chunk.
func (g *grid) end() {
	if spans := g.spans; spans != nil {
		spareSpans.Put(&spans)
	}
	g.spans = nil
	g.at = 0
}

// fill replaces the rows by the next ones: at most maxRows, and none that starts maxBytes or more after the first.
func (g *grid) fill(maxRows, maxBytes int) error {
	g.spans = g.spans[:0]
	g.rows = 0
	for stop := min(g.at+maxBytes, len(g.Data)); g.rows < maxRows && g.at < stop; {
		if g.at >= g.oddUntil && len(g.delimiter) == 1 {
			end := min(g.at+windowSize, stop)
			if g.indexRows(end, maxRows-g.rows) {
				continue
			}
			g.oddUntil = end
		}
		if err := g.splitRow(); err != nil {
			return err
		}
	}
	return nil
}

// indexRows adds at least one of the rows before an offset, or returns false if any of them needs the splitter's care.
func (g *grid) indexRows(end, maxRows int) bool {
	data := g.Data
	x := index{delimiter: g.delimiter[0]}
	if g.escape != 0 && bytes.IndexByte(data[g.at:end], g.escape) >= 0 {
		return false
	}
	if !g.literal {
		x.quotes = ^uint64(0)
	}
	if g.sparse {
		x.few = fewStops
	}
	g.spans = slices.Grow(g.spans, end-g.at+blockSize)
	spans := g.spans[len(g.spans):cap(g.spans)]
	spans[0].from = int32(g.at)
	x.scan(data[g.at:end], g.at, spans)
	g.sparse = x.stops*blockSize < usuallyFew*(end-g.at)
	if x.odd != 0 || x.lines == 0 || x.lines*g.Most > x.stops {
		return false
	}
	// If a line feed ends each of as many rows as there are line feeds, none is inside a row.
	for first := 0; first < x.lines*g.Most; first += g.Most {
		row := spans[first : first+g.Most]
		last := &row[len(row)-1]
		if data[last.to] != '\n' {
			return false
		}
		if last.to > last.from && data[last.to-1] == '\r' {
			last.to--
		}
		mayBeSpacing := row[0].from == row[0].to || data[row[0].from] <= ' '
		if mayBeSpacing && g.allAbsent(row) && g.skipsEmpty(len(row)) || len(row) > g.Width && !g.allAbsent(row[g.Width:]) {
			return false
		}
	}
	rows := min(x.lines, maxRows)
	g.spans = g.spans[:len(g.spans)+rows*g.Most]
	g.rows += rows
	g.at = int(spans[rows*g.Most].from)
	return true
}

// splitRow adds the next row, unless it is only spacing.
func (g *grid) splitRow() (err error) {
	start := g.at
	if g.cells, err = g.appendRow(g.cells[:0]); err != nil {
		return err
	}
	if !slices.ContainsFunc(g.cells, func(c cell) bool { return !c.absent() }) && g.skipsEmpty(len(g.cells)) {
		if g.nullRow == nil || len(g.cells) == 1 {
			return nil
		}
		if !bytes.Equal(bytes.TrimRight(g.Data[start:g.at], "\r\n"), g.nullRow) {
			g.empty.add(EmptyRows{Skipped: 1, Lines: []int64{g.LineAt(start)}})
			return nil
		}
		g.empty.Padded = true
	}
	if len(g.cells) != g.Width {
		if err := g.checkLength(g.cells, start); err != nil {
			return err
		}
	}
	for _, c := range g.cells {
		if c.quoted {
			c.from, c.to = c.from-1, c.to+1
		}
		for g.keepSpaces && int(c.from) > start && g.pads(g.Data[c.from-1]) {
			c.from--
		}
		for g.keepSpaces && int(c.to) < g.at && g.pads(g.Data[c.to]) {
			c.to++
		}
		g.spans = append(g.spans, span{c.from, c.to})
	}
	g.spans = append(g.spans, make([]span, g.Most-len(g.cells))...)
	g.rows++
	return nil
}

func (g *grid) allAbsent(row []span) bool {
	return !slices.ContainsFunc(row, func(s span) bool { return !g.cellIn(s).absent() })
}

// skipsEmpty reports whether a row of so many absent cells is only spacing. A blank line can be a row of nulls only if
// there is one column.
func (g *grid) skipsEmpty(cells int) bool { return !g.keepEmpty || cells == 1 && g.Width > 1 }

func (g *grid) checkLength(row []cell, start int) error {
	advice := "If the table starts further down, set `skip`"
	if len(row) == g.Most && g.Most == g.Width+1 && filled(row[g.Width:]) > 0 {
		advice += ". " + rowNamesAdvice
	}
	switch {
	case len(row) < g.Least:
		return g.Errorf(start, "the row has only %d of %d cells; check `delimiter` (now %q), or set `null_padding: true` "+
			"to read the missing ones as null. %s", len(row), g.Least, string(g.Delimiter), g.adviceOn(g.Data[start:g.at], advice))
	case len(row) > g.Most || len(row) > g.Width && filled(row[g.Width:]) > 0:
		return g.Errorf(start, "the row has %d cells, but the table has %d; check `delimiter` (now %q), and put quotes "+
			"around a cell that holds it. %s", len(row), g.Width, string(g.Delimiter), g.adviceOn(g.Data[start:g.at], advice))
	}
	return nil
}

// filled counts the cells that are not empty.
func filled(cells []cell) int {
	n := 0
	for _, c := range cells {
		if c.to > c.from {
			n++
		}
	}
	return n
}

func (g *grid) span(row, column int) span { return g.spans[row*g.Most+column] }

// bare takes the padding and any quotes off a span.
func (g *grid) bare(s span) (_ span, quoted bool) {
	data := g.Data
	for s.from < s.to && data[s.from] <= ' ' && g.pads(data[s.from]) {
		s.from++
	}
	for s.from < s.to && data[s.to-1] <= ' ' && g.pads(data[s.to-1]) {
		s.to--
	}
	if s.from < s.to && data[s.from] == '"' && !g.literal {
		return span{s.from + 1, s.to - 1}, true
	}
	return s, false
}

// unquote takes the quotes off a column's spans where they make no difference, so that the quick loops can read them.
// The first cell that is not empty tells whether that is worth a pass.
func (g *grid) unquote(column int) {
	found := false
	for row := 0; row < g.rows && !g.literal; row++ {
		s := &g.spans[row*g.Most+column]
		text := g.Data[s.from:s.to]
		if len(text) > 2 && text[0] == '"' && text[1] > ' ' && text[len(text)-2] > ' ' &&
			indexQuote(g.Data, int(s.from)+1) == int(s.to)-1 {
			s.from, s.to = s.from+1, s.to-1
			found = true
		} else if !found && len(text) > 0 && string(text) != `""` {
			return
		}
	}
}

func (g *grid) cellIn(s span) cell {
	s, quoted := g.bare(s)
	escaped := quoted && (g.escape != 0 || bytes.IndexByte(g.Data[s.from:s.to], '"') >= 0)
	return cell{from: s.from, to: s.to, quoted: quoted, escaped: escaped}
}

// text returns a cell as it stands in the file, so with any doubled quotes.
func (g *grid) text(row, column int) []byte {
	s, _ := g.bare(g.span(row, column))
	return g.Data[s.from:s.to]
}

func (g *grid) offset(row, column int) int { return int(g.cellIn(g.span(row, column)).from) }
