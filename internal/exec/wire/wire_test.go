package wire_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/exec/wire"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestBatchesComeBackWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var e wire.Encoder
	var sent []*vec.Batch
	var encoded []byte
	for _, rows := range []int{0, 1, 7, 8, 9, 500, 3000} {
		whole := testkit.AwkwardBatch(random, rows+3)
		for i, b := range []*vec.Batch{whole.Slice(2, rows+2), whole.Gather(make([]int32, rows))} {
			b.Span = []vec.Span{vec.Whole().Part(rows, false), {From: vec.Position{3}}}[i]
			sent, encoded = append(sent, b), e.Append(encoded, b)
		}
	}
	got, err := wire.Decode(encoded)
	clear(encoded)
	if err != nil || len(got) != len(sent) {
		t.Fatalf("got %d batches and %v", len(got), err)
	}
	for i, b := range got {
		if !slices.Equal(testkit.Rows(b), testkit.Rows(sent[i])) || !reflect.DeepEqual(b.Span, sent[i].Span) || b.Cols[0].Type != sent[i].Cols[0].Type {
			t.Errorf("batch %d differs", i)
		}
	}
}

func TestEachColumnTakesTheBytesThatItNeeds(t *testing.T) {
	const rows = 4096
	ints := func(value func(i int64) int64) *vec.Vector {
		v := vec.New(vec.Int, 0)
		for i := range int64(rows) {
			v.AppendInt(value(i))
		}
		return v
	}
	words := testkit.Vector(vec.Text, strings.Repeat("a", 50), strings.Repeat("b", 60))
	codes := slices.Repeat([]int32{0, 1}, rows/2)
	for name, c := range map[string]struct {
		column      *vec.Vector
		bytesPerRow float64
	}{
		"constant": {ints(func(int64) int64 { return -5 }), 0},
		"near":     {ints(func(i int64) int64 { return 1<<60 + i }), 2},
		"extremes": {ints(func(i int64) int64 { return math.MaxInt64 + i%2 }), 8},
		"coded":    {words.Refer(codes), 1},
		"repeated": {words.Gather(codes).Plain(), 7},
	} {
		b := &vec.Batch{Cols: []*vec.Vector{c.column, nil, c.column}, Rows: rows}
		encoded := new(wire.Encoder).Append(nil, b)
		got, err := wire.Decode(encoded)
		if err != nil || float64(len(encoded)) > c.bytesPerRow*rows+200 {
			t.Fatalf("%s takes %d bytes: %v", name, len(encoded), err)
		}
		if cols := got[0].Cols; cols[1] != nil || cols[2] != cols[0] || cols[0].String(rows-1) != c.column.String(rows-1) {
			t.Errorf("%s came back as %s", name, cols[0].String(rows-1))
		}
	}
}
