package worker

import (
	"errors"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how workers send on, or raise, the faults that steps emit in place of rows. See vec.Fault.

// deferredError is the error of a fault that has left its step. It already names that step and its node.
type deferredError struct{ failure *pb.Failure }

func (e deferredError) Error() string { return e.failure.Message }

// emitWithFaults is Emit for a batch that has faults. It fails if something below is certain to reach one of them.
func (w *worker) emitWithFaults(output int, batch *vec.Batch) error {
	s, made := w.stage, batch.Slices
	if s.task != nil { // a reader's consumer decides for itself
		wanted := s.task.Outputs[output].Columns
		batch = batch.Keep(wanted)
		batch.Faults = batch.FaultsIn(wanted)
		slices.SortStableFunc(batch.Faults, func(a, b vec.Fault) int { return a.Row - b.Row })
		for i, fault := range batch.Faults {
			if !s.step.Defers(output, fault.Column) {
				return fault.Err
			}
			batch.Faults[i].Err = deferredError{w.fragment.failureOf(s, fault.Err)}
		}
	}
	for _, piece := range batch.SplitAtFaults() {
		if err := w.outlets[output].emit(inSlices(piece, made)); err != nil {
			return err
		}
	}
	return nil
}

// admitFaults returns what the processor gets for a batch with faults, as ops.FaultHandling describes.
func (w *worker) admitFaults(input int, batch *vec.Batch) (*vec.Batch, error) {
	step := w.stage.running.Load()
	if step.Faults == ops.Raises {
		return nil, batch.Faults[0].Err
	}
	always := w.fragment.plan.UsedColumns(step, step.NoColumns())[input].Indexes()
	fault, found := batch.FaultIn(append(always, vec.MissingRows)...)
	if !found {
		return batch, nil
	}
	empty := batch.Slice(0, 0)
	empty.Faults = nil
	return inSlices(empty.FailRows(fault.Err), batch.Slices), nil
}

// encodeFault returns the message for a fault that has left its step.
func encodeFault(f vec.Fault) *pb.Fault {
	deferred, _ := errors.AsType[deferredError](f.Err)
	return &pb.Fault{Column: int32(f.Column), Failure: deferred.failure}
}

func decodeFault(m *pb.Fault) vec.Fault {
	return vec.Fault{Column: int(m.Column), Err: deferredError{m.Failure}}
}
