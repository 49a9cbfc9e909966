package client

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// Result streams a port's rows in order. It is an array.RecordReader, and must be released. Its records belong to the
// garbage collector and stay valid after Next.
type Result struct {
	Run, Port string
	Rows      int64
	// Warnings holds notes on the result, such as that the workflow has changed since the run.
	Warnings []string

	context    context.Context
	records    Records
	current    arrow.Record
	err        error
	references atomic.Int64
}

// Result opens the result of a port, NAME or NAME.PORT, in one of a workflow's runs, or in its latest if run is "".
func (c *Client) Result(ctx context.Context, w *workflow.Workflow, run, port string) (*Result, error) {
	return c.Page(ctx, w, run, port, 0, 0)
}

// Page is like Result, but skips the first offset rows and returns at most limit, or all if limit is 0. It reads only
// the batches that hold them. Rows still counts the whole result.
func (c *Client) Page(ctx context.Context, w *workflow.Workflow, run, port string, offset, limit int64) (*Result, error) {
	name, err := w.Name()
	if err != nil {
		return nil, convert(err)
	}
	return c.read(ctx, &pb.ReadRequest{Document: w.Document(), Workflow: name, Run: run, Port: port, Offset: offset, Limit: limit})
}

// Head is like Page for the first rows of a port in the run that a report tells of. It does not send the workflow, so it is the
// cheaper way to read many ports, and gives no warning that the workflow has changed.
func (c *Client) Head(ctx context.Context, report *Report, port string, limit int64) (*Result, error) {
	return c.read(ctx, &pb.ReadRequest{Workflow: report.Workflow, Run: report.Run, Port: port, Limit: limit})
}

func (c *Client) read(ctx context.Context, request *pb.ReadRequest) (*Result, error) {
	info, records, err := c.service.Read(ctx, request)
	if err != nil {
		return nil, convert(err)
	}
	r := &Result{Run: info.Run, Port: info.Port, Rows: info.Rows, Warnings: info.Warnings, context: ctx, records: records}
	r.Retain()
	return r, nil
}

// Schema returns the columns.
func (r *Result) Schema() *arrow.Schema { return r.records.Schema() }

// Next moves to the next record. It returns false after the last, and after an error, which Err then gives.
func (r *Result) Next() bool {
	r.current = nil
	if r.err == nil {
		r.err = r.context.Err()
	}
	if r.err != nil {
		return false
	}
	if r.current, r.err = r.records.Next(); r.err != nil {
		r.current = nil
		r.err = fmt.Errorf("the result of %s: %w", r.Port, r.err)
	}
	return r.current != nil
}

// Record returns the record that Next moved to.
func (r *Result) Record() arrow.Record { return r.current }

// Err returns what ended the rows early, if anything did.
func (r *Result) Err() error { return r.err }

// Retain adds a reference.
func (r *Result) Retain() { r.references.Add(1) }

// Release drops a reference. The last one closes the result's files.
func (r *Result) Release() {
	if r.references.Add(-1) == 0 {
		r.records.Close()
	}
}
