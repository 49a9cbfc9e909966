package resolve

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
)

// asInDuckDB has the settings that a reader gets in SQL unless the call has them, by format.
var asInDuckDB = map[string]algebra.Mapping{
	"csv":  {{Name: "time_types", Value: true}, {Name: "trim", Value: false}, {Name: "duckdb_names", Value: true}},
	"json": {{Name: "time_types", Value: true}}, "parquet": {{Name: "time_types", Value: true}}, "arrow": {{Name: "time_types", Value: true}},
}

// read adds the reader that a call stands for, with its algebra.Operator.Where.
func (r *resolver) read(f *syntax.Function, where *expr.Node) algebra.Table {
	if len(f.Args) != 1 {
		algebra.Failf(f.Name.At, "%s takes a path or a list of paths, and then options such as header = true", f.Name.Text)
	}
	format, files := readers[f.Name.Text], Constant(f.Args[0], "a path", r.host.Scope())
	var names []string
	var typed algebra.Mapping
	settings := settingsOf(f.Options, r.host.Scope(), func(name string, value any) bool {
		if mapping, ok := value.(algebra.Mapping); ok && name == "columns" {
			typed = mapping
			return true
		}
		if items, ok := value.([]any); ok && (name == "names" || name == "column_names") {
			for _, item := range items {
				names = append(names, fmt.Sprint(item))
			}
			return true
		}
		return name == "compression" || name == "format" && format == "json"
	})
	for _, usual := range asInDuckDB[format] {
		if !slices.ContainsFunc(settings, func(e algebra.Entry) bool { return e.Name == usual.Name }) {
			settings = append(settings, usual)
		}
	}
	if names != nil || typed != nil {
		where = nil // it speaks of other names than the reader's
	}
	add := func(more ...algebra.Entry) algebra.Table {
		return algebra.Whole(r.lowerer.Add(&algebra.Operator{
			Type: "read_" + format, Settings: slices.Concat(settings, more, algebra.Mapping{{Name: "path", Value: settingOf(files, 0)}}),
			At: f.Name.At, Owner: r.owner, Label: labelOf(files), Where: where,
		}))
	}
	if typed != nil {
		return withColumns(f, typed, filenameOf(settings), add)
	}
	if names != nil && slices.ContainsFunc(settings, func(e algebra.Entry) bool { return e.Name == "types" }) {
		algebra.Failf(f.Name.At, "names beside types is not supported; write columns = {'id': 'INTEGER', …}")
	}
	t := add()
	if len(names) > len(t.Names) {
		algebra.Failf(f.Name.At, "there are %d names for %d columns", len(names), len(t.Names))
	}
	copy(t.Names, names)
	return t
}

// filenameOf returns the name of the column of paths, if the settings ask for one, as a list.
func filenameOf(settings algebra.Mapping) []string {
	if i := slices.IndexFunc(settings, func(e algebra.Entry) bool { return e.Name == "filename" }); i >= 0 {
		return []string{fmt.Sprint(settings[i].Value)}
	}
	return nil
}

// withColumns adds a reader whose option `columns` gives names and types. Those of a CSV file go by their places.
// Any column of paths follows them.
func withColumns(f *syntax.Function, columns algebra.Mapping, filename []string, add func(...algebra.Entry) algebra.Table) algebra.Table {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	names = append(names, filename...)
	if readers[f.Name.Text] != "csv" {
		t := add(algebra.Entry{Name: "columns", Value: names}, algebra.Entry{Name: "types", Value: columns})
		t.Names = names
		return t
	}
	found := add(algebra.Entry{Name: "all_text", Value: true}).Names
	found = slices.DeleteFunc(slices.Clone(found), func(name string) bool { return slices.Contains(filename, name) })
	if len(found) != len(columns) {
		algebra.Failf(f.Name.At, "columns names %d, and the file has %d", len(columns), len(found))
	}
	types := slices.Clone(columns)
	for i, name := range found {
		types[i].Name = name
	}
	t := add(algebra.Entry{Name: "types", Value: types})
	t.Names = names
	return t
}
