package untyped

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/reprise-flow/reprise/internal/vec"
)

// errOtherColumns needs a function that is called again, as by --verify, and then gives other columns than were learned.
var errOtherColumns = errors.New("the function gave other columns or types than it did before")

// Unpacker puts rows in the columns that were learned from them. It is not safe for concurrent use.
type Unpacker struct {
	schema vec.Schema
	// inner has the unpacker of each nested column. A list's has its element as its one column.
	inner []*Unpacker
	// layouts has the column of each of a dict's names, or -1, for each sequence of names so far.
	layouts map[string][]int
}

// NewUnpacker returns an unpacker for a schema from Learn.
func NewUnpacker(schema vec.Schema) *Unpacker {
	u := &Unpacker{schema: schema, inner: make([]*Unpacker, len(schema)), layouts: map[string][]int{}}
	for i, f := range schema {
		if f.Type.Nested() {
			u.inner[i] = NewUnpacker(f.Type.Fields())
		}
	}
	return u
}

// Unpack returns some rows as columns, less those that only stand for an empty table.
func (u *Unpacker) Unpack(rows *vec.Vector) (*vec.Batch, error) {
	b := vec.Empty(u.schema, u.schema.All())
	for i := range rows.Len {
		c := cursor(rows.At(i))
		if c.at(tagNullLike) {
			continue
		}
		if err := u.putFields(b.Cols, b.Rows, c.next(), &c); err != nil {
			return nil, err
		}
		b.Rows++
	}
	return b, nil
}

// putFields appends a dict to columns that have so many rows.
func (u *Unpacker) putFields(cols []*vec.Vector, rows int, dict item, c *cursor) error {
	layout, known := u.layouts[string(dict.data)]
	if !known {
		for _, name := range namesIn(string(dict.data)) {
			layout = append(layout, slices.IndexFunc(u.schema, func(f vec.Field) bool { return f.Name == name }))
		}
		u.layouts[string(dict.data)] = layout
	}
	for _, column := range layout {
		switch {
		case column >= 0:
			if err := u.inner[column].put(cols[column], c); err != nil {
				return fmt.Errorf("column %q: %w", u.schema[column].Name, err)
			}
		case c.at(tagKept):
			c.skip()
		default:
			return errOtherColumns
		}
	}
	for _, col := range cols {
		if col.Len == rows {
			col.AppendNull()
		}
	}
	return nil
}

// put appends a value to a column. The unpacker is nil unless that is nested.
func (u *Unpacker) put(v *vec.Vector, c *cursor) (err error) {
	if c.at(tagKept) {
		c.next()
	}
	if c.at(tagNull) || c.at(tagNullLike) {
		c.skip()
		v.AppendNull()
		return nil
	}
	it := c.next()
	switch kind := kinds[it.tag]; {
	case kind == vec.KindDecimal, kind == vec.KindInt && v.Type.Kind != kind:
		err = putNumber(v, it)
	case kind != v.Type.Kind:
		return errOtherColumns
	case kind == vec.KindText, kind == vec.KindBytes:
		v.AppendBytes(it.data)
		return nil
	case kind == vec.KindBoolean:
		v.Bools = append(v.Bools, it.tag == tagTrue)
	case kind == vec.KindDouble:
		v.Floats = append(v.Floats, math.Float64frombits(it.bits()))
	case kind == vec.KindInterval:
		v.Wides = append(v.Wides, it.interval())
	case kind == vec.KindList:
		for i := 0; i < it.inside && err == nil; i++ {
			err = u.inner[0].put(v.Children[0], c)
		}
	case kind == vec.KindStruct:
		err = u.putFields(v.Children, v.Len, it, c)
	default:
		v.Ints = append(v.Ints, int64(it.bits()))
	}
	v.EndRow()
	return err
}

// putNumber takes an int or a decimal for a column of doubles or decimals, by the rules for one that is declared.
func putNumber(v *vec.Vector, it item) error {
	digits, exact := it.data, true
	if it.tag == tagInt {
		digits = strconv.AppendInt(nil, int64(it.bits()), 10)
	}
	switch {
	case v.Type == vec.Double && it.tag == tagInt:
		value, accuracy := new(big.Float).SetInt64(int64(it.bits())).Float64()
		v.Floats, exact = append(v.Floats, value), accuracy == big.Exact
	case v.Type == vec.Double:
		value, _ := vec.ParseDouble(digits)
		v.Floats = append(v.Floats, value)
	case v.Type.Kind == vec.KindDecimal:
		value, whole, fits := vec.ParseDecimal(digits, v.Type)
		v.Wides, exact = append(v.Wides, value), whole && fits
	default:
		return errOtherColumns
	}
	if !exact {
		return fmt.Errorf("the function's other values make it %s, which cannot hold %s exactly", v.Type, digits)
	}
	return nil
}
