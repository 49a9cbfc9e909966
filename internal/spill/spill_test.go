package spill_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/spill"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestClaims(t *testing.T) {
	node := spill.NewBudget(1000)
	run, other := spill.NewSpace(node.Within(400), "", 1), spill.NewSpace(node, "", 1)
	early, late, outside := run.Claim(), run.Claim(), other.Claim()
	for i, c := range []struct {
		claim *spill.Claim
		bytes int
		fits  bool
	}{
		{early, 400, true}, {early, 401, false}, // the run's own limit
		{late, 50, true}, {late, 51, false}, // a quarter of its equal share, whatever others hold
		{outside, 548, true}, {outside, 549, false}, // the node's limit counts the run's claims
		{early, 0, true}, {outside, 949, true},
	} {
		if c.claim.Fit(c.bytes) != c.fits {
			t.Errorf("claim %d, of %d bytes: want %v", i, c.bytes, c.fits)
		}
	}
	if run.Close(); node.Held() != 949 {
		t.Errorf("%d bytes are held", node.Held())
	}
}

func TestASmallBudgetHasFewWorkers(t *testing.T) {
	if got := []int{spill.Workers(64, 256<<20), spill.Workers(64, 1), spill.Workers(1, 1), spill.Workers(64, 8<<30)}; !slices.Equal(got, []int{8, 2, 1, 64}) {
		t.Errorf("got %v", got)
	}
}

// A file that has no name cannot be left behind, however its process ends.
func TestFilesHaveNoName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file keeps its name there until it is closed")
	}
	dir := t.TempDir()
	space := spill.NewSpace(spill.NewBudget(1), dir, 1)
	batch := testkit.AwkwardBatch(rand.New(rand.NewPCG(1, 1)), 50).Slice(7, 46)
	block, err := space.File().Write(batch)
	if err != nil {
		t.Fatal(err)
	}
	back, err := block.Read()
	if names, _ := os.ReadDir(dir); err != nil || len(names) > 0 || !slices.Equal(testkit.Rows(back), testkit.Rows(batch)) {
		t.Errorf("the folder holds %v, or other rows came back: %v", names, err)
	}
	space.Close()
	if _, err := block.Read(); err == nil {
		t.Error("closing the space left its file open")
	}
}

func TestAFailureNamesTheFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "gone")
	if _, err := spill.NewSpace(spill.NewBudget(1), dir, 1).File().Write(&vec.Batch{}); err == nil || !strings.Contains(err.Error(), "spilling rows to "+dir+": ") {
		t.Errorf("got %v", err)
	}
}

