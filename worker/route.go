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
	// leastCredit is the credit of one channel among many, as long as all of them together have no more than mostCredit.
	leastCredit, mostCredit = 64 << 10, 4 << 20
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
	id, link         int32
	sender, receiver *worker
}

// route is one worker's end of one link: a channel to each worker that it may send to.
type route struct {
	fragment     *fragment
	link         int32
	partitioning pb.Partitioning
	columns      vec.Columns
	// slices is that of the receiver's InputTask.
	slices []bool
	// keys are the columns that hash partitioning goes by.
	keys []int
	// channels have consecutive ids. credit and enough have an element for each.
	channels []channel

	// credit is the bytes that may still be sent on each channel. It is negative when overdrawn.
	credit []int
	// enough marks the channels whose receivers want no more rows. The lanes hold the others.
	enough []bool
	lanes  []*lane
	// laneAt finds them by their nodes' places, if each node has one. shuffler is nil but for shuffle partitioning.
	laneAt   map[int32]*lane
	shuffler *shuffler
	// hasher and shares are scratch space for hash partitioning.
	hasher vec.Hasher
	shares [][]int32
}

// lane is a group of interchangeable channels, as indexes into the route's. Whatever is sent to the lane goes down one
// of them, in turn.
type lane struct {
	channels []int
	turn     int
}

// makeLanes groups the channels that still want rows. Under hash and broadcast partitioning each channel is a lane,
// since a batch may need all of them. Under spread and shuffle partitioning each node is one. Otherwise there is a single lane.
// Senders pass different turns, so that they do not all begin with the same receiver.
func (r *route) makeLanes(turn int) {
	r.lanes = nil
	byKey := map[int32]*lane{}
	r.laneAt = byKey
	for i, ch := range r.channels {
		if r.enough[i] {
			continue
		}
		var key int32
		switch r.partitioning {
		case pb.Partitioning_PARTITIONING_HASH, pb.Partitioning_PARTITIONING_BROADCAST:
			key = ch.id
		case pb.Partitioning_PARTITIONING_SPREAD, pb.Partitioning_PARTITIONING_SHUFFLE:
			key = ch.receiver.place
		}
		if byKey[key] == nil {
			byKey[key] = &lane{turn: turn}
			r.lanes = append(r.lanes, byKey[key])
		}
		byKey[key].channels = append(byKey[key].channels, i)
	}
}

// close stops sending rows down a channel. Rows that any worker could take go to the other receivers from now on.
func (r *route) close(channel int32) {
	r.enough[channel-r.channels[0].id] = true
	r.makeLanes(0)
}

// closed reports whether every receiver has had enough.
func (r *route) closed() bool { return len(r.lanes) == 0 }

// hasCredit reports whether the next batch can be sent wherever it goes, that is, whether each lane has a channel with
// credit.
func (r *route) hasCredit() bool {
	return !slices.ContainsFunc(r.lanes, func(l *lane) bool {
		return !slices.ContainsFunc(l.channels, func(i int) bool { return r.credit[i] > 0 })
	})
}

func (r *route) send(batch *vec.Batch) {
	if r.closed() || !r.wants(batch.Slices) {
		return
	}
	batch = inSlices(batch.Keep(r.columns), batch.Slices)
	batch.Faults = batch.FaultsIn(r.columns)
	switch {
	case r.shuffler != nil:
		r.shuffle(batch)
	case r.partitioning == pb.Partitioning_PARTITIONING_HASH:
		r.scatter(batch)
	case r.partitioning == pb.Partitioning_PARTITIONING_SPREAD && len(r.lanes) > 1:
		r.spread(batch)
	default:
		for _, l := range r.lanes {
			r.post(r.next(l), batch)
		}
	}
}

// next returns the lane's channel whose turn it is. A channel without credit loses its turn.
func (r *route) next(l *lane) int {
	for range l.channels {
		l.turn = (l.turn + 1) % len(l.channels)
		if r.credit[l.channels[l.turn]] > 0 {
			break
		}
	}
	return l.channels[l.turn]
}

// spread cuts a batch into a part for each node, in proportion to the node's workers. The lanes are rotated for each
// batch, so that rounding favours no node.
func (r *route) spread(batch *vec.Batch) {
	r.lanes = append(r.lanes[1:], r.lanes[0])
	all := 0
	for _, l := range r.lanes {
		all += len(l.channels)
	}
	from, workers := 0, 0
	for i, l := range r.lanes {
		workers += len(l.channels)
		to := batch.Rows * workers / all
		part := batch.Slice(from, to)
		part.Span = batch.Span.Part(i, i == len(r.lanes)-1)
		part.Slices = batch.Slices
		from = to
		r.post(r.next(l), part)
	}
}

// scatter sends each row to the receiver that the hash of its keys selects.
func (r *route) scatter(batch *vec.Batch) {
	r.shares = vec.Resize(r.shares, len(r.channels))
	for row, hash := range r.hasher.Hash(batch.Pick(r.keys), batch.Rows) {
		receiver := vec.Partition(hash, len(r.shares))
		r.shares[receiver] = append(r.shares[receiver], int32(row))
	}
	for receiver, rows := range r.shares {
		r.shares[receiver] = rows[:0]
		if len(rows) > 0 && !r.enough[receiver] {
			r.post(receiver, batch.Gather(rows))
		}
	}
}

func (r *route) post(receiver int, batch *vec.Batch) {
	cost := batch.Size() + batchOverhead
	r.credit[receiver] -= cost
	r.fragment.send(r.channels[receiver].receiver, &data{r.channels[receiver], batch, cost})
}

func (r *route) end() {
	r.flush()
	for _, ch := range r.channels {
		r.fragment.send(ch.receiver, &pb.EndOfStream{Channel: ch.id})
	}
}

// mark sends an update's marker down every channel.
func (r *route) mark() {
	r.flush()
	for _, ch := range r.channels {
		r.fragment.send(ch.receiver, &pb.Marker{Channel: ch.id})
	}
}
