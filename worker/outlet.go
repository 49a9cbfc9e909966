package worker

import (
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

// outlet is one worker's share of an output port.
type outlet struct {
	routes []*route
	// saver is nil if the port is not stored.
	saver *saver
	// checkpoints is nil unless the controller has asked for them.
	checkpoints *checkpoints
	// replay is nil unless the worker has saved slices yet to pass on.
	replay *sliceReader
	// rows and bytes count what has been emitted since the last progress report.
	rows, bytes int64
	// saving is the time that has gone into storing it since then.
	saving time.Duration
}

// emit sends a batch down every link, and stores it if the port is stored. An empty batch is passed on only if it is
// ordered, since its span must not leave a gap, or if it has a fault.
func (out *outlet) emit(batch *vec.Batch) error {
	if batch.Rows == 0 && !batch.Span.Ordered() && len(batch.Faults) == 0 {
		return nil
	}
	out.rows += int64(batch.Rows)
	out.bytes += int64(fullSize(batch))
	for _, r := range out.routes {
		r.send(batch)
	}
	if out.saver == nil {
		return nil
	}
	defer out.savingSince(time.Now())
	if out.checkpoints != nil {
		if err := out.checkpoints.before(batch); err != nil {
			return err
		}
	}
	return out.saver.add(batch)
}

func (out *outlet) savingSince(began time.Time) { out.saving += time.Since(began) }

// fullSize estimates a batch's size had no column been pruned, which is what storing its port would cost.
func fullSize(batch *vec.Batch) int {
	const guess = 8
	size := batch.Size()
	for _, col := range batch.Cols {
		if col == nil {
			size += guess * batch.Rows
		}
	}
	return size
}
