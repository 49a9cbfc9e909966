package hashtable

import "github.com/reprise-flow/reprise/internal/vec"

// entriesPerRow is how much larger than a batch its dictionary may be, for the groups of its entries to be remembered.
const entriesPerRow = 8

// dictionary remembers the group of each entry of the dictionary that the last batch had. A file's batches often share one,
// so a text is then looked up once for all of them.
type dictionary struct {
	// offsets and text are the dictionary's own. Dictionaries never change, so their addresses tell them apart.
	offsets []int
	text    []byte
	// groups has each entry's group plus one, or 0 if that is unknown. Its last element is for nulls.
	groups          []int32
	entries, firsts []int32
}

func (d *dictionary) suits(cols []*vec.Vector, n int) bool {
	return len(cols) == 1 && cols[0].Codes != nil && len(cols[0].Offsets) <= entriesPerRow*n
}

// assign is Groups.Assign for a key that suits.
func (d *dictionary) assign(g *Groups, key *vec.Vector) []int32 {
	if !sameSlice(d.offsets, key.Offsets) || !sameSlice(d.text, key.Bytes) {
		d.offsets, d.text = key.Offsets, key.Bytes
		d.groups = vec.Resize(d.groups, len(key.Offsets))
		clear(d.groups)
	}
	d.entries = append(d.entries[:0], key.Codes...)
	entries, groups, firsts := d.entries, d.groups, d.firsts[:0]
	for row, null := range key.Nulls {
		if null {
			entries[row] = int32(len(groups) - 1)
		}
	}
	for row, entry := range entries {
		if groups[entry] == 0 {
			groups[entry] = -1
			firsts = append(firsts, int32(row))
		}
	}
	d.firsts = firsts
	if len(firsts) > 0 {
		for i, id := range g.assign([]*vec.Vector{key.Gather(firsts)}, len(firsts)) {
			groups[entries[firsts[i]]] = id + 1
		}
	}
	for row, entry := range entries {
		entries[row] = groups[entry] - 1
	}
	return entries
}

func sameSlice[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }
