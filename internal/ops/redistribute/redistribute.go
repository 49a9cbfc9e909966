// Package redistribute moves the rows of a blocking step among its nodes, once all have come: by ranges of sort keys, or in
// any other way. Rows are let go of as they are sent, so a node holds about its share throughout.
//
// It fails only when a spill file does.
package redistribute

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// A worker sends up to mostPerRound bytes in a round, and less if its room is under roundsInRoom times that.
	mostPerRound = 8 << 20
	roundsInRoom = 32
	// allSampled is how many rows all workers sample between them, unless that leaves one fewer than leastSampled.
	allSampled, leastSampled = 16 << 10, 16
)

// Take gets rows that have come to this node, with their keys.
type Take func(b *vec.Batch, keys []rowsort.Key) error

// Rows holds one worker's rows and their sort keys, until they are dealt.
type Rows struct {
	task  *ops.Task
	claim *spill.Claim
	file  *spill.File
	held  []entry
	size  int
	// orders has the directions of the keys, which travel as the last columns of each batch.
	orders []rowsort.Key
}

type entry struct {
	// batch is nil if it is spilled.
	batch   *vec.Batch
	size    int
	span    vec.Span
	spilled spill.Block
}

// NewRows returns an empty holder of rows whose keys have the directions of some others.
func NewRows(t *ops.Task, orders []rowsort.Key) *Rows {
	return &Rows{task: t, claim: t.Space.Claim(), file: t.Space.File(), orders: orders}
}

// WithKeys returns a batch that has its keys as further columns, which keeps them from being computed again.
func WithKeys(b *vec.Batch, keys []rowsort.Key) *vec.Batch {
	joined := &vec.Batch{Cols: slices.Clip(b.Cols), Rows: b.Rows, Span: b.Span}
	for _, key := range keys {
		joined.Cols = append(joined.Cols, key.Values)
	}
	return joined
}

// TakeKeys is the inverse of WithKeys, given the keys' directions.
func TakeKeys(joined *vec.Batch, orders []rowsort.Key) (*vec.Batch, []rowsort.Key) {
	width, keys := len(joined.Cols)-len(orders), slices.Clone(orders)
	for i := range keys {
		keys[i].Values = joined.Cols[width+i]
	}
	return &vec.Batch{Cols: joined.Cols[:width:width], Rows: joined.Rows, Span: joined.Span}, keys
}

// Add takes a batch and its keys.
func (r *Rows) Add(b *vec.Batch, keys []rowsort.Key) (err error) {
	if b.Rows == 0 {
		return nil
	}
	e := entry{batch: WithKeys(b, keys), size: b.Size(), span: b.Span}
	for _, key := range keys {
		if !slices.Contains(b.Cols, key.Values) {
			e.size += key.Values.Size()
		}
	}
	if r.claim.Fit(r.size + e.size) {
		r.size += e.size
	} else {
		r.claim.Fit(r.size)
		e.spilled, err = r.file.Write(e.batch)
		e.batch = nil
	}
	r.held = append(r.held, e)
	return err
}

// Deal sends each row to the node that divide lists it for. Every worker of the step calls it, on all nodes. The rows of one batch
// that go to one node stay one batch, with its span and in its order.
func (r *Rows) Deal(divide func(b *vec.Batch, keys []rowsort.Key, byNode [][]int32), take Take) (err error) {
	defer r.file.Close()
	t := r.task
	// Rows often come sorted already. Sent in that order, they would fill one node before it had let go of its own.
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(r.held), func(i, j int) { r.held[i], r.held[j] = r.held[j], r.held[i] })
	rows := make([][]int32, t.Peers.Nodes())
	for more := true; more && err == nil; {
		parts := make([][]*vec.Batch, len(rows))
		for sent := 0; len(r.held) > 0 && sent <= min(t.Space.Room()/roundsInRoom, mostPerRound); {
			joined, size, err := r.pop()
			if err != nil {
				return err
			}
			b, keys := TakeKeys(joined, r.orders)
			divide(b, keys, rows)
			for node, some := range rows {
				if len(some) == b.Rows {
					parts[node] = append(parts[node], joined)
				} else if len(some) > 0 {
					parts[node] = append(parts[node], WithKeys(rowsort.Gather(b, keys, some)))
				}
				rows[node] = some[:0]
			}
			sent += size
			if err := t.Pause(); err != nil {
				return err
			}
		}
		more, err = t.Exchange(parts, len(r.held) > 0, func(joined *vec.Batch) error { return take(TakeKeys(joined, r.orders)) })
	}
	return err
}

// pop lets go of a batch, and returns it with its keys.
func (r *Rows) pop() (joined *vec.Batch, size int, err error) {
	last := len(r.held) - 1
	e := r.held[last]
	r.held[last] = entry{}
	r.held = r.held[:last]
	if e.batch != nil {
		r.size -= e.size
		r.claim.Fit(r.size)
	} else if e.batch, err = e.spilled.Read(); err == nil {
		e.batch.Span = e.span
	}
	return e.batch, e.size, err
}

// Ranges is what a node's workers share to give each node a range of the sorted order, in the order of the nodes.
// The zero value is ready.
type Ranges struct {
	mutex   sync.Mutex
	samples []*vec.Batch
	ranges  *rowsort.Ranges
}

// Deal takes all of a worker's rows from fill, and then passes those that it gets of its node's range to take. Every worker of the
// step calls it, on all nodes. The keys have the directions of orders.
func (r *Ranges) Deal(t *ops.Task, orders []rowsort.Key, fill func(add Take) error, take Take) error {
	rows := NewRows(t, orders)
	sample := rowsort.NewSample(max(allSampled/t.Peers.AllWorkers(), leastSampled), uint64(t.Peers.Self<<16+t.Index()))
	if err := fill(func(b *vec.Batch, keys []rowsort.Key) error {
		sample.Add(b, keys)
		return rows.Add(b, keys)
	}); err != nil {
		return err
	}
	toAll := slices.Repeat([][]*vec.Batch{{sample.Batch()}}, t.Peers.Nodes())
	if _, err := t.Exchange(toAll, false, func(b *vec.Batch) error {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.samples = append(r.samples, b)
		return nil
	}); err != nil {
		return err
	}
	if err := t.Meet(func() { r.ranges, r.samples = rowsort.NewRanges(r.samples, t.Peers.Workers), nil }); err != nil {
		return err
	}
	return rows.Deal(r.ranges.Divide, take)
}
