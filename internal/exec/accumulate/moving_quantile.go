package accumulate

import (
	"slices"
	"unsafe"

	"github.com/reprise-flow/reprise/internal/vec"
)

// movingQuantile keeps the values up to the quantile in a max-heap and the rest in a min-heap, so the tops of the two
// heaps are the values on either side of the quantile.
type movingQuantile struct {
	*quantiles
	// The window's values are queue[oldest:]. Values are numbered as they enter, and value n is queue[n-dropped].
	queue           []queued
	oldest, dropped int
	// heaps hold the numbers of values, indexed by lower and upper.
	heaps [2][]int
	// valueBytes is the average size of a value in latest, the vector that values last came from.
	valueBytes int
	latest     *vec.Vector
	// ranked says that the values have ranks, and ranks are then those of latest.
	ranked bool
	ranks  []int64
}

// The heaps.
const (
	lower = iota
	upper
)

type queued struct {
	values    *vec.Vector
	row, heap int32
	at        int
	rank      int64
}

func (m *movingQuantile) item(number int) *queued { return &m.queue[number-m.dropped] }

func (m *movingQuantile) Size() int {
	return cap(m.queue)*(int(unsafe.Sizeof(queued{}))+8) + len(m.queue)*m.valueBytes
}

func (m *movingQuantile) Clear() {
	clear(m.queue)
	m.queue = m.queue[:0]
	m.oldest = 0
	m.heaps = [2][]int{m.heaps[lower][:0], m.heaps[upper][:0]}
}

func (m *movingQuantile) Move(values *vec.Vector, from, to int, sign int64) {
	if sign > 0 && values != m.latest {
		m.latest = values
		m.valueBytes = values.Size() / values.Len
		if m.ranked {
			m.ranks = values.Ranks().Ints
		}
	}
	for i := from; i < to; i++ {
		switch {
		case values.IsNull(i):
			continue
		case sign > 0:
			m.enter(values, i)
		default:
			m.leave()
		}
		m.balance()
	}
}

func (m *movingQuantile) enter(values *vec.Vector, row int) {
	number := m.dropped + len(m.queue)
	m.queue = append(m.queue, queued{values: values, row: int32(row)})
	if m.ranked {
		m.item(number).rank = m.ranks[row]
	}
	if low := m.heaps[lower]; len(low) > 0 && m.above(lower, number, low[0]) {
		m.push(upper, number)
	} else {
		m.push(lower, number)
	}
}

func (m *movingQuantile) leave() {
	gone := m.queue[m.oldest]
	m.remove(gone.heap, gone.at)
	m.oldest++
	if m.oldest > len(m.queue)/2 {
		m.queue = slices.Delete(m.queue, 0, m.oldest)
		m.dropped = m.dropped + m.oldest
		m.oldest = 0
	}
}

// balance makes the lower heap's top the value at or below the quantile.
func (m *movingQuantile) balance() {
	count := len(m.queue) - m.oldest
	if count == 0 {
		return
	}
	low, _ := m.place(int64(count))
	for len(m.heaps[lower]) > int(low)+1 {
		m.push(upper, m.remove(lower, 0))
	}
	for len(m.heaps[lower]) < int(low)+1 {
		m.push(lower, m.remove(upper, 0))
	}
}

func (m *movingQuantile) Note() error {
	count := len(m.queue) - m.oldest
	if count == 0 {
		m.addNull()
		return nil
	}
	_, part := m.place(int64(count))
	low := m.item(m.heaps[lower][0])
	high := m.item(m.heaps[vec.Bit(part > 0)][0])
	m.low.Add(low.values, int(low.row))
	m.high.Add(high.values, int(high.row))
	m.parts = append(m.parts, part)
	return nil
}

func (m *movingQuantile) Take() (*vec.Vector, error) { return m.take(), nil }

// above reports whether one value belongs nearer to the top of a heap than another.
func (m *movingQuantile) above(heap int32, a, b int) bool {
	x, y := m.item(a), m.item(b)
	if m.ranked {
		return x.rank^-int64(heap) > y.rank^-int64(heap)
	}
	return vec.Compare(x.values, int(x.row), y.values, int(y.row)) == int(1-2*heap)
}

func (m *movingQuantile) push(heap int32, number int) {
	m.heaps[heap] = append(m.heaps[heap], number)
	m.settle(heap, len(m.heaps[heap])-1, number)
}

func (m *movingQuantile) remove(heap int32, at int) (number int) {
	numbers := m.heaps[heap]
	number = numbers[at]
	last := len(numbers) - 1
	m.heaps[heap] = numbers[:last]
	if at < last {
		m.settle(heap, at, numbers[last])
	}
	return number
}

// settle puts a value into a heap that has a hole, which it first moves up or down to where the value belongs.
func (m *movingQuantile) settle(heap int32, hole, number int) {
	numbers := m.heaps[heap]
	fill := func(number, next int) {
		item := m.item(number)
		numbers[hole] = number
		item.heap = heap
		item.at = hole
		hole = next
	}
	for hole > 0 && m.above(heap, number, numbers[(hole-1)/2]) {
		fill(numbers[(hole-1)/2], (hole-1)/2)
	}
	for child := 2*hole + 1; child < len(numbers); child = 2*hole + 1 {
		if child+1 < len(numbers) && m.above(heap, numbers[child+1], numbers[child]) {
			child++
		}
		if !m.above(heap, numbers[child], number) {
			break
		}
		fill(numbers[child], child)
	}
	fill(number, hole)
}
