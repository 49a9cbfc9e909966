//go:build unix

package warehouse

import (
	"fmt"
	"os"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	pb "github.com/reprise-flow/reprise/proto"
)

// BenchmarkManifest measures the manifest of a result with 1,000 files, for the model in docs/scaling.md.
func BenchmarkManifest(b *testing.B) {
	const files, batchesInEach = 1000, 100
	check := func(_ any, err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	w, err := Open(b.Context(), b.TempDir(), nil)
	check(w, err)
	check(nil, os.MkdirAll(w.Path(someLocation), 0o700))
	var parts []*pb.Part
	for i := range files {
		part := &pb.Part{Name: fmt.Sprintf("part-%03d.arrow", i), Size: 1 << 25, Checksum: 1 << 63}
		for n := range int64(batchesInEach) {
			part.Blocks = append(part.Blocks, &pb.Block{Offset: n << 18, Length: 1 << 18, Rows: 8192, Checksum: 1 << 63, Head: 300, Columns: make([]byte, 40)})
		}
		parts = append(parts, part)
	}
	write := func() { check(w.Commit(someLocation, testkit.AwkwardSchema(), "", parts, false)) }
	write()
	b.Run("write", func(b *testing.B) { testkit.MeasureCPU(b, files*batchesInEach, "batch", write) })
	b.Run("read", func(b *testing.B) {
		testkit.MeasureCPU(b, files*batchesInEach, "batch", func() { check(w.Manifest(someLocation)) })
		m, _ := w.Manifest(someLocation)
		b.ReportMetric(float64(m.length)/(files*batchesInEach), "B/batch")
	})
}
