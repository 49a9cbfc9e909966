package worker

import (
	"fmt"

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

// storedTable is a stored result as one reader of it wants it.
type storedTable struct {
	result *warehouse.Result
	// picks has the place of each of the reader's columns in the result, and columns marks those that are read.
	picks   []int
	columns vec.Columns
}

// openStored opens a result for the time of the fragment. It is to give rows with a schema.
func (f *fragment) openStored(location string, schema vec.Schema, in *pb.InputTask) (*storedTable, error) {
	t, err := f.openTable(location, schema, in)
	if err == nil {
		f.opened = append(f.opened, t.result)
	}
	return t, err
}

// openTable is openStored for a result that the caller closes.
func (f *fragment) openTable(location string, schema vec.Schema, in *pb.InputTask) (*storedTable, error) {
	result, err := f.Warehouse.RetryUntil(f.context).OpenPinned(location)
	if err != nil {
		return nil, err
	}
	picks, ok := storedColumns(in, schema, result.Schema)
	if !ok {
		result.Close()
		return nil, fmt.Errorf("%w: it has other columns than the plan", warehouse.ErrDamaged)
	}
	t := &storedTable{result: result, picks: picks, columns: result.Schema.None()}
	for i, column := range picks {
		if in.Columns[i] {
			t.columns[column] = true
		}
	}
	return t, nil
}

// batch reads one of the result's batches, or makes one without rows for the index absent.
func (t *storedTable) batch(index int) (stored *vec.Batch, err error) {
	if index == absent {
		stored = vec.Empty(t.result.Schema, t.columns)
	} else if stored, err = t.result.Batch(index, t.columns); err != nil {
		return nil, warehouseError{"its stored input", err}
	}
	cols := make([]*vec.Vector, len(t.picks))
	for i, pick := range t.picks {
		if pick != absent {
			cols[i] = stored.Cols[pick]
		}
	}
	return &vec.Batch{Cols: cols, Rows: stored.Rows, Span: stored.Span}, nil
}

// readStored streams a stored result. Its readers take the batches in turn, so each is read once.
func (f *fragment) readStored(readers *stage, table *storedTable, ordered bool, faults []*pb.StoredFault) ops.Factory {
	indexes := upTo(len(table.result.Batches))
	// An ordered result without batches still has to cover all positions, or its consumer would wait for them.
	if len(indexes) == 0 && (ordered || len(faults) > 0) {
		indexes = []int{absent}
	}
	take := f.turnsAt(readers, table, indexes, ordered)
	return func(host ops.Host) ops.Processor {
		return &storedReader{host: host, storedTable: table, ordered: ordered, faults: faults, indexes: indexes, take: take}
	}
}

// storedReader is the processor of a worker that reads a stored input. take returns the position in indexes of its next batch.
type storedReader struct {
	ops.Base
	*storedTable
	host    ops.Host
	ordered bool
	faults  []*pb.StoredFault
	indexes []int
	take    func() int
}

func (r *storedReader) Resume() (ops.State, error) {
	turn := r.take()
	if turn >= len(r.indexes) {
		return ops.Ready, nil
	}
	index := r.indexes[turn]
	batch, err := r.batch(index)
	if err != nil {
		return ops.Ready, err
	}
	if index == absent && r.ordered {
		batch.Span = vec.Whole()
	}
	batch.Faults = r.faultsOf(turn, batch.Rows)
	r.host.Emit(0, batch)
	return ops.More, nil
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
