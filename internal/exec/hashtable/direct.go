package hashtable

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how Groups does without hashes while its one key is integers that lie close together. Keys that come
// in order, as ids often do, then touch memory in order too.

const (
	pageBits  = 10
	pageKeys  = 1 << pageBits
	pageBytes = 4 * pageKeys
	// directBytes is the most that a direct table may take for each group. A hash table takes as much while it doubles.
	directBytes = 48
	// settledBytes is about the size of a core's own cache.
	settledBytes = 1 << 20
	// rehashRows is how many keys are hashed at a time when a direct table is given up.
	rehashRows = 8 << 10
)

// direct is an array with a place for each key, which holds its group's number plus one, or 0. It is made of pages, so
// that it grows without copying, and its gaps cost little.
type direct struct {
	// pages[0] is the page with the number first. A page that has no key is nil.
	pages []*[pageKeys]int32
	first int64
	// used counts the pages that are not nil.
	used int
	// grew says that the last call of add made a page.
	grew bool
}

func (d *direct) size() int { return 8*len(d.pages) + pageBytes*d.used }

// find writes the group of each key, or -1. It adds none, so that its cache misses overlap.
func (d *direct) find(keys []int64, ids []int32) {
	pages := d.pages
	first := d.first
	ids = ids[:len(keys)]
	for i, key := range keys {
		ids[i] = -1
		if at := uint64(key>>pageBits - first); at < uint64(len(pages)) && pages[at] != nil {
			ids[i] = pages[at][key&(pageKeys-1)] - 1
		}
	}
}

// pageOf returns a key's page, or nil if the table would take more than room bytes with it.
func (d *direct) pageOf(key int64, room int) *[pageKeys]int32 {
	number := key >> pageBits
	if len(d.pages) == 0 {
		d.first = number
	}
	before := max(d.first-number, 0)
	after := max(number+1-d.first-int64(len(d.pages)), 0)
	if before+after == 0 && d.pages[number-d.first] != nil {
		return d.pages[number-d.first]
	}
	if int64(d.size()+pageBytes)+8*(before+after) > int64(room) {
		return nil
	}
	if before > 0 {
		// Doubling keeps keys in descending order from moving the pages each time.
		before = max(before, int64(len(d.pages)))
		d.pages = slices.Concat(make([]*[pageKeys]int32, before), d.pages)
		d.first -= before
	}
	d.pages = append(d.pages, make([]*[pageKeys]int32, after)...)
	d.pages[number-d.first] = new([pageKeys]int32)
	d.used++
	d.grew = true
	return d.pages[number-d.first]
}

// add gives a group to each key whose id is -1, numbering new ones from groups on, and appends the rows that began those
// to fresh. It stops, and is not done, at a key that would take the table past room bytes.
func (d *direct) add(keys []int64, ids []int32, groups, room int, fresh []int32) (_ []int32, done bool) {
	var page *[pageKeys]int32
	var number int64
	d.grew = false
	for i, key := range keys {
		if ids[i] >= 0 {
			continue
		}
		if page == nil || key>>pageBits != number {
			number = key >> pageBits
			if page = d.pageOf(key, room); page == nil {
				return fresh, false
			}
		}
		place := &page[key&(pageKeys-1)]
		if *place == 0 {
			groups++
			*place = int32(groups)
			fresh = append(fresh, int32(i))
		}
		ids[i] = *place - 1
	}
	return fresh, true
}

// Settled reports whether the keys keep to a range whose direct table fits in a core's own cache, however many groups it
// holds. The last batch must have stayed within the pages of those before it.
func (g *Groups) Settled() bool {
	return g.direct != nil && !g.direct.grew && g.direct.size() <= settledBytes
}

func hasNulls(v *vec.Vector) bool { return slices.Contains(v.Nulls, true) }

// considerDirect moves the groups to a direct table, if their keys and those of a batch lie close enough. That takes a
// pass over the groups, so it is not considered again until they have doubled.
func (g *Groups) considerDirect(cols []*vec.Vector) {
	if g.direct != nil || g.Len < g.considerAt || len(cols) != 1 || len(cols[0].Ints) == 0 {
		return
	}
	g.considerAt = 2*g.Len + 1
	known, coming := g.Keys[0].Ints, cols[0].Ints
	least, greatest := slices.Min(coming), slices.Max(coming)
	for _, key := range known {
		least, greatest = min(least, key), max(greatest, key)
	}
	room := directBytes * (g.Len + len(coming))
	if pages := greatest>>pageBits - least>>pageBits + 1; pages > int64(room/(pageBytes+8)) || hasNulls(g.Keys[0]) || hasNulls(cols[0]) {
		return
	}
	d := &direct{first: least >> pageBits, pages: make([]*[pageKeys]int32, greatest>>pageBits-least>>pageBits+1)}
	for id, key := range known {
		d.pageOf(key, room)[key&(pageKeys-1)] = int32(id + 1)
	}
	g.direct = d
	g.slots = make([]uint64, firstSlots)
}

// assignDirect is Assign for a direct table. If a key does not suit that, it moves the groups to the hash table, and is
// not done.
func (g *Groups) assignDirect(key *vec.Vector) (ids []int32, done bool) {
	if !hasNulls(key) {
		g.ids = vec.Resize(g.ids, key.Len)
		g.direct.find(key.Ints, g.ids)
		g.fresh, done = g.direct.add(key.Ints, g.ids, g.Len, directBytes*(g.Len+key.Len), g.fresh[:0])
		g.Len += len(g.fresh)
		g.appendKeys([]*vec.Vector{key}, g.fresh)
	}
	if !done {
		g.leaveDirect()
	}
	return g.ids, done
}

// findDirect is the look-up of Find for a direct table.
func (g *Groups) findDirect(key *vec.Vector) []int32 {
	g.ids = vec.Resize(g.ids, key.Len)
	g.direct.find(key.Ints, g.ids)
	for i, null := range key.Nulls {
		if null {
			g.ids[i] = -1
		}
	}
	return g.ids
}

func (g *Groups) leaveDirect() {
	g.direct = nil
	g.considerAt = 2*g.Len + 1
	g.reserve(g.Len)
	mask := uint64(len(g.slots) - 1)
	for from, to := range vec.Stretches(g.Len, rehashRows) {
		for i, hash := range g.hash([]*vec.Vector{g.Keys[0].Slice(from, to)}, to-from) {
			at := hash & mask
			for g.slots[at] != 0 {
				at = (at + 1) & mask
			}
			g.slots[at] = slotFor(hash, from+i)
		}
	}
}
