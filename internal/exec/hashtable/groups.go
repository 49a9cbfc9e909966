package hashtable

import (
	"github.com/reprise-flow/reprise/internal/prefetch"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Groups gives each distinct key a number, counting from 0. Nulls are one key, as are -0 and 0.
type Groups struct {
	// Keys holds each group's key. It is only appended to, so slices of it may be handed on. Intervals are the exception: see
	// respell.
	Keys []*vec.Vector
	Len  int
	// withIntervals lists the keys that hold intervals.
	withIntervals []int

	// slots is an open-addressing table. An empty slot is 0. Any other has a tag, the low 32 bits of a hash, in its
	// high half, and the group's number plus one in its low half. The tag also determines the slot's home position.
	slots []uint64
	hash  func(cols []*vec.Vector, n int) []uint64
	// direct, if it is not nil, is used instead of slots. considerAt is the Len from which it is next considered.
	direct     *direct
	considerAt int

	ids, fresh, rows, found, wrong []int32
	condenser                      condenser
	runFinder                      runFinder
}

const (
	pageSlots  = 512
	firstSlots = 64
	// cachedSlots is how many links of an Index fit in a core's own cache.
	cachedSlots = 32 << 10
)

// NewGroups returns an empty table for keys of these types.
func NewGroups(types []vec.Type) *Groups {
	g := &Groups{slots: make([]uint64, firstSlots), hash: new(vec.Hasher).Hash}
	for c, t := range types {
		g.Keys = append(g.Keys, vec.New(t, 0))
		if t.Holds(vec.KindInterval) {
			g.withIntervals = append(g.withIntervals, c)
		}
	}
	return g
}

// Clear forgets the groups, and keeps the room for as many. Keys that were handed on stay as they are.
func (g *Groups) Clear() {
	clear(g.slots)
	for i, keys := range g.Keys {
		g.Keys[i] = vec.New(keys.Type, 0)
	}
	g.Len = 0
	g.direct = nil
	g.considerAt = 0
	g.condenser.digits = nil
}

// Assign returns the group of each of n rows, and adds the groups that are new. The slice is valid until the next call.
func (g *Groups) Assign(cols []*vec.Vector, n int) ([]int32, error) {
	if g.Len+n > MaxRows {
		return nil, ErrFull
	}
	ids := g.assignAnyWay(cols, n)
	for _, c := range g.withIntervals {
		for row, id := range ids {
			respell(g.Keys[c], int(id), cols[c], row)
		}
	}
	return ids, nil
}

// assignAnyWay takes the quickest way that suits the keys.
func (g *Groups) assignAnyWay(cols []*vec.Vector, n int) []int32 {
	g.considerDirect(cols)
	if g.direct != nil {
		if ids, done := g.assignDirect(cols[0]); done {
			return ids
		}
	}
	if ids, few := g.condenser.assign(g, cols, n); few {
		return ids
	}
	codes, firsts, few := g.runFinder.runs(cols, n)
	if !few {
		return g.assign(cols, n)
	}
	ids := g.assign(gatherAll(cols, firsts), len(firsts))
	for i, code := range codes {
		codes[i] = ids[code]
	}
	return codes
}

func gatherAll(cols []*vec.Vector, rows []int32) []*vec.Vector {
	out := make([]*vec.Vector, len(cols))
	for i, col := range cols {
		out[i] = col.Gather(rows)
	}
	return out
}

// assign works in three passes. It first takes equal tags to mean equal keys, then verifies the keys a column at a
// time, and last redoes the few rows for which that was wrong.
func (g *Groups) assign(cols []*vec.Vector, n int) []int32 {
	g.reserve(g.Len + n)
	cols = vec.Compacted(cols)
	hashes := g.hash(cols, n)
	g.ids = vec.Resize(g.ids, n)
	ids, slots := g.ids, g.slots
	fresh, rows, found := vec.Resize(g.fresh, n), vec.Resize(g.rows, n), vec.Resize(g.found, n)
	known := 0
	for i, hash := range hashes {
		if i%prefetch.Stretch == 0 {
			fetchSlots(g.slots, hashes[i:])
		}
		at := g.likelySlot(hash)
		if slots[at] == 0 {
			g.occupy(at, hash)
			fresh[i-known] = int32(i)
		} else {
			rows[known], found[known] = int32(i), int32(slots[at])-1
			known++
		}
		ids[i] = int32(slots[at]) - 1
	}
	g.fresh, g.rows, g.found = fresh[:n-known], rows[:known], found[:known]
	g.appendKeys(cols, g.fresh)

	for _, row := range g.verify(cols) {
		at := g.slotOf(cols, row, hashes[row])
		if slots[at] == 0 {
			g.occupy(at, hashes[row])
			g.appendKeys(cols, []int32{row})
		}
		g.ids[row] = int32(slots[at]) - 1
	}
	return g.ids
}

// Find is like Assign, but adds no group: a row whose key is new gets -1. It also returns the rows' hashes.
func (g *Groups) Find(cols []*vec.Vector, n int) (ids []int32, hashes []uint64) {
	hashes = g.hash(cols, n)
	if g.direct != nil {
		return g.findDirect(cols[0]), hashes
	}
	g.ids = vec.Resize(g.ids, n)
	rows, found := vec.Resize(g.rows, n), vec.Resize(g.found, n)
	known := 0
	for i, hash := range hashes {
		if i%prefetch.Stretch == 0 {
			fetchSlots(g.slots, hashes[i:])
		}
		id := int32(g.slots[g.likelySlot(hash)]) - 1
		g.ids[i], rows[known], found[known] = id, int32(i), id
		known += vec.Bit(id >= 0)
	}
	g.rows, g.found = rows[:known], found[:known]
	for _, row := range g.verify(cols) {
		g.ids[row] = int32(g.slots[g.slotOf(cols, row, hashes[row])]) - 1
	}
	return g.ids, hashes
}

// verify returns those of g.rows whose keys are not those of their groups in g.found.
func (g *Groups) verify(cols []*vec.Vector) []int32 {
	g.wrong = g.wrong[:0]
	for c, col := range cols {
		g.wrong = vec.Mismatches(g.wrong, col, g.rows, g.Keys[c], g.found)
	}
	for i, place := range g.wrong {
		g.wrong[i] = g.rows[place]
	}
	return g.wrong
}

// Expect makes room for the present number of groups multiplied by times, which saves growing step by step.
func (g *Groups) Expect(times int) {
	if g.direct == nil {
		g.reserve(times * g.Len)
	}
	for _, keys := range g.Keys {
		keys.Expect(times)
	}
}

// fetchSlots is called for each prefetch.Stretch of some hashes, and asks for the slots of the next.
//
//go:noinline
func fetchSlots(slots, hashes []uint64) {
	if !prefetch.Pays(slots) {
		return
	}
	var places [prefetch.Stretch]int32
	next := prefetch.After(hashes, prefetch.Stretch)
	for i, hash := range next {
		places[i] = int32(hash & uint64(len(slots)-1))
	}
	prefetch.Elements(slots, places[:len(next)])
}

// likelySlot returns the first slot that has a hash's tag or is empty.
func (g *Groups) likelySlot(hash uint64) uint64 {
	slots, mask := g.slots, uint64(len(g.slots)-1)
	at := hash & mask
	for slots[at] != 0 && uint32(slots[at]>>32) != uint32(hash) {
		at = (at + 1) & mask
	}
	return at
}

// slotOf returns the slot that has a row's key, or else the empty one where it belongs.
func (g *Groups) slotOf(cols []*vec.Vector, row int32, hash uint64) uint64 {
	mask := uint64(len(g.slots) - 1)
	at := hash & mask
	for ; g.slots[at] != 0; at = (at + 1) & mask {
		id := int(int32(g.slots[at])) - 1
		same := uint32(g.slots[at]>>32) == uint32(hash)
		for c := 0; same && c < len(cols); c++ {
			same = vec.CompareKeys(cols[c], int(row), g.Keys[c], id) == 0
		}
		if same {
			break
		}
	}
	return at
}

// Size returns the bytes that the table takes, with the room that its keys may have grown into.
func (g *Groups) Size() int {
	size := 8*len(g.slots) + 2*(&vec.Batch{Cols: g.Keys}).Size()
	if g.direct != nil {
		size += g.direct.size()
	}
	return size
}

// Hashed reports whether keys are found by their hashes, and so at random places in memory.
func (g *Groups) Hashed() bool { return g.direct == nil }

// NearlyFull reports whether another large batch could give ErrFull.
func (g *Groups) NearlyFull() bool { return g.Len > MaxRows/2 }

func (g *Groups) occupy(at, hash uint64) {
	g.slots[at] = slotFor(hash, g.Len)
	g.Len++
}

func slotFor(hash uint64, group int) uint64 { return hash<<32 | uint64(group+1) }

// appendKeys adds the keys of the given rows, which must be in ascending order.
func (g *Groups) appendKeys(cols []*vec.Vector, rows []int32) {
	if len(rows) == 0 {
		return
	}
	for c, keys := range cols {
		if keys.Type == vec.Double || keys.Type.Nested() {
			// -0 and 0 are one key. Normalizing it keeps the result from depending on which came first.
			g.Keys[c].Append(keys.Gather(rows).AsKeys())
		} else if len(rows) == keys.Len {
			g.Keys[c].Append(keys)
		} else {
			g.Keys[c].AppendRows(keys, rows)
		}
	}
}

// reserve grows the table so that it is at most half full with the given number of groups.
func (g *Groups) reserve(groups int) {
	size := len(g.slots)
	for size < 2*groups {
		size *= 2
	}
	if size == len(g.slots) {
		return
	}
	// Rehashing keeps slots in order, so both tables are accessed sequentially.
	slots := make([]uint64, size)
	mask := uint64(size - 1)
	for i := 0; i < size; i += pageSlots {
		slots[i] = 0 // write first: a fresh page that is read before it is written faults twice
	}
	for _, slot := range g.slots {
		if slot == 0 {
			continue
		}
		at := slot >> 32 & mask
		for slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] = slot
	}
	g.slots = slots
}
