package resolve

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/internal/suggest"
)

var unsupportedFunctions = suggest.Unsupported{
	{Names: "read_text read_blob read_json_objects read_avro iceberg_scan delta_scan postgres_scan sqlite_scan mysql_scan", Advice: "read it in a python step"},
	{Names: "glob repeat repeat_row query query_table json_each json_tree sniff_csv parquet_metadata parquet_schema summary"},
}

// function resolves a table function.
func (r *resolver) function(f *syntax.Function, outer *scope) (*relation, []field) {
	name, at := f.Name.Text, f.Name.At
	if _, reads := readers[name]; reads && !f.Ordinality {
		return r.scan(r.read(f, r.wheres[f]), name, at)
	}
	if name != "range" && name != "generate_series" && name != "unnest" {
		known := append(slices.Sorted(maps.Keys(readers)), "range", "generate_series", "unnest")
		if f.Ordinality {
			algebra.Failf(at, "WITH ORDINALITY is supported only for unnest, range and generate_series")
		}
		algebra.Failf(at, "%w", cmp.Or(unsupportedFunctions.Find("table function", name), suggest.Unknown("table function", name, known)))
	}
	var args []*expr.Node
	for _, arg := range f.Args {
		args = append(args, r.plain(arg, outer.inner(nil), name))
	}
	if f.Options != nil {
		algebra.Failf(f.Options[0].Value.At(), "the option %s of %s is not supported", f.Options[0].Alias, name)
	}
	value := r.columns.New()
	fields := []field{{table: name, name: name, column: value}}
	if name != "unnest" && !f.Ordinality {
		return algebra.New(at, series(f.Name, args, value), r.one(at)), fields
	}
	if name != "unnest" {
		args = []*expr.Node{expr.CallOf(name, args...).Placed(at)}
	}
	if len(args) != 1 {
		algebra.Failf(at, "unnest takes one list")
	}
	unnest := &algebra.Unnest{Lists: []assignment{{Column: value, Value: args[0]}}}
	if f.Ordinality {
		unnest.Ordinal = r.columns.New()
		fields = append(fields, field{table: name, name: "ordinality", column: unnest.Ordinal})
	}
	return algebra.New(at, unnest, r.one(at)), fields
}

func series(function syntax.Name, args []*expr.Node, value *column) *algebra.Series {
	s := &algebra.Series{Column: value, Start: expr.IntOf(0), Step: expr.IntOf(1), Inclusive: function.Text == "generate_series"}
	switch len(args) {
	case 1:
		s.Stop = args[0]
	case 2:
		s.Start, s.Stop = args[0], args[1]
	case 3:
		s.Start, s.Stop, s.Step = args[0], args[1], args[2]
	default:
		algebra.Failf(function.At, "wrong number of arguments; write %s([start, ]stop[, step])", function.Text)
	}
	return s
}
