// Package builtin lists the operator types that come with Reprise.
package builtin

import (
	"github.com/reprise-flow/reprise/operator"
	"github.com/reprise-flow/reprise/operator/aggregate"
	"github.com/reprise-flow/reprise/operator/csvfile"
	"github.com/reprise-flow/reprise/operator/generate"
	"github.com/reprise-flow/reprise/operator/join"
	"github.com/reprise-flow/reprise/operator/order"
	"github.com/reprise-flow/reprise/operator/parquetfile"
	"github.com/reprise-flow/reprise/operator/rowwise"
)

// Definitions returns the built-in types.
func Definitions() []operator.Definition {
	return []operator.Definition{
		csvfile.Read, parquetfile.Read, generate.Values, generate.Range,
		rowwise.Filter, rowwise.Derive, rowwise.Select, rowwise.Split, rowwise.Throttle, rowwise.Union,
		join.Join, aggregate.Aggregate, order.Sort, order.Limit,
		csvfile.Write,
	}
}
