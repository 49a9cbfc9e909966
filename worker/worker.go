package worker

import (
	"cmp"
	"runtime"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// reportEvery is the least time between a worker's progress messages.
	reportEvery = 50 * time.Millisecond
	// remindEvery is the time between those of a worker that is blocked, whose time still counts as busy or
	// backpressured.
	remindEvery = 250 * time.Millisecond
)

// Messages that a worker gets from its fragment or from itself.
type (
	begin     struct{} // every worker of the region has been spawned
	tick      struct{} // do one piece of work
	wake      struct{} // what the processor waited for may have happened
	reportDue struct{} // report progress
)

// worker is the actor that hosts one partition of a step.
//
// It drives its processor until that is done, satisfied, or cut short because every worker below has had enough. In the
// last two cases it tells its senders so and discards what still comes. Either way it ends its outputs only after all
// of its inputs have ended, so nothing is complete before the sources above it have been verified.
type worker struct {
	fragment *fragment
	stage    *stage
	// place is the index of the worker's node among the order's members, and index is the worker's number among the
	// step's workers on that node.
	place   int32
	index   int
	self    *actor.PID
	inlets  []*inlet
	outlets []*outlet
	// inletOf and routeOf find this worker's end of a channel by the channel's id.
	inletOf map[int32]*inlet
	routeOf map[int32]*route

	start     starter
	processor ops.Processor
	state     ops.State
	// emitErr is the first error in Emit, which cannot return one. It is raised when the processor's call returns.
	emitErr error
	// turn is the input to look at first, so that the inputs are served in rotation.
	turn int
	// pushed is the batch that the processor has not finished with.
	pushed *data
	// transition is nil unless the worker is taking part in an update.
	transition *transition

	// ticking says that a tick is in the mailbox.
	ticking bool
	// woken says that a waiting processor should be resumed.
	woken  bool
	paused bool
	// cutShort says that the worker stopped early because no consumer wanted more rows.
	cutShort bool
	// over says that the worker has finished, failed or been stopped.
	over bool

	meter meter
	// reportTimer is nil unless a progress report is scheduled, and reportDelay is the delay that it was set to.
	reportTimer *time.Timer
	reportDelay time.Duration
	// observed is set for the last report of the last worker of an observed step.
	observed *pb.Observed
}

func (w *worker) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *data:
		in := w.inletOf[m.id]
		in.receive(m)
		if w.state == ops.Satisfied {
			w.discard(in)
		}
	case *pb.EndOfStream:
		w.inletOf[m.Channel].end(m.Channel)
	case *pb.Marker:
		w.inletOf[m.Channel].marked[m.Channel] = true
	case steer:
		w.obey(m)
	case proceed:
		w.proceed(m)
	case *pb.Credit:
		r := w.routeOf[m.Channel]
		r.credit[m.Channel-r.channels[0].id] += int(m.Bytes)
	case *pb.Enough:
		w.routeOf[m.Channel].close(m.Channel)
	case wake:
		w.woken = true
	case reportDue:
		w.reportTimer = nil
		if !w.over {
			w.report(false)
		}
	case begin:
	case tick:
		w.ticking = false
		w.work(ctx)
		if len(w.fragment.peers) > 1 {
			// Workers that wake each other share one time slice, which would starve the goroutines of the network.
			runtime.Gosched()
		}
	case *actor.Stopping:
		w.release()
		return
	default:
		return
	}
	if !w.ticking && w.next() != nil {
		w.ticking = true
		ctx.Send(w.self, tick{})
	}
	w.meter.switchTo(w.activity())
	if w.meter.doing != idle {
		w.reportWithin(remindEvery)
	}
}

// activity returns what the time until the next message counts as.
func (w *worker) activity() activity {
	switch {
	case w.over, w.paused, w.state == ops.Satisfied:
		return idle
	case !w.ticking && !w.hasCredit() && (w.state != ops.Ready || w.nextInlet() >= 0):
		return backpressured
	case w.state == ops.Waiting:
		return busy
	}
	return idle
}

