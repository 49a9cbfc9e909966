// Package builtin lists the operator types that come with Reprise.
package builtin

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/aggregate"
	"github.com/reprise-flow/reprise/internal/ops/databases"
	"github.com/reprise-flow/reprise/internal/ops/files/arrowfile"
	"github.com/reprise-flow/reprise/internal/ops/files/csvfile"
	"github.com/reprise-flow/reprise/internal/ops/files/excelfile"
	"github.com/reprise-flow/reprise/internal/ops/files/jsonfile"
	"github.com/reprise-flow/reprise/internal/ops/files/parquetfile"
	"github.com/reprise-flow/reprise/internal/ops/generate"
	"github.com/reprise-flow/reprise/internal/ops/join"
	"github.com/reprise-flow/reprise/internal/ops/loop"
	"github.com/reprise-flow/reprise/internal/ops/order"
	"github.com/reprise-flow/reprise/internal/ops/python"
	"github.com/reprise-flow/reprise/internal/ops/rowwise"
	"github.com/reprise-flow/reprise/internal/ops/sqlquery"
	"github.com/reprise-flow/reprise/internal/ops/window"
)

// Definitions returns the built-in types.
func Definitions() []ops.Definition {
	return slices.Concat(csvfile.Definitions, jsonfile.Definitions, parquetfile.Definitions, arrowfile.Definitions, window.Definitions, []ops.Definition{
		excelfile.Read, excelfile.Write, databases.Read, databases.Write, generate.Values, generate.Range,
		rowwise.Filter, rowwise.Derive, rowwise.Select, rowwise.Split, rowwise.Sample, rowwise.Explode, rowwise.Throttle, rowwise.Assert, rowwise.Union, rowwise.Unpivot,
		join.Join, aggregate.Aggregate, aggregate.Distinct, aggregate.Intersect, aggregate.Except, aggregate.Pivot, order.Sort, order.Limit,
		sqlquery.SQL, python.Python, loop.Start, loop.End,
	})
}
