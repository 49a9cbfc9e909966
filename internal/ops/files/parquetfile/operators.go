package parquetfile

import (
	"io"

	"github.com/reprise-flow/reprise/internal/format/filetype"
	"github.com/reprise-flow/reprise/internal/format/parquet"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/columnarreader"
	"github.com/reprise-flow/reprise/internal/ops/files/filewriter"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Definitions are the package's operator types.
var Definitions = []ops.Definition{Read, Write}

// Read defines read_parquet.
var Read = ops.Definition{
	Type: "read_parquet", Version: 2, Arity: ops.NoInput, Outputs: ops.Out,
	Summary: "Reads Parquet files.",
	Errands: columnarreader.Errands(parquet.Format),
	New:     func() ops.Settings { return &readSettings{} },
}

type readSettings columnarreader.Settings

func (s *readSettings) Bind(b *ops.Binder) []ops.Step {
	return columnarreader.Bind(parquet.Format, b, columnarreader.Settings(*s))
}

// Write defines write_parquet.
var Write = ops.Definition{
	Type: "write_parquet", Version: 1, Arity: ops.OneInput,
	Summary: "Writes a Parquet file.",
	New:     func() ops.Settings { return &writeSettings{Compression: parquet.DefaultCompression} },
}

type writeSettings struct {
	Path        ops.Target   `setting:"path,required" doc:"The file to write. It appears whole or not at all."`
	PartitionBy []ops.Column `setting:"partition_by" doc:"Columns whose values name folders, as in day=2026-03-08. The path is then a folder, with a file for each partition."`
	Compression string       `setting:"compression" oneof:"snappy,zstd,gzip,brotli,lz4,none" doc:"How the pages are compressed."`
}

func (s *writeSettings) Bind(b *ops.Binder) []ops.Step {
	format := func(w io.Writer, schema vec.Schema) (vec.Writer, error) {
		return parquet.NewWriter(w, schema, s.Compression)
	}
	return filewriter.Partitioning{By: s.PartitionBy, Extension: ".parquet", Format: format}.Steps(b, s.Path, filetype.Parquet)
}
