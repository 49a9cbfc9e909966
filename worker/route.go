package worker

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// routeCredit is the bytes that one worker may have in flight on one link, divided among its channels. A worker
	// may overdraw it by what one piece of work emits, so a batch of any size gets through.
	routeCredit = 1 << 20
	leastCredit = 64 << 10
	// batchOverhead is charged for every batch, so that empty ones are bounded too.
	batchOverhead = 1 << 10
)

// data is a batch on a channel. The receiver gives cost back as credit once it has used the batch.
type data struct {
	channel
	batch *vec.Batch
	cost  int
}

// channel carries one link's batches from one worker to another, in order.
type channel struct {
	id               int32
	sender, receiver *worker
}

// route is one worker's end of one link: a channel to each worker that it may send to.
type route struct {
	crew         *crew
	partitioning pb.Partitioning
	columns      vec.Columns
	keys         []int
	// channels have consecutive ids, and credit has an element for each.
	channels []channel

	credit []int
	turn   int
	// closed says that a receiver has had enough. Only a satisfied limit causes that, so all of them have.
	closed bool
	hasher vec.Hasher
	shares [][]int32
}

// hasRoom reports whether the next batch can be sent, wherever it goes.
func (r *route) hasRoom() bool {
	if r.partitioning == pb.Partitioning_PARTITIONING_ROUND_ROBIN {
		return r.closed || slices.Max(r.credit) > 0
	}
	return r.closed || slices.Min(r.credit) > 0
}

func (r *route) send(batch *vec.Batch) {
	if r.closed {
		return
	}
	batch = batch.Keep(r.columns)
	switch r.partitioning {
	case pb.Partitioning_PARTITIONING_HASH:
		r.scatter(batch)
	case pb.Partitioning_PARTITIONING_BROADCAST:
		for receiver := range r.channels {
			r.post(receiver, batch)
		}
	default:
		// A receiver that is behind loses its turn.
		for range r.channels {
			if r.turn = (r.turn + 1) % len(r.channels); r.credit[r.turn] > 0 {
				break
			}
		}
		r.post(r.turn, batch)
	}
}

func (r *route) scatter(batch *vec.Batch) {
	r.shares = vec.Resize(r.shares, len(r.channels))
	for row, hash := range r.hasher.Hash(batch.Pick(r.keys), batch.Rows) {
		receiver := vec.Partition(hash, len(r.shares))
		r.shares[receiver] = append(r.shares[receiver], int32(row))
	}
	for receiver, rows := range r.shares {
		if r.shares[receiver] = rows[:0]; len(rows) > 0 {
			share := batch.Gather(rows)
			share.Span = vec.Span{}
			r.post(receiver, share)
		}
	}
}

func (r *route) post(receiver int, batch *vec.Batch) {
	cost := batch.Size() + batchOverhead
	r.credit[receiver] -= cost
	r.crew.send(r.channels[receiver].receiver, &data{r.channels[receiver], batch, cost})
}

func (r *route) end() {
	for _, ch := range r.channels {
		r.crew.send(ch.receiver, &pb.EndOfStream{Channel: ch.id})
	}
}
