package untyped

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// kindSet has a bit for each of some kinds.
type kindSet uint16

const numbers kindSet = 1<<vec.KindInt | 1<<vec.KindDecimal | 1<<vec.KindDouble

// tally is what has been seen in one place: in the rows, in a column, in a field or among a list's elements. It does not depend on
// the order of the values.
type tally struct {
	kinds kindSet
	// scale is the most digits that a decimal had after its point.
	scale int
	// changed says that some value of a column was not the input's own.
	changed bool
	element *tally
	fields  map[string]*tally
	// layouts has the tallies of the fields for each sequence of names that a dict had.
	layouts map[string][]*tally
}

// Learn returns the columns that hold all rows that next gives, until it gives nil. It leaves out those that are only the input's own.
func Learn(next func() (*vec.Vector, error)) (vec.Schema, error) {
	var rows tally
	for {
		some, err := next()
		if err != nil {
			return nil, err
		}
		if some == nil {
			break
		}
		for i := range some.Len {
			c := cursor(some.At(i))
			rows.add(&c)
		}
	}
	maps.DeleteFunc(rows.fields, func(_ string, t *tally) bool { return !t.changed })
	return rows.schema("")
}

func (t *tally) add(c *cursor) {
	it := c.next()
	if it.tag == tagKept {
		it = c.next()
	} else {
		t.changed = true
	}
	if it.tag == tagNullLike {
		it = c.next()
	}
	if it.tag != tagNull {
		t.kinds |= 1 << kinds[it.tag]
	}
	switch it.tag {
	case tagDecimal:
		_, fraction, _ := bytes.Cut(it.data, []byte("."))
		t.scale = max(t.scale, len(fraction))
	case tagList:
		if t.element == nil {
			t.element = &tally{}
		}
		for range it.inside {
			t.element.add(c)
		}
	case tagDict:
		for _, field := range t.layout(it.data) {
			field.add(c)
		}
	}
}

func (t *tally) layout(names []byte) []*tally {
	fields, known := t.layouts[string(names)]
	if known {
		return fields
	}
	if t.fields == nil {
		t.fields, t.layouts = map[string]*tally{}, map[string][]*tally{}
	}
	for _, name := range namesIn(string(names)) {
		if t.fields[name] == nil {
			t.fields[name] = &tally{}
		}
		fields = append(fields, t.fields[name])
	}
	t.layouts[string(names)] = fields
	return fields
}

// schema returns the fields, in the order that the dicts with most names have them. Prefix goes before their names in an error.
func (t *tally) schema(prefix string) (vec.Schema, error) {
	schema, taken := vec.Schema{}, map[string]bool{}
	longestFirst := func(a, b string) int { return cmp.Or(len(t.layouts[b])-len(t.layouts[a]), strings.Compare(a, b)) }
	for _, names := range slices.SortedFunc(maps.Keys(t.layouts), longestFirst) {
		for _, name := range namesIn(names) {
			if t.fields[name] == nil || taken[name] {
				continue
			}
			taken[name] = true
			own, err := t.fields[name].typeOf(prefix + name)
			if err != nil {
				return nil, err
			}
			schema = append(schema, vec.Field{Name: name, Type: own})
		}
	}
	return schema, nil
}

func (t *tally) has(kind vec.Kind) bool { return t.kinds&(1<<kind) != 0 }

func (t *tally) typeOf(column string) (vec.Type, error) {
	switch {
	case t.kinds == 0:
		return vec.Text, nil
	case t.kinds&^numbers != 0 && bits.OnesCount16(uint16(t.kinds)) > 1:
		return vec.Type{}, fmt.Errorf("for column %q the function gave %s, which no one type holds", column, t.kinds)
	case t.has(vec.KindDouble):
		return vec.Double, nil
	case t.has(vec.KindDecimal):
		return vec.Decimal(vec.MaxDigits, min(t.scale, vec.MaxDigits)), nil
	case t.has(vec.KindList):
		element, err := t.element.typeOf(column + "[]")
		return vec.List(element), err
	case t.has(vec.KindStruct) && len(t.fields) == 0:
		return vec.Type{}, fmt.Errorf("for column %q the function gave only empty dicts, and a struct needs a field", column)
	case t.has(vec.KindStruct):
		fields, err := t.schema(column + ".")
		return vec.Struct(fields), err
	}
	return vec.Type{Kind: vec.Kind(bits.TrailingZeros16(uint16(t.kinds)))}, nil
}

func (s kindSet) String() string {
	var words []string
	for ; s != 0; s &= s - 1 {
		kind := vec.Kind(bits.TrailingZeros16(uint16(s)))
		word, ok := map[vec.Kind]string{vec.KindDecimal: "decimal", vec.KindList: "list", vec.KindStruct: "dict"}[kind]
		if !ok {
			word = vec.Type{Kind: kind}.String()
		}
		words = append(words, word)
	}
	return strings.Join(words, " and ")
}
