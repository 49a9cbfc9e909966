package csvfile

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/format/csv"
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Definitions are the package's operator types.
var Definitions = []ops.Definition{Read, Write}

// Read is the operator read_csv.
var Read = ops.Definition{
	Type: "read_csv", Version: 2, Arity: ops.NoInput, Outputs: ops.Out,
	Summary: "Reads CSV files. Each column gets a type that fits all of its cells, and what is malformed or ambiguous is an error.",
	Errands: csvFormat.Errands(),
	New:     func() ops.Settings { return &readSettings{Header: true, Quotes: true} },
}

var csvFormat = textreader.Format[*csv.Survey, *csv.Options]{
	Name: "csv", Version: csv.SurveyVersion, Examine: csv.Examine, Continue: csv.Continue, Join: csv.Join, HasRanges: csv.HasRanges,
}

type readSettings struct {
	Path          ops.Files             `setting:"path,required" doc:"A file, a folder, a glob, a URL or a list of them. Columns are matched by name, and gzip, zstd, bzip2 and a zip of one file are unpacked."`
	Columns       []ops.Column          `setting:"columns" doc:"The columns to give, in order. By default all."`
	Types         []ops.Entry[vec.Type] `setting:"types" doc:"The type of a column, in place of the inferred one. A cell that does not fit fails the run."`
	Formats       []ops.Entry[string]   `setting:"formats" doc:"The strptime pattern of a column of dates or times, such as %d/%m/%Y."`
	Partitions    *bool                 `setting:"partitions" doc:"Whether folders named key=value give columns. By default they do."`
	Filename      *string               `setting:"filename" doc:"A name for a further column, which holds the path of each row's file."`
	Refresh       string                `setting:"refresh,unkeyed" doc:"How long the file from a URL is used without asking the server: always (ask on every run, the default), never, or an age such as 6h."`
	TimeTypes     *bool                 `setting:"time_types" doc:"Whether a column of times of day, such as 10:30:00, is a time. By default it is text."`
	Delimiter     *string               `setting:"delimiter" doc:"One character, or tab. By default whichever of comma, semicolon, tab and bar fits the rows."`
	Header        bool                  `setting:"header" doc:"Whether the first row names the columns. If not, they are column1, column2 and so on."`
	Skip          *int64                `setting:"skip" doc:"The number of lines above the header. By default a title is looked for."`
	Nulls         []ops.Cell            `setting:"nulls" doc:"Texts that are null in every column. By default NA, NULL and the like are null in all but text."`
	Decimal       *string               `setting:"decimal" doc:"The decimal mark: a point or a comma. By default the cells show it."`
	Encoding      string                `setting:"encoding" doc:"The encoding of a file without a byte-order mark, such as windows-1252. By default UTF-8."`
	Quotes        bool                  `setting:"quotes" doc:"Whether double quotes enclose cells. If not, they are ordinary characters."`
	Escape        *string               `setting:"escape" doc:"The character before a quote inside quotes, such as a backslash. By default such a quote is written twice."`
	RowNames      *bool                 `setting:"row_names" doc:"Whether a header with one cell too few lacks the name of the first column. By default only in a file quoted as R writes it."`
	NullPadding   bool                  `setting:"null_padding" doc:"Accepts rows that end early, and makes the missing cells null."`
	Trim          *bool                 `setting:"trim" doc:"Whether spaces and tabs around text that is not in quotes are dropped. By default they are."`
	AllText       bool                  `setting:"all_text,added" doc:"Reads every column that is not in types or formats as text."`
	DuckDBNames   bool                  `setting:"duckdb_names,added" doc:"Numbers the columns that have no name, and the repeats of a name, as DuckDB does: column0, and a_1."`
	KeepEmptyRows *bool                 `setting:"keep_empty_rows" doc:"Reads a row of empty cells as a row of nulls. By default only in a file of one column."`
}

func (s *readSettings) Bind(b *ops.Binder) []ops.Step {
	options, ok := s.options(b)
	if !ok {
		return nil
	}
	return s.bindWith(b, options)
}

func (s *readSettings) bindWith(b *ops.Binder, options *csv.Options) []ops.Step {
	surveyed, ok := csvFormat.Survey(b, s.Path, options)
	if !ok {
		return nil
	}
	surveys := surveyed.Surveys
	names := make([][]string, len(surveys))
	for i, survey := range surveys {
		if i > 0 && slices.Equal(survey.Header, surveys[i-1].Header) && !slices.Contains(survey.Header, "") {
			names[i] = names[i-1]
		} else {
			names[i] = columnNames(survey, s.Header, s.DuckDBNames)
		}
	}
	columns, ok := textreader.Match(b, s.Path, names)
	if !ok {
		return nil
	} else if len(columns.Schema) == 0 {
		b.Errorf(s.Path.Line, "%s is empty, or `skip` passes over all of it, so there are no columns", s.Path.List[0].Name)
		return nil
	}
	s.disclose(b, surveys)
	folders := columns.AddPathColumns(b, s.Path, s.Partitions, s.Filename)
	readings := s.declare(b, columns)
	t := &table{files: s.Path.List, surveys: surveys, options: options}
	picked, _ := b.ColumnsOrAll(columns.Schema, s.Columns, "columns")
	for _, i := range picked {
		if len(columns.Places[i]) == 0 {
			readings[i].Type = folders.Type(readings[i].Name, readings[i].Type)
		}
		b.Check(s.Path.Line, t.add(readings[i], columns.Places[i], b.Warn))
	}
	filler := folders.Bind(b, partition.Table{
		Schema: t.schema, Holds: columns.Holds(picked),
		Parse: func(column int, into *vec.Vector, text []byte) error {
			return readings[picked[column]].AppendText(into, text)
		},
	})
	return surveyed.Steps(b, t.schema, t.declared, filler, t.open, t.describe)
}

