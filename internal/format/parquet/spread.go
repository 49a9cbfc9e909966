package parquet

import (
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/vec"
)

// spread tells how a field's values lie, from the row groups' statistics and dictionaries.
func (f *footer) spread(field int) (s columnar.Spread) {
	root := f.roots[field]
	if root == nil || root.leaf == nil || root.leaf.typ != f.outline.Fields[field].Type {
		return s
	}
	l := root.leaf
	complete := true
	for _, group := range f.Groups {
		chunk := &group.Columns[l.index].Chunk
		if l.typ.Layout() == vec.LayoutBytes {
			s.Distinct = max(s.Distinct, chunk.fewEntries())
		}
		if l.typ.Layout() != vec.LayoutInts {
			continue
		}
		bounds := f.bounds(l, chunk.Statistics)
		switch {
		case bounds == nil || bounds.Type != l.typ:
			complete = false
		case s.Bounded:
			s.Low = min(s.Low, bounds.Ints[0])
			s.High = max(s.High, bounds.Ints[1])
		default:
			s = columnar.Spread{Low: bounds.Ints[0], High: bounds.Ints[1], Bounded: true}
		}
	}
	s.Certain = s.Bounded && complete
	return s
}

// fewEntries guesses from its size how many texts a chunk's dictionary has. It returns 0 unless each occurs so often that
// other chunks will have the same ones.
func (c *chunkMetadata) fewEntries() int64 {
	const headerBytes, lengthBytes, leastRepeats = 14, 4, 20
	if c.DictionaryAt <= 0 || !c.Statistics.Min.Valid {
		return 0
	}
	entryBytes := lengthBytes + (len(c.Statistics.Min.V)+len(c.Statistics.Max.V))/2
	entries := max(1, (c.DataAt-c.DictionaryAt-headerBytes)/int64(entryBytes))
	if entries > c.Entries/leastRepeats {
		return 0
	}
	return entries
}
