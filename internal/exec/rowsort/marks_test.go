package rowsort

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

// similarTexts draws texts that share prefixes of many lengths, and end in few different bytes.
func similarTexts(random *rand.Rand, rows int) *vec.Vector {
	v, shared := vec.New(vec.Text, 0), strings.Repeat("p", random.IntN(20))
	for range rows {
		text := []byte(shared + []string{"", "x", strings.Repeat("y", 13), strings.Repeat("z", 115)}[random.IntN(4)])
		for range random.IntN(12) {
			text = append(text, "\x00\x00\x00\x01a\xff"[random.IntN(6)])
		}
		if random.IntN(20) == 0 {
			v.AppendNull()
		} else {
			v.AppendBytes(text)
		}
	}
	return v
}

func TestMarksSectionsAndPlacesFollowTheKeys(t *testing.T) {
	defer func(before int) { rangeRows = before }(rangeRows)
	rangeRows = 48
	for seed := range testkit.Fewer(uint64(150)) {
		random := rand.New(rand.NewPCG(seed, 1))
		const batches, batchRows = 8, 50
		awkward := testkit.AwkwardBatch(random, batches*batchRows).Cols
		numbers := vec.New(vec.Int, batches*batchRows)
		for i := range numbers.Ints {
			numbers.Ints[i] = int64(i * 7 % numbers.Len)
		}
		all := &vec.Batch{Cols: []*vec.Vector{numbers}, Rows: numbers.Len}
		var keys []Key
		for range random.IntN(4) {
			values := awkward[random.IntN(len(awkward))]
			if random.IntN(2) == 0 {
				values = similarTexts(random, all.Rows)
			}
			keys = append(keys, Key{values, random.IntN(2) == 0, random.IntN(2) == 0})
		}
		compare := func(keys []Key, i, j int32) (c int) {
			for _, k := range keys {
				c = cmp.Or(c, compareKey(k, int(i), int(j)))
			}
			return c
		}
		// In every third trial, batches 2 to 5 are an unordered section, as below a union.
		mixed := seed%3 == 0
		isLoose := func(row int32) bool { return mixed && row >= 2*batchRows && row < 6*batchRows }
		order := vec.Sequence(nil, all.Rows)
		slices.SortFunc(order, func(i, j int32) int {
			if isLoose(i) && isLoose(j) {
				return cmp.Or(compare(keys, i, j), cmp.Compare(numbers.Ints[i], numbers.Ints[j]))
			}
			return cmp.Or(compare(keys, i, j), cmp.Compare(i, j))
		})

		marks := []int{random.IntN(len(keys) + 1), len(keys)}
		space := testkit.Space(t, []int64{1 << 30, 1 << 30, 1 << 30, 15_000}[seed%4], 2)
		team := NewTeam(2, Output{BatchRows: 30, Marks: marks, Places: !mixed})
		sorters := []*Sorter{New(space, func() error { return nil }), New(space, func() error { return nil })}
		for _, i := range random.Perm(batches) {
			b, own := Gather(all, keys, vec.Sequence(nil, all.Rows)[i*batchRows:][:batchRows])
			if b.Span = vec.Whole().Part(i, i == batches-1); isLoose(int32(i * batchRows)) {
				b.Span = vec.Span{From: vec.Position{0, 2}}
			}
			if err := sorters[i%2].Add(b, own); err != nil {
				t.Fatal(err)
			}
		}
		finish(t, team, sorters)

		at, places := 0, make([][]byte, all.Rows)
		for _, section := range team.Sections() {
			first, next := at, team.Section(section)
			for b, err := next(); b != nil || err != nil; b, err = next() {
				if err != nil {
					t.Fatal(err)
				}
				for i := range b.Rows {
					row := order[at]
					right := b.Cols[0].Ints[i] == numbers.Ints[row] && (at > first || b.Cols[1].Bools[i])
					for m, n := range marks {
						right = right && b.Cols[1+m].Bools[i] == (at == 0 || compare(keys[:n], order[at-1], row) != 0)
					}
					if !mixed && team.InMemory() {
						right = right && Origin(b.Cols[3].Ints[i]) == vec.Ref{Part: row / batchRows, Row: row % batchRows}
					} else if !mixed {
						places[row] = b.Cols[3].At(i)
					}
					if !right {
						t.Fatalf("seed %d: row %d is %s", seed, at, testkit.Rows(b)[i])
					}
					at++
				}
			}
		}
		if at != all.Rows || !slices.IsSortedFunc(places, bytes.Compare) {
			t.Fatalf("seed %d: gave %d rows, at %x", seed, at, places)
		}
	}
}