// disclose warns of what was skipped or assumed, and revises the key where earlier builds gave other rows.
func (s *readSettings) disclose(b *ops.Binder, surveys []*csv.Survey) {
	_, headerIsSet := b.Lines["header"]
	textreader.Warn(b, s.Path, func(file int) []string {
		notices := surveys[file].Notices()
		if surveys[file].HeaderLikeData && !headerIsSet {
			notices = append(notices, "the header looks like a row of data; set `header` to false if it is one, or else to true")
		}
		return notices
	})
	textreader.Latin1Controls(b, s.Path, func(file int) bool { return surveys[file].Latin1Controls })
	if slices.ContainsFunc(surveys, func(survey *csv.Survey) bool { return survey.EmptyRows.Padded }) {
		b.Revise("a padded row of nulls is kept")
	}
}

// options checks the settings that do not depend on the files.
func (s *readSettings) options(b *ops.Binder) (o *csv.Options, ok bool) {
	o = &csv.Options{
		Literal: !s.Quotes, NoHeader: !s.Header, Skip: s.Skip, Encoding: s.Encoding,
		KeepEmptyRows: s.KeepEmptyRows, NullPadding: s.NullPadding, RowNames: s.RowNames,
		TimeTypes: s.TimeTypes != nil && *s.TimeTypes, KeepSpaces: s.Trim != nil && !*s.Trim,
	}
	ok = true
	for _, null := range s.Nulls {
		o.Nulls = append(o.Nulls, null.Text)
	}
	if s.Delimiter != nil {
		o.Delimiter, ok = bindDelimiter(b, *s.Delimiter)
	}
	if s.Escape != nil {
		var err error
		if o.Escape, err = csv.ParseEscape(*s.Escape); err != nil {
			b.Report(b.Lines["escape"], err)
			ok = false
		} else if o.Escape != 0 && (!s.Quotes || rune(o.Escape) == o.Delimiter) {
			b.Errorf(b.Lines["escape"], "escape works only inside quotes, and must differ from the delimiter")
			ok = false
		}
	}
	if s.Skip != nil && *s.Skip < 0 {
		b.Errorf(b.Lines["skip"], "skip must be 0 or more, not %d", *s.Skip)
		ok = false
	}
	switch {
	case s.Decimal == nil:
	case *s.Decimal == "." || *s.Decimal == ",":
		o.Decimal = (*s.Decimal)[0]
	default:
		b.Errorf(b.Lines["decimal"], `decimal must be "." or ",", not %q`, *s.Decimal)
		ok = false
	}
	if err := textfile.CheckEncoding(s.Encoding); err != nil {
		b.Report(b.Lines["encoding"], err)
		ok = false
	}
	return o, ok
}

func bindDelimiter(b *ops.Binder, text string) (delimiter rune, ok bool) {
	delimiter, err := csv.ParseDelimiter(text)
	b.Check(b.Lines["delimiter"], err)
	return delimiter, err == nil
}

// declare returns what types and formats say of each column.
func (s *readSettings) declare(b *ops.Binder, columns *textreader.Columns) []csv.Reading {
	columns.Declare(b, s.Types)
	readings := make([]csv.Reading, len(columns.Schema))
	for i, field := range columns.Schema {
		readings[i].Field = field
	}
	for _, e := range s.Formats {
		t, err := csv.PatternType(e.Value)
		b.Check(e.Line, err)
		i, ok := columns.Resolve(b, e.Name, e.Line)
		if !ok {
			continue
		}
		c := &readings[i]
		switch {
		case c.Pattern != "":
			b.Errorf(e.Line, "column %q is in formats twice", c.Name)
		case !c.Type.Known():
			c.Type = t
		case !c.Temporal():
			b.Errorf(e.Line, "column %q is %s in types, but only dates and timestamps have a format", c.Name, c.Type)
		}
		c.Pattern = e.Value
	}
	for i := range readings {
		if s.AllText && !readings[i].Type.Known() && len(columns.Places[i]) > 0 {
			readings[i].Type = vec.Text
		}
	}
	return readings
}
