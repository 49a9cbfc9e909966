package columnarreader

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
	"github.com/reprise-flow/reprise/internal/vec"
)

// declaredType returns the type that `types` names or, for a column that no file has, the one that its folders suggest.
func (c *column) declaredType(folders *partition.Folders, named vec.Type) vec.Type {
	if slices.ContainsFunc(c.fields, func(field int) bool { return field != absent }) {
		return named
	}
	return folders.Type(c.Name, named)
}

// holds reports whether a file stores a column itself. It implements partition.Table.Holds.
func (t *table) holds(column, file int) bool { return t.columns[column].fields[file] != absent }

// absentExtents returns an extent for each column, in which only those that a file lacks are known.
func (t *table) absentExtents(file int) []vec.Extent {
	extents := make([]vec.Extent, len(t.columns))
	for i := range t.columns {
		if !t.holds(i, file) {
			extents[i] = t.filler.Extent(i, file)
		}
	}
	return extents
}

// foldersMatter reports whether the values that a file's folders give pass the step's statistics predicate.
func (t *table) foldersMatter(file int, env ops.Env) bool {
	return len(t.filler) == 0 || env.StatsPredicates == nil || env.StatsPredicates[0].Passes(t.absentExtents(file))
}
