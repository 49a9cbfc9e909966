package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/vec"
)

// rows walks those rows of an area that have a filled cell.
type rows struct {
	*book
	xml  scanner
	area Area
	// number is that of the present row, and cells has its filled cells from left to right.
	number int
	cells  []cell
	// texts holds the texts of the present row.
	texts []byte
	// onMerged, unless it is nil, takes each range that is merged. Those follow the last row.
	onMerged func(name string)
	// sumsUp says that a formula in the present row sums up the cells above it. It is set only with watchFormulas.
	sumsUp, watchFormulas bool
	// zeroFormulas and otherFormulas say that there are formulas whose saved value is 0, or is not.
	zeroFormulas, otherFormulas bool
	complete                    bool
	err                         error
}

func (b *book) rows(area Area) *rows {
	content, err := b.open(b.sheetPart)
	return &rows{book: b, xml: scanner{in: content}, area: area, err: err}
}

// next moves to the next row. When it is false, err says whether the sheet was whole.
func (r *rows) next() bool {
	for r.err == nil && r.xml.next() {
		switch {
		case r.xml.opens("row"):
			if r.err = r.readRow(); r.err == nil && len(r.cells) > 0 {
				return true
			}
		case r.xml.closes("sheetData"):
			r.complete = true
		case r.xml.opens("mergeCell") && r.onMerged != nil:
			r.onMerged(string(r.xml.find("ref")))
		}
	}
	if r.err == nil {
		r.err = r.xml.failure()
	}
	if r.err == nil && !r.complete {
		r.err = damaged(errors.New("the sheet has no end"))
	}
	return false
}

func (r *rows) readRow() error {
	number := r.number + 1
	if given := r.xml.find("r"); given != nil {
		_, number, _ = parseReference(given)
	}
	if number <= r.number {
		return damaged(fmt.Errorf("the row after row %d is out of order, or beyond a sheet's end", r.number))
	}
	r.number = number
	r.cells, r.texts = r.cells[:0], r.texts[:0]
	r.sumsUp = false
	if number < r.area.Top || number > r.area.Bottom {
		return nil
	}
	for column := 0; !r.xml.closes("row") && r.xml.next(); {
		if r.xml.opens("c") {
			var err error
			if column, err = r.readCell(column); err != nil {
				return cmp.Or(r.err, damaged(fmt.Errorf("row %d: %w", number, err)))
			}
		}
	}
	return nil
}

// readCell returns the cell's column, given that of the one before.
func (r *rows) readCell(before int) (column int, _ error) {
	c := cell{column: before + 1}
	var format numberFormat
	var typeName [len("inlineStr")]byte
	var storedAs []byte
	for name, value := r.xml.attribute(); len(name) > 0; name, value = r.xml.attribute() {
		switch string(name) {
		case "r":
			c.column, _, _ = parseReference(value)
		case "s":
			if i, ok := vec.ParseInt(value); ok && i >= 0 && i < int64(len(r.styles)) {
				format = r.styles[i]
			}
		case "t":
			storedAs = append(typeName[:0], value...)
		}
	}
	if c.column <= before || c.column > maxColumns {
		return 0, errors.New("a cell is out of order, or beyond a sheet's end")
	}
	start := len(r.texts)
	var formula, saved, inline bool
	for !r.xml.closes("c") && r.xml.next() {
		switch {
		case r.xml.opens("v") && !inline:
			saved = true
			r.texts = r.xml.appendContent(r.texts)
		case r.xml.opens("is"):
			inline = true
			r.texts = r.xml.appendRuns(r.texts[:start], "is")
		case r.xml.opens("f"):
			formula = true
			if r.watchFormulas && c.column >= r.area.Left && c.column <= r.area.Right {
				spelled := r.xml.appendContent(r.texts)[len(r.texts):]
				r.sumsUp = r.sumsUp || sumsUp(spelled, c.column, r.number)
			}
		}
	}
	c.text = r.texts[start:]
	switch {
	case c.column < r.area.Left || c.column > r.area.Right:
		return c.column, nil
	case inline:
		c.kind = text
	case len(c.text) > 0:
		if !r.decodeValue(&c, string(storedAs), format) {
			return 0, fmt.Errorf("column %s holds %.40q, which is no value of its kind", columnLetters(c.column), c.text)
		}
		if formula && c.kind == whole && c.integer == 0 {
			r.zeroFormulas = true
		} else if formula {
			r.otherFormulas = true
		}
	case formula && (!saved || string(storedAs) != "str"):
		c.kind = unsaved
	default: // It has only a style, or a formula that gave "".
		return c.column, nil
	}
	if c.kind&(text|failed) != 0 && !utf8.Valid(c.text) {
		return 0, fmt.Errorf("column %s is not UTF-8", columnLetters(c.column))
	}
	r.cells = append(r.cells, c)
	return c.column, nil
}

// decodeValue gives a cell the value that its text stands for.
func (r *rows) decodeValue(c *cell, storedAs string, format numberFormat) (ok bool) {
	switch storedAs {
	case "", "n":
		return c.setNumber(c.text, format, r.dates)
	case "d":
		return c.setISO(c.text, format)
	case "s":
		i, ok := vec.ParseInt(c.text)
		if !ok || i < 0 || i >= int64(r.shared.count) {
			return false
		}
		c.kind = text
		c.text, r.err = r.shared.at(int(i), &r.texts)
		return r.err == nil
	case "str", "inlineStr":
		c.kind, c.text = text, decodeUnits(c.text, 0)
	case "e":
		c.kind = failed
	case "b":
		value, ok := vec.ParseBoolean(c.text)
		c.kind, c.integer = boolean, int64(vec.Bit(value))
		return ok
	default:
		return false
	}
	return true
}
