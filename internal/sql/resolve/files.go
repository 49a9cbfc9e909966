package resolve

import (
	"fmt"
	"path"
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/internal/weburl"
)

// This file holds how DuckDB's ways to read and write files become operators and their settings.

// readers gives the format that each function reads.
var readers = map[string]string{
	"read_csv": "csv", "read_csv_auto": "csv", "read_parquet": "parquet", "parquet_scan": "parquet", "read_arrow": "arrow",
	"read_json": "json", "read_json_auto": "json", "read_ndjson": "json", "read_ndjson_auto": "json",
	"read_xlsx": "excel", "read_excel": "excel",
}

var formats = map[string]string{
	".csv": "csv", ".tsv": "csv", ".psv": "csv", ".tab": "csv", ".txt": "csv", ".parquet": "parquet", ".pq": "parquet",
	".json": "json", ".jsonl": "json", ".ndjson": "json", ".arrow": "arrow", ".arrows": "arrow", ".feather": "arrow", ".ipc": "arrow",
	".xlsx": "excel",
}

// formatOf returns the format that a path's ending shows, or "".
func formatOf(file string) string {
	file = strings.ToLower(weburl.Name(file))
	for _, packed := range []string{".gz", ".zst", ".bz2", ".zip"} {
		file = strings.TrimSuffix(file, packed)
	}
	return formats[path.Ext(file)]
}

// stem returns the name that a file has as a table.
func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(weburl.Name(file)), ".")
	return name
}

// labelOf names a reader after its file, if that is plain.
func labelOf(files *vec.Vector) string {
	if name := stem(files.String(0)); !files.Type.Nested() && !strings.ContainsAny(name, "*?[{") {
		return name
	}
	return ""
}

// ReaderOf returns the call that reads a table whose name is a path, or nil if it does not look like one.
func ReaderOf(t *syntax.Named) *syntax.Function {
	format := formatOf(t.Text)
	if format == "" {
		return nil
	}
	return &syntax.Function{Name: syntax.Name{Text: "read_" + format, At: t.At}, Args: []*expr.Node{expr.TextOf(t.Text)}}
}

// Read is a path, glob or URL that is read, and the reader's setting `refresh` or "".
type Read struct{ Path, Refresh string }

// Paths returns what a call reads, as far as that can be told.
func Paths(f *syntax.Function, constants expr.Scope) (paths []Read) {
	if _, reads := readers[f.Name.Text]; !reads || len(f.Args) == 0 {
		return nil
	}
	_ = algebra.Catch(func() { // compiling reports any problem
		value := Constant(f.Args[0], "a path", constants)
		items, isList := settingOf(value, 0).([]any)
		if !isList {
			items = []any{value.String(0)}
		}
		refresh := ""
		for _, option := range f.Options {
			if option.Alias == "refresh" {
				refresh = optionValue(option, constants).String(0)
			}
		}
		for _, item := range items {
			paths = append(paths, Read{fmt.Sprint(item), refresh})
		}
	})
	return paths
}

// settingOf returns a value as a setting takes it.
func settingOf(v *vec.Vector, row int) any {
	switch {
	case v.IsNull(row):
	case v.Type.Kind == vec.KindList:
		items := []any{}
		for at := v.Offsets[row]; at < v.Offsets[row+1]; at++ {
			items = append(items, settingOf(v.Children[0], at))
		}
		return items
	case v.Type.Kind == vec.KindStruct:
		var entries algebra.Mapping
		for i, f := range v.Type.Fields() {
			entries = append(entries, algebra.Entry{Name: f.Name, Value: settingOf(v.Children[i], row)})
		}
		return entries
	}
	return v.String(row)
}

// respelled has the setting for each of DuckDB's options that has another name.
var respelled = map[string]string{
	"delim": "delimiter", "sep": "delimiter", "nullstr": "nulls", "dtypes": "types", "column_types": "types",
	"hive_partitioning": "partitions", "decimal_separator": "decimal", "codec": "compression", "all_varchar": "all_text", "column_names": "names",
}

