package join

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds a join whose rows are divided among its nodes by the hashes of their keys, in the common types. Each node then
// joins its share as it would join all. See heavy.go for keys that would overload a node.

// The kinds of notes between the nodes.
const (
	// filterNote has a Bloom filter of the sender's share of the table as its numbers.
	filterNote = iota
	// askNote has the hash of a heavy key, and copyNote has that and the table's rows with it.
	askNote
	copyNote
)

// shuffle is what a node knows of the others.
type shuffle struct {
	*join
	peers *ops.Peers
	// publish is the step's Env.Publish.
	publish func(runtimeFilter int, test ops.Test)
	// filters has one for each node, once all have come. Until then they gather in coming.
	filters atomic.Pointer[[]hashtable.Bloom]
	heavy   heavyKeys

	mutex  sync.Mutex
	coming []hashtable.Bloom
	came   int
}

// shuffled returns the Shuffle of a probe, given how it starts with one. A join without keys has none.
func (j *join) shuffled(start func(ops.Env, *shuffle) ops.Factory) *ops.Shuffle {
	if len(j.commonKeys) == 0 {
		return nil
	}
	return &ops.Shuffle{Start: func(env ops.Env) (ops.Factory, func(int) ops.Dealer) {
		s := &shuffle{join: j, peers: env.Peers, publish: env.Publish, coming: make([]hashtable.Bloom, env.Peers.Nodes())}
		return start(env, s), s.dealerFor
	}}
}

// poll deals with the notes that have come. Dealers and probes call it for each batch, so none needs waking.
func (s *shuffle) poll() {
	for _, note := range s.peers.Take() {
		if note.Kind == filterNote {
			s.addFilter(note.From, note.Numbers)
		} else {
			s.heavy.take(s.join, note)
		}
	}
}

func (s *shuffle) addFilter(node int, filter hashtable.Bloom) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.coming[node] = filter
	if s.came++; s.came < len(s.coming) {
		return
	}
	s.filters.Store(&s.coming)
	if s.publish != nil {
		s.publish(0, s.runtimeFilter)
	}
}

// sendFilter tells every node which keys this one's share of the table may have. That is any, if the table is nil.
func (p *probe) sendFilter(t *table) error {
	if p.unmatchedLeft {
		return nil
	}
	filter := hashtable.FullBloom()
	if t != nil {
		filter = hashtable.NewBloom(t.rows.Rows)
		if err := p.eachHashed(t, func(_ int, hashes []uint64) { filter.Add(hashes) }); err != nil {
			return err
		}
	}
	for node := range p.Peers.Nodes() {
		p.Peers.Post(node, ops.Note{Kind: filterNote, Numbers: filter})
	}
	return nil
}

// eachHashed passes the hashes of a table's keys to take, a stretch at a time.
func (p *probe) eachHashed(t *table, take func(from int, hashes []uint64)) error {
	return p.share(t, new(atomic.Int64), func(from, to int) error {
		take(from, p.hasher.Hash(p.keysOf(t.rows.Slice(from, to)), to-from))
		return nil
	})
}

// runtimeFilter is the test for a source on this node, which holds for the whole table.
func (s *shuffle) runtimeFilter(cols []*vec.Vector, n int, scratch []int32) []int32 {
	keys, ok := converted(cols, s.leftKeys)
	if !ok {
		return vec.Sequence(scratch, n)
	}
	hasher := hashers.Get().(*vec.Hasher)
	defer hashers.Put(hasher)
	rows, kept := s.nodesOf(hasher.Hash(keys, n), *s.filters.Load(), scratch), 0
	for row, node := range rows {
		rows[kept] = int32(row)
		kept += vec.Bit(node != nowhere)
	}
	return rows[:kept]
}

// nowhere is the node of a row that has no match.
const nowhere = -1

// nodesOf returns the node of each hash, or nowhere if there are filters and that node's turns it away. It reuses scratch.
// The loops have no branch and no store that depends on a filter, so that their cache misses overlap.
func (s *shuffle) nodesOf(hashes []uint64, filters []hashtable.Bloom, scratch []int32) []int32 {
	nodes := vec.Resize(scratch, len(hashes))
	for row, hash := range hashes {
		nodes[row] = int32(s.peers.NodeOf(hash))
	}
	if filters != nil {
		for row, hash := range hashes {
			nodes[row] |= int32(vec.Bit(filters[nodes[row]].Has(hash))) - 1
		}
	}
	return nodes
}

// A dealer tests one batch in so many against the filters, once most rows of one have passed them.
const testEvery = 16

// dealer divides one sender's rows of one input.
type dealer struct {
	*shuffle
	isLeft bool
	keys   []key
	hasher vec.Hasher
	nodes  []int32
	// anywhere is the node for rows that may go to any.
	anywhere int
	counts   keyCounts
	// untested counts down the batches until the next that is tested.
	untested int
}

func (s *shuffle) dealerFor(input int) ops.Dealer {
	d := &dealer{shuffle: s, isLeft: input == leftInput, keys: s.rightKeys, anywhere: s.peers.Self}
	if d.isLeft {
		d.keys = s.leftKeys
	}
	return d.deal
}

func (d *dealer) deal(b *vec.Batch, byNode [][]int32) {
	if d.peers.Self < 0 {
		d.anywhere = (d.anywhere + 1) % len(byNode)
	}
	cols := make([]*vec.Vector, len(d.keys))
	for k, key := range d.keys {
		cols[k] = b.Cols[key.column]
	}
	keys, ok := converted(cols, d.keys)
	if !ok { // the probe converts them too, and fails
		byNode[d.anywhere] = vec.Sequence(byNode[d.anywhere], b.Rows)
		return
	}
	hashes := d.hasher.Hash(keys, b.Rows)
	var filters []hashtable.Bloom
	var copied []uint64
	if d.isLeft {
		d.poll()
		filters, copied = d.dueFilters(), d.heavy.copiedHashes()
		d.noteHeavy(hashes)
	}
	d.nodes = d.nodesOf(hashes, filters, d.nodes)
	for _, key := range keys {
		for row, null := range key.Nulls { // such a row matches nothing, wherever it is
			if null && d.nodes[row] != nowhere {
				d.nodes[row] = int32(d.anywhere)
			}
		}
	}
	dropped := 0
	for row, node := range d.nodes {
		if node == nowhere {
			dropped++
			continue
		} else if copied != nil && slices.Contains(copied, hashes[row]) {
			node = int32(d.anywhere)
		}
		byNode[node] = append(byNode[node], int32(row))
	}
	if filters != nil && dropped < b.Rows/8 {
		d.untested = testEvery
	}
}

// dueFilters returns the filters, if the next batch is to be tested against them.
func (d *dealer) dueFilters() []hashtable.Bloom {
	d.untested--
	if filters := d.filters.Load(); filters != nil && d.untested <= 0 {
		return *filters
	}
	return nil
}
