package rowsort

import (
	"iter"
	"math"
	"slices"
)

// mostCompared is the most tied entries that are sorted by comparing their rows.
const mostCompared = 3

// While ties are broken, an entry's high half is the next word of its row, and the byte below that is a tag. The tag puts
// nulls at either end. For text it is one more than the bytes that are left from the word on, up to tagMore.
const (
	tagShift = 56
	tagMore  = wordBytes + 2
	tagLast  = math.MaxUint8
)

// tiedRuns yields the runs of two or more sorted entries that are equal in the bits of a mask. The caller may change a run.
func tiedRuns(entries []entry, mask entry) iter.Seq[[]entry] {
	return func(yield func([]entry) bool) {
		for from, to := 0, 1; from < len(entries); from, to = to, to+1 {
			for to < len(entries) && !entries[to].differs(entries[from], mask) {
				to++
			}
			if to-from > 1 && !yield(entries[from:to]) {
				return
			}
		}
	}
}

// tieBreaker sorts entries wholly, by going back to their rows for what the entries had no room for.
type tieBreaker struct {
	radixSorter
	tied []entry
	// warmth is never read. Writing it keeps the compiler from removing the loads in warm.
	warmth uint64
}

func (b *tieBreaker) sortRows(t *table, entries []entry) {
	b.sort(entries)
	if t.decided == len(t.columns) {
		return
	}
	mask := t.keyMask(len(t.columns))
	b.tied = b.tied[:0]
	for run := range tiedRuns(entries, mask) {
		b.tied = append(b.tied, run...)
	}
	b.warm(t, &t.columns[t.decided])
	for run := range tiedRuns(entries, mask) {
		keys := run[0]
		b.refine(t, run, t.decided, 0)
		for i, e := range run {
			run[i] = entry{keys.high, keys.low&^t.refMask | e.low&t.refMask}
		}
	}
}

// warm reads the tied rows' values in loops that do little else, so that their cache misses overlap.
func (b *tieBreaker) warm(t *table, c *column) {
	sum := uint64(0)
	switch {
	case c.isNumber():
		for _, e := range b.tied {
			ref := t.ref(e)
			sum += c.number(c.parts[ref.Part], int(ref.Row))
		}
	case c.isText():
		for _, e := range b.tied {
			ref := t.ref(e)
			sum += uint64(len(c.parts[ref.Part].At(int(ref.Row))))
		}
		for _, e := range b.tied {
			ref := t.ref(e)
			if text := c.parts[ref.Part].At(int(ref.Row)); len(text) > 0 {
				sum += uint64(text[0] + text[len(text)-1])
			}
		}
	}
	b.warmth = sum
}

// refine sorts entries that are in the order of the input, and whose rows are equal before a column and, if that is text,
// before an offset in it. It overwrites their keys.
func (b *tieBreaker) refine(t *table, run []entry, column, offset int) {
	if column == len(t.columns) {
		return
	}
	c := &t.columns[column]
	switch {
	case len(run) <= mostCompared || !c.isNumber() && !c.isText():
		slices.SortFunc(run, func(x, y entry) int { return t.compareRows(x, y, column) })
		return
	case c.isText():
		offset += t.sharedBytes(c, run, offset)
	}
	t.loadWords(c, run, offset)
	b.sort(run)
	more := c.tag(tagMore)
	for ties := range tiedRuns(run, topBits(entryBits-tagShift)) {
		if c.isText() && ties[0].low>>tagShift == more {
			b.refine(t, ties, column, offset+wordBytes)
		} else {
			b.refine(t, ties, column+1, 0)
		}
	}
}

// tag turns the tag of a value in ascending order into that in the column's.
func (o order) tag(ascending uint64) uint64 { return ascending ^ o.flip()&tagLast }

// sharedBytes returns how many bytes from an offset on are the same in the texts of all entries.
func (t *table) sharedBytes(c *column, run []entry, offset int) int {
	var shared []byte
	for i, e := range run {
		ref := t.ref(e)
		text := c.parts[ref.Part].At(int(ref.Row))[offset:]
		if i == 0 {
			shared = text
		}
		if shared = shared[:commonLength(shared, text)]; len(shared) == 0 {
			break
		}
	}
	return len(shared)
}

// loadWords replaces the keys of entries by a word of a column, and its tag.
func (t *table) loadWords(c *column, run []entry, offset int) {
	flip, isText := c.flip(), c.isText()
	for i, e := range run {
		ref := t.ref(e)
		v, row := c.parts[ref.Part], int(ref.Row)
		var word, tag uint64
		switch {
		case v.IsNull(row):
			if !c.nullsFirst {
				word, tag = math.MaxUint64, tagLast
			}
		case isText:
			text := v.At(row)
			word, tag = textWord(text, offset)^flip, c.tag(uint64(min(len(text)-offset+1, tagMore)))
		default:
			word, tag = c.number(v, row)^flip, 1
		}
		run[i] = entry{word, tag<<tagShift | e.low&t.refMask}
	}
}
