package records

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/remember"
	"github.com/reprise-flow/reprise/internal/vec"
)

// longestHeld is how long outcomes may wait for further ones to fill their batch, while a limit below could stop the calls.
const longestHeld = 20 * time.Millisecond

// RememberedMap returns the step that calls transform for each row of its input that has no remembered outcome.
func RememberedMap(b *ops.Binder, out *arrow.Schema, transform func(context.Context, arrow.Record) (arrow.Record, error)) []ops.Step {
	steps := Map(b, out, transform)
	if steps == nil {
		return nil
	}
	in, step := b.Inputs[0].Schema, &steps[0]
	step.Calls = &ops.Calls{Given: in.All().Indexes(), Remember: new(true)}
	step.CallsPerRow = true
	step.Slicing = ops.RowByRow
	step.Start = func(env ops.Env) ops.Factory {
		shared := &sharedMemo{calls: step.Calls}
		return ops.Sequential(func(t *ops.Task) error {
			r := &rememberer{mapper: mapper{Task: t, in: in.Arrow(), out: step.Outputs[0].Schema, transform: transform}, sharedMemo: shared}
			return r.run()
		})(env)
	}
	return steps
}

// sharedMemo is what a RememberedMap's workers on one node share.
type sharedMemo struct {
	calls *ops.Calls
	// memo is set by the first worker that gets rows, unless that has failed with unopened.
	opening  sync.Once
	memo     *remember.Memo
	unopened error
	// mutex guards the setting of memo, and the counts of the workers that have begun, ended and read all of their input.
	mutex                  sync.Mutex
	begun, ended, finished int
}

// rememberer is one worker of a RememberedMap.
type rememberer struct {
	mapper
	*sharedMemo
}

func (r *rememberer) run() error {
	r.mutex.Lock()
	r.begun++
	r.mutex.Unlock()
	err := r.Read(r.take)

	r.mutex.Lock()
	r.ended++
	r.finished += vec.Bit(err == nil)
	memo, last, idle, allFinished := r.memo, r.finished == r.Workers, r.ended == r.begun, r.finished == r.ended
	r.mutex.Unlock()
	if last && memo != nil {
		return r.Beside(func(context.Context) error { return memo.Finish() })
	}
	if idle {
		memo.Leave(allFinished)
	}
	return err
}

// lookUp finds the outcomes of a batch's rows, and marks the rows that have one. The lookup is nil if calls are not remembered.
func (r *rememberer) lookUp(ctx context.Context, batch *vec.Batch) (_ *remember.Lookup, known []bool, _ error) {
	r.opening.Do(func() {
		memo, err := remember.Open(ctx, r.Env, r.calls, nil)
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.memo, r.unopened = memo, err
	})
	if r.unopened != nil {
		return nil, nil, r.unopened
	}
	lookup, known := r.memo.Look(batch), make([]bool, batch.Rows)
	for lookup != nil && !lookup.Done() {
		rows, _, err := lookup.Next(ctx)
		if err != nil {
			return nil, nil, err
		}
		for _, row := range rows {
			known[row] = true
		}
	}
	return lookup, known, nil
}

// take gives the outcomes of a batch's rows in order, a part at a time.
func (r *rememberer) take(batch *vec.Batch) error {
	var lookup *remember.Lookup
	var known []bool
	var failure error
	for part, row := 0, 0; ; part++ {
		rows := vec.Empty(r.out, r.out.All())
		err := r.Beside(func(ctx context.Context) (err error) {
			if part == 0 && batch.Rows > 0 {
				lookup, known, err = r.lookUp(ctx, batch)
			}
			for began := time.Now(); err == nil && row < batch.Rows && rows.Rows < r.BatchRows && time.Since(began) < longestHeld; row++ {
				var outcome *vec.Batch
				if outcome, failure = r.outcome(ctx, batch, row, lookup, known[row]); failure != nil {
					break
				}
				rows.Append(outcome)
			}
			return err
		})
		if _, refused := errors.AsType[remember.Refusal](failure); err != nil || refused {
			return errors.Join(err, failure)
		}
		if fault, found := batch.FaultIn(vec.MissingRows); found {
			failure = fault.Err
		}
		last := row == batch.Rows && failure == nil
		rows.Slices = batch.Slices
		if err := send(r.Task, rows, batch.Span.Part(part, last)); err != nil || last {
			return err
		}
		if failure != nil {
			return r.Fail(r.out, batch.Span.Rest(part+1), failure)
		}
	}
}

// outcome returns what a row gives, and calls for it unless that is known.
func (r *rememberer) outcome(ctx context.Context, batch *vec.Batch, row int, lookup *remember.Lookup, known bool) (rows *vec.Batch, err error) {
	alone := []int32{int32(row)}
	if known {
		results, _ := lookup.Results(r.out, alone, 1)
		r.Tally(ops.Tally{Remembered: 1})
		return results.Rows, nil
	}
	if r.memo.Limited {
		if _, err := remember.Admit(ctx, r.Env, 1); err != nil {
			return nil, err
		}
	}
	began := time.Now()
	if err := ops.Guard(func() error {
		rows, err = r.call(ctx, batch.Slice(row, row+1))
		return err
	}); err != nil {
		return nil, err
	}
	r.Tally(ops.Tally{Called: 1})
	if rows.Size() > remember.LargestCall {
		return rows, nil
	}
	results := remember.Results{Rows: rows, Origins: slices.Repeat(alone, rows.Rows)}
	return rows, lookup.Keep(remember.Call{Rows: alone, Parts: []remember.Results{results}}, time.Since(began))
}