// reportWithin schedules a progress report, unless one with no longer a delay is scheduled already.
func (w *worker) reportWithin(wait time.Duration) {
	if w.reportTimer == nil {
		w.reportTimer = time.AfterFunc(wait*w.fragment.slowdown, func() { w.fragment.System.Send(w.self, reportDue{}) })
		w.reportDelay = wait
	} else if wait < w.reportDelay && w.reportTimer.Stop() {
		w.reportTimer.Reset(wait * w.fragment.slowdown)
		w.reportDelay = wait
	}
}

// next returns the piece of work that is due, or nil if the worker must wait for a message.
func (w *worker) next() func() error {
	switch {
	case w.over, w.paused, w.transition != nil && w.transition.arrived:
		return nil
	case w.fragment.paused.Load(): // the order to pause is on its way, and more work would only delay it
		return nil
	case w.processor == nil:
		return w.create
	case w.state == ops.Ready && w.inputsEnded() && w.replaying() < 0,
		w.state == ops.Satisfied && !slices.ContainsFunc(w.inlets, func(in *inlet) bool { return in.open > 0 }):
		return w.finish
	case w.mayAdvance():
		return w.advance
	case w.state == ops.Satisfied:
		return nil
	case w.unwanted():
		return w.cut
	case !w.hasCredit():
		return nil
	case w.state == ops.More, w.state == ops.Waiting && w.woken:
		return w.resume
	case w.state == ops.Ready && w.nextInlet() >= 0:
		return w.feed
	case w.state == ops.Ready && w.inputsEnded():
		return w.replay
	}
	return nil
}

// work does the piece of work that is due, if any, and stops the actor after the last one or an error.
func (w *worker) work(ctx actor.Context) {
	piece := w.next()
	if piece == nil {
		return
	}
	w.meter.switchTo(busy)
	began := time.Now()
	err := ops.Guard(piece)
	w.stage.worked.Add(int64(time.Since(began)))
	if err != nil {
		if !w.over {
			w.report(false) // its rows and calls up to here
		}
		w.over = true
		ctx.Send(w.fragment.self, failed{w.stage, err})
	}
	if w.over {
		ctx.Stop(w.self)
	} else {
		w.reportWithin(reportEvery)
	}
}

func (w *worker) create() error {
	if len(w.inlets) == 0 {
		w.state = ops.More
	}
	factory, err := w.start()
	if err == nil {
		w.processor = factory(w)
	}
	return err
}

func (w *worker) resume() error {
	w.woken = false
	if err := w.fence(); err != nil {
		return err
	}
	return w.settle(w.processor.Resume())
}

// fence comes before each call in which a writer may put its file in place. It fails if the cluster has given up on the
// run, so that a node that was frozen and then woke cannot replace a later run's file.
func (w *worker) fence() error {
	if w.fragment.Exchange == nil || w.stage.task == nil || !w.stage.step.Writes() || !w.inputsEnded() {
		return nil
	}
	if w.fragment.order.Controller.GetId() != w.fragment.Self.Id {
		return nil // It only encodes.
	}
	return w.fragment.Standing(w.fragment.context, w.fragment.order.Ref.Run)
}

func (w *worker) inputsEnded() bool {
	return !slices.ContainsFunc(w.inlets, func(in *inlet) bool { return !in.ended })
}

// nextInlet returns the input whose turn it is, or -1.
func (w *worker) nextInlet() int {
	if i := slices.IndexFunc(w.inlets, func(in *inlet) bool { return in.first && !in.ended }); i >= 0 {
		if w.inlets[i].pending() {
			return i
		}
		return -1
	}
	for offset := range w.inlets {
		if i := (w.turn + offset) % len(w.inlets); w.inlets[i].pending() {
			return i
		}
	}
	return -1
}

