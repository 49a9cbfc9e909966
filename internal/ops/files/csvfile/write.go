package csvfile

import (
	"cmp"
	"io"

	"github.com/reprise-flow/reprise/internal/format/csv"
	"github.com/reprise-flow/reprise/internal/format/filetype"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/filewriter"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Write is the operator write_csv.
var Write = ops.Definition{
	Type: "write_csv", Version: 1, Arity: ops.OneInput,
	Summary: "Writes the rows in order to a CSV file, which appears whole or not at all. Null is an empty cell.",
	New:     func() ops.Settings { return &writeSettings{Header: true} },
}

type writeSettings struct {
	Path        ops.Target   `setting:"path,required" doc:"The file. A name that ends in .gz or .zst is compressed."`
	PartitionBy []ops.Column `setting:"partition_by" doc:"Columns whose values name folders, as in day=2026-03-08. The path is then a folder, with a file for each partition."`
	Delimiter   *string      `setting:"delimiter" doc:"One character, or tab. By default a comma, but a tab if the name ends in .tsv or .tab, and a bar for .psv."`
	Header      bool         `setting:"header" doc:"Whether the first line names the columns."`
	Spreadsheet bool         `setting:"spreadsheet" doc:"Marks the file as meant for a spreadsheet: it gets a byte-order mark, and text that begins like a formula gets an apostrophe."`
}

// impliedDelimiters holds the extensions that stand for another delimiter than the comma.
var impliedDelimiters = map[string]rune{".tsv": '\t', ".tab": '\t', ".psv": '|'}

func (s *writeSettings) Bind(b *ops.Binder) []ops.Step {
	delimiter := cmp.Or(impliedDelimiters[filetype.Extension(s.Path.Path)], ',')
	if s.Delimiter != nil {
		delimiter, _ = bindDelimiter(b, *s.Delimiter)
	}
	style := csv.Style{Delimiter: delimiter, NoHeader: !s.Header, Spreadsheet: s.Spreadsheet, MarkNullRows: true}
	format := func(w io.Writer, schema vec.Schema) (vec.Writer, error) { return csv.NewWriter(w, schema, style) }
	return filewriter.Partitioning{By: s.PartitionBy, Extension: ".csv", Format: format}.Steps(b, s.Path, filetype.CSV)
}
