// Package builtin lists the operator types that come with Reprise.
package builtin

import (
	"slices"

	"github.com/reprise-flow/reprise/operator"
	"github.com/reprise-flow/reprise/operator/aggregate"
	"github.com/reprise-flow/reprise/operator/arrowfile"
	"github.com/reprise-flow/reprise/operator/csvfile"
	"github.com/reprise-flow/reprise/operator/generate"
	"github.com/reprise-flow/reprise/operator/join"
	"github.com/reprise-flow/reprise/operator/jsonfile"
	"github.com/reprise-flow/reprise/operator/loop"
	"github.com/reprise-flow/reprise/operator/order"
	"github.com/reprise-flow/reprise/operator/parquetfile"
	"github.com/reprise-flow/reprise/operator/python"
	"github.com/reprise-flow/reprise/operator/rowwise"
	"github.com/reprise-flow/reprise/operator/window"
)

// Definitions returns the built-in types.
func Definitions() []operator.Definition {
	return slices.Concat(csvfile.Definitions, jsonfile.Definitions, parquetfile.Definitions, arrowfile.Definitions, window.Definitions, []operator.Definition{
		generate.Values, generate.Range,
		rowwise.Filter, rowwise.Derive, rowwise.Select, rowwise.Split, rowwise.Sample, rowwise.Explode, rowwise.Throttle, rowwise.Assert, rowwise.Union,
		join.Join, aggregate.Aggregate, aggregate.Distinct, aggregate.Intersect, aggregate.Except, order.Sort, order.Limit,
		python.Python, loop.Start, loop.End,
	})
}
