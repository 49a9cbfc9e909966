package columnarreader

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a reader finds the row whose value does not fit its column's type. A format converts whole pages
// and dictionaries, and cannot tell. So where a limit below may not need that row, the format gives the file's own type,
// and the reader converts.

// fallible marks the columns whose type may not hold some file's values.
func (t *table) fallible() vec.Columns {
	fallible := t.schema.None()
	for i, c := range t.columns {
		for n, field := range c.fields {
			if field != absent && c.problem == nil && lossless.CanFail(t.files[n].columns[field].Type, c.Goal.Type) {
				fallible[i] = true
			}
		}
	}
	return fallible
}

// asRead returns the column that the format is to give for one of the table's.
func (p *partScan) asRead(column, field int) *columnar.Column {
	c := &p.table.columns[column].Column
	own := p.file.columns[field].Type
	if own.Nested() || !lossless.CanFail(own, c.Goal.Type) || !p.env.Defers(column) {
		return c
	}
	p.unconverted = append(p.unconverted, column)
	return &columnar.Column{Name: c.Name, Goal: lossless.Goal{Type: own, Cuts: c.Goal.Cuts}}
}

// convert takes the columns that were read in the file's own type to the table's.
func (p *partScan) convert(b *vec.Batch) {
	for _, column := range p.unconverted {
		c := p.table.columns[column]
		var values *vec.Vector
		good, err := ops.UpToFailure(b, func(rows *vec.Batch) (err error) {
			values, err = c.Convert(rows.Cols[column], c.Goal.Type)
			return err
		})
		b.Cols[column] = values
		if err != nil {
			b.FailColumn(column, good, p.blame(fmt.Errorf("column %q: %w", c.Name, err)))
		}
	}
}
