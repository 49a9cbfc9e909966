package window

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

// trial is a random table and a window over it.
type trial struct {
	ops.Table
	rows        *vec.Batch
	partitionBy []string
	orderBy     string
	questions   []question
}

func newTrial(random *rand.Rand) *trial {
	tr := &trial{Table: ops.Table{Schema: testkit.AwkwardSchema(), Ordered: random.IntN(2) == 0}}
	tr.rows = testkit.AwkwardBatch(random, pick(random, 0, 1, 30, 90, 90, 150))
	for _, name := range []string{"small", "k"} {
		v, spread := vec.AllNull(vec.Int, tr.rows.Rows), pick[int64](random, 6, 200)
		for i := range v.Ints {
			v.Ints[i], v.Nulls[i] = random.Int64N(spread)-2, random.IntN(8) == 0
		}
		tr.Schema, tr.rows.Cols = append(tr.Schema, vec.Field{Name: name, Type: vec.Int}), append(tr.rows.Cols, v)
	}
	tr.partitionBy = pick(random, nil, nil, []string{"boolean"}, []string{pick(random, tr.Schema...).Name}, []string{"double", "text"})
	tr.orderBy = pick(random, "", "k", "k desc", "k nulls first", "k desc nulls first")
	onlyTotals := random.IntN(5) == 0
	for range 12 {
		if onlyTotals {
			tr.questions = append(tr.questions, randomTotal(random))
		} else {
			tr.questions = append(tr.questions, randomQuestion(random, tr.orderBy != ""))
		}
	}
	return tr
}

func (tr *trial) key(row int32) int64 {
	k := tr.rows.Cols[tr.Schema.Index("k")]
	switch {
	case tr.orderBy == "":
		return 0
	case k.IsNull(int(row)):
		return int64(1-2*vec.Bit(strings.Contains(tr.orderBy, "first"))) * nullKey
	}
	return k.Ints[row] * int64(1-2*vec.Bit(strings.Contains(tr.orderBy, "desc")))
}

// partition returns the rows of a row's partition, in the window's order.
func (tr *trial) partition(row int) []int32 {
	members := slices.DeleteFunc(vec.Sequence(nil, tr.rows.Rows), func(other int32) bool {
		return slices.ContainsFunc(tr.partitionBy, func(name string) bool {
			v := tr.rows.Cols[tr.Schema.Index(name)]
			return vec.CompareKeys(v, row, v, int(other)) != 0
		})
	})
	slices.SortStableFunc(members, func(a, b int32) int {
		order := cmp.Compare(tr.key(a), tr.key(b))
		for i := 0; i < len(tr.Schema) && order == 0 && !tr.Ordered; i++ {
			order = vec.Compare(tr.rows.Cols[i], int(a), tr.rows.Cols[i], int(b))
		}
		return order
	})
	return members
}

// want spells the rows of the result, in the input's order.
func (tr *trial) want(t *testing.T, space *spill.Space) []string {
	rows := testkit.Rows(tr.rows)
	for first := range rows {
		members := tr.partition(first)
		if int(slices.Min(members)) != first {
			continue
		}
		o := &oracle{t: t, space: space, schema: tr.Schema, rows: tr.rows.Gather(members)}
		for _, row := range members {
			o.key = append(o.key, tr.key(row))
		}
		for i, row := range members {
			for _, q := range tr.questions {
				rows[row] += q.answer(o, i) + "|"
			}
		}
	}
	return rows
}

func TestAgreesWithTheDefinitions(t *testing.T) {
	roomy, tight := testkit.Space(t, 1<<30, 1), testkit.Space(t, 8<<10, 1)
	for seed := range testkit.Fewer(uint64(100)) {
		random := rand.New(rand.NewPCG(seed, 0))
		tr := newTrial(random)
		var columns []string
		for _, q := range tr.questions {
			columns = append(columns, q.text)
		}
		steps := bind(t, tr.Table, tr.partitionBy, slices.DeleteFunc([]string{tr.orderBy}, func(s string) bool { return s == "" }), columns)
		in := cut(tr.rows, pick(random, 7, 50, 1000), tr.Ordered)
		if seed%2 == 0 {
			in = append(in, tr.rows.Slice(0, 0))
		}
		random.Shuffle(len(in), func(i, j int) { in[i], in[j] = in[j], in[i] })
		d := driver{space: pick(random, roomy, roomy, roomy, tight), batchRows: pick(random, 1, 3, 10, 1000), workers: pick(random, 1, 3)}
		out, err := d.run(steps, in)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		got, want := testkit.Rows(out...), tr.want(t, roomy)
		if !tr.Ordered {
			slices.Sort(got)
			slices.Sort(want)
		}
		if len(got) != len(want) {
			t.Fatalf("seed %d: %d rows, want %d", seed, len(got), len(want))
		}
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("seed %d: by %v and %q, %q gave\n%q, want\n%q", seed, tr.partitionBy, tr.orderBy, columns, got[i], want[i])
			}
		}
	}
	if roomy.Written() > 0 || tight.Written() == 0 {
		t.Errorf("spilled %d bytes with room and %d without", roomy.Written(), tight.Written())
	}
}

