package rowsort

import (
	"bytes"
	"slices"
	"sort"

	"github.com/reprise-flow/reprise/internal/spill"
	"github.com/reprise-flow/reprise/internal/vec"
)

// fenceSize is how much of a key is kept to tell where a block begins.
const fenceSize = 64

// run is sorted rows on disk. For each block, fences has the first bytes of its first key.
type run struct {
	blocks spill.Run
	fences [][]byte
}

// write appends the rest of a stream to the run.
func (r *run) write(file *spill.File, next Stream, pause func() error) error {
	for {
		b, err := next()
		if b == nil {
			return err
		}
		block, err := file.Write(b)
		if err != nil {
			return err
		}
		first := keysOf(b).At(0)
		r.blocks, r.fences = append(r.blocks, block), append(r.fences, bytes.Clone(first[:min(len(first), fenceSize)]))
		if err := pause(); err != nil {
			return err
		}
	}
}

// mergeMemory returns the memory that merging some runs takes.
func mergeMemory(runs []run) (memory int) {
	for _, r := range runs {
		largest := 0
		for _, block := range r.blocks {
			largest = max(largest, block.Size)
		}
		memory += largest
	}
	return memory
}

// splitRuns returns the keys that divide some runs into n ranges of about equal size.
func splitRuns(runs []run, n int) (splitters [][]byte) {
	var fences [][]byte
	for _, r := range runs {
		fences = append(fences, r.fences...)
	}
	slices.SortFunc(fences, bytes.Compare)
	for i := 1; i < n; i++ {
		splitters = append(splitters, fences[i*len(fences)/n])
	}
	return splitters
}

// merger reads several runs as one. A binary heap holds the next row of each.
type merger struct {
	// rows has the blocks that the batch being made draws on.
	rows
	heap []cursor
	// from and to bound the keys, [from, to). Nil is no bound.
	from, to []byte
	refs     []vec.Ref
}

type cursor struct {
	entry
	// end is the row of the present block to stop at, and rest are the blocks after it.
	end  int32
	rest spill.Run
	// weight is that of the present block's average row.
	weight int
}

// merge returns the rows of some runs whose keys lie in [from, to), in batches.
func merge(runs []run, from, to []byte, most bound) Stream {
	m, started := &merger{from: from, to: to}, false
	return func() (*vec.Batch, error) {
		if !started {
			if started = true; len(runs) > 0 {
				if err := m.start(runs); err != nil {
					return nil, err
				}
			}
		}
		return m.next(most)
	}
}

func (m *merger) start(runs []run) error {
	for _, r := range runs {
		after, _ := slices.BinarySearchFunc(r.fences, m.from, bytes.Compare)
		c := cursor{rest: r.blocks[max(after-1, 0):]}
		if more, err := m.load(&c); err != nil {
			return err
		} else if more {
			m.heap = append(m.heap, c)
		}
	}
	slices.SortFunc(m.heap, func(a, b cursor) int { return m.compare(a.entry, b.entry) })
	return nil
}

// load moves a cursor to its next block that has a row within the bounds.
func (m *merger) load(c *cursor) (more bool, err error) {
	for len(c.rest) > 0 {
		b, err := c.rest[0].Read()
		if err != nil {
			return false, err
		}
		search := func(bound []byte) int {
			return sort.Search(b.Rows, func(i int) bool { return bytes.Compare(keysOf(b).At(i), bound) >= 0 })
		}
		start, end := search(m.from), b.Rows
		if c.rest = c.rest[1:]; m.to != nil {
			if end = search(m.to); end < b.Rows {
				c.rest = nil
			}
		}
		if start < end {
			c.entry, c.end, c.weight = m.entry(int(m.Add(b)), start), int32(end), b.Size()/b.Rows
			return true, nil
		}
	}
	return false, nil
}

func (m *merger) next(most bound) (*vec.Batch, error) {
	if len(m.heap) == 0 {
		return nil, nil
	}
	m.refs = m.refs[:0]
	for size := 0; len(m.heap) > 0 && most.allows(len(m.refs), size); m.siftDown() {
		top := &m.heap[0]
		if m.refs, size = append(m.refs, top.Ref), size+top.weight; top.Row+1 < top.end {
			top.entry = m.entry(int(top.Part), int(top.Row)+1)
		} else if more, err := m.load(top); err != nil {
			return nil, err
		} else if last := len(m.heap) - 1; !more {
			*top, m.heap = m.heap[last], m.heap[:last]
		}
	}
	b := m.Gather(m.refs)
	if len(m.Parts) > len(m.heap)+len(m.heap)/4 {
		m.dropSpent()
	}
	return b, nil
}

// dropSpent lets go of the blocks that no cursor is in. That renumbers parts, which only order identical rows.
func (m *merger) dropSpent() {
	var live rows
	for i := range m.heap {
		m.heap[i].Part = live.Add(m.Parts[m.heap[i].Part])
	}
	m.rows = live
}

func (m *merger) siftDown() {
	heap := m.heap
	for at, child := 0, 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && m.compare(heap[child+1].entry, heap[child].entry) < 0 {
			child++
		}
		if m.compare(heap[at].entry, heap[child].entry) <= 0 {
			return
		}
		heap[at], heap[child] = heap[child], heap[at]
	}
}
