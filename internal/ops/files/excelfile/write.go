package excelfile

import (
	"io"

	"github.com/reprise-flow/reprise/internal/format/filetype"
	"github.com/reprise-flow/reprise/internal/format/xlsx"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/filewriter"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Write is the operator write_excel.
var Write = ops.Definition{
	Type: "write_excel", Version: 1, Arity: ops.OneInput,
	Summary: "Writes the rows in order to a workbook of one sheet, which appears whole or not at all. Cells have real types, and text stays text.",
	New:     func() ops.Settings { return &writeSettings{Sheet: "Sheet1"} },
}

type writeSettings struct {
	Path  ops.Target `setting:"path,required" doc:"The .xlsx file. One that exists is replaced, with all of its sheets."`
	Sheet string     `setting:"sheet" doc:"The name of the sheet."`
}

func (s *writeSettings) Bind(b *ops.Binder) []ops.Step {
	schema := b.Inputs[0].Schema
	b.Check(b.Lines["sheet"], xlsx.CheckSheetName(s.Sheet))
	b.Check(s.Path.Line, xlsx.CheckWidth(len(schema)))
	return filewriter.Steps(b, s.Path, filetype.Excel, func(w io.Writer) (vec.Writer, error) {
		return xlsx.NewWriter(w, schema, s.Sheet)
	})
}
