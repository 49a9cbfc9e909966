package grouping

import (
	"iter"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// heldPartitions and chunkRows make a partition's share of a chunk a batch of a useful size.
	heldPartitions, chunkRows = 128, 64 << 10
	chunkBytes                = vec.BatchBytes
	drainRows                 = 8 << 10
	// sampledPart is the share of keys, as one in so many, that are counted to estimate their number.
	sampledPart = 512
)

// held divides rows in memory by their hashes, and keeps the order of each partition's rows.
type held struct {
	claim  *spill.Claim
	salt   uint64
	chunks []chunk
	// waiting has the columns of the next chunk, and places the partition of each of its rows. A column that has been blank so far
	// has no rows.
	waiting []vec.Buffer
	types   []vec.Type
	places  []uint8
	// rows counts all that are held, size is that of the chunks, and sample has the hashes of the sampled keys.
	rows, size int
	sample     map[uint64]struct{}
}

// chunk is rows in the order of their partitions. Partition p has the rows [starts[p], starts[p+1]).
type chunk struct {
	rows   *vec.Batch
	starts [heldPartitions + 1]int32
}

// newHeld returns empty partitions. Each level divides rows in another way.
func newHeld(space *spill.Space, level int) *held {
	return &held{claim: space.Claim(), salt: vec.Scramble(^uint64(level)), sample: map[uint64]struct{}{}}
}

// fits claims the memory that the rows take, and reports whether more may be held.
func (h *held) fits() bool {
	size := h.size
	for i := range h.waiting {
		size += h.waiting[i].Room()
	}
	return h.claim.Fit(size)
}

// groups estimates how many different keys are held.
func (h *held) groups() int { return len(h.sample) * sampledPart }

// add takes some rows of a batch, and their hashes.
func (h *held) add(b *vec.Batch, rows []int32, hashes []uint64) {
	if len(h.places)+len(rows) > chunkRows {
		h.endChunk()
	}
	size := 0
	for c, col := range b.Cols {
		if len(h.waiting) == c {
			h.waiting, h.types = append(h.waiting, vec.Buffer{}), append(h.types, col.Type)
		}
		waiting := &h.waiting[c]
		if isEmpty(waiting) {
			if col.IsBlank() {
				continue
			}
			waiting.Append(column(vec.Blank(col.Type, len(h.places))))
		}
		waiting.Add(column(col), rows)
		size += waiting.Batch().Size()
	}
	for _, hash := range hashes {
		place := vec.Partition(hash^h.salt, heldPartitions*sampledPart)
		h.places = append(h.places, uint8(place/sampledPart))
		if place%sampledPart == 0 {
			h.sample[hash] = struct{}{}
		}
	}
	h.rows += len(rows)
	if size > chunkBytes {
		h.endChunk()
	}
}

func isEmpty(b *vec.Buffer) bool { return b.Batch() == nil || b.Batch().Rows == 0 }

func column(v *vec.Vector) *vec.Batch { return &vec.Batch{Cols: []*vec.Vector{v}, Rows: v.Len} }

func (h *held) endChunk() {
	if len(h.places) == 0 {
		return
	}
	var c chunk
	for _, place := range h.places {
		c.starts[place+1]++
	}
	for p := range heldPartitions {
		c.starts[p+1] += c.starts[p]
	}
	next, order := c.starts, make([]int32, len(h.places))
	for row, place := range h.places {
		order[next[place]] = int32(row)
		next[place]++
	}
	c.rows = &vec.Batch{Rows: len(order)}
	for i, t := range h.types {
		col := vec.Blank(t, len(order))
		if !isEmpty(&h.waiting[i]) {
			col = h.waiting[i].Batch().Cols[0].Gather(order)
		}
		c.rows.Cols = append(c.rows.Cols, col)
		h.waiting[i].Clear()
	}
	h.size += c.rows.Size()
	h.chunks = append(h.chunks, c)
	h.places = h.places[:0]
}

// partition gives the rows of one partition. It must follow endChunk.
func (h *held) partition(p int) iter.Seq[*vec.Batch] {
	return func(yield func(*vec.Batch) bool) {
		for i := range h.chunks {
			c := &h.chunks[i]
			if from, to := int(c.starts[p]), int(c.starts[p+1]); from < to && !yield(c.rows.Slice(from, to)) {
				return
			}
		}
	}
}

// drain gives all rows, and lets go of each chunk as it does. The rows of one key keep their order.
func (h *held) drain() iter.Seq[*vec.Batch] {
	return func(yield func(*vec.Batch) bool) {
		h.endChunk()
		h.waiting = nil
		for len(h.chunks) > 0 {
			rows := h.chunks[0].rows
			h.chunks[0].rows, h.chunks = nil, h.chunks[1:]
			h.size -= rows.Size()
			h.fits()
			for from, to := range vec.Stretches(rows.Rows, drainRows) {
				if !yield(rows.Slice(from, to)) {
					return
				}
			}
		}
	}
}
