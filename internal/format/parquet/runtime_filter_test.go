package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// filteredRows is enough for a row group to be filtered.
const filteredRows = 33_000

// keeping returns an Env with a runtime filter on the first column, which has ints. It rejects nulls.
func keeping(keeps func(value int64) bool) ops.Env {
	test := func(cols []*vec.Vector, n int, scratch []int32) []int32 {
		rows := scratch[:0]
		for row := range n {
			if !cols[0].IsNull(row) && keeps(cols[0].Ints[row]) {
				rows = append(rows, int32(row))
			}
		}
		return rows
	}
	filter := &ops.RuntimeFilter{Columns: []int{0}, Test: func() ops.Test { return test }}
	return ops.Env{BatchRows: 1000, RuntimeFilters: []*ops.RuntimeFilter{filter}, Thinned: func() {}}
}

// numbered returns the column "!", which comes first by name, with the number of each row.
func numbered() cells {
	return filledWith("!", parquet.Int(64), func(row int) any { return int64(row) })
}

func filledWith(name string, node parquet.Node, value func(row int) any) cells {
	c := cells{name: name, node: node}
	for row := range filteredRows {
		c.values = append(c.values, value(row))
	}
	return c
}

// wantKept checks that a filter on the rows' numbers, which are the first column, leaves just what a whole read has there.
func wantKept(t *testing.T, path string, random *rand.Rand) {
	t.Helper()
	step := mustBind(t, settingsFor(t, []string{path}))
	whole, err := run(step, ops.Env{BatchRows: 1000})
	if err != nil {
		t.Fatal(err)
	}
	for _, gap := range []int{20, 700, 9000} {
		kept := map[int64]bool{filteredRows - 1: gap == 700}
		for row := random.IntN(gap); row < filteredRows; row += 1 + random.IntN(2)*random.IntN(2*gap) {
			kept[int64(row)] = true
		}
		got, err := run(step, keeping(func(row int64) bool { return kept[row] }))
		if err != nil {
			t.Fatal(err)
		}
		for c, field := range whole.Schema {
			var want []string
			for row, cell := range whole.Column(c) {
				if kept[int64(row)] {
					want = append(want, cell)
				}
			}
			if !slices.Equal(got.Column(c), want) {
				t.Errorf("gaps of %d: column %s differs, with %d rows for %d", gap, field.Name, got.Rows, len(want))
			}
		}
	}
}

func TestRowsBetweenSkippedPages(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	columns := append(randomColumns(random, filteredRows), numbered())
	for version, pageBytes := range map[int]int{1: 500, 2: 40_000} {
		content := encode(t, columns, parquet.DataPageVersion(version), parquet.PageBufferSize(pageBytes), parquet.Compression(&parquet.Snappy))
		wantKept(t, save(t, "a.parquet", content), random)
	}
}

func TestListsAreSkipped(t *testing.T) {
	type pair struct {
		Name  *string
		Marks []int64 `parquet:",list"`
	}
	type record struct {
		Row   int64
		Pairs []pair `parquet:",list"`
		Pair  *pair
	}
	random := rand.New(rand.NewPCG(5, 6))
	records := make([]record, filteredRows)
	for i := range records {
		records[i].Row = int64(i)
		for range random.IntN(3) {
			records[i].Pair = &pair{new(fmt.Sprint(i)), slices.Repeat([]int64{int64(i)}, random.IntN(3))}
			records[i].Pairs = append(records[i].Pairs, *records[i].Pair)
		}
	}
	var content bytes.Buffer
	if err := parquet.Write(&content, records, parquet.PageBufferSize(2000)); err != nil {
		t.Fatal(err)
	}
	wantKept(t, save(t, "a.parquet", content.Bytes()), random)
}

func TestWideRowsThatAFilterLeavesMakeShortBatches(t *testing.T) {
	wide := filledWith("x", parquet.Encoded(parquet.String(), &parquet.RLEDictionary), func(row int) any {
		if row >= 1000 {
			return ""
		}
		return strings.Repeat(fmt.Sprint(row%7), 100_000)
	})
	step := mustBind(t, settingsFor(t, []string{write(t, "a.parquet", numbered(), wide)}))
	r, err := run(step, keeping(func(row int64) bool { return row < 1000 && row%4 == 1 }))
	if err != nil || r.Rows != 250 {
		t.Fatal(r.Rows, err)
	}
	for _, b := range r.Batches {
		for row := range b.Rows {
			if string(b.Cols[1].At(row)) != wide.values[b.Cols[0].Ints[row]] || b.Rows*100_000 > vec.BatchBytes {
				t.Fatalf("row %d is wrong, or too many with its batch of %d", b.Cols[0].Ints[row], b.Rows)
			}
		}
	}
}

