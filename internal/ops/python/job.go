package python

import (
	"context"
	"iter"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/remember"
	"github.com/reprise-flow/reprise/internal/vec"
)

// stopGrace is how long costly calls may go on after their step was stopped, so that their outcomes are remembered.
const stopGrace = 2 * time.Second

// job is one batch on its way through a pool.
type job struct {
	// given has the columns of rows that the function gets.
	rows, given *vec.Batch
	// lookup is nil unless the outcomes are remembered.
	lookup *remember.Lookup
	// context ends when the worker stops waiting, and calls when those under way must end too.
	context, calls context.Context
	cancel         context.CancelFunc
	results        chan result
	wake           func()
	paused         func() bool
	// left counts the rows whose results have not been delivered, and looked says that those which need a call are queued.
	left    atomic.Int64
	looked  atomic.Bool
	running sync.WaitGroup
	// After the job is interrupted, the rows that a call did not process go to returned, to be handed back to the
	// worker. The pool's lock guards both fields.
	interrupted bool
	returned    []piece
}

// piece is some rows of a job, in ascending order.
type piece struct {
	job  *job
	rows []int32
}

// runLength returns how many of some rows, from the first on, follow each other.
func runLength(rows []int32) int {
	return sort.Search(len(rows), func(i int) bool { return int(rows[i]-rows[0]) > i })
}

// runs divides some rows into those that follow each other.
func runs(rows []int32) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for len(rows) > 0 {
			length := runLength(rows)
			if !yield(rows[:length]) {
				return
			}
			rows = rows[length:]
		}
	}
}

// span returns the part of the batch's span that the results of a run of rows cover.
func (j *job) span(run []int32) vec.Span {
	last := int(run[len(run)-1])
	return vec.Span{From: j.rows.Span.Part(int(run[0]), false).From, To: j.rows.Span.Part(last, last == j.rows.Rows-1).To}
}

// pick returns some rows of a batch, in ascending order and perhaps repeated.
func pick(b *vec.Batch, rows []int32) *vec.Batch {
	for i, row := range rows {
		if row != rows[0]+int32(i) {
			return b.Gather(rows)
		}
	}
	if len(rows) == 0 {
		return b.Slice(0, 0)
	}
	return b.Slice(int(rows[0]), int(rows[0])+len(rows))
}

// deliver hands a result to the worker, unless that has stopped. It blocks while the worker is behind, which in turn holds
// back a Python generator.
func (j *job) deliver(r result) {
	r.madeFrom(j.rows)
	select {
	case j.results <- r:
		j.wake()
	case <-j.context.Done():
	}
}

// finish counts some rows as done.
func (j *job) finish(rows int) {
	j.left.Add(-int64(rows))
	j.wake()
}

// begin makes a job of a batch, and starts to find the rows that need a call.
func (p *pool) begin(t *ops.Task, rows *vec.Batch, results chan result) *job {
	j := &job{rows: rows, given: &vec.Batch{Cols: rows.Pick(p.call.given), Rows: rows.Rows}, results: results, wake: t.Wake, paused: t.Paused}
	j.context, j.cancel = context.WithCancel(t.Context)
	calls, endCalls := context.WithCancel(context.Background())
	j.calls = calls
	context.AfterFunc(j.context, func() {
		if j.left.Load() > 0 && p.memo.Costly() {
			time.AfterFunc(stopGrace, endCalls)
		} else {
			endCalls()
		}
	})
	j.left.Store(int64(rows.Rows))
	if j.lookup = p.memo.Look(j.given); j.lookup == nil {
		p.enqueue(piece{j, vec.Sequence(nil, rows.Rows)})
		return j
	}
	j.running.Go(func() {
		if err := ops.Guard(func() error { return p.recall(j) }); err != nil && j.context.Err() == nil {
			p.halt(j, err)
		}
	})
	return j
}

// recall delivers the outcomes that a job's rows have or get from equal rows, and queues the others.
func (p *pool) recall(j *job) error {
	for !j.lookup.Done() {
		known, unknown, err := j.lookup.Next(j.context)
		if err != nil {
			return err
		}
		p.enqueue(piece{j, unknown})
		for run := range runs(known) {
			for len(run) > 0 && j.context.Err() == nil {
				results, count := j.lookup.Results(p.call.declared, run, p.env.BatchRows)
				p.env.Tally(ops.Tally{Remembered: count, SetAside: len(results.Failed)})
				j.deliver(p.call.assemble(j, results, j.span(run[:count])))
				j.finish(count)
				run = run[count:]
			}
		}
	}
	return nil
}
