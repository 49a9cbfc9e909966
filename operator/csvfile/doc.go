// Package csvfile owns the operators read_csv and write_csv: their settings, the matching of columns across files,
// and the files themselves. The format is the business of internal/csv.
//
// Binding read_csv reads each file once, unless its survey is remembered, and reports whatever is malformed or
// ambiguous with the file and line. While it runs, only a cell that does not fit a declared type or a file that has
// changed can fail it. If write_csv fails or is cancelled, whatever was at its path stays as it was.
package csvfile

import "github.com/reprise-flow/reprise/operator"

// Definitions are the package's operator types.
var Definitions = []operator.Definition{Read, Write}
