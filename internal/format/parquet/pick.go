package parquet

import (
	"bytes"
	"slices"

	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file reads a column that is neither a list nor a struct. It copies a value for each wanted row before it decodes
// them, so that it makes just one vector. A null row gets the value of another.

// canPick reports whether pick can read the next n rows. Text with nulls must be coded, since one long value could be copied
// for each of them.
func (c *chunk) canPick(n int) (can bool, err error) {
	for p := range c.walk(n, &err) {
		if kind := p.values.Kind(); p.repetitions != nil || !pickable(kind) || p.definitions != nil && kind == encoding.ByteArray {
			return false, nil
		}
	}
	return c.repeated == 0 && n > 0, err
}

// pick takes the next n rows, and returns those at the distances in rows, or all if that is nil.
func (c *chunk) pick(n int, rows []int32) (_ *vec.Vector, err error) {
	count := n
	if rows != nil {
		count = len(rows)
	}
	var nulls []bool
	parts := make([]*vec.Vector, 0, 2)
	passed, given := 0, 0
	for p, entries := range c.walk(n, &err) {
		w := wanted{count: entries, present: p.present(entries), passed: passed}
		if rows != nil {
			w.count, _ = slices.BinarySearch(rows[given:], int32(passed+entries))
			w.rows = rows[given:][:w.count]
		}
		if w.present < entries {
			if nulls == nil {
				nulls = make([]bool, count)
			}
			w.nulls = nulls[given:][:w.count]
		}
		if w.count > 0 {
			part, err := c.pickFrom(p, w)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
		p.pass(entries, w.present)
		passed, given = passed+entries, given+w.count
	}
	c.releasePassed()
	if err != nil || len(parts) == 0 {
		return vec.New(c.typ, 0), err
	}
	v := concatenate(parts)
	v.Nulls = nulls
	return v, nil
}

// wanted is the rows to take from a page's next entries.
type wanted struct {
	// rows is nil for all. Its distances count from so many passed rows before the page's next.
	rows          []int32
	count, passed int
	// present counts the values among the entries. Unless all have one, nulls is to be filled in for the wanted rows.
	present int
	nulls   []bool
}

func (c *chunk) pickFrom(p *page, w wanted) (*vec.Vector, error) {
	values := p.values
	switch {
	case w.present == 0:
		markNulls(w.nulls, p.definitions[:w.count], p.defined)
		return vec.New(c.typ, w.count), nil
	case w.nulls == nil && w.rows == nil:
		return c.valuesOf(p, values, p.next, p.next+w.count)
	case w.nulls == nil:
		values = c.picker.pick(values, p.next-w.passed, w.rows)
	case w.rows == nil:
		markNulls(w.nulls, p.definitions[:w.count], p.defined)
		values = c.picker.spread(values, p.next, p.next+w.present, w.nulls)
	default:
		values = c.picker.pick(values, p.next, c.picker.placesOf(p, w))
	}
	return c.valuesOf(p, values, 0, w.count)
}

// picker copies some of a page's values together, so that only those are decoded. They last until its next call.
type picker struct {
	narrow  []int32
	wide    []int64
	floats  []float64
	bytes   []byte
	offsets []uint32
	places  []int32
}

// placesOf returns where each wanted row's value is among a page's next ones, and marks the rows that have none.
func (k *picker) placesOf(p *page, w wanted) []int32 {
	const far = 24 // from here on, counting with vector instructions pays for the call
	k.places = vec.Resize(k.places, w.count)
	entry, place := 0, 0
	for i, row := range w.rows {
		to := int(row) - w.passed
		if to-entry >= far {
			place += bytes.Count(p.definitions[entry:to], []byte{p.defined})
			entry = to
		}
		for ; entry < to; entry++ {
			place += vec.Bit(p.definitions[entry] == p.defined)
		}
		w.nulls[i] = p.definitions[to] != p.defined
		k.places[i] = int32(min(place, w.present-1))
	}
	return k.places
}

// spread returns a value for each row, from some values of a fixed width that belong to those that are not null.
func (k *picker) spread(values encoding.Values, from, to int, nulls []bool) encoding.Values {
	switch values.Kind() {
	case encoding.Int32:
		k.narrow = fanOutInto(vec.Resize(k.narrow, len(nulls)), values.Int32()[from:to], nulls)
		return encoding.Int32Values(k.narrow)
	case encoding.Int64:
		k.wide = fanOutInto(vec.Resize(k.wide, len(nulls)), values.Int64()[from:to], nulls)
		return encoding.Int64Values(k.wide)
	}
	k.floats = fanOutInto(vec.Resize(k.floats, len(nulls)), values.Double()[from:to], nulls)
	return encoding.DoubleValues(k.floats)
}

func pickable(kind encoding.Kind) bool {
	return kind == encoding.Int32 || kind == encoding.Int64 || kind == encoding.Double || kind == encoding.ByteArray
}

// pick returns the values at first plus each of some rows.
func (k *picker) pick(values encoding.Values, first int, rows []int32) encoding.Values {
	switch values.Kind() {
	case encoding.Int32:
		return encoding.Int32Values(pickInto(&k.narrow, values.Int32(), first, rows))
	case encoding.Int64:
		return encoding.Int64Values(pickInto(&k.wide, values.Int64(), first, rows))
	case encoding.Double:
		return encoding.DoubleValues(pickInto(&k.floats, values.Double(), first, rows))
	}
	data, offsets := values.ByteArray()
	k.bytes = k.bytes[:0]
	k.offsets = append(k.offsets[:0], 0)
	for _, row := range rows {
		k.bytes = append(k.bytes, data[offsets[first+int(row)]:offsets[first+int(row)+1]:len(data)]...)
		k.offsets = append(k.offsets, uint32(len(k.bytes)))
	}
	return encoding.ByteArrayValues(k.bytes, k.offsets)
}

func pickInto[T any](scratch *[]T, values []T, first int, rows []int32) []T {
	out := vec.Resize(*scratch, len(rows))
	for i, row := range rows {
		out[i] = values[first+int(row)]
	}
	*scratch = out
	return out
}
