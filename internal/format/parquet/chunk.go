package parquet

import (
	"bytes"

	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// entryBytes is about what an entry takes in a vector, beside its text.
	entryBytes = 8
	// shortEntry is the length up to which a dictionary's entries are all taken to be as long as the longest, when a
	// batch's size is estimated.
	shortEntry = 32
)

var (
	errMoreRows  = columnar.Damaged("the pages have more rows than the footer says")
	errFewerRows = columnar.Damaged("the pages have fewer rows than the footer says")
)

// chunk reads one column chunk: the pages of one leaf in one row group.
type chunk struct {
	levels
	pages  *pageReader
	typ    vec.Type
	decode func(values encoding.Values, from, to int) (*vec.Vector, error)
	// ahead holds the pages that have been fetched and have unread entries.
	ahead      []*page
	dictionary *vec.Vector
	longest    int
	picker     picker
}

// shreds is some rows of a leaf as Parquet stores them: an entry for each value, null or empty list, with its definition
// and repetition level, and the values without the nulls.
type shreds struct {
	values  *vec.Vector
	entries int
	// definitions is nil if every entry has a value, and repetitions if every entry is a row.
	definitions, repetitions []byte
}

// read returns the next n rows.
func (c *chunk) read(n int) (s shreds, err error) {
	parts := make([]*vec.Vector, 0, 2)
	for p, entries := range c.walk(n, &err) {
		present := p.present(entries)
		if present > 0 {
			part, err := c.valuesOf(p, p.values, p.next, p.next+present)
			if err != nil {
				return s, err
			}
			parts = append(parts, part)
		}
		s.addLevels(p, entries)
		p.pass(entries, present)
	}
	c.releasePassed()
	if len(parts) == 0 {
		parts = append(parts, vec.New(c.typ, 0))
	}
	s.values = concatenate(parts)
	return s, err
}

// valuesOf decodes some of a page's values, or of a selection of them.
func (c *chunk) valuesOf(p *page, values encoding.Values, from, to int) (*vec.Vector, error) {
	if p.coded {
		return lookUp(c.dictionary, values.Int32()[from:to])
	}
	return c.decode(values, from, to)
}

// skip passes over the next n rows. Outside of lists, it reads only the header of a page that holds none but those.
func (c *chunk) skip(n int) error {
	for n > 0 || c.repeated > 0 { // a list may go on in the next page
		if len(c.ahead) == 0 {
			passed, err := c.fetch(n)
			if err != nil {
				return err
			}
			n -= passed
		}
		if len(c.ahead) == 0 {
			break
		}
		p := c.ahead[0]
		entries, rows := p.reach(n)
		n -= rows
		p.pass(entries, p.present(entries))
		if p.left > 0 {
			break
		}
		c.releasePassed()
	}
	if n > 0 {
		return errFewerRows
	}
	return nil
}

func (c *chunk) releasePassed() {
	for len(c.ahead) > 0 && c.ahead[0].left == 0 {
		c.ahead[0].release()
		c.ahead[0] = nil
		c.ahead = c.ahead[1:]
	}
}

// addLevels copies the levels of a page's next entries.
func (s *shreds) addLevels(p *page, entries int) {
	if p.definitions != nil {
		s.definitions = append(s.padded(p.defined), p.definitions[:entries]...)
	}
	if p.repetitions != nil {
		s.repetitions = append(s.repetitions, p.repetitions[:entries]...)
	}
	s.entries += entries
	if s.definitions != nil {
		s.definitions = s.padded(p.defined)
	}
}

// padded returns a definition level for every entry.
func (s *shreds) padded(defined byte) []byte {
	return append(s.definitions, bytes.Repeat([]byte{defined}, s.entries-len(s.definitions))...)
}

func (c *chunk) hasFixedWidth() bool { return c.repeated == 0 && c.typ.Layout() != vec.LayoutBytes }

// weigh estimates the bytes that the next n rows take once any dictionary codes are replaced by their values. It stops
// counting when they exceed most.
func (c *chunk) weigh(n, most int) (size int, err error) {
	if c.hasFixedWidth() {
		return n * entryBytes, nil
	}
	for p, entries := range c.walk(n, &err) {
		size += entries*entryBytes + c.textBytes(p, p.present(entries))
		if size > most {
			break
		}
	}
	return size, err
}

func (c *chunk) textBytes(p *page, values int) (size int) {
	switch {
	case values == 0:
	case p.coded && c.longest <= shortEntry:
		return values * c.longest
	case p.coded:
		for _, code := range p.values.Int32()[p.next : p.next+values] {
			size += len(c.dictionary.At(int(code)))
		}
	case p.values.Kind() == encoding.ByteArray:
		_, offsets := p.values.ByteArray()
		return int(offsets[p.next+values] - offsets[p.next])
	case p.values.Kind() == encoding.FixedLenByteArray:
		_, each := p.values.FixedLenByteArray()
		return values * each
	}
	return size
}

// walk gives the pages that hold the next n rows, each with its count of their entries. It ends early with *err set.
func (c *chunk) walk(n int, err *error) func(yield func(*page, int) bool) {
	return func(yield func(*page, int) bool) {
		for i := 0; n > 0 || c.repeated > 0; i++ { // a list may go on in the next page
			if i == len(c.ahead) {
				_, *err = c.fetch(0)
				if *err == nil && i == len(c.ahead) && n > 0 {
					*err = errFewerRows
				}
				if i == len(c.ahead) {
					return
				}
			}
			entries, rows := c.ahead[i].reach(n)
			whole := entries == c.ahead[i].left
			n -= rows
			if !yield(c.ahead[i], entries) || !whole {
				return
			}
		}
	}
}

// fetch adds a page that has entries to those ahead, unless the chunk ends. It may first pass over pages that hold only
// unwanted rows, and returns how many those were.
func (c *chunk) fetch(unwanted int) (passed int, err error) {
	p, passed, err := c.pages.next(unwanted)
	if p == nil {
		return passed, err
	}
	if p.coded && c.dictionary == nil {
		if err := c.loadDictionary(c.pages.dictionary); err != nil {
			return 0, err
		}
	}
	c.ahead = append(c.ahead, p)
	return passed, nil
}

func (c *chunk) loadDictionary(stored *page) (err error) {
	defer stored.release()
	c.dictionary = vec.New(c.typ, 0)
	if stored.left == 0 {
		return nil
	}
	if c.dictionary, err = c.decode(stored.values, 0, stored.left); err != nil {
		return err
	}
	c.dictionary = c.dictionary.Plain()
	for i := 1; i < len(c.dictionary.Offsets); i++ {
		c.longest = max(c.longest, c.dictionary.Offsets[i]-c.dictionary.Offsets[i-1])
	}
	return nil
}

// finish checks that the pages held exactly what has been read.
func (c *chunk) finish() error {
	switch _, err := c.fetch(0); {
	case err != nil:
		return err
	case len(c.ahead) > 0:
		return errMoreRows
	case c.pages.unread > 0:
		return columnar.Damaged("the pages have fewer values than the footer says")
	}
	return nil
}

func (c *chunk) close() {
	for _, p := range c.ahead {
		p.release()
	}
	c.pages.close()
}
