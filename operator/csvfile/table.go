package csvfile

import (
	"cmp"
	"context"

	"github.com/reprise-flow/reprise/internal/csv"
	"github.com/reprise-flow/reprise/internal/source"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// table is a bound read_csv.
type table struct {
	files   []file
	options *csv.Options
	schema  vec.Schema
	// outputs has, per column, the way to read it from each file that has it.
	outputs []map[int]*csv.Output
}

// add appends a column. If that is ambiguous, its type is unknown.
func (t *table) add(c *column) error {
	readings, err := csv.Infer(c.Reading, c.sightings, t.options)
	field, outputs := vec.Field{Name: c.Name}, map[int]*csv.Output{}
	for i, reading := range readings {
		field, outputs[c.files[i]] = reading.Field, &csv.Output{Reading: reading, Column: c.sightings[i].Column}
	}
	t.schema, t.outputs = append(t.schema, field), append(t.outputs, outputs)
	return err
}

func (t *table) step() operator.Step {
	type place struct{ file, part int }
	var units []place
	for i, f := range t.files {
		for part := range f.survey.Parts {
			units = append(units, place{i, part})
		}
	}
	return operator.Step{
		Outputs:    []operator.Output{{Port: "out", Table: operator.Table{Schema: t.schema, Ordered: true}, Dear: true}},
		MaxWorkers: max(1, len(units)),
		Start: func(env operator.Env) operator.Factory {
			return operator.Scan(env, t.schema, len(units), func(i int) (operator.Unit, error) {
				return t.open(env, units[i].file, units[i].part)
			})
		},
	}
}

func (t *table) open(env operator.Env, index, part int) (operator.Unit, error) {
	outputs := make([]*csv.Output, len(t.schema))
	for i, field := range t.schema {
		if !env.Wanted[0][i] {
			continue
		}
		if outputs[i] = t.outputs[i][index]; outputs[i] == nil {
			outputs[i] = &csv.Output{Reading: csv.Reading{Field: field}, Column: -1}
		}
	}
	f := &t.files[index]
	opened, err := f.Open(context.Background())
	if err != nil {
		return nil, f.blame(context.Background(), err)
	}
	p := f.survey.Parts[part]
	text := opened.Stretch(p.Offset, cmp.Or(int64(p.Size), f.Size)) // A part without a size is the whole file.
	reader, err := csv.NewReader(text, f.survey, p, t.options, outputs, env.BatchRows)
	if err != nil {
		opened.Close()
		return nil, f.blame(context.Background(), err)
	}
	return &unit{file: f, opened: opened, reader: reader}, nil
}

// unit reads one part of a file.
type unit struct {
	file   *file
	opened source.Handle
	reader *csv.Reader
}

func (u *unit) Next() (*vec.Batch, error) {
	b, err := u.reader.Next()
	if err != nil {
		return nil, u.file.blame(context.Background(), err)
	}
	return b, nil
}

func (u *unit) Close() {
	u.reader.Close()
	u.opened.Close()
}
