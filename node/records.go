package node

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/reprise-flow/reprise/client"
	control "github.com/reprise-flow/reprise/controller/service"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// records reads a range of a stored result's rows, as Arrow records.
type records struct {
	result    *control.Reading
	warehouse *warehouse.Warehouse
	schema    *arrow.Schema
	// next is the index of the next batch.
	next int
	// skip is the number of rows still to pass over, and left the number still to return.
	skip, left int64
	// begun says that a batch has been read.
	begun bool
}

func (r *records) Schema() *arrow.Schema { return r.schema }

func (r *records) Next() (arrow.Record, error) {
	for batches := r.result.Batches; r.next < len(batches) && r.skip >= batches[r.next].Rows; r.next++ {
		r.skip -= batches[r.next].Rows
	}
	if r.next == len(r.result.Batches) || r.left == 0 {
		return nil, nil
	}
	if !r.begun {
		r.begun = true
		r.result.ReadRangeAhead(r.next, r.end(), nil)
	}
	record, err := r.result.Record(r.next)
	if err != nil {
		return nil, err
	}
	rows := min(record.NumRows()-r.skip, r.left)
	if rows < record.NumRows() {
		record = record.NewSlice(r.skip, r.skip+rows)
	}
	r.next++
	r.skip = 0
	r.left -= rows
	return record, nil
}

// end returns the index after that of the last batch with wanted rows.
func (r *records) end() int {
	end := r.next
	for rows := -r.skip; end < len(r.result.Batches) && rows < r.left; end++ {
		rows += r.result.Batches[end].Rows
	}
	return end
}

// Files serves client.Result.Files.
func (r *records) Files(ctx context.Context) (client.Files, error) {
	paths := r.warehouse.LocalPaths(r.result.Manifest)
	if paths == nil || r.result.Rows == 0 {
		return client.Files{}, nil
	}
	if err := r.result.VerifyOnAllCores(ctx); err != nil {
		return client.Files{}, err
	}
	return client.Files{Paths: paths, Order: r.result.Order()}, nil
}

func (r *records) Close() { r.result.Close() }