// implied has the options that ask for what happens anyway, if they have one of some values. An empty list takes any.
var implied = map[string][]string{
	"auto_detect": {"true"}, "union_by_name": nil, "sample_size": nil, "parallel": nil, "max_line_size": nil,
	"maximum_object_size": nil, "row_group_size": nil, "quote": {`"`}, "escape": {`"`}, "strict_mode": {"true"}, "allow_quoted_nulls": {"false"},
	"ignore_errors": {"false"}, "filename": {"false"}, "overwrite": nil, "overwrite_or_ignore": nil,
}

// unsupportedOptions have advice that is better than a list of the operator's settings.
var unsupportedOptions = map[string]string{
	"ignore_errors": "no row is dropped in silence; read the column as text with types, and use try_cast",
	"null":          "write coalesce(x::text, 'NA') for each column", "force_quote": "a cell is in quotes wherever a reader needs that",
	"strict_mode": "a malformed row is an error; null_padding and escape accept some",
	"dateformat":  "use formats = {'column': '%d/%m/%Y'} to read, and strftime to write", "timestampformat": "use formats = {'column': '%d/%m/%Y %H:%M'}",
	"quote": "only double quotes enclose cells; quotes = false turns them off",
}

// optionValue evaluates an option, in which a name is text.
func optionValue(option syntax.Item, constants expr.Scope) *vec.Vector {
	return Constant(option.Value.Rewrite(func(n *expr.Node) *expr.Node {
		if n.Column() == "" {
			return nil
		}
		return expr.TextOf(n.Column()).Placed(n.At())
	}), "the option "+option.Alias, constants)
}

func settingsOf(options []syntax.Item, constants expr.Scope, skip func(name string, value any) bool) (settings algebra.Mapping) {
	for _, option := range options {
		name := option.Alias
		if _, isStar := option.Value.Extension().(*syntax.Star); isStar {
			option.Value = expr.TextOf("*").Placed(option.Value.At())
		}
		value := settingOf(optionValue(option, constants), 0)
		if values, ok := implied[name]; ok && (values == nil || value == any(values[0])) || skip(name, value) {
			continue
		}
		if advice, ok := unsupportedOptions[name]; ok {
			algebra.Failf(option.Value.At(), "the option %s is not supported; %s", name, advice)
		}
		if other, ok := respelled[name]; ok {
			name = other
		}
		if name == "filename" && value == any("true") {
			value = name
		}
		if value == any(`\t`) {
			value = "\t"
		}
		settings = append(settings, algebra.Entry{Name: name, Value: value})
	}
	return settings
}

// Writer returns the type and the settings of the operator that a COPY stands for, and the path that it writes.
func Writer(c syntax.Command, constants expr.Scope) (kind string, settings algebra.Mapping, file string) {
	file = Constant(c.Value, "the path", constants).String(0)
	format := formatOf(file)
	for _, option := range c.Options {
		if option.Alias == "format" {
			format = strings.ToLower(optionValue(option, constants).String(0))
		}
	}
	switch {
	case format == "":
		format = "csv"
	case format == "xlsx" || format == "excel":
		format = "excel"
	case formats["."+format] != format:
		algebra.Failf(c.At, "the format %s is not supported; COPY writes csv, json, parquet, arrow and xlsx", format)
	}
	isArray := false
	settings = settingsOf(c.Options, constants, func(name string, value any) bool {
		isArray = isArray || name == "array"
		return name == "format" || format == "excel" && name == "header" && (value == any("true") || value == any("1"))
	})
	for i, e := range settings {
		if e.Name == "compression" {
			settings[i].Value = strings.NewReplacer("uncompressed", "none", "lz4_raw", "lz4").Replace(strings.ToLower(fmt.Sprint(e.Value)))
		}
	}
	if format == "json" && !isArray { // whatever the file's name
		settings = append(settings, algebra.Entry{Name: "array", Value: false})
	}
	return "write_" + format, append(settings, algebra.Entry{Name: "path", Value: file}), file
}
