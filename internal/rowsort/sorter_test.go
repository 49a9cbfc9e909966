package rowsort

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func compareKey(k Key, i, j int) int {
	v := k.Values
	c := vec.Compare(v, i, v, j)
	switch {
	case v.IsNull(i) || v.IsNull(j):
		return c * (1 - 2*vec.Bit(k.NullsFirst))
	case v.Type == vec.Double && v.Floats[i] == v.Floats[j]:
		return 0
	}
	return c * (1 - 2*vec.Bit(k.Descending))
}

func TestSortAgreesWithStableSort(t *testing.T) {
	schema := testkit.AwkwardSchema()
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		const batches, batchRows = 9, 20
		all, ordered := testkit.AwkwardBatch(random, batches*batchRows), seed%2 == 0
		var keys []Key
		for range random.IntN(4) {
			keys = append(keys, Key{all.Cols[random.IntN(len(schema))], random.IntN(2) == 0, random.IntN(2) == 0})
		}
		order := vec.Sequence(nil, all.Rows)
		slices.SortStableFunc(order, func(i, j int32) (c int) {
			for _, k := range keys {
				c = cmp.Or(c, compareKey(k, int(i), int(j)))
			}
			for _, col := range all.Cols[:len(schema)*vec.Bit(!ordered)] {
				c = cmp.Or(c, vec.Compare(col, int(i), col, int(j)))
			}
			return c
		})

		s, keep := New(schema, 3), []int{all.Rows, 0, 1, 25}[seed/2%4]
		s.rangeRows = 32
		for _, i := range random.Perm(batches) {
			b, own := all.Slice(i*batchRows, (i+1)*batchRows), slices.Clone(keys)
			if ordered {
				b.Span = vec.Whole().Part(i, i == batches-1)
			}
			for k := range own {
				own[k].Values = own[k].Values.Slice(i*batchRows, (i+1)*batchRows)
			}
			s.Add(b, own)
			s.Trim(int64(keep))
		}
		ranges := s.Plan()
		if keep == all.Rows && ranges < 3 || keep < all.Rows && s.rows == all.Rows {
			t.Fatalf("seed %d: %d rows in %d ranges", seed, s.rows, ranges)
		}
		for s.Scatter(random.IntN(3)) {
			continue
		}
		var got []string
		for r := range ranges {
			got = append(got, testkit.Rows(s.Rows(s.Range(r), schema.All()))...)
		}
		if want := testkit.Rows(all.Gather(order)); !slices.Equal(got[:keep], want[:keep]) {
			t.Fatalf("seed %d: got %q, want %q", seed, got[:keep], want[:keep])
		}
	}
}
