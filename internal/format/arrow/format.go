package arrow

import "github.com/reprise-flow/reprise/internal/format/columnar"

// Format reads Arrow IPC files and streams.
var Format = columnar.Format{Key: "arrow outline 3 ", Footer: readLayout, CountRows: countRows, Open: openRun}
