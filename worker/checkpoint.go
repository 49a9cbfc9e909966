package worker

import (
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how a worker makes the slices that it has stored outlast its node. It is asked to only if it gets its rows from
// one worker of a source on the same node, and so gets their slices in order.

// The time between two checkpoints is at least checkpointEvery, and one in checkpointShare of the time so far. So a loss costs about
// that share of the work, and a port has few files however long it takes.
const checkpointEvery, checkpointShare = time.Second, 4

// checkpoints is the state of one worker's share of a stored port.
type checkpoints struct {
	worker *worker
	output int
	// reached is the slice of the last checkpoint. The next is due after a time.
	reached    int32
	began, due time.Time
}

func newCheckpoints(w *worker, output int) *checkpoints {
	now := time.Now()
	return &checkpoints{worker: w, output: output, began: now, due: now.Add(checkpointEvery)}
}

// before makes a checkpoint if one is due, given the batch that is to be stored next.
func (c *checkpoints) before(batch *vec.Batch) error {
	s := c.worker.outlets[c.output].saver
	if batch.Slices.First <= c.reached || s.dropped || len(s.faults) > 0 || time.Now().Before(c.due) {
		return nil
	}
	if err := c.verify(batch.Slices.First); err != nil {
		return err
	}
	part, err := s.closePart()
	if err != nil || s.dropped {
		return err
	}
	c.due = time.Now().Add(max(checkpointEvery, time.Since(c.began)/checkpointShare))
	written := c.worker.written(c.output, part)
	written.SlicesFinished = c.reached
	c.worker.fragment.tell(&pb.NewsItem{Event: &pb.NewsItem_Written{Written: written}})
	return nil
}

// verify goes on to a slice, unless the files of those before it have changed. A later start will not read them again, and a lost
// node cannot be asked any more.
func (c *checkpoints) verify(slice int32) error {
	source := c.worker.stage
	for len(source.upstream) > 0 {
		source = source.upstream[0]
	}
	if err := source.verifySlices(c.worker.fragment.context, int(c.reached), int(slice)); err != nil {
		return err
	}
	c.reached = slice
	return nil
}
