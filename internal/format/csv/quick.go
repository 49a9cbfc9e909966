package csv

import (
	"encoding/binary"

	"github.com/reprise-flow/reprise/internal/format/textvalue"
	"github.com/reprise-flow/reprise/internal/vec"
)

// The loops in this file are fast paths for cells as most are written. A loop begins at a row, and returns the first row
// that it leaves to the general code.

// column is one column of a grid.
type column struct {
	data []byte
	// Row i is spans[i*stride].
	spans        []span
	stride, rows int
	// nullStarts marks the first bytes of what may be null.
	nullStarts   *[256]bool
	numericNulls bool
	// passesEmpty says that empty cells have been marked as null, so a loop that reads values need not stop at them.
	passesEmpty bool
}

func (g *grid) column(place int, nulls *nullSet) *column {
	return &column{
		data: g.Data, spans: g.spans[min(place, len(g.spans)):], stride: g.Most, rows: g.rows,
		nullStarts: &nulls.starts, numericNulls: nulls.numeric,
	}
}

// foursEvery is how often, in rows, a loop tries the SIMD code, which reads four rows at a time until it meets a cell
// that it cannot read.
const foursEvery = 16

// refusals says at which kinds of cell the SIMD code must stop. Each field is a mask: 0 or refused.
type refusals struct{ empty, minus, whole, fraction, threePlaces uint64 }

const refused = ^uint64(0)

func (t traits) refuseUnless(all traits) uint64 {
	if t&all == all {
		return 0
	}
	return refused
}

// cell returns the text from a row's cell on, and the cell's size. That is -1 if the cell may be a null marker.
func (c *column) cell(row int) (text []byte, size int) {
	s := c.spans[row*c.stride]
	text = c.data[s.from:]
	if s.to > s.from && c.nullStarts[text[0]] {
		return text, -1
	}
	return text, int(s.to - s.from)
}

// markEmpty makes the empty cells null, from a row on.
func (c *column) markEmpty(nulls []bool, row int) {
	for ; row < len(nulls); row++ {
		s := c.spans[row*c.stride]
		nulls[row] = s.from == s.to
	}
	c.passesEmpty = true
}

// skipNumbers passes over empty cells, and numbers that have only known traits.
func (c *column) skipNumbers(row int, known traits) int {
	mark, fraction, orGroup := byte('.'), point, pointOrGroup
	if known.has(comma | commaOrGroup) {
		mark, fraction, orGroup = ',', comma, commaOrGroup
	}
	stops := refusals{
		minus: known.refuseUnless(minus), whole: known.refuseUnless(whole),
		fraction: known.refuseUnless(fraction), threePlaces: known.refuseUnless(orGroup),
	}
	// A whole number of up to so many digits has no trait that is not known.
	longest := 0
	if known.has(large) {
		longest = len("9223372036854775807")
	} else if known.has(whole) {
		longest = textvalue.SafeDigits
	}
	for first := row; row < c.rows; row++ {
		if row%foursEvery == 1 && row > first {
			row = c.skipFours(row, mark, stops)
			if row == c.rows {
				break
			}
		}
		text, size := c.cell(row)
		if size == 0 || size > 8 && size <= longest && isLongWhole(text[:size]) {
			continue
		}
		if t := classifyQuickly(text, size, mark, known); t == 0 || t&^known != 0 {
			break
		}
	}
	return row
}

// isLongWhole reports whether a text of 8 to 19 bytes is all digits, without a leading zero, and surely fits an int.
func isLongWhole(text []byte) bool {
	last := len(text) - 8
	others := textvalue.NonDigits(text) | textvalue.NonDigits(text[last/2:]) | textvalue.NonDigits(text[last:])
	return others == 0 && text[0] != '0' && (len(text) <= vec.NarrowDigits || text[0] != '9')
}

// skipTimes passes over empty cells, and dates and timestamps that have only known traits.
func (c *column) skipTimes(row int, known traits) int {
	for ; row < c.rows; row++ {
		text, size := c.cell(row)
		text = text[:max(size, 0)]
		_, kind := textvalue.ParseISOTime(text)
		t := traits(kind) * date
		if t == 0 {
			_, t = scanYearLast(text, false)
		}
		if size != 0 && (t == 0 || t&^known != 0) {
			break
		}
	}
	return row
}

// quickDates reads ISO dates. Without values it only checks them, and passes over empty cells too.
func (c *column) quickDates(values []int64, row int) int {
	for ; row < c.rows; row++ {
		text, size := c.cell(row)
		days, ok := textvalue.ParseISODate(text[:max(size, 0)])
		if !ok && (size != 0 || values != nil && !c.passesEmpty) {
			break
		}
		if values != nil {
			values[row] = days
		}
	}
	return row
}

func (c *column) quickTimes(values []int64, row int) int {
	for ; row < len(values); row++ {
		text, size := c.cell(row)
		micros, kind := textvalue.ParseISOTime(text[:max(size, 0)])
		if kind == 0 && (size != 0 || !c.passesEmpty) {
			break
		}
		values[row] = micros
	}
	return row
}

// quickBooleans only checks the cells if there are no values, and then passes over empty ones too.
func (c *column) quickBooleans(values []bool, row int) int {
	for ; row < c.rows; row++ {
		text, size := c.cell(row)
		if size == 0 && (values == nil || c.passesEmpty) {
			continue
		}
		if size != len("true") && size != len("false") {
			break
		}
		// Which of the two it is cannot be predicted, so that takes no branch.
		const lowerCase = 0x20202020
		head := binary.LittleEndian.Uint32(text) | lowerCase
		if head != booleanHeads[size&1] || text[size-1]|0x20 != 'e' {
			break
		}
		if values != nil {
			values[row] = size == len("true")
		}
	}
	return row
}

var booleanHeads = [2]uint32{binary.LittleEndian.Uint32([]byte("true")), binary.LittleEndian.Uint32([]byte("false"))}

func (r *Reading) quickInts(c *column, values []int64, row int) int {
	for ; row < len(values); row++ {
		if text, size := c.cell(row); size != 0 || !c.passesEmpty {
			n, ok := scanCell(text, size, r.mark)
			value, fits := n.Int()
			if !ok || !fits || n.After > 0 {
				break
			}
			values[row] = value
		}
		if row%foursEvery == 0 && row+1 < len(values) {
			row = c.intFours(values, row+1) - 1
		}
	}
	return row
}

func (r *Reading) quickDoubles(c *column, values []float64, row int) int {
	for ; row < len(values); row++ {
		if text, size := c.cell(row); size != 0 || !c.passesEmpty {
			n, ok := scanDouble(text, size, r.mark)
			if !ok {
				break
			}
			values[row] = n.Double()
		}
		if row%foursEvery == 0 && row+1 < len(values) {
			row = c.doubleFours(values, row+1, r.mark) - 1
		}
	}
	return row
}

func (r *Reading) quickNarrows(c *column, values []int64, row int) int {
	for ; row < len(values); row++ {
		if text, size := c.cell(row); size != 0 || !c.passesEmpty {
			n, ok := scanCell(text, size, r.mark)
			value, fits := n.Unscaled(r.Type)
			if !ok || !fits {
				break
			}
			values[row] = value
		}
	}
	return row
}
