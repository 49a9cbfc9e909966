// Package parquetfile owns read_parquet: how Parquet's types map to ours, how the columns of several files are
// matched, and how pages become vectors.
//
// Planning needs only each file's outline, which is remembered by content. To run, workers take one row group at a
// time and decode the wanted columns page by page.
//
// A footer that cannot be read and a column that cannot be represented are problems of Bind. A damaged page and a
// value that would have to change fail the run. Every error names the file, also where parquet-go panics.
package parquetfile

import "github.com/reprise-flow/reprise/operator"

// Definitions are the package's operator types.
var Definitions = []operator.Definition{Read}
