package rowsort

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func smallInts(random *rand.Rand, n int) *vec.Vector {
	v := vec.New(vec.Int, n)
	v.Nulls = make([]bool, n)
	for i := range n {
		v.Ints[i], v.Nulls[i] = random.Int64N(40)-20, random.IntN(10) == 0
	}
	return v
}

func someOf(random *rand.Rand, n int) []bool {
	marks := make([]bool, n)
	for i := range marks {
		marks[i] = random.IntN(20) == 0
	}
	return marks
}

func TestIntervalsFindExactlyTheirRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		rows, probes := random.IntN(70), random.IntN(20)
		low, high, most, least := smallInts(random, rows), smallInts(random, rows), smallInts(random, probes), smallInts(random, probes)
		switch random.IntN(3) {
		case 0:
			low, most = nil, nil
		case 1:
			high, least = nil, nil
		}
		atMost := func(a *vec.Vector, i int, b *vec.Vector, j int) bool {
			return a == nil || !a.IsNull(i) && !b.IsNull(j) && a.Ints[i] <= b.Ints[j]
		}
		indexed, sought := Spans{low, high, someOf(random, rows)}, Spans{least, most, someOf(random, probes)}
		var got, want []int
		for probe := range probes {
			for row := range rows {
				if indexed.Open[row] || sought.Open[probe] || atMost(low, row, most, probe) && atMost(least, probe, high, row) {
					want = append(want, probe*rows+row)
				}
			}
		}
		var cursor IntervalCursor
		settled, limit := [][]bool{nil, make([]bool, probes)}[random.IntN(2)], 1+random.IntN(30)
		for cursor.Start(NewIntervals(indexed), sought); !cursor.Done(); {
			left, right := cursor.Next(limit, settled)
			if len(left) > limit {
				t.Fatalf("it gave %d pairs at once, for a limit of %d", len(left), limit)
			}
			for i := range left {
				got = append(got, int(left[i])*rows+int(right[i]))
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("it found %v, want %v", got, want)
		}
	}
}

func TestCutoffsKeepEachGroupsFirstRowsAndTheirTies(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		n, k := 1+random.IntN(80), 1+random.IntN(4)
		key, groups := Key{Values: smallInts(random, n), Descending: random.IntN(2) == 0, NullsFirst: random.IntN(2) == 0}, make([]int32, n)
		for i := range groups {
			groups[i] = random.Int32N(5)
		}
		var want []int32
		for i := range n {
			before := 0
			for j := range n {
				before += vec.Bit(groups[j] == groups[i] && slices.Compare(key.encode(nil, j, prefixSize), key.encode(nil, i, prefixSize)) < 0)
			}
			if before < k {
				want = append(want, int32(i))
			}
		}
		cutoffs := NewCutoffs(k)
		admitted := cutoffs.Admit(key, groups, nil)
		got := slices.DeleteFunc(cutoffs.Unbeaten(key, groups, nil), func(row int32) bool { return !slices.Contains(admitted, row) })
		if !slices.Equal(got, want) {
			t.Fatalf("it kept %v, want %v", got, want)
		}
	}
}