// numbered returns unordered rows in which i counts from 0, and g counts partitions of some size.
func numbered(rows, size int) (ops.Table, []*vec.Batch) {
	all := &vec.Batch{Cols: []*vec.Vector{vec.New(vec.Int, rows), vec.New(vec.Int, rows)}, Rows: rows}
	for i := range rows {
		all.Cols[0].Ints[i], all.Cols[1].Ints[i] = int64(i), int64(i/size)
	}
	return ops.Table{Schema: vec.Schema{{Name: "i", Type: vec.Int}, {Name: "g", Type: vec.Int}}}, cut(all, 2048, false)
}

func TestOnePartitionStaysWithinTheBudget(t *testing.T) {
	const rows, limit = 100_000, 1 << 20
	budget, peak := spill.NewBudget(limit), int64(0)
	d := driver{space: spill.NewSpace(budget, t.TempDir(), 1), batchRows: 1000, paused: func() { peak = max(peak, budget.Held()) }}
	defer d.space.Close()
	table, in := numbered(rows, rows)
	out := must(d.run(bind(t, table, []string{"g"}, []string{"i"}, []string{
		"sum(i)", "lead(i, 60000, 0)", "min(i) rows 50000 preceding", "max(i) range between current row and unbounded following",
		"quantile_disc(i, 0.5) rows between unbounded preceding and unbounded following", "max(c1)",
	}), in))
	i := int64(0)
	for _, b := range out {
		for row := range b.Rows {
			for c, want := range []int64{i, 0, i * (i + 1) / 2, (i + 60000) * int64(vec.Bit(i < 40000)), max(i-50000, 0), rows - 1, rows/2 - 1, min(i+60000, rows-1)} {
				if got := b.Cols[c].Ints[row]; got != want {
					t.Fatalf("row %d, column %d is %d, want %d", i, c, got, want)
				}
			}
			i++
		}
	}
	if i != rows || peak > limit*3/2 {
		t.Errorf("gave %d rows, and held up to %d bytes", i, peak)
	}
}

func TestSmallPartitionsDoNotAllocate(t *testing.T) {
	if testing.Short() {
		t.Skip("the short run is the race detector's, under which pools drop items at random")
	}
	const rows = 40_000
	table, in := numbered(rows, 2)
	steps := bind(t, table, []string{"g"}, []string{"i"}, []string{
		"rank()", "lag(i ignore nulls)", "avg(i)", "sum(i / 3)", "min(i)", "stddev(i / 3)", "median(i)",
		"median(i) rows between unbounded preceding and unbounded following",
	})
	d := driver{space: testkit.Space(t, 1<<30, 1), batchRows: 8192}
	if count := testing.AllocsPerRun(1, func() { must(d.run(steps, in)) }); count > rows/8 {
		t.Errorf("%.0f allocations for %d partitions", count, rows/2)
	}
}

// A sort on disk marks partitions by other means, and there each partition has one worker and is restored by a second sort.
func TestLargeTablesGiveInMemoryWhatTheyGiveOnDisk(t *testing.T) {
	const rows = 45_000
	random := rand.New(rand.NewPCG(1, 0))
	table, _ := numbered(0, 1)
	all := &vec.Batch{Cols: []*vec.Vector{vec.New(vec.Int, rows), vec.New(vec.Int, rows)}, Rows: rows}
	for row := range rows {
		all.Cols[0].Ints[row] = random.Int64N(rows / 3)
		all.Cols[1].Ints[row] = pick(random, 500, 500, 500, random.Int64N(1000))
	}
	shared := []string{
		"row_number()", "dense_rank()", "cume_dist()", "lag(i, 3)", "lead(nullif(i % 3, 0)) ignore nulls", "sum(i / 7)", "sum(g) over ()",
		"max(i * 31 % 1009) rows between 5000 preceding and 2 following", "count(*) range 3 preceding", "median(i * 31 % 1009) rows 9 preceding",
	}
	for _, c := range []struct {
		name                 string
		ordered              bool
		partitionBy, columns []string
		limit                int64
	}{
		{"one partition", true, nil, shared, 1 << 30},
		{"a large partition among small ones", true, []string{"g"}, shared, 1 << 30},
		{"no order", false, []string{"g"}, shared, 1 << 30},
		{"totals", true, []string{"g"}, []string{"i / sum(i / 7) over ()", "c0 + count(*) over ()"}, 1 << 30},
		{"totals that do not fit", false, []string{"i"}, []string{"max(g) over ()"}, 1 << 20},
		{"two stages", true, []string{"g"}, []string{"lag(i)", "sum(c0)"}, 1 << 30},
		{"results that do not fit", true, []string{"g"}, []string{"repeat('x', 200) || lag(i)"}, 6 << 20},
	} {
		t.Run(c.name, func(t *testing.T) {
			table.Ordered = c.ordered
			steps, in := bind(t, table, c.partitionBy, []string{"i"}, c.columns), cut(all, 3000, c.ordered)
			shared := driver{space: testkit.Space(t, c.limit, 3), batchRows: 4000, workers: 3}
			alone := driver{space: testkit.Space(t, 1<<19, 1), batchRows: 4000}
			got, want := testkit.Rows(must(shared.run(steps, in))...), testkit.Rows(must(alone.run(steps, in))...)
			if !c.ordered {
				slices.Sort(got)
				slices.Sort(want)
			}
			if !slices.Equal(got, want) || len(got) != rows {
				t.Errorf("%d rows differ from the %d of one worker", len(got), len(want))
			}
			if spilled := shared.space.Written() > 0; spilled != (c.limit < 1<<30) || alone.space.Written() == 0 {
				t.Errorf("spilled %d and %d bytes", shared.space.Written(), alone.space.Written())
			}
		})
	}
}
