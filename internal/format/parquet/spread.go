package parquet

import (
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/vec"
)

// sampledGroups is about how many row groups tell how a column's values lie.
const sampledGroups = 16

// spread estimates how a field's values lie, from some row groups' statistics and dictionaries.
func (f *footer) spread(field int) (s columnar.Spread) {
	root := f.roots[field]
	if root == nil || root.leaf == nil || root.leaf.typ != f.outline.Fields[field].Type {
		return s
	}
	l := root.leaf
	for g, group := range f.Groups {
		if g%(1+len(f.Groups)/sampledGroups) != 0 && g != len(f.Groups)-1 {
			continue
		}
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
		case s.Bounded:
			s.Low = min(s.Low, bounds.Ints[0])
			s.High = max(s.High, bounds.Ints[1])
		default:
			s = columnar.Spread{Low: bounds.Ints[0], High: bounds.Ints[1], Bounded: true}
		}
	}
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
