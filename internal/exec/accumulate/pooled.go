package accumulate

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/reprise-flow/reprise/internal/prefetch"
	"github.com/reprise-flow/reprise/internal/vec"
)

// leastGarbage is how many bytes a pool may always grow by before it is compacted.
const leastGarbage = 64 << 10

// pooledExtreme is min or max for any type. Each batch appends its groups' new extremes to a pool, which is compacted
// now and then to drop the superseded ones. Row 0 of the pool is a null, for groups without a value.
type pooledExtreme struct {
	// better is what vec.Compare gives for a value that beats another.
	better int
	// placed says that the values are Placed, and so compare first by their places.
	placed bool
	pool   *vec.Vector
	// compacted is the pool's size after the last compaction.
	compacted int
	groups    []leader
}

func newPooledExtreme(of vec.Type, greatest, placed bool) *pooledExtreme {
	return &pooledExtreme{better: 2*vec.Bit(greatest) - 1, placed: placed, pool: vec.AllNull(of, 1)}
}

// leader is a group's extreme so far.
type leader struct {
	// head is enough to turn away most values, without a look into the pool.
	head head
	// at is the row of the pool. winner is scratch space for Add: the row of the batch that beats it, plus one, or 0 if none does.
	at, winner int32
}

// head is the first bytes of a text, padded with zeros. Texts whose heads differ compare as those do.
type head struct{ first, second uint64 }

func headOf(text []byte) head {
	const size = int(unsafe.Sizeof(head{}))
	if len(text) < size {
		var padded [size]byte
		copy(padded[:], text)
		text = padded[:]
	}
	return head{binary.BigEndian.Uint64(text), binary.BigEndian.Uint64(text[size/2:])}
}

func (h head) compare(other head) int {
	a, b := h.first, other.first
	if a == b {
		a, b = h.second, other.second
	}
	return vec.Bit(a > b) - vec.Bit(a < b)
}

func (e *pooledExtreme) Grow(groups int) { e.groups = vec.Grow(e.groups, groups) }

func (e *pooledExtreme) Size() int {
	return int(unsafe.Sizeof(leader{}))*cap(e.groups) + 2*e.pool.Size()
}

func (e *pooledExtreme) StateTypes() []vec.Type { return []vec.Type{e.pool.Type} }

func (e *pooledExtreme) Add(ids []int32, values *vec.Vector) {
	var changed []int32
	var text *vec.Vector
	if e.placed {
		text = values.Children[0]
	} else if values.Type.Layout() == vec.LayoutBytes {
		values = values.Compact()
		text = values
	}
	for from, to := range prefetch.Stretches(e.groups, ids) {
		changed = e.challenge(ids, values, text, from, to, changed)
	}
	for i, id := range changed {
		g := &e.groups[id]
		changed[i] = g.winner - 1
		g.at, g.winner = int32(e.pool.Len+i), 0
	}
	e.pool.AppendRows(values, changed)
	if e.pool.Len > len(e.groups)+len(e.groups)/2 && e.pool.Size() > 2*e.compacted+leastGarbage {
		e.compact()
	}
}

// challenge makes each of the rows [from, to) its group's winner if it beats the extreme. It appends the groups that get their
// first winner to changed. Heads are taken from text, which may be nil.
func (e *pooledExtreme) challenge(ids []int32, values, text *vec.Vector, from, to int, changed []int32) []int32 {
	for i := from; i < to; i++ {
		id := ids[i]
		var h head
		if text != nil {
			h = headOf(text.At(i))
		}
		g := &e.groups[id]
		order := h.compare(g.head)
		switch {
		case g.at == 0 && g.winner == 0:
			order = e.better
		case order != 0:
		case g.winner > 0:
			order = vec.Compare(values, i, values, int(g.winner-1))
		default:
			order = vec.Compare(values, i, e.pool, int(g.at))
		}
		if order == e.better {
			if g.winner == 0 {
				changed = append(changed, id)
			}
			g.head, g.winner = h, int32(i+1)
		}
	}
	return changed
}

func (e *pooledExtreme) compact() {
	live := []int32{0}
	for id := range e.groups {
		if g := &e.groups[id]; g.at > 0 {
			live = append(live, g.at)
			g.at = int32(len(live) - 1)
		}
	}
	e.pool = e.pool.Gather(live)
	e.compacted = e.pool.Size()
}

func (e *pooledExtreme) State(from, to int) []*vec.Vector {
	rows := make([]int32, to-from)
	for i, g := range e.groups[from:to] {
		rows[i] = g.at
	}
	out := e.pool.Gather(rows)
	if !slices.Contains(out.Nulls, true) {
		out.Nulls = nil
	}
	return []*vec.Vector{out}
}

func (e *pooledExtreme) Merge(ids []int32, state []*vec.Vector)   { e.Add(ids, state[0]) }
func (e *pooledExtreme) Result(from, to int) (*vec.Vector, error) { return e.State(from, to)[0], nil }

// outermost computes first and last, as the value in the least or greatest Placed pair.
type outermost struct{ Accumulator }

func (o outermost) Result(from, to int) (*vec.Vector, error) {
	return o.State(from, to)[0].Field(1), nil
}
