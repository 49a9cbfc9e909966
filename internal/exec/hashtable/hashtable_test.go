package hashtable

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Every case runs with real hashes, and with every hash colliding.
var hashes = map[string]func([]*vec.Vector, int) []uint64{
	"real":      func(cols []*vec.Vector, n int) []uint64 { return new(vec.Hasher).Hash(cols, n) },
	"colliding": func(_ []*vec.Vector, n int) []uint64 { return make([]uint64, n) },
}

var zeros = strings.NewReplacer("-0.0|", "0.0|", "-0.0]", "0.0]")

// spell returns each row's key, with -0 as 0, and equal intervals alike.
func spell(cols []*vec.Vector, n int) []string {
	rows := testkit.Rows(&vec.Batch{Cols: cols, Rows: n})
	for i := range rows {
		rows[i] = intervals.Replace(zeros.Replace(rows[i]))
	}
	return rows
}

var intervals = strings.NewReplacer("24:00:00", "1 day", "30 days", "1 month")

func TestAGroupKeepsTheLeastOfItsEqualIntervals(t *testing.T) {
	for typ, values := range map[vec.Type][]string{
		vec.Interval:           {"45 days", "1080:00:00", "44 days 24:00:00"},
		vec.List(vec.Interval): {"[1 month, NULL]", "[30 days, NULL]", "['720:00:00', NULL]"},
	} {
		for _, order := range [][]int32{{0, 1, 2}, {2, 1, 0}, {1, 0, 2}} {
			g := NewGroups([]vec.Type{typ})
			rows := testkit.Vector(typ, values...).Gather(order)
			for _, part := range []*vec.Vector{rows.Slice(0, 1), rows.Slice(1, 3)} {
				if _, err := g.Assign([]*vec.Vector{part}, part.Len); err != nil {
					t.Fatal(err)
				}
			}
			if got := g.Keys[0].String(0); g.Len != 1 || got != values[0] {
				t.Errorf("order %v gave %d groups, the first with the key %s", order, g.Len, got)
			}
		}
	}
}

// inRuns repeats each row of a batch a few times over.
func inRuns(random *rand.Rand, b *vec.Batch) *vec.Batch {
	var rows []int32
	for row := range int32(b.Rows) {
		rows = append(rows, slices.Repeat([]int32{row}, 1+random.IntN(5))...)
	}
	return b.Gather(rows)
}

func TestRunsBeginWhereAnyColumnChanges(t *testing.T) {
	const n = 3 * sampledRows
	var finder runFinder
	codes, firsts, few := finder.runs(slices.Concat(runs(n, 96), runs(n, 64)), n)
	if !few || !slices.Equal(firsts, []int32{0, 64, 96, 128}) || codes[63] != 0 || codes[64] != 1 || codes[n-1] != 3 {
		t.Errorf("it found runs from %v, and the codes %v", firsts, codes)
	}
	if _, _, few := finder.runs(runs(n, 1), n); few {
		t.Error("it found runs among distinct keys")
	}
}

func TestGroups(t *testing.T) {
	for name, hash := range hashes {
		for seed := range uint64(150) {
			random := rand.New(rand.NewPCG(seed, 0))
			columns := random.Perm(len(testkit.Awkward))[:random.IntN(4)]
			var types []vec.Type
			for _, c := range columns {
				types = append(types, testkit.Awkward[c].Type)
			}
			g, distinct := NewGroups(types), map[string]bool{}
			g.hash = hash
			for range 4 {
				b := testkit.AwkwardBatch(random, random.IntN(90))
				if seed%3 == 0 {
					b = inRuns(random, b)
				}
				rows, before := spell(b.Pick(columns), b.Rows), spell(g.Keys, g.Len)
				found, _ := g.Find(b.Pick(columns), b.Rows)
				for i, id := range found {
					if key := rows[i]; distinct[key] != (id >= 0) || id >= 0 && before[id] != key {
						t.Fatalf("%s, seed %d: %q was found as group %d", name, seed, key, id)
					}
				}
				ids, err := g.Assign(b.Pick(columns), b.Rows)
				if err != nil {
					t.Fatal(err)
				}
				keys := testkit.Rows(&vec.Batch{Cols: g.Keys, Rows: g.Len})
				for i, want := range rows {
					if distinct[want] = true; intervals.Replace(keys[ids[i]]) != want {
						t.Fatalf("%s, seed %d: %q went to the group %q", name, seed, want, keys[ids[i]])
					}
				}
			}
			if g.Len != len(distinct) {
				t.Fatalf("%s, seed %d: %d groups, want %d", name, seed, g.Len, len(distinct))
			}
		}
	}
}

func TestIndex(t *testing.T) {
	for name, hash := range hashes {
		for seed := range uint64(150) {
			random := rand.New(rand.NewPCG(seed, 0))
			columns := random.Perm(len(testkit.Awkward))[:random.IntN(3)]
			n, m := random.IntN(40), random.IntN(40)
			left, right := testkit.AwkwardBatch(random, n).Pick(columns), testkit.AwkwardBatch(random, m).Pick(columns)
			var want, got []int
			for i, a := range spell(left, n) {
				for j, b := range spell(right, m) {
					if a == b && !strings.Contains("|"+a, "|NULL|") {
						want = append(want, i*m+j)
					}
				}
			}

			index := NewIndex(right, m)
			index.Insert(m/2, hash(right, m)[m/2:])
			index.Insert(0, hash(right, m)[:m/2])
			var cursor Cursor
			for cursor.Start(index, left, hash(left, n)); !cursor.Done(); {
				l, r := cursor.Next(5)
				if len(l) > 5 {
					t.Fatalf("%d pairs at once", len(l))
				}
				for p := range l {
					got = append(got, int(l[p])*m+int(r[p]))
				}
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("%s, seed %d: got the pairs %v, want %v", name, seed, got, want)
			}
		}
	}
}
