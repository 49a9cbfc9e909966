package worker

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how workers follow which slices a batch is made from, and how they read single slices of a stored result.

// slicesOf returns the slices that a batch which the processor emits is made from.
func (w *worker) slicesOf(batch *vec.Batch) vec.SliceRange {
	s := w.stage
	switch {
	case s.task == nil:
		return batch.Slices
	case len(s.task.Slices) == 0:
		return vec.SliceRange{}
	case len(w.inlets) == 0, s.step.Slicing == ops.Condensing, s.step.Calls != nil:
		return batch.Slices
	case w.pushed == nil: // the step has held rows back
		return vec.SliceRange{Last: int32(len(s.task.Slices) - 1)}
	}
	offset := w.inletOf[w.pushed.id].firstSlice
	return vec.SliceRange{First: w.pushed.batch.Slices.First + offset, Last: w.pushed.batch.Slices.Last + offset}
}

// inSlices returns a batch as one that is made from some slices.
func inSlices(batch *vec.Batch, made vec.SliceRange) *vec.Batch {
	if batch.Slices == made {
		return batch
	}
	marked := *batch
	marked.Slices = made
	return &marked
}

// wants reports whether the receiver takes the rows that are made from some slices. It takes all that come mixed.
func (r *route) wants(made vec.SliceRange) bool {
	return len(r.slices) == 0 || made.First != made.Last || r.slices[made.First]
}

// sliceReader gives a node's workers their share of some slices of a stored result.
type sliceReader struct {
	*storedTable
	batches []placedBatch
	take    func() int
	// renumber is nil unless the rows hold positions.
	renumber func(*vec.Batch)
}

// placedBatch is a stored batch with its place in this run. Its index is absent for a slice that has no rows.
type placedBatch struct {
	index  int
	slices vec.SliceRange
	span   vec.Span
}

// newSliceReader takes the new number of each of the result's slices, which is negative for one that is left out.
func (f *fragment) newSliceReader(s *stage, table *storedTable, sliced *plan.Slices, numbers []int32) *sliceReader {
	r := &sliceReader{storedTable: table}
	bySlice := make([][]int, len(numbers))
	for i, b := range table.result.Batches {
		bySlice[b.FirstSlice] = append(bySlice[b.FirstSlice], i)
	}
	for saved, number := range numbers {
		if number < 0 {
			continue
		}
		span := sliced.Span(int(number))
		if len(bySlice[saved]) == 0 && span.Ordered() {
			r.batches = append(r.batches, placedBatch{absent, vec.OneSlice(int(number)), span})
		}
		for part, i := range bySlice[saved] {
			made := vec.SliceRange{First: number, Last: numbers[table.result.Batches[i].LastSlice]}
			r.batches = append(r.batches, placedBatch{i, made, span.Part(part, part == len(bySlice[saved])-1)})
		}
	}
	indexes := make([]int, len(r.batches))
	for i, b := range r.batches {
		indexes[i] = b.index
	}
	r.take = f.turnsAt(s, table, indexes, len(r.batches) > 0 && r.batches[0].span.Ordered())
	return r
}

// next returns nil once the node's workers have taken all batches.
func (r *sliceReader) next() (*vec.Batch, error) {
	turn := r.take()
	if turn >= len(r.batches) {
		return nil, nil
	}
	placed := r.batches[turn]
	batch, err := r.batch(placed.index)
	if err != nil {
		return nil, err
	}
	if r.renumber != nil {
		r.renumber(batch)
	}
	batch.Span = placed.span
	batch.Slices = placed.slices
	return batch, nil
}

// readSlices is readStored for a step that takes only the marked slices.
func (f *fragment) readSlices(readers *stage, table *storedTable, sliced *plan.Slices, marked []bool) ops.Factory {
	r := &sliceReader{take: readers.share.Turns()}
	if slices.Contains(marked, true) {
		numbers := make([]int32, len(marked))
		for slice, wanted := range marked {
			numbers[slice] = absent
			if wanted {
				numbers[slice] = int32(slice)
			}
		}
		r = f.newSliceReader(readers, table, sliced, numbers)
	}
	return func(host ops.Host) ops.Processor { return &sliceProcessor{host: host, reader: r} }
}

type sliceProcessor struct {
	ops.Base
	host   ops.Host
	reader *sliceReader
}

func (p *sliceProcessor) Resume() (ops.State, error) {
	batch, err := p.reader.next()
	if batch == nil {
		return ops.Ready, err
	}
	p.host.Emit(0, batch)
	return ops.More, nil
}

// addReplays gives a stage's outlets the saved slices that they pass on once the step has given its own.
func (f *fragment) addReplays(s *stage) *failed {
	for output, out := range s.task.Outputs {
		if out.Replay == nil || len(s.local) == 0 {
			continue
		}
		table, err := f.openStored(out.Replay.Location, s.step.Outputs[output].Schema, &pb.InputTask{Columns: out.Columns})
		if err != nil {
			return &failed{s, replayError(out.Replay, warehouseError{"opening them", err})}
		}
		r := f.newSliceReader(s, table, s.step.Sliced, out.Replay.Numbers)
		if renumber := s.step.Renumber; renumber != nil && f.plan.Table(s.step.Links[0]).Ordered {
			r.renumber = func(b *vec.Batch) { renumber(b, out.Replay.Numbers) }
		}
		for _, w := range s.local {
			w.outlets[output].replay = r
		}
	}
	return nil
}

// replaying returns the first output that has saved slices yet to pass on, or -1.
func (w *worker) replaying() int {
	for output, out := range w.outlets {
		if out.replay != nil {
			return output
		}
	}
	return -1
}

// replay passes on one saved batch.
func (w *worker) replay() error {
	output := w.replaying()
	out := w.outlets[output]
	batch, err := out.replay.next()
	switch {
	case err != nil:
		return replayError(w.stage.task.Outputs[output].Replay, err)
	case batch == nil:
		out.replay = nil
		return nil
	}
	return out.emit(batch)
}

// slicesError is a failure to read the result that a port replays from.
type slicesError struct {
	location string
	error
}

func (e slicesError) Unwrap() error { return e.error }

func replayError(replay *pb.Replay, err error) error {
	return slicesError{replay.Location, fmt.Errorf("its saved slices: %w", err)}
}
