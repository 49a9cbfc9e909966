package ops

import (
	"sync"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how the workers of a step that runs on several nodes work together.

// Note is a message from a step's worker on one node to those on another. Notes take no credit, so a step must bound what it
// sends. They arrive in the order in which a node posted them, and before any credit that it gives later.
type Note struct {
	// From is the sender's node. Kind and Numbers mean what the step wants.
	From, Kind int
	Numbers    []uint64
	// Batches keep their spans.
	Batches []*vec.Batch
}

// Peers is one node's view of the nodes that a step has workers on. Any goroutine may use it.
type Peers struct {
	// Self is this node's number among them, or -1 if it only sends rows to the step.
	Self int
	// Workers counts those of each node.
	Workers []int
	// nodeOf has an element for each worker.
	nodeOf []int32
	post   func(node int, n Note)
	wake   func()

	mutex  sync.Mutex
	notes  []Note
	rounds map[uint64]*round
}

// NewPeers returns the peers of a step. post takes a note to another node, and wake wakes the step's workers on this one.
func NewPeers(self int, workers []int, post func(node int, n Note), wake func()) *Peers {
	p := &Peers{Self: self, Workers: workers, post: post, wake: wake, rounds: map[uint64]*round{}}
	for node, count := range workers {
		for range count {
			p.nodeOf = append(p.nodeOf, int32(node))
		}
	}
	return p
}

// Nodes counts the step's nodes.
func (p *Peers) Nodes() int { return len(p.Workers) }

// AllWorkers counts the step's workers on all nodes.
func (p *Peers) AllWorkers() int { return len(p.nodeOf) }

// NodeOf returns the node that owns the rows with a hash. Each gets a share in proportion to its workers.
func (p *Peers) NodeOf(hash uint64) int {
	const salt = 0x452821e638d01377 // so that a node's rows still spread over partitions of its own
	return int(p.nodeOf[vec.Partition(hash^salt, len(p.nodeOf))])
}

// Post sends a note to a node, which may be this one. It never waits.
func (p *Peers) Post(node int, n Note) {
	if n.From = p.Self; node == p.Self {
		p.Deliver(n)
	} else {
		p.post(node, n)
	}
}

// Deliver takes a note that has come to this node.
func (p *Peers) Deliver(n Note) {
	p.mutex.Lock()
	if n.Kind == exchanged {
		p.round(n.Numbers[0]).add(n)
	} else {
		p.notes = append(p.notes, n)
	}
	p.mutex.Unlock()
	if n.Kind == exchanged {
		p.wake()
	}
}

// Take returns the notes that have come since it was last called. No worker is woken for them.
func (p *Peers) Take() (notes []Note) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	notes, p.notes = p.notes, nil
	return notes
}

// exchanged is the kind of the notes of Task.Exchange, whose numbers are the round and whether the sender has more.
const exchanged = -1

// round is what has come to a node in one round of Task.Exchange.
type round struct {
	batches []*vec.Batch
	// senders counts the workers that have been heard from, and left the local ones that are done with the round.
	senders, left int
	more          bool
}

func (p *Peers) round(number uint64) *round {
	if p.rounds[number] == nil {
		p.rounds[number] = &round{}
	}
	return p.rounds[number]
}

func (r *round) add(n Note) {
	r.batches = append(r.batches, n.Batches...)
	r.senders++
	r.more = r.more || n.Numbers[1] != 0
}

// next returns one of a round's batches. If there is none it reports whether the round is over, and whether any worker has more.
func (p *Peers) next(number uint64) (b *vec.Batch, over, more bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	r := p.round(number)
	if last := len(r.batches) - 1; last >= 0 {
		b, r.batches[last] = r.batches[last], nil
		r.batches = r.batches[:last]
		return b, false, false
	} else if r.senders < p.AllWorkers() {
		return nil, false, false
	}
	if r.left++; r.left == p.Workers[p.Self] {
		delete(p.rounds, number)
	}
	return nil, true, r.more
}

// Exchange is one round in which each of the step's workers, on all nodes, sends some batches to each node. It passes a
// share of those that come to this node to take, and returns once all have come. It reports whether any worker has said
// that it has more, so all of them make equally many calls. No worker gets more than a round ahead, which bounds the memory.
//
// A worker takes no input meanwhile. So only a step with blocking outputs may call it, once its inputs have ended.
func (t *Task) Exchange(byNode [][]*vec.Batch, more bool, take func(*vec.Batch) error) (anyMore bool, err error) {
	t.exchanges++
	for node, batches := range byNode {
		t.Peers.Post(node, Note{Kind: exchanged, Numbers: []uint64{t.exchanges, uint64(vec.Bit(more))}, Batches: batches})
	}
	for err == nil {
		b, over, anyMore := t.Peers.next(t.exchanges)
		switch {
		case over:
			return anyMore, nil
		case b == nil:
			err = t.Wait()
		default:
			if err = take(b); err == nil {
				err = t.Pause()
			}
		}
	}
	return false, err
}

// Span returns the part of the step's ordered output that this node gives, if each gives one after the node before.
func (p *Peers) Span() vec.Span {
	if p == nil {
		return vec.Whole()
	}
	return vec.Whole().Part(p.Self, p.Self == p.Nodes()-1)
}

// Dealer appends each of a batch's rows to the list of the node that it goes to, or to none. One goroutine uses it.
type Dealer func(b *vec.Batch, byNode [][]int32)

// Shuffle is the other way to run a step that has a table among its inputs: with the rows of all inputs divided among its nodes.
type Shuffle struct {
	// Start takes the place of the step's. It is also called on nodes that only send rows to the step. A node's share of the table
	// goes to its first worker alone.
	Start func(env Env) (_ Factory, dealerFor func(input int) Dealer)
}
