package rowsort

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func compareKey(k Key, i, j int) int {
	v := k.Values
	c := vec.CompareKeys(v, i, v, j)
	if v.IsNull(i) || v.IsNull(j) {
		return c * (1 - 2*vec.Bit(k.NullsFirst))
	}
	return c * (1 - 2*vec.Bit(k.Descending))
}

func TestSortAgreesWithStableSort(t *testing.T) {
	schema := testkit.AwkwardSchema()
	defer func(before int) { rangeRows = before }(rangeRows)
	rangeRows = 32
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

		workers, keep := 1+random.IntN(3), []int{all.Rows, 0, 1, 25}[seed/2%4]
		limit := []int64{1 << 30, 30_000, 1}[seed%3]
		space, team := testkit.Space(t, limit, workers), NewTeam(workers, Output{BatchRows: 7})
		var sorters []*Sorter
		for range workers {
			s := New(space, func() error { return nil })
			s.Keep, sorters = int64(keep), append(sorters, s)
		}
		for _, i := range random.Perm(batches) {
			b, own := all.Slice(i*batchRows, (i+1)*batchRows), slices.Clone(keys)
			if ordered {
				b.Span = vec.Whole().Part(i*100, i == batches-1)
			}
			for k := range own {
				own[k].Values = own[k].Values.Slice(i*batchRows, (i+1)*batchRows)
			}
			if err := sorters[random.IntN(workers)].Add(b, own); err != nil {
				t.Fatal(err)
			}
		}
		var got []string
		finish(t, team, sorters)
		for next := team.Section(Section{0, team.Ranges()}); ; {
			b, err := next()
			if err != nil {
				t.Fatal(err)
			} else if b == nil {
				break
			}
			got = append(got, testkit.Rows(b)...)
		}
		if want := testkit.Rows(all.Gather(order)); !slices.Equal(got[:keep], want[:keep]) {
			t.Fatalf("seed %d: got %q, want %q", seed, got[:keep], want[:keep])
		}
		if roomy := limit == 1<<30; keep == all.Rows && (space.Written() == 0) != roomy || roomy && workers == 1 && keep < all.Rows && len(got) == all.Rows {
			t.Fatalf("seed %d: %d bytes were spilled, and %d rows kept", seed, space.Written(), len(got))
		}
	}
}

// finish has each sorter finish on a goroutine of its own.
func finish(t *testing.T, team *Team, sorters []*Sorter) {
	var all sync.WaitGroup
	var meetings [2]struct {
		sync.WaitGroup
		sync.Once
	}
	meetings[0].Add(len(sorters))
	meetings[1].Add(len(sorters))
	for i, s := range sorters {
		all.Go(func() {
			met := 0
			if err := team.Finish(i, s, func(between func()) error {
				m := &meetings[met]
				m.Done()
				if m.Wait(); between != nil {
					m.Do(between)
				}
				met++
				return nil
			}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}

func TestAMergeKeepsNoSpentBlocksInThePlaceOfEndedRuns(t *testing.T) {
	file, runs := testkit.Space(t, 1<<20, 1).File(), make([]run, 40)
	for key := range 100 {
		keys := vec.New(vec.Bytes, 0)
		keys.AppendBytes([]byte{byte(key)})
		block, err := file.Write(&vec.Batch{Cols: []*vec.Vector{keys}, Rows: 1})
		if err != nil {
			t.Fatal(err)
		}
		r := &runs[min(key, len(runs)-1)]
		r.blocks, r.fences = append(r.blocks, block), append(r.fences, keys.At(0))
	}
	m := new(merger)
	if err := m.start(runs); err != nil {
		t.Fatal(err)
	}
	for key := range 100 {
		b, err := m.next(bound{rows: 1, bytes: 1})
		if err != nil || keysOf(b).At(0)[0] != byte(key) || key >= len(runs) && len(m.Parts) > 1 {
			t.Fatalf("row %d leaves %d blocks: %v", key, len(m.Parts), err)
		}
	}
}
