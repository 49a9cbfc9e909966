package parquetfile

import (
	"bytes"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/operator/typedfile"
)

// page is what is unread of a data page.
//
// A page stores only the values that are not null, and a definition level for each entry. So the rows (7, null, 9) of
// an optional column are the levels (1, 0, 1) and the values (7, 9). In a coded page the values index the dictionary.
// Below a list, a row has one or more entries, of which only the first has the repetition level 0.
type page struct {
	held   parquet.Page
	values encoding.Values
	coded  bool
	// left counts the unread entries, and next is the first unread value.
	left, next int
	// definitions is nil if every entry has a value, and repetitions if every entry is a row.
	definitions, repetitions []byte
	defined                  byte
}

func newPage(held parquet.Page, l levels) (*page, error) {
	p := &page{
		held: held, values: held.Data(), coded: held.Dictionary() != nil, left: int(held.NumValues()),
		definitions: held.DefinitionLevels(), repetitions: held.RepetitionLevels(), defined: byte(l.defined),
	}
	present := p.present(p.left)
	if present == p.left {
		p.definitions = nil
	} else if slices.Max(p.definitions) > p.defined {
		return nil, typedfile.Damaged("a definition level is above %d", p.defined)
	}
	if !holds(p.values, present) {
		return nil, typedfile.Damaged("a page lacks some of its %d values", present)
	}
	return p, nil
}

// present counts the values among the next entries.
func (p *page) present(entries int) int {
	if p.definitions == nil {
		return entries
	}
	return bytes.Count(p.definitions[:entries], []byte{p.defined})
}

// reach returns how many entries come before the row after the next n, and how many rows begin among them.
func (p *page) reach(n int) (entries, rows int) {
	if p.repetitions == nil {
		return min(n, p.left), min(n, p.left)
	}
	for i, level := range p.repetitions {
		if level == 0 {
			if rows == n {
				return i, rows
			}
			rows++
		}
	}
	return p.left, rows
}

// holds reports whether there are at least n values. Past them lie the bytes of earlier pages.
func holds(values encoding.Values, n int) bool {
	data, offsets := values.Data()
	switch values.Kind() {
	case encoding.Boolean:
		return n <= 8*len(data)
	case encoding.Int32, encoding.Float:
		return 4*n <= len(data)
	case encoding.Int64, encoding.Double:
		return 8*n <= len(data)
	case encoding.Int96:
		return 12*n <= len(data)
	case encoding.FixedLenByteArray:
		_, size := values.FixedLenByteArray()
		return size*n <= len(data)
	default:
		return n == 0 || n < len(offsets)
	}
}
