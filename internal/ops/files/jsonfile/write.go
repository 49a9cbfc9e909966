package jsonfile

import (
	"io"

	"github.com/reprise-flow/reprise/internal/format/filetype"
	"github.com/reprise-flow/reprise/internal/format/json"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/filewriter"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Write is the operator write_json.
var Write = ops.Definition{
	Type: "write_json", Version: 1, Arity: ops.OneInput,
	Summary: "Writes the rows in order as JSON objects, to a file that appears whole or not at all.",
	New:     func() ops.Settings { return &writeSettings{} },
}

type writeSettings struct {
	Path        ops.Target   `setting:"path,required" doc:"The file. A name that ends in .gz or .zst is compressed."`
	PartitionBy []ops.Column `setting:"partition_by" doc:"Columns whose values name folders, as in day=2026-03-08. The path is then a folder, with a file for each partition."`
	Array       *bool        `setting:"array" doc:"Whether to write one array, in place of JSON Lines. By default only if the name ends in .json, before any .gz or .zst."`
}

func (s *writeSettings) Bind(b *ops.Binder) []ops.Step {
	begin := json.NewLinesWriter
	if s.Array != nil && *s.Array || s.Array == nil && filetype.Extension(s.Path.Path) == ".json" {
		begin = json.NewArrayWriter
	}
	format := func(w io.Writer, schema vec.Schema) (vec.Writer, error) { return begin(w, schema) }
	return filewriter.Partitioning{By: s.PartitionBy, Extension: ".json", Format: format}.Steps(b, s.Path, filetype.JSON)
}
