package columnarreader

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Settings are those of read_parquet and read_arrow.
type Settings struct {
	Path       ops.Files             `setting:"path,required" doc:"A file, a folder, a glob, a URL or a list of them. Their columns are matched by name."`
	Columns    []ops.Column          `setting:"columns" doc:"The columns to give, in this order. The default is all of them."`
	Types      []ops.Entry[vec.Type] `setting:"types" doc:"A type for each of some columns, in place of the files' own. Naming a timestamp, time or interval drops digits below a microsecond."`
	Partitions *bool                 `setting:"partitions" doc:"Whether folders named key=value give columns. By default they do."`
	Filename   *string               `setting:"filename" doc:"A name for a further column, which holds the path of each row's file."`
	Refresh    string                `setting:"refresh,unkeyed" doc:"How long the file from a URL is used without asking the server: always (ask on every run, the default), never, or an age such as 6h."`
	TimeTypes  *bool                 `setting:"time_types" doc:"Whether times of day, durations and intervals are time and interval, and not text or seconds. By default only in files that Reprise wrote."`
}

// Bind checks the settings against the files' outlines, and returns the step that reads them in a format.
func Bind(format columnar.Format, b *ops.Binder, s Settings) []ops.Step {
	files, ok := outlineFiles(format, b, s.Path)
	if !ok || !addIndexes(format, b, s, files) {
		return nil
	}
	all := match(files)
	if len(all) == 0 {
		b.Errorf(s.Path.Line, "%s has no columns", s.Path.List[0].Name)
		return nil
	}
	schema := make(vec.Schema, len(all))
	for i, c := range all {
		schema[i].Name = c.Name
	}
	folders := partition.Find(b, s.Path, s.Partitions)
	folders.AddFilename(b, schema, s.Filename)
	for _, name := range folders.Match(schema) {
		all = append(all, newColumn(name, len(files)))
		schema = append(schema, vec.Field{Name: name})
	}
	declared := s.declared(b, schema)
	chosen, ok := b.ColumnsOrAll(schema, s.Columns, "columns")
	if !ok {
		return nil
	}
	var columns []*column
	for n, i := range chosen {
		c := all[i]
		line := s.Path.Line
		if s.Columns != nil {
			line = s.Columns[n].Line
		}
		if declared[i].Value.Known() {
			line = declared[i].Line
		}
		if c.problem == nil {
			c.chooseTimeTypes(files, s.TimeTypes, declared[i].Value)
			c.problem = c.settle(files, c.declaredType(folders, declared[i].Value))
		}
		b.Check(line, c.problem)
		if c.problem == nil {
			schema[i].Type = c.Goal.Type
			schema[i].Singles = c.singles(files, declared[i].Value)
		}
		columns = append(columns, c)
	}
	for _, revision := range revisions(files, columns) {
		b.Revise(revision)
	}
	t := newTable(format, files, columns, schema.Pick(chosen))
	if format.CountRows == nil {
		b.Properties.Estimate = ops.Exactly(t.size())
	}
	b.Properties.Spread = t.spread
	b.Properties.Rereadable = true
	t.filler = folders.Bind(b, partition.Table{Schema: t.schema, Holds: t.holds})
	return []ops.Step{{
		Outputs:    ops.Gives(ops.Table{Schema: t.schema, Ordered: true}),
		MaxWorkers: max(1, len(t.parts)),
		Fallible:   t.fallible(),
		Slices:     t.slices(),
		Start:      t.start,
	}}
}

// declared returns the entries of the setting `types`, by their column's place in the schema.
func (s Settings) declared(b *ops.Binder, schema vec.Schema) map[int]ops.Entry[vec.Type] {
	var names []ops.Column
	for _, entry := range s.Types {
		names = append(names, ops.Column{Name: entry.Name, Line: entry.Line})
	}
	entries := map[int]ops.Entry[vec.Type]{}
	if columns, ok := b.Columns(schema, names); ok {
		for n, c := range columns {
			entries[c] = s.Types[n]
		}
	}
	return entries
}

// revisions returns, each once, the Revision of every field that is read. They become part of the step's key.
func revisions(files []*file, columns []*column) (all []string) {
	for _, c := range columns {
		for n, i := range c.fields {
			if i != absent && files[n].columns[i].Revision != "" {
				all = append(all, files[n].columns[i].Revision)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
