package join

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a shuffled join spreads a key that many of the streamed rows have. A node that sees such a key asks its
// owner for a copy of the table's rows with that hash, and from then on joins its own rows of the key itself.
//
// If the join sweeps, the owner answers only once those rows are all marked. So no copy's marks are ever needed.

const (
	// countEvery is the distance between the rows that a dealer counts, and leastCounted how many of those make a key heavy.
	countEvery, leastCounted = 32, 64
	// mostHeavy is how many keys a dealer counts at a time, and how many a node asks for.
	mostHeavy = 64
	// mostCopied is the most bytes of table rows that are copied for one key.
	mostCopied = 1 << 20
)

// keyCounts finds the frequent hashes in a stream, after Misra and Gries. A count is never too high.
type keyCounts struct {
	byHash map[uint64]int
	all    int
}

// add returns the hash's count.
func (c *keyCounts) add(hash uint64) int {
	c.all++
	if c.byHash == nil {
		c.byHash = map[uint64]int{}
	}
	if c.byHash[hash] > 0 || len(c.byHash) < mostHeavy {
		c.byHash[hash]++
		return c.byHash[hash]
	}
	for other := range c.byHash {
		c.byHash[other]--
	}
	maps.DeleteFunc(c.byHash, func(_ uint64, count int) bool { return count == 0 })
	return 0
}

// noteHeavy asks for the keys that alone have a quarter of a node's share of the rows.
func (d *dealer) noteHeavy(hashes []uint64) {
	for row := d.counts.all % countEvery; row < len(hashes); row += countEvery {
		hash := hashes[row]
		if count := d.counts.add(hash); count < leastCounted || 4*d.peers.Nodes()*count < d.counts.all {
			continue
		}
		if owner := d.peers.NodeOf(hash); owner != d.peers.Self && d.heavy.shouldAsk(hash) {
			d.peers.Post(owner, ops.Note{Kind: askNote, Numbers: []uint64{hash}})
		}
	}
}

// heavyKeys is a node's state of asking for copies, and of being asked.
type heavyKeys struct {
	// inMemory is set once the node's share of the table is. Only then can it probe copies beside that.
	inMemory atomic.Bool
	copies   atomic.Pointer[copies]
	// rowsOf has the rows of the node's share of the table for each hash that it has been asked for.
	rowsOf sync.Map

	mutex sync.Mutex
	asked []uint64
	// requests are the other nodes' that are still to be answered, and answers are theirs to this one.
	requests []request
	answers  []ops.Note
}

// copies is other nodes' table rows. It has all rows with each of some hashes.
type copies struct {
	hashes []uint64
	table  *table
}

type request struct {
	node int
	hash uint64
}

func (h *heavyKeys) shouldAsk(hash uint64) bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if !h.inMemory.Load() || len(h.asked) == mostHeavy || slices.Contains(h.asked, hash) {
		return false
	}
	h.asked = append(h.asked, hash)
	return true
}

func (h *heavyKeys) take(j *join, note ops.Note) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if note.Kind == askNote {
		h.requests = append(h.requests, request{node: note.From, hash: note.Numbers[0]})
	} else {
		h.addCopy(j, note)
	}
}

// addCopy makes the table of copies anew, since probes may be reading the last.
func (h *heavyKeys) addCopy(j *join, note ops.Note) {
	h.answers = append(h.answers, note)
	first := h.answers[0].Batches[0]
	next := &copies{table: &table{rows: &vec.Batch{Cols: make([]*vec.Vector, len(first.Cols))}}}
	for c, col := range first.Cols {
		if col != nil {
			next.table.rows.Cols[c] = vec.New(col.Type, 0)
		}
	}
	for _, answer := range h.answers {
		next.hashes = append(next.hashes, answer.Numbers[0])
		next.table.rows.Append(answer.Batches[0])
	}
	j.indexCopies(next.table)
	h.copies.Store(next)
}

// copiedHashes returns those whose rows stay on this node. The table of copies that a probe finds later has them all.
func (h *heavyKeys) copiedHashes() []uint64 {
	if c := h.copies.Load(); c != nil {
		return c.hashes
	}
	return nil
}

// indexCopies makes a table of copies ready to be probed. It takes no chances on the weight of its rows or on hazards.
func (j *join) indexCopies(t *table) {
	keys := j.keysOf(t.rows)
	t.index = hashtable.NewIndex(keys, t.rows.Rows)
	t.index.Insert(0, new(vec.Hasher).Hash(keys, t.rows.Rows))
	t.wide.Store(true)
	t.hazardous.Store(true)
	if j.sweeps() {
		t.matched = hashtable.NewMarks(t.rows.Rows, !j.pairs)
	}
}

// matchShuffled is match for a node's share of the table, and for its copies. It first answers the other nodes.
func (p *probe) matchShuffled(batch *vec.Batch, matched []bool) error {
	p.shuffle.poll()
	if err := p.answer(); err != nil {
		return err
	}
	if c := p.shuffle.heavy.copies.Load(); c != nil {
		if err := p.match(c.table, batch, matched, false); err != nil {
			return err
		}
	}
	return p.match(p.whole, batch, matched, true)
}

// answer sends the copies that it can, and leaves the other requests for later.
func (p *probe) answer() error {
	h := &p.shuffle.heavy
	h.mutex.Lock()
	requests := h.requests
	h.requests = nil
	h.mutex.Unlock()
	for _, r := range requests {
		rows, err := p.rowsWith(r.hash)
		if err != nil {
			return err
		}
		if p.sweeps() && slices.ContainsFunc(rows, func(row int32) bool { return !p.whole.matched.Has(row) }) {
			h.mutex.Lock()
			h.requests = append(h.requests, r)
			h.mutex.Unlock()
		} else if len(rows)*(p.whole.rows.Size()/max(p.whole.rows.Rows, 1)) <= mostCopied {
			p.Peers.Post(r.node, ops.Note{Kind: copyNote, Numbers: []uint64{r.hash}, Batches: []*vec.Batch{p.whole.rows.Gather(rows)}})
		}
	}
	return nil
}

// rowsWith returns the rows of the node's table that have a hash. It looks for them once, however many nodes ask.
func (p *probe) rowsWith(hash uint64) (rows []int32, err error) {
	if known, ok := p.shuffle.heavy.rowsOf.Load(hash); ok {
		return known.([]int32), nil
	}
	err = p.eachHashed(p.whole, func(from int, hashes []uint64) {
		for i, other := range hashes {
			if other == hash {
				rows = append(rows, int32(from+i))
			}
		}
	})
	if err == nil {
		p.shuffle.heavy.rowsOf.Store(hash, rows)
	}
	return rows, err
}
