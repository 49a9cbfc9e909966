package worker

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

// readRounds streams the stored results of all of a loop's rounds, one after another. Its readers take the rounds in turn, and
// each has one open at a time, since there may be thousands.
func (f *fragment) readRounds(readers *stage, in *pb.InputTask, table ops.Table) ops.Factory {
	take := readers.share.Turns()
	locations := append(slices.Clip(in.EarlierRounds), in.Location)
	return func(host ops.Host) ops.Processor {
		return &roundsReader{fragment: f, space: readers.space, host: host, in: in, table: table, locations: locations, take: take}
	}
}

type roundsReader struct {
	ops.Base
	fragment  *fragment
	space     *spill.Space
	host      ops.Host
	in        *pb.InputTask
	table     ops.Table
	locations []string
	take      func() int
	// open is nil between rounds. next is the index of its next batch.
	open        *storedTable
	round, next int
}

func (r *roundsReader) Resume() (_ ops.State, err error) {
	if r.open == nil {
		if r.round, r.next = r.take(), 0; r.round >= len(r.locations) {
			return ops.Ready, nil
		}
		if r.open, err = r.fragment.openTable(r.locations[r.round], r.table.Schema, r.in); err != nil {
			return ops.Ready, warehouseError{"an earlier round", err}
		}
		r.open.result.ReadRangeAhead(0, len(r.open.result.Batches), r.space)
	}
	index := r.next
	if len(r.open.result.Batches) == 0 {
		index = absent
	}
	batch, err := r.open.batch(index)
	if err != nil {
		return ops.Ready, err
	}
	if r.table.Ordered {
		if index == absent { // the round still has to cover its positions
			batch.Span = vec.Whole()
		}
		batch.Span = batch.Span.Within(r.round, len(r.locations))
	}
	r.host.Emit(0, batch)
	if r.next++; r.next >= len(r.open.result.Batches) {
		r.Close()
	}
	return ops.More, nil
}

func (r *roundsReader) Close() {
	if r.open != nil {
		r.open.result.Close()
		r.open = nil
	}
}
