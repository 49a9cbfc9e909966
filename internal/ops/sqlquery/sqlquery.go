// Package sqlquery declares the sql operator. It has no steps of its own: package workflow puts other operators in its place.
package sqlquery

import "github.com/reprise-flow/reprise/internal/ops"

// SQL gives the rows of a query.
var SQL = ops.Definition{
	Type: "sql", Version: 1, Outputs: ops.Out,
	Summary: "Gives the rows of one SELECT in DuckDB's dialect. A table is an operator, a path in quotes, or a reader called as a function.",
	New:     func() ops.Settings { return &Settings{} },
}

// Settings are those of a sql operator.
type Settings struct {
	Query *ops.Code `setting:"query" doc:"The query."`
	File  *ops.Path `setting:"file" doc:"In place of the query, a file that holds it."`
}

// Bind implements ops.Settings. It is never reached for a query whose tables all have their columns.
func (*Settings) Bind(b *ops.Binder) []ops.Step {
	b.Errorf(0, "the query could not be planned")
	return nil
}
