package worker

import (
	"errors"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds a worker's part in an update, which gives steps new settings while they run.
//
// A marker on a channel separates the rows made with the old settings from those made with the new. A worker waits until
// it is aligned (it has taken all that precedes the markers on its inputs) and is between two rows. It then ends its
// processor, if that is to be replaced, sends markers on, and tells its fragment that it has arrived. It goes on only
// when all of the step's workers on its node have arrived, since they may share something, such as Python processes,
// that a worker which ran ahead would keep from the others.

// change is what an update asks of one step. All of the step's workers share it.
type change struct {
	// links are the links of the plan that markers travel on.
	links []int32
	// head says that none of those links leads into the step, so it changes without waiting for a marker.
	head bool
	// replaced says that the step gets new processors. Otherwise it only passes markers on.
	replaced bool
	// watched says that the step must hold no row when it passes a marker on. If it has spilled, the region starts
	// again.
	watched bool
	// splits says that the step can turn one row into several, so its processor may be in the middle of one row's
	// results.
	splits bool
}

// transition is one worker's progress through a change.
type transition struct {
	*change
	// retiring says that the old processor has been told that its input has ended.
	retiring bool
	// arrived says that the worker is done with the old settings, and waits for proceed.
	arrived bool
}

// proceed tells a worker that has arrived to go on. If its processor is replaced, start makes the new one.
type proceed struct{ start starter }

// mayAdvance reports whether the worker is in a transition, is aligned, and is at a point where it can take the next
// step.
func (w *worker) mayAdvance() bool {
	t := w.transition
	if t == nil || slices.ContainsFunc(w.inlets, func(in *inlet) bool { return slices.Contains(t.links, in.link) && !in.aligned() }) {
		return false
	}
	return w.state == ops.Satisfied || t.head && !t.replaced && !t.splits ||
		(w.state == ops.Ready || ops.Meeting(w.processor)) && (t.head || !w.preparing())
}

// preparing reports whether the worker has yet to finish an input that is read first, such as a join's table, or to
// meet the step's other workers after that. It must not stop for a change meanwhile: the others cannot take the rows
// before their markers until it has, so they would wait for each other.
func (w *worker) preparing() bool {
	return ops.Meeting(w.processor) && !w.inputsEnded() || slices.ContainsFunc(w.inlets, func(in *inlet) bool { return in.first && !in.ended })
}

// advance takes the next step of a transition. A processor that is replaced first emits what it holds, which may take
// several pieces of work. Then the worker sends its markers and arrives.
func (w *worker) advance() error {
	t := w.transition
	if t.replaced && w.state == ops.Ready {
		if !t.retiring {
			t.retiring = true
			return w.settle(w.processor.End(0))
		}
		w.processor.Close()
		w.processor = nil
	}
	t.arrived = true
	if t.watched && w.stage.space.Written() > 0 {
		w.fragment.System.Send(w.fragment.self, lost{errors.New(w.stage.step.ID + " had spilled rows that an update could not overtake")})
		return nil
	}
	for _, out := range w.outlets {
		for _, r := range out.routes {
			if slices.Contains(t.links, r.link) {
				r.mark()
			}
		}
	}
	w.fragment.System.Send(w.fragment.self, arrived{w})
	return nil
}

// proceed ends the transition, and lets in the rows that followed the markers.
func (w *worker) proceed(m proceed) {
	for _, in := range w.inlets {
		in.unmark()
	}
	w.transition = nil
	if m.start != nil {
		w.start = m.start
	}
}

// obey takes an order to pause, resume or change, and confirms it to the fragment.
func (w *worker) obey(m steer) {
	w.paused = m.paused
	w.woken = true
	if m.change != nil {
		w.transition = &transition{change: m.change}
	}
	if w.paused && !w.over {
		w.meter.switchTo(idle)
		w.report(false)
	}
	w.fragment.System.Send(w.fragment.self, obeyed{w, m.number})
}

// Interrupted implements ops.Changing. Only a head is interrupted. At any other step the current batch came before the
// marker, and so keeps the old settings.
func (w *worker) Interrupted() bool { return w.transition != nil && w.transition.head }

// PutBack implements ops.Changing.
func (w *worker) PutBack(from, to int, span vec.Span) {
	rest := w.pushed.batch.Slice(from, to)
	rest.Span = span
	rest.Slices = w.pushed.batch.Slices
	in := w.inletOf[w.pushed.id]
	in.queue = slices.Insert(in.queue, 0, &data{channel: w.pushed.channel, batch: rest})
	w.meter.rows -= int64(rest.Rows)
	w.meter.bytes -= int64(fullSize(rest))
}

// Retiring implements ops.Changing.
func (w *worker) Retiring() bool { return w.transition != nil && w.transition.retiring }

// Paused implements ops.Changing.
func (w *worker) Paused() bool { return w.fragment.paused.Load() }
