package parquetfile

import (
	"errors"
	"io"
	"io/fs"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/internal/vec"
)

// chunk reads one column of one row group.
//
// A page stores only the values that are not null, and a level for each row: 1 for a value and 0 for a null. So the
// rows (7, null, 9) are the levels (1, 0, 1) and the values (7, 9). In a coded page the values index the dictionary.
type chunk struct {
	pages      *parquet.FilePages
	typ        vec.Type
	decode     decoder
	dictionary *vec.Vector

	page   parquet.Page
	values encoding.Values
	coded  bool
	// rows counts the page's unread rows, and next is its first unread value.
	rows, next int
	// levels are those of the unread rows, or nil if the page has no nulls.
	levels []byte
}

// read returns the next n rows. With last, it also checks that there are no more.
func (c *chunk) read(n int, last bool) (_ *vec.Vector, err error) {
	defer catch(&err)
	parts := make([]*vec.Vector, 0, 2)
	for n > 0 {
		if err := c.fill(); err != nil {
			return nil, err
		}
		if c.rows == 0 {
			return nil, damaged("the pages have fewer rows than the footer says")
		}
		part, err := c.take(min(n, c.rows))
		if err != nil {
			return nil, err
		}
		parts, n = append(parts, part), n-part.Len
	}
	if last {
		if err := c.fill(); err != nil {
			return nil, err
		}
		if c.rows > 0 {
			return nil, damaged("the pages have more rows than the footer says")
		}
	}
	return concatenate(parts), nil
}

// fill turns pages until one has unread rows or the chunk ends.
func (c *chunk) fill() error {
	for c.rows == 0 {
		parquet.Release(c.page)
		c.page = nil
		page, err := c.pages.ReadPage()
		if system, ok := errors.AsType[*fs.PathError](err); ok {
			return system.Err
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged("%w", err)
		}
		if err := c.begin(page); err != nil {
			return err
		}
	}
	return nil
}

func (c *chunk) begin(page parquet.Page) (err error) {
	c.page, c.values, c.rows, c.next, c.levels = page, page.Data(), int(page.NumRows()), 0, nil
	nulls := int(page.NumNulls())
	if nulls > 0 {
		c.levels = page.DefinitionLevels()
	}
	if !holds(c.values, c.rows-nulls) {
		return damaged("a page lacks some of its %d values", c.rows-nulls)
	}
	dictionary := page.Dictionary()
	if c.coded = dictionary != nil; c.coded && c.dictionary == nil {
		c.dictionary, err = c.decode(dictionary.Page().Data(), 0, dictionary.Len())
	}
	return err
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

// take returns the next n rows of the page.
func (c *chunk) take(n int) (v *vec.Vector, err error) {
	c.rows -= n
	present := n
	var nulls []bool
	if c.levels != nil {
		if nulls, present, err = nullsOf(c.levels[:n]); err != nil {
			return nil, err
		}
		c.levels = c.levels[n:]
	}
	from := c.next
	c.next += present
	switch {
	case present == 0:
		return vec.AllNull(c.typ, n), nil
	case c.coded:
		v, err = lookUp(c.dictionary, c.values.Int32()[from:c.next])
	default:
		v, err = c.decode(c.values, from, c.next)
	}
	if err != nil || present == n {
		return v, err
	}
	return spread(v, nulls), nil
}

func (c *chunk) close() {
	parquet.Release(c.page)
	c.pages.Close()
}