func TestEachLevelDividesAnew(t *testing.T) {
	space, keys := testkit.Space(t, 1<<20, 1), vec.New(vec.Int, 100_000)
	for i := range keys.Ints {
		keys.Ints[i] = int64(i)
	}
	for level := range 2 {
		p := space.Partitions(level)
		if err := p.Add(&vec.Batch{Cols: []*vec.Vector{keys}, Rows: keys.Len}, new(vec.Hasher).Hash([]*vec.Vector{keys}, keys.Len)); err != nil {
			t.Fatal(err)
		}
		if err := p.Flush(); err != nil {
			t.Fatal(err)
		}
		for _, run := range p.Runs {
			if rows, _ := run.Total(); rows == 0 || rows > 2*keys.Len/spill.Fanout {
				t.Fatalf("level %d: a run has %d of %d rows", level, rows, keys.Len)
			}
		}
		keys = vec.New(vec.Int, 0)
		if err := p.Runs[0].Each(func() error { return nil }, func(b *vec.Batch) error {
			keys.Append(b.Cols[0])
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRunsThatWereReadGiveUpTheirDisk(t *testing.T) {
	p, keys := testkit.Space(t, 1<<20, 1).Partitions(0), vec.New(vec.Int, 10_000)
	for i := range keys.Ints {
		keys.Ints[i] = int64(i)
	}
	if err := errors.Join(p.Add(&vec.Batch{Cols: []*vec.Vector{keys}, Rows: keys.Len}, new(vec.Hasher).Hash([]*vec.Vector{keys}, keys.Len)), p.Flush()); err != nil {
		t.Fatal(err)
	}
	p.CloseBefore(23)
	for run, open := range map[int]bool{0: false, 15: false, 23: true, spill.Fanout - 1: true} {
		if _, err := p.Runs[run][0].Read(); (err == nil) != open {
			t.Errorf("run %d: %v", run, err)
		}
	}
}

func TestABlockIsCompressedWhereThatPays(t *testing.T) {
	const rows, plain = 10_000, 8 + 8*10_000
	random := rand.New(rand.NewPCG(1, 1))
	for mask, shrinks := range map[int64]bool{3: true, -1: false} {
		space, v := testkit.Space(t, 1<<20, 1), vec.New(vec.Int, rows)
		for i := range v.Ints {
			v.Ints[i] = int64(random.Uint64()) & mask
		}
		block, err := space.File().Write(&vec.Batch{Cols: []*vec.Vector{v}, Rows: rows})
		if err != nil {
			t.Fatal(err)
		}
		if written := space.Written(); shrinks && written > plain/2 || !shrinks && written != plain {
			t.Errorf("mask %d: %d bytes took %d", mask, plain, written)
		}
		if back, err := block.Read(); err != nil || !slices.Equal(back.Cols[0].Ints, v.Ints) {
			t.Errorf("mask %d: other rows came back: %v", mask, err)
		}
	}
}

// The budgets give blocks of a few rows, of a few batches, and of all.
func TestEachRunHasItsRowsInOrder(t *testing.T) {
	for _, limit := range []int64{1, 16 << 20, 1 << 30} {
		random, p := rand.New(rand.NewPCG(uint64(limit), 1)), testkit.Space(t, limit, 1).Partitions(0)
		rows := map[uint64][]string{}
		for range 30 {
			b := testkit.AwkwardBatch(random, 40).Slice(random.IntN(41), 40)
			hashes := make([]uint64, b.Rows)
			for i, row := range testkit.Rows(b) {
				hashes[i] = random.Uint64N(3)
				rows[hashes[i]] = append(rows[hashes[i]], row)
			}
			if err := p.Add(b, hashes); err != nil {
				t.Fatal(err)
			}
		}
		if err := p.Flush(); err != nil {
			t.Fatal(err)
		}
		for _, run := range p.Runs {
			var got []string
			if err := run.Each(func() error { return nil }, func(b *vec.Batch) error {
				got = append(got, testkit.Rows(b)...)
				return nil
			}); err != nil {
				t.Fatal(err)
			}
			maps.DeleteFunc(rows, func(_ uint64, want []string) bool { return slices.Equal(got, want) })
		}
		if len(rows) > 0 {
			t.Errorf("budget %d: no run has the rows of %d hashes", limit, len(rows))
		}
	}
}

func TestHugeRowsLeaveNoRoomBehind(t *testing.T) {
	budget := spill.NewBudget(1 << 20)
	space, v := spill.NewSpace(budget, t.TempDir(), 1), vec.New(vec.Text, 0)
	defer space.Close()
	v.AppendBytes(make([]byte, 200_000))
	p := space.Partitions(0)
	for hash := range uint64(100) {
		if err := p.Add(&vec.Batch{Cols: []*vec.Vector{v}, Rows: 1}, []uint64{hash}); err != nil || budget.Held() != 0 {
			t.Fatalf("%d bytes are held: %v", budget.Held(), err)
		}
	}
}

func TestRoomThatColumnsNeededInTurnIsClaimedAndBounded(t *testing.T) {
	const columns, value = 40, 40_000
	budget := spill.NewBudget(32 << 20)
	space, long := spill.NewSpace(budget, t.TempDir(), 1), vec.New(vec.Text, 0)
	defer space.Close()
	long.AppendBytes(make([]byte, value))
	p, most := space.Partitions(0), int64(0)
	for c := range columns {
		b := &vec.Batch{Cols: slices.Repeat([]*vec.Vector{vec.New(vec.Text, 1)}, columns), Rows: 1}
		b.Cols[c] = long
		if err := p.Add(b, []uint64{0}); err != nil {
			t.Fatal(err)
		}
		most = max(most, budget.Held())
	}
	if most < 4*value || most > 8*value {
		t.Errorf("at most %d bytes were claimed", most)
	}
}

func TestSmallBatchesOfManyColumnsMakeFullBlocks(t *testing.T) {
	space := testkit.Space(t, 32<<20, 1)
	p, b := space.Partitions(0), &vec.Batch{Cols: slices.Repeat([]*vec.Vector{vec.New(vec.Int, 1)}, 130), Rows: 1}
	for range 100 {
		if err := p.Add(b, []uint64{0}); err != nil {
			t.Fatal(err)
		}
	}
	blocks := slices.Concat(p.Runs[:]...)
	if len(blocks) == 0 || slices.ContainsFunc(blocks, func(b spill.Block) bool { return b.Size < space.BlockBytes() }) {
		t.Errorf("100 rows made %d blocks", len(blocks))
	}
}
