package rowsort

import (
	"bytes"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/vec"
)

// fenceSize is how much of a key is kept to tell where a block begins.
const fenceSize = 64

// run is sorted rows on disk. For each block, fences has the first bytes of its first key.
type run struct {
	blocks spill.Run
	fences [][]byte
	// orders are those of the sort keys.
	orders []order
}

// keysOf returns the normalized keys of a run's block, as Encode gives them. They are an extra last column.
func keysOf(b *vec.Batch) *vec.Vector { return b.Cols[len(b.Cols)-1] }

// blocks returns all rows in order, as the blocks of a run.
func (s *sampleSort) blocks(most bound) Stream {
	var origins []origin
	stack := s.stack(func(p part) *vec.Batch {
		origins = append(origins, originOf(p.Span))
		return &vec.Batch{Cols: slices.Concat(p.Cols, p.keys), Rows: p.Rows}
	})
	encode := func(rows sortedRows) *vec.Batch {
		width := len(rows.Cols) - s.keys
		keys := encodeRows(s.keysOf(rows.Cols[width:]), origins, rows.refs)
		return &vec.Batch{Cols: append(rows.Cols[:width], keys), Rows: rows.Rows}
	}
	return Section{0, s.ranges()}.each(func(r int) Stream { return s.sorted(r, stack, most, encode) })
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
		r.blocks = append(r.blocks, block)
		r.fences = append(r.fences, bytes.Clone(first[:min(len(first), fenceSize)]))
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
			largest = max(largest, block.Size+prefixSize*block.Rows)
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
