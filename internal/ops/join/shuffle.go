package join

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds a join whose rows are divided among its nodes by the hashes of their keys, in the common types. Each node then
// joins its share as it would join all. See heavy.go for keys that would overload a node.

// The kinds of notes between the nodes.
const (
	// filterNote has a Bloom filter of the sender's share of the table as its numbers, and may list its keys too.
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
	// filter is set once each node's note has come. Until then they gather in coming.
	filter atomic.Pointer[keyFilter]
	heavy  heavyKeys

	mutex  sync.Mutex
	coming []ops.Note
}

// shuffled returns the Shuffle of a probe, given how it starts with one. A join without keys has none.
func (j *join) shuffled(start func(ops.Env, *shuffle) ops.Factory) *ops.Shuffle {
	if len(j.commonKeys) == 0 {
		return nil
	}
	return &ops.Shuffle{Start: func(env ops.Env) (ops.Factory, func(int) ops.Dealer) {
		s := &shuffle{join: j, peers: env.Peers, publish: env.Publish}
		return start(env, s), s.dealerFor
	}}
}

// poll deals with the notes that have come. Dealers and probes call it for each batch, so none needs waking.
func (s *shuffle) poll() {
	for _, note := range s.peers.Take() {
		if note.Kind == filterNote {
			s.addFilter(note)
		} else {
			s.heavy.take(s.join, note)
		}
	}
}

func (s *shuffle) addFilter(note ops.Note) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.coming = append(s.coming, note); len(s.coming) < s.peers.Nodes() {
		return
	}
	s.filter.Store(newKeyFilter(s.peers, s.coming))
	s.coming = nil
	if s.publish != nil {
		s.publish(0, s.runtimeFilter)
	}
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
	return s.filter.Load().likely(keys, n, scratch)
}

// A dealer tests one batch in so many against the filter, once most rows of one have passed it.
const testEvery = 16

// dealer divides one sender's rows of one input.
type dealer struct {
	*shuffle
	isLeft bool
	keys   []key
	hasher vec.Hasher
	// rows and nodes are scratch space.
	rows, nodes []int32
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
	rows, keys := d.likely(keys, b.Rows)
	hashes := d.hasher.Hash(keys, len(rows))
	var copied []uint64
	if d.isLeft {
		copied = d.heavy.copiedHashes()
		d.noteHeavy(hashes)
	}
	d.nodes = vec.Resize(d.nodes, len(rows))
	for i, hash := range hashes {
		if d.nodes[i] = int32(d.peers.NodeOf(hash)); copied != nil && slices.Contains(copied, hash) {
			d.nodes[i] = int32(d.anywhere)
		}
	}
	for _, key := range keys {
		for i, null := range key.Nulls {
			if null { // the row matches nothing, wherever it is
				d.nodes[i] = int32(d.anywhere)
			}
		}
	}
	for i, node := range d.nodes {
		byNode[node] = append(byNode[node], rows[i])
	}
}

// likely returns the rows of a batch that are to be sent, and their keys.
func (d *dealer) likely(keys []*vec.Vector, n int) ([]int32, []*vec.Vector) {
	d.poll()
	d.untested--
	filter := d.filter.Load()
	if !d.isLeft || filter == nil || d.untested > 0 {
		d.rows = vec.Sequence(d.rows, n)
		return d.rows, keys
	}
	if d.rows = filter.likely(keys, n, d.rows); len(d.rows) > n-n/8 {
		d.untested = testEvery
	}
	return d.rows, (&vec.Batch{Cols: keys}).Gather(d.rows).Cols
}
