package worker

import (
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// coalesceBytes is the size from which a batch is written as it is, however few rows it has.
const coalesceBytes = 1 << 20

// saver writes one worker's share of a stored port, as one file and another after each checkpoint. It coalesces small batches that follow each other
// and are made from the same slices.
type saver struct {
	warehouse *warehouse.Warehouse
	task      *pb.OutputTask
	// index is the number of its next file. It begins as the worker's number in the step, and rises by the step's workers.
	index, workers int
	// node is the name that the file bears as its writer's, or "" if no deal would use it.
	node string
	// columns are those of the port that the result holds, and schema describes them.
	columns   []int
	schema    vec.Schema
	batchRows int
	// budget is nil unless the port is a copy that must pay for its bytes.
	budget *copyBudget

	part *warehouse.PartWriter
	// pending collects small batches until they make a large one.
	pending *vec.Batch
	// dropped says that the share has been given up. If an error did that to an optional copy, warning holds its text.
	dropped bool
	warning string
	// faults has the first fault in each column of the port.
	faults []*pb.StoredFault
}

func (s *saver) add(batch *vec.Batch) error {
	if len(batch.Faults) > 0 && !s.dropped {
		if err := s.takeFaults(batch); err != nil {
			return err
		}
	}
	batch = &vec.Batch{Cols: batch.Pick(s.columns), Rows: batch.Rows, Span: batch.Span, Slices: batch.Slices}
	if !s.dropped && !s.budget.admits(batch.Size()) {
		s.drop()
	}
	if s.dropped {
		return nil
	}
	if s.budget != nil {
		defer s.budget.discount(time.Now())
	}
	return s.dropOnError(s.coalesce(batch))
}

// takeFaults gives up an optional copy, since it would hide the faults from a later run. A result that a later region reads
// is stored all the same, and its readers are told where the faults begin.
func (s *saver) takeFaults(batch *vec.Batch) error {
	if s.task.Optional {
		s.drop()
		if s.task.Whole {
			s.warning = batch.Faults[0].Err.Error()
		}
		return nil
	}
	for _, fault := range batch.Faults {
		stored := &pb.StoredFault{Fault: encodeFault(fault), Position: batch.Span.From}
		i := slices.IndexFunc(s.faults, func(known *pb.StoredFault) bool { return known.Fault.Column == stored.Fault.Column })
		if i < 0 {
			s.faults = append(s.faults, stored)
		} else if batch.Span.From.Compare(s.faults[i].Position) < 0 {
			s.faults[i] = stored
		}
	}
	return s.dropOnError(s.flush()) // so that no stored batch has rows from both sides of a fault
}

func (s *saver) large(batch *vec.Batch) bool {
	return 2*batch.Rows >= s.batchRows || batch.Size() >= coalesceBytes
}

func (s *saver) coalesce(batch *vec.Batch) error {
	if s.pending != nil && (s.large(batch) || s.pending.Slices != batch.Slices || !follows(s.pending.Span, batch.Span)) {
		if err := s.flush(); err != nil {
			return err
		}
	}
	if s.large(batch) {
		return s.write(batch)
	}
	if s.pending == nil {
		s.pending = vec.Empty(s.schema, s.schema.All())
		s.pending.Span = batch.Span
		s.pending.Slices = batch.Slices
	}
	s.pending.Append(batch)
	s.pending.Span.To = batch.Span.To
	if s.large(s.pending) {
		return s.flush()
	}
	return nil
}

// follows reports whether two batches with these spans can be joined without losing their place in the port's order.
func follows(a, b vec.Span) bool {
	if a.Ordered() {
		return b.Ordered() && a.To.Compare(b.From) == 0
	}
	return !b.Ordered() && a.From.Compare(b.From) == 0
}

func (s *saver) flush() error {
	batch := s.pending
	s.pending = nil
	if batch == nil || batch.Rows == 0 {
		return nil
	}
	return s.write(batch)
}

func (s *saver) open() (err error) {
	if s.part == nil {
		s.part, err = s.warehouse.CreatePart(s.task.Location, s.index, s.schema)
	}
	return err
}

func (s *saver) write(batch *vec.Batch) error {
	if err := s.open(); err != nil {
		return err
	}
	return s.part.Write(batch)
}

// finish closes the share, and returns its last file, if it has one.
func (s *saver) finish() (*pb.Part, error) {
	if !s.budget.paysOff() {
		s.drop()
	}
	return s.closePart()
}

// closePart closes the present file, and returns it, if there is one.
func (s *saver) closePart() (*pb.Part, error) {
	if s.dropped {
		return nil, nil
	}
	err := s.flush()
	if err == nil && s.index == 0 {
		err = s.open() // even a result without rows has a file, which holds its schema
	}
	var part *pb.Part
	if err == nil && s.part != nil {
		if part, err = s.part.Close(s.task.Sync); err == nil {
			s.part = nil
			s.index += s.workers
			part.Node = s.node
			return part, nil
		}
	}
	return nil, s.dropOnError(err)
}

// dropOnError gives up the share if err is not nil. It returns the error, unless the copy is optional: then that
// becomes a warning.
func (s *saver) dropOnError(err error) error {
	if err == nil {
		return nil
	}
	s.drop()
	if !s.task.Optional {
		return warehouseError{"storing its result", err}
	}
	s.warning = pb.Clean(err.Error())
	return nil
}

func (s *saver) drop() {
	if s.part != nil {
		s.part.Abandon()
	}
	s.dropped = true
	s.part = nil
	s.pending = nil
}
