package json

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/vec"
)

// events returns about 20 MB of JSON Lines, with a struct and a list in each row.
func events() (data []byte) {
	r := rand.New(rand.NewPCG(5, 6))
	for i := range 120_000 {
		data = fmt.Appendf(data, `{"id":%d,"price":%.2f,"day":"199%d-0%d-1%d","paid":%t,"user":{"id":%d,"name":"customer %d"},`+
			`"tags":["air","truck"],"comment":"%s"}`+"\n", i, r.Float64()*1e5, r.IntN(9), 1+r.IntN(9), r.IntN(9), i%3 == 0,
			r.IntN(200_000), r.IntN(1000), "final deposits, ironic packages sleep furiously"[r.IntN(30):])
	}
	return data
}

func BenchmarkExamine(b *testing.B) {
	data := events()
	for b.SetBytes(int64(len(data))); b.Loop(); {
		examined(b, data)
	}
}

func BenchmarkRead(b *testing.B) {
	data := events()
	s := examined(b, data)
	for b.SetBytes(int64(len(data))); b.Loop(); {
		eachBatch(b, data, s, &Options{}, func(vec.Schema, *vec.Batch) {})
	}
}

func BenchmarkWrite(b *testing.B) {
	data := events()
	var w vec.Writer
	var batches []*vec.Batch
	eachBatch(b, data, examined(b, data), &Options{}, func(schema vec.Schema, batch *vec.Batch) {
		w, _ = NewLinesWriter(io.Discard, schema)
		batches = append(batches, batch)
	})
	for b.SetBytes(int64(len(data))); b.Loop(); {
		for _, batch := range batches {
			_ = w.Write(batch)
		}
	}
}

func examined(b *testing.B, data []byte) *Survey {
	s, err := Examine(textfile.Source{Reader: bytes.NewReader(data)}, &Options{})
	if err != nil {
		b.Fatal(err)
	}
	return s
}
