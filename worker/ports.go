package worker

import "github.com/reprise-flow/reprise/internal/vec"

// inlet is one worker's end of one link into its step.
type inlet struct {
	first    bool
	channels []channel
	// open counts the channels that have not ended.
	open  int
	queue []*data
	// ended says that the processor has been told so.
	ended bool
}

// pending reports whether the processor has something to be told.
func (in *inlet) pending() bool { return len(in.queue) > 0 || in.open == 0 && !in.ended }

func (in *inlet) pop() *data {
	d := in.queue[0]
	in.queue[0], in.queue = nil, in.queue[1:]
	return d
}

// outlet is one worker's share of an output port.
type outlet struct {
	routes []*route
	// saver is nil if the port is not stored.
	saver *saver
	// rows and bytes have not been reported yet.
	rows, bytes int64
}

func (out *outlet) emit(batch *vec.Batch) error {
	if batch.Rows == 0 && !batch.Span.Ordered() {
		return nil
	}
	out.rows, out.bytes = out.rows+int64(batch.Rows), out.bytes+int64(fullSize(batch))
	for _, r := range out.routes {
		r.send(batch)
	}
	if out.saver == nil {
		return nil
	}
	return out.saver.add(batch)
}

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