func TestPagesWithoutWantedRowsAreNotRead(t *testing.T) {
	text := filledWith("x", parquet.Encoded(parquet.String(), &parquet.Plain), func(row int) any { return fmt.Sprintf("<%d>", row) })
	content := encode(t, []cells{numbered(), text}, parquet.PageBufferSize(4000), parquet.DataPageStatistics(false))
	content[bytes.Index(content, []byte("<12345>"))]++
	step := mustBind(t, settingsFor(t, []string{save(t, "a.parquet", content)}))
	r, err := run(step, keeping(func(row int64) bool { return row == 5 || row == 30_000 }))
	if err != nil {
		t.Fatal(err)
	}
	r.Expect(t, "! int: 5, 30000", "x text: <5>, <30000>")
	_, err = run(step, keeping(func(row int64) bool { return row == 12_345 }))
	expectError(t, err, "checksum")
}

// overwrite destroys the first row group's chunk of a column.
func overwrite(t *testing.T, content []byte, column int) {
	editFooter(t, content, func(m *format.FileMetaData) {
		chunk := m.RowGroups[0].Columns[column].MetaData
		start := chunk.DataPageOffset
		if chunk.DictionaryPageOffset > 0 {
			start = chunk.DictionaryPageOffset
		}
		clear(content[start : start+chunk.TotalCompressedSize])
	})
}

func TestChunkWithoutWantedRowsIsNotRead(t *testing.T) {
	coded := filledWith("x", parquet.Encoded(parquet.String(), &parquet.RLEDictionary), func(row int) any { return fmt.Sprint(row % 9) })
	content := encode(t, []cells{numbered(), coded})
	overwrite(t, content, 1)
	step := mustBind(t, settingsFor(t, []string{save(t, "a.parquet", content)}))
	if r, err := run(step, keeping(func(int64) bool { return false })); err != nil || r.Rows != 0 {
		t.Error(r.Rows, err)
	}
}

func TestOneSidedFilterIsTriedOnStatistics(t *testing.T) {
	content := encode(t, []cells{numbered()})
	overwrite(t, content, 0)
	step := mustBind(t, settingsFor(t, []string{save(t, "a.parquet", content)}))
	for _, c := range []struct {
		least             int64
		oneSided, skipped bool
	}{{filteredRows, true, true}, {filteredRows - 1, true, false}, {filteredRows, false, false}} {
		env := keeping(func(row int64) bool { return row >= c.least })
		env.RuntimeFilters[0].OneSided = c.oneSided
		thinned := false
		env.Thinned = func() { thinned = true }
		if _, err := run(step, env); (err == nil) != c.skipped || thinned != c.skipped {
			t.Errorf("%+v: thinned is %v, with the error %v", c, thinned, err)
		}
	}
}

func TestValueThatItsTypeCannotHoldFailsInADroppedRow(t *testing.T) {
	once := func(node parquet.Node, usual, odd any) cells {
		c := filledWith("x", node, func(int) any { return usual })
		c.values[20_000] = odd
		return c
	}
	for _, c := range []struct {
		cells
		setting, want string
	}{
		{once(parquet.Timestamp(parquet.Nanosecond), int64(1000), int64(1001)), "x", "below a microsecond"},
		{once(parquet.Date(), int32(1), int32(math.MaxInt32)), "x", "infinity"},
		{once(parquet.String(), "1", "one"), "x: int", "one"},
	} {
		step := mustBind(t, settingsFor(t, []string{write(t, "a.parquet", numbered(), c.cells)}, "!", c.setting))
		env := keeping(func(int64) bool { return false })
		env.RuntimeFilters[0].OneSided = true
		_, err := run(step, env)
		expectError(t, err, c.want)
	}
}

func TestAFilterIsTriedOnEachValueOfANarrowRange(t *testing.T) {
	content := encode(t, []cells{filledWith("!", parquet.Int(64), func(row int) any { return int64(100 + row%50) })})
	overwrite(t, content, 0)
	step := mustBind(t, settingsFor(t, []string{save(t, "a.parquet", content)}))
	for only, skipped := range map[int64]bool{99: true, 100: false, 125: false, 149: false, 150: true} {
		if _, err := run(step, keeping(func(value int64) bool { return value == only })); (err == nil) != skipped {
			t.Errorf("a filter for %d gives the error %v", only, err)
		}
	}
}
