package worker

// inlet is one worker's end of one link into its step.
type inlet struct {
	// link is the link's index in the plan.
	link int32
	// first says that the input must be read to its end before any other, as a join's table must.
	first bool
	// counted says that its rows count towards the step's input. Those of a broadcast count at one worker only.
	counted bool
	// firstSlice is the number that the input's first slice has among those of the step.
	firstSlice int32
	channels   []channel
	// open counts the channels that have not ended, and marked holds those of them on which an update's marker has
	// come.
	open   int
	marked map[int32]bool
	// queue holds the batches that wait for the processor.
	queue []*data
	// afterMarker holds those that followed a marker. They are set aside until the update has passed.
	afterMarker []*data
	// ended says that the processor has been told that the input has ended.
	ended bool
}

func (in *inlet) receive(d *data) {
	if in.marked[d.id] {
		in.afterMarker = append(in.afterMarker, d)
	} else {
		in.queue = append(in.queue, d)
	}
}

// end notes that a channel has ended. Alignment then no longer waits for its marker.
func (in *inlet) end(channel int32) {
	in.open--
	delete(in.marked, channel)
}

// aligned reports whether every open channel has brought its marker, and all batches before the markers have been
// taken.
func (in *inlet) aligned() bool { return len(in.queue) == 0 && len(in.marked) == in.open }

// unmark forgets the markers, and queues the batches that were set aside.
func (in *inlet) unmark() {
	in.queue = append(in.queue, in.afterMarker...)
	in.afterMarker = nil
	clear(in.marked)
}

// pending reports whether a batch, or the end of the input, waits for the processor.
func (in *inlet) pending() bool {
	return len(in.queue) > 0 || in.open+len(in.afterMarker) == 0 && !in.ended
}

func (in *inlet) pop() *data {
	d := in.queue[0]
	in.queue[0] = nil // lets the collector have the batch
	in.queue = in.queue[1:]
	return d
}
