package columnarreader

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

// chooseTimeTypes decides, for each file, whether the column's times of day, durations and intervals are read as time and interval.
// Workflows that were written before those types existed expect text and seconds from other programs' files, so there the types
// must be asked for.
func (c *column) chooseTimeTypes(files []*file, setting *bool, declared vec.Type) {
	for n, i := range c.fields {
		f := files[n]
		if i == absent || !f.columns[i].TimeTyped.Known() {
			continue
		}
		typed := f.Ours
		if declared.Known() {
			typed = lossless.HasTimeTypes(declared) && lossless.Converts(f.columns[i].TimeTyped, declared)
		} else if setting != nil {
			typed = *setting
		}
		if typed {
			f.columns = slices.Clone(f.columns) // the outline is shared
			f.columns[i].Type = f.columns[i].TimeTyped
			f.columns[i].Revision += "time types"
		}
	}
}
