package rowsort

import (
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/vec"
)

// bound limits the size of a batch. The batch ends when it has that many rows, or with the row that takes it to that
// many bytes.
type bound struct{ rows, bytes int }

func (b bound) allows(rows, bytes int) bool { return rows < b.rows && bytes < b.bytes }

// workspace is the memory that one goroutine reuses from one stripe or range to the next.
type workspace struct {
	packer
	tieBreaker
	entries []entry
	ranges  []int32
	refs    []vec.Ref
	weights []int
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// sampleSort sorts rows in memory, in two stages. First scatter divides the rows into ranges of keys, and once that has
// ended, sorted sorts each range. Each stage may run on several goroutines.
type sampleSort struct {
	*splitters
	stripes   []stripe
	scattered atomic.Int64
}

// stripe is the parts [from, to) of a table. Once it is scattered, range r has its entries[starts[r]:starts[r+1]], which
// are in the order of the input.
type stripe struct {
	from, to, rows int
	entries        []entry
	starts         []int32
}

func newSampleSort(t *table, groupKeys int) *sampleSort {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	s := &sampleSort{splitters: newSplitters(t, groupKeys, w)}
	// A stripe stays in the cache while it is scattered, but must have enough rows for each range to be worth a visit.
	stripeRows := max(4*rangeRows, 16*s.ranges())
	for i, p := range t.parts {
		if i == 0 || s.stripes[len(s.stripes)-1].rows >= stripeRows {
			s.stripes = append(s.stripes, stripe{from: i})
		}
		last := &s.stripes[len(s.stripes)-1]
		last.to = i + 1
		last.rows += p.Rows
	}
	return s
}

// scatter puts rows into their ranges, a stripe at a time, until none is left.
func (s *sampleSort) scatter(pause func() error) error {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	for next := s.scattered.Add(1) - 1; next < int64(len(s.stripes)); next = s.scattered.Add(1) - 1 {
		own := &s.stripes[next]
		w.entries = vec.Resize(w.entries, own.rows)
		w.ranges = vec.Resize(w.ranges, own.rows)
		for part, from := own.from, 0; part < own.to; part++ {
			to := from + s.parts[part].Rows
			w.pack(s.table, part, 0, w.entries[from:to])
			s.classify(w.entries[from:to], w.ranges[from:to])
			from = to
			if err := pause(); err != nil {
				return err
			}
		}
		own.fill(w.entries, w.ranges, s.ranges())
	}
	return nil
}

// fill is a counting sort of entries by their ranges.
func (s *stripe) fill(entries []entry, ranges []int32, count int) {
	starts := make([]int32, count+2)
	for _, r := range ranges {
		starts[r+2]++
	}
	for r := 2; r < len(starts); r++ {
		starts[r] += starts[r-1]
	}
	scattered := make([]entry, len(entries))
	for i, r := range ranges {
		scattered[starts[r+1]] = entries[i]
		starts[r+1]++
	}
	s.entries, s.starts = scattered, starts
}

// sortRange sets a workspace's entries and refs to the rows of a range, in order.
func (s *sampleSort) sortRange(r int, w *workspace) {
	w.entries = w.entries[:0]
	for _, own := range s.stripes {
		w.entries = append(w.entries, own.entries[own.starts[r]:own.starts[r+1]]...)
	}
	w.sortRows(s.table, w.entries)
	w.refs = vec.Resize(w.refs, len(w.entries))
	for i, e := range w.entries {
		w.refs[i] = s.ref(e)
	}
}

// sortedRows is a batch that was gathered from a sorted range, with the entries and refs of its rows.
type sortedRows struct {
	*vec.Batch
	entries []entry
	refs    []vec.Ref
	// before is the entry of the row before them, or of one in the same group if their first begins a group. It is nil at
	// the start of the table.
	before *entry
}

// sorted returns one range in batches, which finish makes of the rows that are gathered from a stack of the table's parts.
func (s *sampleSort) sorted(r int, from *vec.Stack, most bound, finish func(sortedRows) *vec.Batch) Stream {
	w := workspaces.Get().(*workspace)
	s.sortRange(r, w)
	var before *entry
	if r > 0 {
		before = &s.list[r-1].row
	}
	// Batches are of equal size, so that the last is not a small one.
	rows, done := len(w.refs), 0
	if rows > most.rows {
		batches := (rows-1)/most.rows + 1
		most.rows = (rows-1)/batches + 1
	}
	// Weighing rows in this order costs a cache miss for each text.
	light := min(rows, most.rows)*s.heaviest <= most.bytes
	if !light {
		w.weights = from.Weights(w.refs, w.weights)
	}
	return func() (*vec.Batch, error) {
		if done == rows {
			return nil, nil
		}
		first := done
		if light {
			done = min(done+most.rows, rows)
		}
		for size := 0; done < rows && most.allows(done-first, size); done++ {
			size += w.weights[done]
		}
		b := finish(sortedRows{from.Gather(w.refs[first:done]), w.entries[first:done], w.refs[first:done], before})
		before = &w.entries[done-1]
		if done == rows {
			workspaces.Put(w)
		}
		return b, nil
	}
}