// feed gives the processor the next batch of the input whose turn it is, or tells it that the input has ended.
func (w *worker) feed() error {
	i := w.nextInlet()
	in := w.inlets[i]
	w.turn = i + 1
	if len(in.queue) == 0 {
		in.ended = true
		if err := w.fence(); err != nil {
			return err
		}
		return w.settle(w.processor.End(i))
	}
	d := in.pop()
	defer w.returnCredit(d)
	w.pushed = d
	if in.counted {
		w.meter.rows += int64(d.batch.Rows)
		w.meter.bytes += int64(fullSize(d.batch))
	}
	batch := d.batch
	if len(batch.Faults) > 0 {
		var err error
		if batch, err = w.admitFaults(i, batch); err != nil {
			return err
		}
	}
	return w.settle(w.processor.Push(i, batch))
}

func (w *worker) returnCredit(d *data) {
	w.fragment.send(d.sender, &pb.Credit{Channel: d.id, Bytes: int64(d.cost)})
}

// discard drops the batches that wait in an inlet, and returns their credit.
func (w *worker) discard(in *inlet) {
	for _, d := range slices.Concat(in.queue, in.afterMarker) {
		w.returnCredit(d)
	}
	in.queue = nil
	in.afterMarker = nil
}

// settle records the state that a call to the processor returned, or returns its error or that of an Emit within it.
func (w *worker) settle(state ops.State, err error) error {
	if err = cmp.Or(err, w.emitErr); err != nil {
		return err
	}
	w.state = state
	if state == ops.Ready {
		w.pushed = nil
	}
	if state == ops.Satisfied {
		w.refuseInput()
	}
	return nil
}

// refuseInput discards what has come, and tells the senders that the worker has had enough.
//
// A sender stops once all of its receivers have said so. A step's workers on one node may share their work, so they must
// all stop or none. On a one-to-one link, the last receiver to be satisfied therefore speaks for all of them. Workers
// that are cut short need not wait for each other, since each of them will be.
func (w *worker) refuseInput() {
	last := int(w.stage.satisfied.Add(1)) == len(w.stage.local)
	for i, in := range w.inlets {
		w.discard(in)
		switch {
		case last:
			for _, sibling := range w.stage.local {
				w.sayEnough(sibling.inlets[i])
			}
		case w.cutShort || w.stage.task.Inputs[i].Partitioning != pb.Partitioning_PARTITIONING_ONE_TO_ONE:
			w.sayEnough(in)
		}
	}
}

func (w *worker) sayEnough(in *inlet) {
	for _, ch := range in.channels {
		w.fragment.send(ch.sender, &pb.Enough{Channel: ch.id})
	}
}

func (w *worker) hasCredit() bool {
	for _, out := range w.outlets {
		for _, r := range out.routes {
			if !r.hasCredit() {
				return false
			}
		}
	}
	return true
}

// unwanted reports whether the worker may stop early: it has consumers, all of them have had enough, and neither a
// stored port nor the step itself must run to the end.
func (w *worker) unwanted() bool {
	consumers := 0
	for _, out := range w.outlets {
		if out.saver != nil && out.saver.task.Whole || slices.ContainsFunc(out.routes, func(r *route) bool { return !r.closed() }) {
			return false
		}
		consumers += len(out.routes)
	}
	if consumers == 0 || w.stage.task == nil {
		return consumers > 0
	}
	// If a step that raises faults were stopped, timing would decide whether it meets one.
	return !w.stage.step.ReadsAll && (w.stage.step.Faults != ops.Raises || w.inputsEnded())
}

// Index implements ops.Host.
func (w *worker) Index() int { return w.index }

// Emit implements ops.Host.
func (w *worker) Emit(output int, batch *vec.Batch) {
	batch = inSlices(batch, w.slicesOf(batch))
	switch {
	case w.emitErr != nil:
	case len(batch.Faults) > 0:
		w.emitErr = w.emitWithFaults(output, batch)
	default:
		w.emitErr = w.outlets[output].emit(batch)
	}
}

// Wake implements ops.Host.
func (w *worker) Wake() { w.fragment.System.Send(w.self, wake{}) }
