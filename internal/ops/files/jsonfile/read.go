package jsonfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/format/filetype"
	"github.com/reprise-flow/reprise/internal/format/json"
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Definitions are the package's operator types.
var Definitions = []ops.Definition{Read, Write}

// Read is the operator read_json.
var Read = ops.Definition{
	Type: "read_json", Version: 1, Arity: ops.NoInput, Outputs: ops.Out,
	Summary: "Reads JSON Lines, or an array of objects. Each column gets a type that holds all of its values, or else keeps their JSON text.",
	Errands: jsonFormat.Errands(),
	New:     func() ops.Settings { return &readSettings{DuplicateKeys: "error"} },
}

var jsonFormat = textreader.Format[*json.Survey, *json.Options]{
	Name: "json", Version: json.SurveyVersion, Examine: json.Examine, Continue: json.Continue, Join: json.Join, HasRanges: json.HasRanges,
}

type readSettings struct {
	Path              ops.Files             `setting:"path,required" doc:"A file, a folder, a glob, a URL or a list of them. Columns are matched by name, and gzip, zstd, bzip2 and a zip of one file are unpacked."`
	Columns           []ops.Column          `setting:"columns" doc:"The columns to give, in order. By default all."`
	Types             []ops.Entry[vec.Type] `setting:"types" doc:"The type of a column, in place of the inferred one. A value that does not fit fails the run."`
	Partitions        *bool                 `setting:"partitions" doc:"Whether folders named key=value give columns. By default they do."`
	Filename          *string               `setting:"filename" doc:"A name for a further column, which holds the path of each row's file."`
	Refresh           string                `setting:"refresh,unkeyed" doc:"How long the file from a URL is used without asking the server: always (ask on every run, the default), never, or an age such as 6h."`
	TimeTypes         *bool                 `setting:"time_types" doc:"Whether strings that are times of day, such as 10:30:00, give a time. By default they are text."`
	Encoding          string                `setting:"encoding" doc:"The encoding of a file without a byte-order mark, such as windows-1252. By default UTF-8."`
	Rows              []string              `setting:"rows" doc:"The key of the array of rows in an object that wraps it, or a list of the keys that lead there. An empty list says that nothing wraps the rows."`
	Raw               bool                  `setting:"raw" doc:"Gives each row whole, as JSON text in the one column json. A row may then be any value."`
	DuplicateKeys     string                `setting:"duplicate_keys" oneof:"error,last" doc:"Whether an object that has a key twice is an error, or keeps the last value."`
	ReplaceSurrogates bool                  `setting:"replace_surrogates" doc:"Reads half of a surrogate pair, which is no character, as U+FFFD."`
	SkipCutOff        bool                  `setting:"skip_cut_off" doc:"Accepts a file that ends too soon, and leaves out the row that it ends in."`

	// PartSize lets tests cut small files.
	PartSize int `setting:"-"`
}

func (s *readSettings) Bind(b *ops.Binder) []ops.Step {
	if err := textfile.CheckEncoding(s.Encoding); err != nil {
		b.Report(b.Lines["encoding"], err)
		return nil
	}
	options := &json.Options{
		Rows: s.Rows, Encoding: s.Encoding, Raw: s.Raw, SkipCutOff: s.SkipCutOff, ReplaceSurrogates: s.ReplaceSurrogates,
		PartSize: s.PartSize, TimeTypes: s.TimeTypes != nil && *s.TimeTypes,
	}
	surveyed, ok := jsonFormat.Survey(b, s.Path, options)
	if !ok || !s.unwrapped(b, surveyed.Surveys) {
		return nil
	}
	surveys := surveyed.Surveys
	names := make([][]string, len(surveys))
	for i, survey := range surveys {
		names[i] = columnNames(survey)
	}
	columns, ok := textreader.Match(b, s.Path, names)
	if !ok {
		return nil
	}
	if len(columns.Schema) == 0 {
		for _, e := range s.Types {
			columns.Append(e.Name)
		}
	}
	folders := columns.AddPathColumns(b, s.Path, s.Partitions, s.Filename)
	columns.Declare(b, s.Types)
	if len(columns.Schema) == 0 {
		b.Errorf(s.Path.Line, "%s has no keys, so there are no columns; name them in `types`", s.Path.List[0].Name)
		return nil
	}
	s.disclose(b, surveys)
	t := &table{files: s.Path.List, surveys: surveys, options: options, lastWins: s.DuplicateKeys == "last"}
	picked, _ := b.ColumnsOrAll(columns.Schema, s.Columns, "columns")
	for _, i := range picked {
		field := columns.Schema[i]
		if len(columns.Places[i]) == 0 {
			field.Type = folders.Type(field.Name, field.Type)
		}
		b.Check(s.Path.Line, t.add(field, columns.Places[i], b.Warn))
	}
	filler := folders.Bind(b, partition.Table{Schema: t.schema, Holds: columns.Holds(picked)})
	return surveyed.Steps(b, t.schema, t.declared, filler, t.open, t.describe)
}

// disclose warns of what was skipped or may be misread.
func (s *readSettings) disclose(b *ops.Binder, surveys []*json.Survey) {
	textreader.Warn(b, s.Path, func(file int) []string {
		if line := surveys[file].CutOff; line > 0 {
			return []string{fmt.Sprintf("the JSON is cut off; skipped any unfinished row from line %d on", line)}
		}
		return nil
	})
	textreader.Latin1Controls(b, s.Path, func(file int) bool { return surveys[file].Latin1Controls })
}

// unwrapped reports whether it is clear where the rows are, and reports a problem if not. It is unclear if every file is
// a single object and one of them holds an array of objects, since either could be the rows. A name that ends in .jsonl
// or .ndjson settles it. So a file's name can turn an error into rows, but never changes the rows.
func (s *readSettings) unwrapped(b *ops.Binder, surveys []*json.Survey) bool {
	if s.Rows != nil || slices.ContainsFunc(surveys, func(s *json.Survey) bool { return s.Listed || s.Shape.Objects > 1 }) {
		return true
	}
	for i, f := range s.Path.List {
		keys := surveys[i].Wrapped()
		extension := filetype.Extension(f.Name)
		if keys == nil || extension == ".jsonl" || extension == ".ndjson" {
			continue
		}
		for i, key := range keys {
			keys[i] = strconv.Quote(key)
		}
		b.Errorf(s.Path.Line, "%s, line 1: the file is one object with an array of objects in it; set `rows: [%s]` to read those, "+
			"or `rows: []` to read the object as one row", f.Name, strings.Join(keys, ", "))
		return false
	}
	return true
}

// columnNames gives the empty key a name that no other has.
func columnNames(s *json.Survey) []string {
	names := make([]string, len(s.Shape.Fields))
	for i, f := range s.Shape.Fields {
		names[i] = f.Key
	}
	if i := slices.Index(names, ""); i >= 0 {
		name := "unnamed"
		for slices.Contains(names, name) {
			name += "_"
		}
		names[i] = name
	}
	return names
}
