package worker

import (
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// absent stands for a column that a stored result does not hold.
const absent = -1

// storedColumns returns where a stored result has each of an input's columns. It is not ok if one that the step uses is
// absent, or if one has another type.
func storedColumns(in *pb.InputTask, input, stored vec.Schema) (picks []int, ok bool) {
	byName := stored.Finder()
	for i, f := range input {
		pick := byName.Index(f.Name)
		if len(in.Picks) > 0 {
			pick = int(in.Picks[i])
		}
		if pick >= len(stored) || pick == absent && in.Columns[i] || pick != absent && stored[pick].Type != f.Type {
			return nil, false
		}
		picks = append(picks, pick)
	}
	return picks, true
}

// readStored streams a stored result. Its readers take the batches in turn, so each is read once.
func readStored(result *warehouse.Result, share ops.Share, ordered bool, picks []int, in *pb.InputTask) ops.Factory {
	take := share.Turns()
	columns := result.Schema.None()
	for i, column := range picks {
		if in.Columns[i] {
			columns[column] = true
		}
	}
	return func(host ops.Host) ops.Processor {
		return &storedReader{host: host, result: result, ordered: ordered, picks: picks, columns: columns, faults: in.Faults, take: take}
	}
}

// storedReader is the processor of a worker that reads a stored input. take returns the index of its next batch.
type storedReader struct {
	ops.Base
	host    ops.Host
	result  *warehouse.Result
	ordered bool
	picks   []int
	columns vec.Columns
	faults  []*pb.StoredFault
	take    func() int
}

func (r *storedReader) Resume() (ops.State, error) {
	i := r.take()
	if i >= len(r.result.Batches) {
		// An ordered result without batches still has to cover all positions, or its consumer would wait for them.
		if i == 0 && (r.ordered || len(r.faults) > 0) {
			empty := vec.Empty(r.result.Schema, r.columns)
			if r.ordered {
				empty.Span = vec.Whole()
			}
			r.emit(i, empty)
		}
		return ops.Ready, nil
	}
	batch, err := r.result.Batch(i, r.columns)
	if err != nil {
		return ops.Ready, warehouseError{"its stored input", err}
	}
	r.emit(i, batch)
	return ops.More, nil
}

func (r *storedReader) emit(index int, batch *vec.Batch) {
	cols := make([]*vec.Vector, len(r.picks))
	for i, pick := range r.picks {
		if pick != absent {
			cols[i] = batch.Cols[pick]
		}
	}
	r.host.Emit(0, &vec.Batch{Cols: cols, Rows: batch.Rows, Span: batch.Span, Faults: r.faultsOf(index, batch.Rows)})
}

// faultsOf returns the faults that begin at or before a batch. The last batch also has those that come after it.
func (r *storedReader) faultsOf(index, rows int) (faults []vec.Fault) {
	for _, stored := range r.faults {
		fault := decodeFault(stored.Fault)
		if int(stored.BatchesBefore) <= index {
			faults = append(faults, fault)
		} else if index == len(r.result.Batches)-1 {
			fault.Row = rows
			faults = append(faults, fault)
		}
	}
	return faults
}
