package csv

import "slices"

// Shape says which rows a file may have.
type Shape struct {
	Delimiter rune
	// Width is the number of columns. A row has from Least to Most cells, and those past Width are empty.
	Width, Least, Most int
}

// grid holds some rows of a chunk, each with exactly Width cells.
type grid struct {
	splitter
	Shape
	keepEmpty bool

	cells []cell
	rows  int
}

func newGrid(shape Shape, o *Options) *grid {
	g := &grid{splitter: splitter{dialect: newDialect(shape.Delimiter, o)}, Shape: shape, keepEmpty: shape.Width == 1}
	if o.KeepEmptyRows != nil {
		g.keepEmpty = *o.KeepEmptyRows
	}
	return g
}

// fill replaces the rows by the next ones: at most maxRows, and none that starts maxBytes or more after the first.
func (g *grid) fill(maxRows, maxBytes int) (err error) {
	g.cells, g.rows = g.cells[:0], 0
	for stop := min(g.at+maxBytes, len(g.Data)); g.rows < maxRows && g.at < stop; {
		start, first := g.at, len(g.cells)
		if g.cells, err = g.appendRow(g.cells); err != nil {
			return err
		}
		row := g.cells[first:]
		if row[0].absent() && g.skips(row) {
			g.cells = g.cells[:first]
			continue
		}
		if len(row) != g.Width {
			if err := g.checkLength(row, start); err != nil {
				return err
			}
			g.cells = append(g.cells, make([]cell, max(0, g.Width-len(row)))...)[:first+g.Width]
		}
		g.rows++
	}
	return nil
}

// skips reports whether a row is only spacing. A blank line can be a row of nulls only if there is one column.
func (g *grid) skips(row []cell) bool {
	if slices.ContainsFunc(row, func(c cell) bool { return !c.absent() }) {
		return false
	}
	return !g.keepEmpty || len(row) == 1 && g.Width > 1
}

func (g *grid) checkLength(row []cell, start int) error {
	const above = "If the table starts further down, set `skip`"
	switch {
	case len(row) < g.Least:
		return g.Errorf(start, "the row has only %d of %d cells; check `delimiter` (now %q), or set `null_padding: true` "+
			"to read the missing ones as null. %s", len(row), g.Least, string(g.Delimiter), above)
	case len(row) > g.Most || len(row) > g.Width && filled(row[g.Width:]) > 0:
		return g.Errorf(start, "the row has %d cells, but the table has %d; check `delimiter` (now %q), and put quotes "+
			"around a cell that holds it. %s", len(row), g.Width, string(g.Delimiter), above)
	}
	return nil
}

func filled(cells []cell) int {
	n := 0
	for _, c := range cells {
		if c.to > c.from {
			n++
		}
	}
	return n
}

// text returns a cell as it stands in the file, so with any doubled quotes.
func (g *grid) text(row, column int) []byte {
	c := &g.cells[row*g.Width+column]
	return g.Data[c.from:c.to]
}

func (g *grid) offset(row, column int) int { return int(g.cells[row*g.Width+column].from) }
