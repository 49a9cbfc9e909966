package jsonfile

import (
	"encoding/binary"
	"fmt"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/json"
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader"
	"github.com/reprise-flow/reprise/internal/vec"
)

// table is a bound read_json.
type table struct {
	files    []source.File
	surveys  []*json.Survey
	options  *json.Options
	lastWins bool

	schema   vec.Schema
	readings []*json.Reading
	places   [][]textreader.Place
	// declared marks the columns whose values may not fit.
	declared vec.Columns
}

// add appends a column.
func (t *table) add(wanted vec.Field, places []textreader.Place, warn func(string)) error {
	sightings := make([]json.Sighting, len(places))
	for i, p := range places {
		sightings[i] = json.Sighting{File: t.files[p.File].Name, Shape: t.surveys[p.File].Shape.Fields[p.Column]}
	}
	reading, err := json.Infer(wanted, sightings, t.lastWins)
	if reading.Mixed {
		warn(fmt.Sprintf("column %q mixes strings with other values, so it holds JSON text, in which strings keep their quotes; "+
			"make it text in `types` to drop those", wanted.Name))
	}
	t.schema = append(t.schema, reading.Field)
	t.declared = append(t.declared, textreader.MayMisfit(wanted, places))
	t.readings = append(t.readings, reading)
	t.places = append(t.places, places)
	return err
}

func (t *table) open(env ops.Env, text textfile.Chunk, file, part int) ops.Unit {
	outputs := make([]json.Output, len(t.schema))
	for i, reading := range t.readings {
		if env.Wanted[0][i] {
			outputs[i] = json.Output{Reading: reading, Column: textreader.ColumnIn(t.places[i], file)}
		}
	}
	return json.NewReader(text, t.surveys[file], part, t.options, outputs, env.BatchRows)
}

// describe names each column by its place among the stretch's own keys, which later stretches cannot change.
func (t *table) describe(description []byte, file int, stretch *json.Survey) []byte {
	description = binary.AppendVarint(description, json.SurveyVersion)
	whole := t.surveys[file]
	var own map[string]int
	if stretch != whole {
		own = make(map[string]int, len(stretch.Shape.Fields))
		for place, field := range stretch.Shape.Fields {
			own[field.Key] = place + 1
		}
	}
	for i, reading := range t.readings {
		place := textreader.ColumnIn(t.places[i], file)
		if place >= 0 && own != nil {
			place = own[whole.Shape.Fields[place].Key] - 1
		}
		if place >= 0 {
			description = reading.Describe(ops.DescribeColumn(description, t.schema[i].Name, place), stretch.Shape.Fields[place])
		}
	}
	return description
}
