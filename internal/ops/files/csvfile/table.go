package csvfile

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/csv"
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader"
	"github.com/reprise-flow/reprise/internal/vec"
)

// table is a bound read_csv.
type table struct {
	files   []source.File
	surveys []*csv.Survey
	options *csv.Options
	schema  vec.Schema
	// declared marks the columns whose values may not fit.
	declared vec.Columns
	// outputs has, per column, the way to read it from each file that has it.
	outputs []map[int]*csv.Output
}

// add appends a column. If that is ambiguous, its type is unknown.
func (t *table) add(wanted csv.Reading, places []textreader.Place, warn func(string)) error {
	t.declared = append(t.declared, wanted.Pattern != "" || textreader.MayMisfit(wanted.Field, places))
	if len(places) == 0 { // only folders give it
		t.schema = append(t.schema, wanted.Field)
		t.outputs = append(t.outputs, nil)
		return nil
	}
	sightings := make([]csv.Sighting, len(places))
	for i, p := range places {
		sightings[i] = csv.Sighting{File: t.files[p.File].Name, Survey: t.surveys[p.File], Column: p.Column}
	}
	readings, err := csv.Infer(wanted, sightings, t.options)
	field := vec.Field{Name: wanted.Name}
	outputs := map[int]*csv.Output{}
	for i, reading := range readings {
		field = reading.Field
		outputs[places[i].File] = &csv.Output{Reading: reading, Column: places[i].Column}
	}
	if !wanted.Type.Known() && field.Type == vec.Text {
		if notice := csv.TextNotice(wanted.Name, sightings); notice != "" {
			warn(notice)
		}
	}
	t.schema = append(t.schema, field)
	t.outputs = append(t.outputs, outputs)
	return err
}

func (t *table) open(env ops.Env, text textfile.Chunk, file, _ int) ops.Unit {
	outputs := make([]*csv.Output, len(t.schema))
	for i, field := range t.schema {
		if !env.Wanted[0][i] {
			continue
		}
		outputs[i] = t.outputs[i][file]
		if outputs[i] == nil {
			outputs[i] = &csv.Output{Reading: csv.Reading{Field: field}, Column: -1}
		}
	}
	return csv.NewReader(text, t.surveys[file], t.options, outputs, env.BatchRows)
}

func (t *table) describe(description []byte, file int) []byte {
	for _, outputs := range t.outputs {
		description = fmt.Appendf(description, "\n%#v", outputs[file])
	}
	return description
}
