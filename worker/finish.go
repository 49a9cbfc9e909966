package worker

import (
	"errors"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how a worker ends, and what it tells its controller.

// cut stops the processor early, because no consumer wants more rows. What was stored so far is incomplete, and is
// dropped.
func (w *worker) cut() error {
	w.cutShort = true
	w.dropSavers()
	return w.settle(ops.Satisfied, nil)
}

func (w *worker) dropSavers() {
	for _, out := range w.outlets {
		if out.saver != nil {
			out.saver.drop()
		}
	}
}

// finish closes the worker's files, reports them, and ends its outputs.
func (w *worker) finish() error {
	w.over = true
	// No result downstream is complete until every worker has ended its outputs. So it is enough that the last one on
	// each node checks that the source files have not changed.
	if w.stage.unfinished.Add(-1) == 0 {
		if err := w.stage.verifySources(w.fragment.context); err != nil {
			return err
		}
		w.stage.verified.Store(true)
		w.observed = w.finishObserving()
	}
	var written []*pb.PortWritten
	for i, out := range w.outlets {
		if out.saver == nil {
			continue
		}
		began := time.Now()
		part, err := out.saver.finish()
		out.savingSince(began)
		if err != nil {
			return err
		}
		last := w.written(i, part)
		last.Whole = !out.saver.dropped
		last.Warning = out.saver.warning
		last.Faults = out.saver.faults
		if out.checkpoints != nil && last.Whole {
			if err := out.checkpoints.verify(int32(len(w.stage.task.Slices))); err != nil {
				return err
			}
			last.SlicesFinished = out.checkpoints.reached
		}
		written = append(written, last)
	}
	w.report(true)
	for _, m := range written {
		w.fragment.tell(&pb.NewsItem{Event: &pb.NewsItem_Written{Written: m}})
	}
	for _, out := range w.outlets {
		for _, r := range out.routes {
			r.end()
		}
	}
	return nil
}

// written returns the news that the worker has closed a file of a stored port.
func (w *worker) written(output int, part *pb.Part) *pb.PortWritten {
	number := w.stage.share.Places[w.index]
	return &pb.PortWritten{Ref: w.fragment.order.Ref, Step: w.stage.task.Step, Output: int32(output), Worker: int32(number), Part: part}
}

// report sends the controller the worker's rows, bytes and times since its last report. Readers of stored inputs send
// none.
func (w *worker) report(done bool) {
	if w.stage.task == nil {
		return
	}
	t := w.meter.take()
	m := &pb.StepProgress{
		Ref: w.fragment.order.Ref, Step: w.stage.task.Step, Done: done, CutShort: w.cutShort, Observed: w.observed, Thinned: w.stage.thinned.Load(),
		BusyNanos: int64(t.spent[busy]), HeldNanos: int64(t.spent[backpressured]), RowsIn: t.rows, BytesIn: t.bytes, SpilledBytes: w.stage.space.NewlyWritten(),
		Untouched: w.stage.untouched.Load(),
	}
	w.stage.calls.moveTo(m)
	for _, out := range w.outlets {
		m.Rows = append(m.Rows, out.rows)
		m.Bytes = append(m.Bytes, out.bytes)
		m.SavingNanos += int64(out.saving)
		out.saving = 0
		out.rows = 0
		out.bytes = 0
	}
	w.fragment.tell(&pb.NewsItem{Event: &pb.NewsItem_Progress{Progress: m}})
}

// reportLateCalls sends the controller the calls that were under way at the worker's last report. Closing its processor waits for those.
func (w *worker) reportLateCalls() {
	if w.stage.calls.called.Load() == 0 {
		return
	}
	m := &pb.StepProgress{
		Ref: w.fragment.order.Ref, Step: w.stage.task.Step, Rows: make([]int64, len(w.outlets)), Bytes: make([]int64, len(w.outlets)),
	}
	w.stage.calls.moveTo(m)
	w.fragment.tell(&pb.NewsItem{Event: &pb.NewsItem_Progress{Progress: m}})
}

// release undoes whatever is unfinished, and lets go of the worker's memory while the rest of the region runs.
func (w *worker) release() {
	if !w.over {
		w.report(false)
		// The fragment ignores this if it stopped the worker. Otherwise the steps below would wait for ever.
		w.fragment.System.Send(w.fragment.self, failed{w.stage, errors.New("a worker stopped before it had finished")})
	}
	w.over = true
	if w.reportTimer != nil {
		w.reportTimer.Stop()
	}
	w.dropSavers()
	if w.processor != nil {
		w.processor.Close()
		w.processor = nil
		w.reportLateCalls()
	}
	w.start = nil // it holds what the workers shared
	w.pushed = nil
	if w.stage.unreleased.Add(-1) == 0 {
		w.stage.space.Close()
	}
}
