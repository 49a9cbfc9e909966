package parquetfile

import (
	"errors"
	"io"
	"testing"

	"github.com/reprise-flow/reprise/internal/format/parquet"
	"github.com/reprise-flow/reprise/internal/ops/files/columnarreader/columnartest"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestAnIntervalThatWouldChangeIsNotWritten(t *testing.T) {
	for value, want := range map[string]string{"-1 day": "no negative parts", "1194:00:00": "1193 hours", "00:00:00.0005": "ends at milliseconds"} {
		w, err := parquet.NewWriter(io.Discard, vec.Schema{{Name: "took", Type: vec.Interval}}, parquet.DefaultCompression)
		if err != nil {
			t.Fatal(err)
		}
		rows := &vec.Batch{Cols: []*vec.Vector{testkit.Vector(vec.Interval, "1 day", value)}, Rows: 2}
		columnartest.ExpectError(t, errors.Join(w.Write(rows), w.Close()), `column "took"`, value, want)
	}
}
