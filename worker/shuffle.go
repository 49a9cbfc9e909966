package worker

import (
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how a step's nodes reach each other, and how a route divides rows among them.

const (
	// gatheredBytes is how much a route holds back for all nodes together, so that it sends few and large batches.
	gatheredBytes = 4 << 20
	// gatherTime is how long it does so while more rows keep coming.
	gatherTime = 250 * time.Millisecond
)

// note is an ops.Note on its way to a step's workers on another node.
type note struct {
	step int32
	ops.Note
}

// nodesOf returns the places that have one of a step's workers, in the order of those, and how many each has.
func nodesOf(task *pb.StepTask) (places []int32, workers []int) {
	numbers := map[int32]int{}
	for _, place := range task.Places {
		if _, known := numbers[place]; !known {
			numbers[place] = len(places)
			places, workers = append(places, place), append(workers, 0)
		}
		workers[numbers[place]]++
	}
	return places, workers
}

// peersOf returns a stage's ops.Env.Peers.
func (f *fragment) peersOf(s *stage) *ops.Peers {
	places, workers := nodesOf(s.task)
	if len(places) == 1 {
		return nil
	}
	self := slices.IndexFunc(places, func(place int32) bool { return f.peers[place] == nil })
	post := func(node int, n ops.Note) { f.peers[places[node]].post(note{s.task.Step, n}) }
	return ops.NewPeers(self, workers, post, func() {
		for _, w := range s.local {
			w.Wake()
		}
	})
}

// isShuffled reports whether the controller has chosen the step's Shuffle.
func (s *stage) isShuffled() bool {
	return len(s.task.Inputs) > 0 && s.task.Inputs[0].Partitioning == pb.Partitioning_PARTITIONING_SHUFFLE
}

// shuffleReceivers returns the workers that get rows of one of a shuffled step's inputs.
func (s *stage) shuffleReceivers(input int) []*worker {
	seen := map[int32]bool{}
	return slices.DeleteFunc(slices.Clone(s.workers), func(w *worker) bool {
		defer func() { seen[w.place] = true }()
		return seen[w.place] && s.step.Inputs[input].Need == ops.NeedAll
	})
}

// shuffler is the part of a route that divides rows among nodes. The route has a lane for each of those.
type shuffler struct {
	// dealerFor is called for the first batch, since it starts the receiving step on this node.
	dealerFor func() ops.Dealer
	deal      ops.Dealer
	// places has that of each node, and rows is scratch space.
	places []int32
	rows   [][]int32
	// gathered has the rows for each node that have not been sent, since some time. All are made from the same slices.
	gathered []*vec.Batch
	since    time.Time
	slices   vec.SliceRange
}

func newShuffler(to *stage, input int) *shuffler {
	places, _ := nodesOf(to.task)
	return &shuffler{
		dealerFor: func() ops.Dealer { return to.dealerFor(input) },
		places:    places, rows: make([][]int32, len(places)), gathered: make([]*vec.Batch, len(places)),
	}
}

// shuffle sends each row to the node that the receiving step's dealer picks.
func (r *route) shuffle(batch *vec.Batch) {
	s := r.shuffler
	if len(batch.Faults) > 0 { // any worker can raise them
		r.post(r.next(r.lanes[0]), batch)
		return
	}
	if s.deal == nil {
		s.deal = s.dealerFor()
	}
	if batch.Slices != s.slices || time.Since(s.since) > gatherTime {
		r.flush()
		s.slices, s.since = batch.Slices, time.Now()
	}
	s.deal(batch, s.rows)
	for node, rows := range s.rows {
		if s.rows[node] = rows[:0]; len(rows) == 0 {
			continue
		}
		if s.gathered[node] != nil && s.gathered[node].Rows+len(rows) > int(r.fragment.order.BatchRows) {
			r.flushTo(node)
		}
		s.gather(node, batch, rows, int(r.fragment.order.BatchRows))
		if s.gathered[node].Size() > gatheredBytes/len(s.places) {
			r.flushTo(node)
		}
	}
}

// gather adds some of a batch's rows to those for a node, of which there will be about so many.
func (s *shuffler) gather(node int, batch *vec.Batch, rows []int32, expected int) {
	first := s.gathered[node] == nil
	if first {
		s.gathered[node] = &vec.Batch{Cols: make([]*vec.Vector, len(batch.Cols)), Slices: s.slices}
	}
	into := s.gathered[node]
	into.Rows += len(rows)
	for c, col := range batch.Cols {
		if col != nil && first {
			into.Cols[c] = vec.New(col.Type, 0)
		}
		if col != nil {
			into.Cols[c].AppendRows(col, rows)
		}
	}
	if first {
		times := min(expected/len(rows), gatheredBytes/len(s.places)/max(into.Size(), 1)) + 1
		for _, col := range into.Cols {
			if col != nil {
				col.Expect(times)
			}
		}
	}
}

// flush sends all rows that a shuffling route has gathered.
func (r *route) flush() {
	for node := 0; r.shuffler != nil && node < len(r.shuffler.places); node++ {
		r.flushTo(node)
	}
}

func (r *route) flushTo(node int) {
	batch := r.shuffler.gathered[node]
	r.shuffler.gathered[node] = nil
	// A node whose workers have all had enough has no lane.
	if l := r.laneAt[r.shuffler.places[node]]; l != nil && batch != nil {
		r.post(r.next(l), batch)
	}
}
