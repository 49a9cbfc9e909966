package arrowfile

import (
	"io"

	"github.com/reprise-flow/reprise/internal/format/arrow"
	"github.com/reprise-flow/reprise/internal/format/filetype"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/columnarreader"
	"github.com/reprise-flow/reprise/internal/ops/files/filewriter"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Definitions are the package's operator types.
var Definitions = []ops.Definition{Read, Write}

// Read defines read_arrow.
var Read = ops.Definition{
	Type: "read_arrow", Version: 1, Arity: ops.NoInput, Outputs: ops.Out,
	Summary: "Reads Arrow IPC files and streams, and Feather files.",
	Errands: columnarreader.Errands(arrow.Format),
	New:     func() ops.Settings { return &readSettings{} },
}

type readSettings columnarreader.Settings

func (s *readSettings) Bind(b *ops.Binder) []ops.Step {
	return columnarreader.Bind(arrow.Format, b, columnarreader.Settings(*s))
}

// Write defines write_arrow.
var Write = ops.Definition{
	Type: "write_arrow", Version: 1, Arity: ops.OneInput,
	Summary: "Writes an Arrow IPC file, which is also a Feather file.",
	New:     func() ops.Settings { return &writeSettings{} },
}

type writeSettings struct {
	Path ops.Target `setting:"path,required" doc:"The file to write. It appears whole or not at all."`
}

func (s *writeSettings) Bind(b *ops.Binder) []ops.Step {
	schema := b.Inputs[0].Schema
	return filewriter.Steps(b, s.Path, filetype.Arrow, func(w io.Writer) (vec.Writer, error) { return arrow.NewWriter(w, schema) })
}
