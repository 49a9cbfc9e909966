package csvfile

import (
	"io"

	"github.com/reprise-flow/reprise/internal/csv"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
	"github.com/reprise-flow/reprise/operator/fileout"
)

// Write is the operator write_csv.
var Write = operator.Definition{
	Type: "write_csv", Version: 1, Arity: operator.OneInput,
	New: func() operator.Settings { return &writeSettings{Delimiter: ",", Header: true} },
}

type writeSettings struct {
	Path      operator.Target `setting:"path,required"`
	Delimiter string          `setting:"delimiter"`
	Header    bool            `setting:"header"`
}

func (s *writeSettings) Bind(b *operator.Binder) []operator.Step {
	delimiter, _ := bindDelimiter(b, s.Delimiter)
	names := b.Inputs[0].Schema.Names()
	return fileout.Steps(b, s.Path, fileout.Packed(s.Path, func(w io.Writer) (_ vec.Writer, err error) {
		if s.Header {
			_, err = w.Write(csv.AppendHeader(nil, names, delimiter))
		}
		return vec.NewTextWriter(w, func(dst []byte, b *vec.Batch) []byte { return csv.AppendRows(dst, b, delimiter) }), err
	}))
}
