package csvfile

import (
	"encoding/binary"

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
	// places and readings have, per column, where it is and how it is read in each file that has it.
	places   [][]textreader.Place
	readings [][]csv.Reading
}

// add appends a column. If that is ambiguous, its type is unknown.
func (t *table) add(wanted csv.Reading, places []textreader.Place, warn func(string)) error {
	t.declared = append(t.declared, wanted.Pattern != "" || textreader.MayMisfit(wanted.Field, places))
	t.places = append(t.places, places)
	if len(places) == 0 { // only folders give it
		t.schema = append(t.schema, wanted.Field)
		t.readings = append(t.readings, nil)
		return nil
	}
	sightings := make([]csv.Sighting, len(places))
	for i, p := range places {
		sightings[i] = csv.Sighting{File: t.files[p.File].Name, Survey: t.surveys[p.File], Column: p.Column}
	}
	readings, err := csv.Infer(wanted, sightings, t.options)
	field := vec.Field{Name: wanted.Name}
	if err == nil {
		field = readings[0].Field
	}
	if !wanted.Type.Known() && field.Type == vec.Text {
		if notice := csv.TextNotice(wanted.Name, sightings); notice != "" {
			warn(notice)
		}
	}
	t.schema = append(t.schema, field)
	t.readings = append(t.readings, readings)
	return err
}

// output returns the way to read a column from a file.
func (t *table) output(column, file int) csv.Output {
	i := textreader.FindPlace(t.places[column], file)
	if i < 0 || t.readings[column] == nil {
		return csv.Output{Reading: csv.Reading{Field: t.schema[column]}, Column: -1}
	}
	return csv.Output{Reading: t.readings[column][i], Column: t.places[column][i].Column}
}

func (t *table) open(env ops.Env, text textfile.Chunk, file, _ int) ops.Unit {
	outputs := make([]*csv.Output, len(t.schema))
	for i := range t.schema {
		if env.Wanted[0][i] {
			outputs[i] = new(t.output(i, file))
		}
	}
	return csv.NewReader(text, t.surveys[file], t.options, outputs, env.BatchRows)
}

// describe includes the layout, since rows after a short stretch may have decided that.
func (t *table) describe(description []byte, file int, stretch *csv.Survey) []byte {
	for _, n := range [...]int64{csv.SurveyVersion, stretch.Start, int64(stretch.Delimiter), int64(stretch.Width)} {
		description = binary.AppendVarint(description, n)
	}
	for i, f := range t.schema {
		if out := t.output(i, file); out.Column >= 0 {
			description = out.Describe(ops.DescribeColumn(description, f.Name, out.Column), stretch, out.Column)
		}
	}
	return description
}
