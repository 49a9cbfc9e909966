package csv

import (
	"bytes"
	"fmt"

	"github.com/reprise-flow/reprise/internal/vec"
)

// convert makes a vector of one column of a grid. Only a type that the user declared can fail to fit. The error is
// then that of the row misfit, and the vector has the values before that.
func (o *Output) convert(g *grid, nulls *nullSet) (v *vec.Vector, misfit int, _ error) {
	if o.Type == vec.Text {
		if v := codeText(g, o.Column, nulls); v != nil {
			return v, -1, nil
		}
	}
	v = vec.New(o.Type, g.rows)
	switch {
	case o.Type.Nested():
		v, misfit = o.convertNested(g, nulls)
	case o.Type.Layout() == vec.LayoutBytes:
		misfit = o.convertText(v, g, nulls)
	case o.Type == vec.Boolean:
		misfit = parseColumn(v, v.Bools, g, o.Column, nulls, (*column).quickBooleans, parseBoolean)
	case o.Type == vec.Int:
		misfit = parseColumn(v, v.Ints, g, o.Column, nulls, o.quickInts, o.parseInt)
	case o.Type == vec.Double:
		misfit = parseColumn(v, v.Floats, g, o.Column, nulls, o.quickDoubles, o.parseDouble)
	case o.Type == vec.Date && o.Pattern == "":
		misfit = parseColumn(v, v.Ints, g, o.Column, nulls, (*column).quickDates, o.parseTime)
	case o.Temporal() && o.Pattern == "":
		misfit = parseColumn(v, v.Ints, g, o.Column, nulls, (*column).quickTimes, o.parseTime)
	case o.Temporal():
		misfit = parseColumn(v, v.Ints, g, o.Column, nulls, nil, o.parseTime)
	case o.Type == vec.Time:
		misfit = parseColumn(v, v.Ints, g, o.Column, nulls, nil, vec.ParseExactTime)
	case o.Type == vec.Interval:
		misfit = parseColumn(v, v.Wides, g, o.Column, nulls, nil, vec.ParseExactInterval)
	case o.Type.Layout() == vec.LayoutWides:
		misfit = parseColumn(v, v.Wides, g, o.Column, nulls, nil, o.parseWide)
	default:
		misfit = parseColumn(v, v.Ints, g, o.Column, nulls, o.quickNarrows, o.parseNarrow)
	}
	if misfit >= 0 {
		return v, misfit, g.Errorf(g.offset(misfit, o.Column), "%.80q in column %q %s, or list it in `nulls`",
			g.text(misfit, o.Column), o.Name, o.complaint())
	}
	return v, -1, nil
}

func (r *Reading) complaint() string {
	switch {
	case r.Pattern != "":
		return fmt.Sprintf("is not a valid %s in the format %q; change `formats`", r.Type, r.Pattern)
	case r.Temporal():
		return fmt.Sprintf("is not a valid %s; change `types` or set `formats`", r.Type)
	case r.Type.Numeric():
		return fmt.Sprintf("is not a valid %s; change `types` or `decimal`", r.Type)
	}
	return fmt.Sprintf("is not a valid %s; change `types`", r.Type)
}

func setNull(v *vec.Vector, row int) {
	if v.Nulls == nil {
		v.Nulls = make([]bool, v.Len)
	}
	v.Nulls[row] = true
}

// parseColumn fills v's values, and returns the first row that does not parse, or -1. Quick is nil or a fast path: it
// fills values from a row on, and returns the first row that it cannot read, which then goes to parse.
func parseColumn[T any](v *vec.Vector, values []T, g *grid, place int, nulls *nullSet,
	quick func(c *column, values []T, row int) int, parse func([]byte) (T, bool),
) int {
	if quick != nil {
		g.unquote(place)
	}
	c := g.column(place, nulls)
	for row := 0; row < len(values); row++ {
		if quick != nil {
			row = quick(c, values, row)
			if row == len(values) {
				break
			}
		}
		text := g.text(row, place)
		var ok bool
		if !nulls.blank(text) {
			if values[row], ok = parse(text); ok {
				continue
			}
			text = bytes.TrimSpace(text) // Quotes may hold padding too.
		}
		if nulls.blank(text) {
			setNull(v, row)
			if quick != nil && !c.passesEmpty {
				c.markEmpty(v.Nulls, row+1)
			}
		} else if values[row], ok = parse(text); !ok {
			return row
		}
	}
	return -1
}

// convertNested reads lists and structs as they are written, whatever the file's decimal mark.
func (o *Output) convertNested(g *grid, nulls *nullSet) (v *vec.Vector, misfit int) {
	v = vec.New(o.Type, 0)
	var text []byte
	for row := range g.rows {
		text = g.appendText(text[:0], g.Data, g.cellIn(g.span(row, o.Column)))
		if nulls.blank(bytes.TrimSpace(text)) {
			v.AppendNull()
		} else if !v.AppendNested(text, func(v *vec.Vector, text []byte) bool { return v.AppendParsed(text) == nil }) {
			return v, row
		}
	}
	return v, -1
}

// appendValue appends the text in a span, unless it is null.
func (g *grid) appendValue(dst []byte, s span, nulls *nullSet) (_ []byte, null bool) {
	start := len(dst)
	if text := g.Data[s.from:s.to]; len(text) > 0 && text[0] > '"' && text[len(text)-1] > ' ' {
		dst = append(dst, text...)
	} else if inner, simple := g.simplyQuoted(text); simple {
		dst = append(dst, inner...)
	} else if c := g.cellIn(s); g.keepSpaces && !c.quoted {
		dst = append(dst, text...)
		null = len(text) == 0
	} else {
		dst = g.appendText(dst, g.Data, c)
		null = c.absent()
	}
	if nulls.everywhere && nulls.has(dst[start:]) {
		return dst[:start], true
	}
	return dst, null
}

// simplyQuoted returns what lies between the quotes around a cell, if that is all that there is to undo.
func (g *grid) simplyQuoted(text []byte) (inner []byte, simple bool) {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' || g.literal || g.escape != 0 {
		return nil, false
	}
	inner = text[1 : len(text)-1]
	return inner, len(inner) == 0 || bytes.IndexByte(inner, '"') < 0
}

// convertText is parseColumn for text and bytes.
func (o *Output) convertText(v *vec.Vector, g *grid, nulls *nullSet) int {
	size := 0
	for row := range g.rows {
		s := g.span(row, o.Column)
		size += int(s.to - s.from)
	}
	out := make([]byte, 0, size)
	for row := range g.rows {
		start := len(out)
		var null bool
		out, null = g.appendValue(out, g.span(row, o.Column), nulls)
		if null {
			setNull(v, row)
		} else if o.Type.Kind == vec.KindBytes {
			value, ok := vec.ParseBytes(out[start:])
			if !ok {
				v.Bytes = out
				return row
			}
			out = append(out[:start], value...)
		}
		v.Offsets[row+1] = len(out)
	}
	v.Bytes = out
	return -1
}
