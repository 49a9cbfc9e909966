package excelfile

import (
	"context"
	"fmt"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/xlsx"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader"
	"github.com/reprise-flow/reprise/internal/vec"
)

// booksAtOnce is how many workbooks are open together.
const booksAtOnce = 4

// table is a bound read_excel.
type table struct {
	files   []source.File
	surveys []*xlsx.Survey
	schema  vec.Schema
	places  [][]textreader.Place
	// declared marks the columns whose values may not fit.
	declared vec.Columns
	// notices has each file's warnings about the columns.
	notices [][]string
}

// add appends a column, and infers its type unless that is known.
func (t *table) add(field vec.Field, places []textreader.Place) (err error) {
	t.declared = append(t.declared, textreader.MayMisfit(field, places))
	columns := make([]*xlsx.Column, len(places))
	for i, p := range places {
		columns[i] = &t.surveys[p.File].Columns[p.Column]
	}
	var mixed bool
	inferred := !field.Type.Known()
	if inferred {
		field.Type, mixed = xlsx.Infer(columns)
	}
	for i, c := range columns {
		file := places[i].File
		if cause := c.Check(); cause != nil && err == nil {
			err = fmt.Errorf("cannot read %s: sheet %q: %w", t.files[file].Name, t.surveys[file].Sheet, cause)
		}
		if c.Failed != "" {
			t.notices[file] = append(t.notices[file], fmt.Sprintf("column %q has errors, such as %s, which are read as null", field.Name, c.Failed))
		}
		if mixed {
			example := ""
			if c.Word != "" {
				example = ", such as " + c.Word
			}
			t.notices[file] = append(t.notices[file], fmt.Sprintf(
				"column %q is text, since it has cells of different kinds%s; name it in `types` to confirm that", field.Name, example))
		} else if inferred && field.Type == vec.Text && c.ValuesAsText() {
			t.notices[file] = append(t.notices[file], fmt.Sprintf(
				"column %q looks like numbers or dates, but its cells are text, and stay so; name it in `types` to convert it, or to confirm that", field.Name))
		}
	}
	t.schema = append(t.schema, field)
	t.places = append(t.places, places)
	return err
}

func (t *table) steps(b *ops.Binder, filler partition.Filler) []ops.Step {
	var rows int64
	for _, s := range t.surveys {
		rows += s.Rows
	}
	b.Properties.Estimate = ops.Exactly(rows)
	return []ops.Step{{
		Outputs:    []ops.Output{{Port: "out", Table: ops.Table{Schema: t.schema, Ordered: true}, Costly: true}},
		MaxWorkers: min(len(t.files), booksAtOnce),
		Fallible:   t.declared,
		Start: func(env ops.Env) ops.Factory {
			return ops.Scan(env, t.schema, len(t.files), func(file int) (ops.Unit, error) {
				u, err := t.open(env, file)
				if err != nil {
					return nil, t.files[file].Blame(env.Context, source.CannotRead, err)
				}
				return filler.Fill(u, file, env.Wanted[0]), nil
			})
		},
	}}
}

func (t *table) open(env ops.Env, file int) (*unit, error) {
	outputs := make([]*xlsx.Output, len(t.schema))
	for i, field := range t.schema {
		if !env.Wanted[0][i] {
			continue
		}
		outputs[i] = &xlsx.Output{Field: field}
		if column := textreader.ColumnIn(t.places[i], file); column >= 0 {
			outputs[i].Number = t.surveys[file].Columns[column].Number
		}
	}
	f := t.files[file]
	handle, err := f.Open(env.Context)
	if err != nil {
		return nil, err
	}
	reader, err := xlsx.NewReader(handle.Stretch(0, f.Size), f.Size, t.surveys[file], outputs, env.BatchRows, env.Space)
	if err != nil {
		handle.Close()
		return nil, err
	}
	return &unit{ctx: env.Context, file: f, handle: handle, reader: reader}, nil
}

// unit reads one workbook.
type unit struct {
	handle source.Handle
	ctx    context.Context
	file   source.File
	reader *xlsx.Reader
}

func (u *unit) Next() (*vec.Batch, error) {
	b, err := u.reader.Next()
	if err != nil {
		return nil, u.file.Blame(u.ctx, source.CannotRead, err)
	}
	for i := 0; b != nil && i < len(b.Faults); i++ {
		b.Faults[i].Err = u.file.Blame(u.ctx, source.CannotRead, b.Faults[i].Err)
	}
	return b, nil
}

func (u *unit) Close() {
	u.reader.Close()
	u.handle.Close()
}
