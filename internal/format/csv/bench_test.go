package csv

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/vec"
)

// orders returns about 20 MB of rows in the manner of TPC-H's lineitem.
func orders() []byte {
	r := rand.New(rand.NewPCG(5, 6))
	data := []byte("order,part,line,quantity,price,discount,flag,shipped,received,mode,comment\n")
	for i := range 200_000 {
		data = fmt.Appendf(data, "%d,%d,%d,%d,%.2f,0.0%d,%c,199%d-0%d-1%d,1998-1%d-2%d,%s,\"%s\"\n",
			i, r.IntN(200_000), r.IntN(7), r.IntN(50), r.Float64()*1e5, r.IntN(10), "ANR"[r.IntN(3)], r.IntN(9),
			1+r.IntN(9), r.IntN(9), r.IntN(3), r.IntN(9), []string{"AIR", "TRUCK", "REG AIR"}[r.IntN(3)],
			"final deposits, ironic packages sleep furiously"[r.IntN(30):])
	}
	return data
}

func BenchmarkPasses(b *testing.B) {
	data, o := orders(), &Options{}
	examine := func(b *testing.B) *Survey {
		s, err := Examine(textfile.Source{Reader: bytes.NewReader(data)}, o)
		if err != nil {
			b.Fatal(err)
		}
		return s
	}
	s := examine(b)
	var batches []*vec.Batch
	eachBatch(b, data, s, o, func(batch *vec.Batch) { batches = append(batches, batch) })
	measure := func(name string, pass func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				pass(b)
			}
		})
	}
	measure("examine", func(b *testing.B) { examine(b) })
	measure("read", func(b *testing.B) { eachBatch(b, data, s, o, func(*vec.Batch) {}) })
	var text []byte
	measure("write", func(*testing.B) {
		for _, batch := range batches {
			text = newEncoder(Style{Delimiter: ','}, false).appendRows(text[:0], batch)
		}
	})
}
