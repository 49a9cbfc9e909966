package textreader

import (
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
)

// AddPathColumns appends the columns that only paths give: the one that `filename` names, and those of key=value folders.
func (c *Columns) AddPathColumns(b *ops.Binder, path ops.Files, partitions *bool, filename *string) *partition.Folders {
	folders := partition.Find(b, path, partitions)
	folders.AddFilename(b, c.Schema, filename)
	for _, name := range folders.Match(c.Schema) {
		c.Append(name)
	}
	return folders
}

// Holds returns a function that tells whether a file has one of the picked columns itself, for partition.Table.Holds.
func (c *Columns) Holds(picked []int) func(column, file int) bool {
	return func(column, file int) bool { return ColumnIn(c.Places[picked[column]], file) >= 0 }
}
