package join

import (
	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how the nodes of a shuffled join tell each other which keys the table has, so that no other rows are sent or read.

// mostListed is the most keys of all nodes together that are sent as they are.
const mostListed = 4 << 20

// keyFilter passes all keys that the whole table has, and few others.
type keyFilter struct {
	peers *ops.Peers
	// blooms has one for each node. set is not nil if every node has listed its keys, and they lie close. It is far quicker.
	blooms []hashtable.Bloom
	set    *hashtable.KeySet
}

// sendFilter tells every node which keys this one's share of the table may have. That is any, if the table is nil.
func (p *probe) sendFilter(t *table) error {
	if p.unmatchedLeft {
		return nil
	}
	note := ops.Note{Kind: filterNote, Numbers: hashtable.FullBloom()}
	if t != nil {
		bloom := hashtable.NewBloom(t.rows.Rows)
		if err := p.eachHashed(t, func(_ int, hashes []uint64) { bloom.Add(hashes) }); err != nil {
			return err
		}
		note.Numbers = bloom
		if keys := p.keysOf(t.rows); len(keys) == 1 && keys[0].Type.Layout() == vec.LayoutInts && t.rows.Rows*p.Peers.Nodes() <= mostListed {
			note.Batches = []*vec.Batch{{Cols: keys, Rows: t.rows.Rows}}
		}
	}
	for node := range p.Peers.Nodes() {
		p.Peers.Post(node, note)
	}
	return nil
}

// newKeyFilter takes the note of each node.
func newKeyFilter(peers *ops.Peers, notes []ops.Note) *keyFilter {
	f := &keyFilter{peers: peers, blooms: make([]hashtable.Bloom, len(notes))}
	var listed []*vec.Vector
	for _, note := range notes {
		f.blooms[note.From] = note.Numbers
		for _, b := range note.Batches {
			listed = append(listed, b.Cols[0])
		}
	}
	if len(listed) == len(notes) {
		f.set = hashtable.NewKeySet(listed)
	}
	return f
}

// likely returns those of n rows that may have a match, given their keys in the common types. It reuses scratch.
func (f *keyFilter) likely(keys []*vec.Vector, n int, scratch []int32) []int32 {
	if f.set != nil {
		return f.set.Among(keys[0], scratch)
	}
	hasher := hashers.Get().(*vec.Hasher)
	defer hashers.Put(hasher)
	// No store's address depends on a filter in this loop, so that its cache misses overlap.
	rows := vec.Resize(scratch, n)
	for row, hash := range hasher.Hash(keys, n) {
		rows[row] = int32(vec.Bit(f.blooms[f.peers.NodeOf(hash)].Has(hash)))
	}
	kept := 0
	for row, passes := range rows {
		rows[kept] = int32(row)
		kept += int(passes)
	}
	return rows[:kept]
}
