package json

import (
	"github.com/reprise-flow/reprise/internal/format/jsonscan"
	"github.com/reprise-flow/reprise/internal/format/textvalue"
	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// valueBytes is about what a value takes in a vector, beside any text.
	valueBytes = 8
	// maxRowValues bounds a row's memory, since a short object can stand for a struct of many nulls.
	maxRowValues = 1 << 23
)

// builder appends values to a vector.
type builder struct {
	*Reading
	column string
	// fault is the first value of the batch that did not fit. Only the builder of a whole column has one.
	fault   *vec.Fault
	vector  *vec.Vector
	members []*builder
	places  map[string]int
	order   keyOrder
	// width counts the values that each row has in this vector and in its fields.
	width int
}

func newBuilder(r *Reading, column string) *builder {
	b := &builder{Reading: r, column: column, width: 1}
	for _, member := range r.members {
		b.members = append(b.members, newBuilder(member, column))
	}
	if r.Type.Kind == vec.KindStruct {
		b.places = r.places()
		for _, field := range b.members {
			b.width += field.width
		}
	}
	return b
}

// start has the builder fill an empty vector.
func (b *builder) start(v *vec.Vector) {
	b.vector = v
	b.fault = nil
	for i, member := range b.members {
		member.start(v.Children[i])
	}
}

// appendAt makes the next value the given row of a field. Rows that lacked the key are null, and a repeated key's later
// value replaces the earlier.
func (b *builder) appendAt(r *Reader, row int) {
	if b.vector.Len != row {
		resize(b.vector, row)
	}
	b.append(r)
}

func resize(v *vec.Vector, rows int) {
	if v.Len > rows {
		truncate(v, rows)
	}
	for v.Len < rows {
		v.AppendNull()
	}
}

func truncate(v *vec.Vector, rows int) {
	v.Len = rows
	v.Nulls = first(v.Nulls, rows)
	v.Bools = first(v.Bools, rows)
	v.Ints = first(v.Ints, rows)
	v.Floats = first(v.Floats, rows)
	v.Wides = first(v.Wides, rows)
	v.Offsets = first(v.Offsets, rows+1)
	if v.Offsets != nil {
		rows = v.Offsets[rows]
		v.Bytes = first(v.Bytes, rows)
	}
	for _, child := range v.Children {
		truncate(child, rows)
	}
}

func first[T any](values []T, n int) []T { return values[:min(n, len(values))] }

func (b *builder) append(r *Reader) {
	c, v := r.cursor, b.vector
	switch first := c.peek(); {
	case first == '"' && !b.verbatim:
		b.appendScalar(c, c.text())
	case first <= '9' && b.appendPlain(c):
	case first == 'n':
		c.value(0)
		v.AppendNull()
	case first == '{' && b.Type.Kind == vec.KindStruct:
		b.appendStruct(r)
	case first == '[' && b.Type.Kind == vec.KindList:
		b.appendList(r)
	case b.Type.Kind == vec.KindText:
		c.scratch = jsonscan.AppendCompact(c.scratch[:0], c.value(0))
		v.AppendBytes(c.scratch)
	case b.Type.Kind == vec.KindBoolean && (first == 't' || first == 'f'):
		c.value(0)
		v.Bools = append(v.Bools, first == 't')
		v.EndRow()
	default:
		b.appendScalar(c, c.value(0))
	}
}

// appendPlain is the fast path for numbers. It reports whether it could read the next value.
func (b *builder) appendPlain(c *cursor) bool {
	v := b.vector
	n, size := c.plain()
	switch value, fits := n.Int(); {
	case size == 0:
		return false
	case b.Type.Kind == vec.KindInt && fits && n.After == 0:
		v.Ints = append(v.Ints, value)
	case b.Type.Kind == vec.KindDouble:
		v.Floats = append(v.Floats, n.Double())
	case b.Type.Kind == vec.KindDecimal && b.Type.Layout() == vec.LayoutInts:
		if value, fits = n.Unscaled(b.Type); !fits {
			return false
		}
		v.Ints = append(v.Ints, value)
	default:
		return false
	}
	v.EndRow()
	c.at += size
	return true
}

func (b *builder) appendList(r *Reader) {
	c := r.cursor
	element := b.members[0]
	for more := c.element(true); more; more = c.element(false) {
		r.rowValues += element.width
		if r.rowValues > maxRowValues {
			c.failf(c.row, "the row has more than the limit of %d values, counting null fields; make column %q text in `types`",
				maxRowValues, b.column)
		}
		element.append(r)
	}
	b.vector.EndRow()
}

func (b *builder) appendStruct(r *Reader) {
	c, row := r.cursor, b.vector.Len
	find := func(key []byte) int {
		i, ok := b.places[string(key)]
		if !ok {
			c.misfitf("column %q has the key %.80q, which its type lacks; change `types`", b.column, key)
			return unknownKey
		}
		return i
	}
	for i, more := c.member(&b.order, opening, find); more; i, more = c.member(&b.order, i, find) {
		if i == unknownKey {
			c.value(0)
			continue
		}
		if b.keysOnce && b.members[i].vector.Len > row {
			c.failf(c.from, "%w", repeatedKey(b.members[i].Name))
			return
		}
		b.members[i].appendAt(r, row)
	}
	for _, field := range b.members {
		if field.vector.Len != row+1 {
			resize(field.vector, row+1)
		}
	}
	b.vector.EndRow()
}

// appendScalar parses and appends a value. That can fail only for a type that the user declared. An empty string is null
// in any type but text and bytes.
func (b *builder) appendScalar(c *cursor, text []byte) {
	v := b.vector
	switch {
	case b.Type.Kind == vec.KindText:
		v.AppendBytes(text)
	case len(text) == 0 && b.Type.Kind != vec.KindBytes:
		v.AppendNull()
	case b.Type.Kind == vec.KindDate && appendInt(v, text, textvalue.ParseISODate):
	case (b.Type.Kind == vec.KindTimestamp || b.Type.Kind == vec.KindTimestampTZ) && appendInt(v, text, parseISOTime):
	case b.Type.Kind == vec.KindInt && (appendInt(v, text, vec.ParseInt) || appendInt(v, text, textvalue.ParseWhole)):
	case b.Type.Nested() || v.AppendParsed(text) != nil:
		c.misfitf("%.80s in column %q is not a valid %s; change `types`",
			jsonscan.AppendCompact(nil, c.Data[c.from:max(c.from, c.at)]), b.column, b.Type)
		v.AppendNull()
	}
}

func appendInt(v *vec.Vector, text []byte, parse func([]byte) (int64, bool)) bool {
	value, ok := parse(text)
	if ok {
		v.Ints = append(v.Ints, value)
		v.EndRow()
	}
	return ok
}

func parseISOTime(text []byte) (micros int64, ok bool) {
	micros, kind := textvalue.ParseISOTime(text)
	return micros, kind != 0
}
