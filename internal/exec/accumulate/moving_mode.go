package accumulate

import (
	"container/heap"

	"github.com/reprise-flow/reprise/internal/vec"
)

// sightingBytes is about what a value in movingMode takes beside its content.
const sightingBytes = 64

// movingMode is mode for Placed values whose places are in the order in which they enter the queue.
type movingMode struct {
	ends    keyedEnds
	byKey   map[string]*candidate
	ranking candidates
	entered int64
	size    int
	picks   *Picks
}

// candidate is the copies of one value in the queue, oldest first, and its index in the heap.
type candidate struct {
	copies []sighting
	index  int
}

// sighting is a row of a vector, and how many values entered before it.
type sighting struct {
	of      *vec.Vector
	row     int
	entered int64
}

func (m *movingMode) Move(placed *vec.Vector, from, to int, sign int64) {
	end := m.ends.at(placed, sign, func(v *vec.Vector) *vec.Vector { return v.Field(1) })
	for i := from; i < to; i++ {
		if placed.IsNull(i) {
			continue
		}
		key := end.keys.At(i)
		m.size += int(sign) * (2*len(key) + sightingBytes)
		if sign > 0 {
			m.enter(key, sighting{end.values, i, m.entered})
			m.entered++
		} else {
			m.leave(key)
		}
	}
}

func (m *movingMode) enter(key []byte, s sighting) {
	if c := m.byKey[string(key)]; c != nil {
		c.copies = append(c.copies, s)
		heap.Fix(&m.ranking, c.index)
		return
	}
	if m.byKey == nil {
		m.byKey = map[string]*candidate{}
	}
	c := &candidate{copies: []sighting{s}}
	m.byKey[string(key)] = c
	heap.Push(&m.ranking, c)
}

func (m *movingMode) leave(key []byte) {
	c := m.byKey[string(key)]
	if len(c.copies) == 1 {
		delete(m.byKey, string(key))
		heap.Remove(&m.ranking, c.index)
		return
	}
	c.copies = c.copies[1:]
	heap.Fix(&m.ranking, c.index)
}

func (m *movingMode) Clear() { *m = movingMode{ends: m.ends, picks: m.picks} }

func (m *movingMode) Note() error {
	if len(m.ranking) == 0 {
		m.picks.AddNull()
	} else {
		first := m.ranking[0].copies[0]
		m.picks.Add(first.of, first.row)
	}
	return nil
}

func (m *movingMode) Take() (*vec.Vector, error) { return m.picks.Take(), nil }
func (m *movingMode) Size() int                  { return m.size }

// candidates is a heap whose top is the most frequent value and, of several, the oldest.
type candidates []*candidate

func (h *candidates) Len() int { return len(*h) }

func (h *candidates) Less(i, j int) bool {
	a, b := (*h)[i].copies, (*h)[j].copies
	return len(a) > len(b) || len(a) == len(b) && a[0].entered < b[0].entered
}

func (h *candidates) Swap(i, j int) {
	all := *h
	all[i], all[j] = all[j], all[i]
	all[i].index, all[j].index = i, j
}

func (h *candidates) Push(x any) {
	c := x.(*candidate)
	c.index = len(*h)
	*h = append(*h, c)
}

func (h *candidates) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
