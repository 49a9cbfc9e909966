package excelfile

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/csv"
	"github.com/reprise-flow/reprise/internal/format/xlsx"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Read is the operator read_excel.
var Read = ops.Definition{
	Type: "read_excel", Version: 2, Arity: ops.NoInput, Outputs: ops.Out,
	Summary: "Reads a sheet of .xlsx workbooks. Each column gets a type that fits all of its cells, and formulas give their saved values.",
	New:     func() ops.Settings { return &readSettings{} },
}

type readSettings struct {
	Path       ops.Files             `setting:"path,required" doc:"A file, a folder, a glob, a URL or a list of them. Columns are matched by name."`
	Sheet      string                `setting:"sheet" doc:"The name of the sheet. By default the first that is visible."`
	Range      *string               `setting:"range" doc:"The cells of the table with its header, such as B3:F100, B3:F or B3. By default the whole sheet."`
	Skip       *int64                `setting:"skip" doc:"The number of rows above the header. By default a title is looked for, unless range is set."`
	Header     *bool                 `setting:"header" doc:"Whether the first row names the columns, as by default. If not, they are column1, column2 and so on."`
	Columns    []ops.Column          `setting:"columns" doc:"The columns to give, in order. By default all."`
	Types      []ops.Entry[vec.Type] `setting:"types" doc:"The type of a column, in place of the inferred one. A cell that does not fit fails the run."`
	AllText    bool                  `setting:"all_text" doc:"Reads every column that is not in types as text."`
	Filename   *string               `setting:"filename" doc:"A name for a further column, which holds the path of each row's file."`
	Refresh    string                `setting:"refresh,unkeyed" doc:"How long the file from a URL is used without asking the server: always (ask on every run, the default), never, or an age such as 6h."`
	Partitions *bool                 `setting:"partitions" doc:"Whether folders named key=value give columns. By default they do."`
}

func (s *readSettings) Bind(b *ops.Binder) []ops.Step {
	options, ok := s.options(b)
	if !ok {
		return nil
	}
	surveys, err := s.survey(b, options)
	if err != nil {
		b.Check(s.Path.Line, err)
		return nil
	}
	names := make([][]string, len(surveys))
	for i, survey := range surveys {
		for _, c := range survey.Columns {
			names[i] = append(names[i], c.Name)
		}
	}
	columns, ok := textreader.Match(b, s.Path, names)
	if !ok {
		return nil
	} else if len(columns.Schema) == 0 {
		b.Errorf(s.Path.Line, "%s: sheet %q is empty, or `range` or `skip` passes over all of it, so there are no columns",
			s.Path.List[0].Name, surveys[0].Sheet)
		return nil
	}
	folders := columns.AddPathColumns(b, s.Path, s.Partitions, s.Filename)
	columns.Declare(b, s.Types)
	t := &table{files: s.Path.List, surveys: surveys, notices: make([][]string, len(surveys))}
	picked, _ := b.ColumnsOrAll(columns.Schema, s.Columns, "columns")
	for _, i := range picked {
		field := columns.Schema[i]
		if len(columns.Places[i]) == 0 {
			field.Type = folders.Type(field.Name, field.Type)
		} else if s.AllText && !field.Type.Known() {
			field.Type = vec.Text
		}
		b.Check(s.Path.Line, t.add(field, columns.Places[i]))
	}
	textreader.Warn(b, s.Path, func(file int) []string { return slices.Concat(surveys[file].Notices, t.notices[file]) })
	return t.steps(b, folders.Bind(b, partition.Table{
		Schema: t.schema, Holds: columns.Holds(picked),
		Parse: func(_ int, into *vec.Vector, text []byte) error { return into.AppendParsed(text) },
	}))
}

// options checks the settings that do not depend on the files.
func (s *readSettings) options(b *ops.Binder) (o xlsx.Options, ok bool) {
	o = xlsx.Options{Sheet: s.Sheet, Skip: s.Skip, Header: s.Header}
	ok = s.Skip == nil || *s.Skip >= 0
	if !ok {
		b.Errorf(b.Lines["skip"], "skip must be 0 or more, not %d", *s.Skip)
	}
	if s.Range != nil {
		area, err := xlsx.ParseArea(*s.Range)
		b.Check(b.Lines["range"], err)
		o.Range = &area
		ok = ok && err == nil
	}
	return o, ok
}

// survey recalls or examines every file.
func (s *readSettings) survey(b *ops.Binder, options xlsx.Options) ([]*xlsx.Survey, error) {
	settings, err := json.Marshal(options)
	if err != nil {
		return nil, err
	}
	space := b.Stash.Scratch(booksAtOnce)
	defer space.Close()
	turns := make(chan struct{}, booksAtOnce)
	return source.Study[*xlsx.Survey]{
		Kind: fmt.Sprintf("xlsx %d %d %s ", xlsx.SurveyVersion, csv.SurveyVersion, settings), Table: b.TableName(s.Path),
		Sound: func(survey *xlsx.Survey) bool { return survey != nil },
		Find: func(i int, _ source.Memory) (*xlsx.Survey, error) {
			turns <- struct{}{}
			defer func() { <-turns }()
			file := s.Path.List[i]
			return source.Inspect(b.Context, file, source.CannotRead, func(handle source.Handle) (*xlsx.Survey, error) {
				return xlsx.Examine(handle.Stretch(0, file.Size), file.Size, options, space)
			})
		},
	}.Learn(b.Context, b.Memory, s.Path.List)
}
