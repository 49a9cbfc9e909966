package warehouse

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

// resultOf stores batches in turn in some files.
func resultOf(t *testing.T, schema vec.Schema, files int, batches ...*vec.Batch) *Result {
	t.Helper()
	w := openWarehouse(t, t.TempDir())
	var parts []*pb.Part
	for index := range files {
		writer, err := w.CreatePart(someLocation, index, schema)
		must(t, err)
		for i := index; i < len(batches); i += files {
			must(t, writer.Write(batches[i]))
		}
		part, err := writer.Close(false)
		must(t, err)
		parts = append(parts, part)
	}
	_, err := w.Commit(someLocation, schema, "", parts, false)
	must(t, err)
	r, err := w.Open(someLocation)
	must(t, err)
	t.Cleanup(r.Close)
	return r
}

func digestOf(t *testing.T, r *Result) string {
	t.Helper()
	digest, err := r.ExactDigest(t.Context(), r.Schema)
	must(t, err)
	return digest
}

func TestAnExactDigestIgnoresBatchesFilesAndUnpromisedOrder(t *testing.T) {
	const rows = 60
	random, schema := rand.New(rand.NewPCG(1, 2)), testkit.AwkwardSchema()
	all := testkit.AwkwardBatch(random, rows)
	for _, ordered := range []bool{true, false} {
		digests := map[string]bool{}
		var results []*Result
		for _, size := range []int{1, 7, rows} {
			table := all
			if !ordered {
				var places []int32
				for _, place := range random.Perm(rows) {
					places = append(places, int32(place))
				}
				table = all.Gather(places)
			}
			var batches []*vec.Batch
			for from := 0; from < rows; from += size {
				b := table.Slice(from, min(from+size, rows))
				b.Span = vec.Span{}
				if ordered {
					b.Span = vec.Whole().Part(from, false)
				}
				batches = append(batches, b)
			}
			r := resultOf(t, schema, 1+size%3, batches...)
			digests[digestOf(t, r)] = true
			results = append(results, r)
			if same, err := r.HasRowsOf(t.Context(), results[0], schema); ordered && !same {
				t.Errorf("batches of %d rows differ from single rows: %v", size, err)
			}
		}
		if len(digests) != 1 {
			t.Errorf("ordered: %t: one table has the digests %v", ordered, digests)
		}
	}
}

func TestAnExactDigestTellsApartAllThatAStepCouldSee(t *testing.T) {
	schema := vec.Schema{{Name: "x", Type: vec.Double}, {Name: "y", Type: vec.Double}}
	rows := func(span vec.Span, values ...float64) *vec.Batch {
		b := &vec.Batch{Cols: []*vec.Vector{vec.New(vec.Double, 0), vec.New(vec.Double, 0)}, Rows: len(values) / 2, Span: span}
		for i, value := range values {
			b.Cols[i%2].Floats = append(b.Cols[i%2].Floats, value)
			b.Cols[i%2].Len++
		}
		return b
	}
	whole, first, second := vec.Whole(), vec.Span{From: vec.Position{0}}, vec.Span{From: vec.Position{1}}
	null := rows(whole, 0, 1)
	null.Cols[0].Nulls = []bool{true}
	seen := map[string]string{}
	ordered := map[string]*Result{}
	for name, batches := range map[string][]*vec.Batch{
		"no row": nil, "zero": {rows(whole, 0, 1)}, "minus zero": {rows(whole, math.Copysign(0, -1), 1)}, "null": {null},
		"NaN": {rows(whole, math.NaN(), 1)}, "another NaN": {rows(whole, math.Float64frombits(0x7ff8000000000123), 1)},
		"ordered, in two batches": {rows(whole.Part(0, false), 1, 2), rows(whole.Part(1, true), 3, 5)},
		"the same first batch":    {rows(whole.Part(0, false), 1, 2), rows(whole.Part(1, true), 3, 6)},
		"ordered":                 {rows(whole, 1, 2, 3, 4)}, "backwards": {rows(whole, 3, 4, 1, 2)},
		"unordered": {rows(first, 1, 2, 3, 4)}, "paired otherwise": {rows(first, 1, 4, 3, 2)},
		"one row twice": {rows(first, 1, 2, 1, 2)}, "another row twice": {rows(first, 3, 4, 3, 4)},
		"two sections": {rows(first, 1, 2), rows(second, 3, 4)}, "sections exchanged": {rows(first, 3, 4), rows(second, 1, 2)},
	} {
		r := resultOf(t, schema, 1, batches...)
		if r.IsOrdered() {
			for other, result := range ordered {
				if same, err := r.HasRowsOf(t.Context(), result, schema); same || err != nil {
					t.Errorf("%s has the rows of %s: %v", name, other, err)
				}
			}
			ordered[name] = r
		}
		digest := digestOf(t, r)
		if other := seen[digest]; other != "" {
			t.Errorf("%s has the digest of %s", name, other)
		}
		seen[digest] = name
	}
}

func TestAnExactDigestCoversJustTheNamedColumns(t *testing.T) {
	random, schema := rand.New(rand.NewPCG(3, 4)), testkit.AwkwardSchema()
	a, other := testkit.AwkwardBatch(random, 40), testkit.AwkwardBatch(random, 40)
	for changed, field := range schema {
		b := a.Slice(0, a.Rows)
		b.Cols[changed] = other.Cols[changed]
		before, after := resultOf(t, schema, 1, a), resultOf(t, schema, 1, b)
		of := schema.Pick([]int{(changed + 1) % len(schema)})
		if x, y := fmt.Sprint(before.ExactDigest(t.Context(), of)), fmt.Sprint(after.ExactDigest(t.Context(), of)); x != y {
			t.Errorf("a change of %s changes the digest of %s", field.Name, of[0].Name)
		}
		if same, err := before.HasRowsOf(t.Context(), after, schema); same || err != nil || digestOf(t, before) == digestOf(t, after) {
			t.Errorf("a change of %s leaves the digest as it was", field.Name)
		}
	}
	retyped := vec.Schema{{Name: schema[0].Name, Type: vec.List(schema[0].Type)}}
	if _, err := resultOf(t, schema, 1, a).ExactDigest(t.Context(), retyped); !errors.Is(err, ErrOtherColumns) {
		t.Errorf("a column of another type gives %v", err)
	}
}
