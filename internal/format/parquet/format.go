package parquet

import "github.com/reprise-flow/reprise/internal/format/columnar"

// Format reads Parquet files.
var Format = columnar.Format{FetchesAhead: true, Key: "parquet outline 6 ", Footer: readFooter, Open: openRowGroup}
