package python

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// mostAhead is the bytes of batches that a worker may hold while it takes more, to keep concurrent calls going.
const mostAhead = 32 << 20

// feeder is one worker of a pool. It makes a job of each batch, and emits the results.
type feeder struct {
	*pool
	task    *ops.Task
	results chan result
	// jobs holds those that are not done, the latest last.
	jobs []*job
}

func (f *feeder) take(rows *vec.Batch) error {
	if rows.Rows == 0 {
		empty := f.call.nothing(rows.Span)
		empty.out.Faults, empty.failed.Faults = rows.Faults, rows.Faults
		empty.madeFrom(rows)
		return f.send(empty)
	}
	j := f.begin(f.task, rows, f.results)
	f.jobs = append(f.jobs, j)
	return f.attend(j)
}

func (f *feeder) send(r result) error {
	if f.call.setsAside() {
		f.task.Emit(failedPort, r.failed)
	}
	return f.task.Send(0, r.out)
}

// attend emits results until all jobs are done, or until the worker should take the batch after latest, unless that is nil.
func (f *feeder) attend(latest *job) error {
	for {
		if latest != nil && f.task.Interrupted() {
			if err := f.putBack(latest); err != nil {
				return err
			}
		}
		f.jobs = slices.DeleteFunc(f.jobs, f.endIfDone)
		starving, failure := f.status(latest)
		var err error
		switch {
		case len(f.results) > 0:
			err = f.send(<-f.results)
		case failure != nil:
			return failure
		case len(f.jobs) == 0, starving && f.held() < mostAhead:
			return nil
		default:
			err = f.task.Wait()
		}
		if err != nil {
			return err
		}
	}
}

func (f *feeder) endIfDone(j *job) bool {
	done := j.left.Load() == 0
	if done {
		f.withdraw(j)
	}
	return done
}

// status gives waiting rows to idle slots, as is needed after a pause. It returns whether concurrent calls lack rows, and
// the failure that ends the step, once that is due.
func (f *feeder) status(latest *job) (starving bool, failure error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.dispatch()
	if f.halted != nil && (f.active == 0 || f.impatient) {
		return false, f.halted
	}
	return f.call.concurrent() && f.halted == nil && len(f.waiting) == 0 && latest != nil && latest.looked.Load() && !latest.interrupted, nil
}

func (f *feeder) held() (bytes int) {
	for _, j := range f.jobs {
		bytes += j.rows.Size()
	}
	return bytes
}

// putBack returns to the worker the rows of a job that no process has been given.
func (f *feeder) putBack(j *job) error {
	f.mutex.Lock()
	j.interrupted = true
	returned := append(j.returned, f.unqueue(j)...)
	j.returned = nil
	f.mutex.Unlock()
	for _, rest := range returned {
		for run := range runs(rest.rows) {
			f.task.PutBack(int(run[0]), int(run[0])+len(run), j.span(run))
		}
		j.left.Add(-int64(len(rest.rows)))
		if err := j.lookup.Release(rest.rows); err != nil {
			return err
		}
	}
	return nil
}

// withdraw stops what is left of some jobs, and waits until no slot works on them.
func (f *feeder) withdraw(jobs ...*job) {
	for _, j := range jobs {
		j.cancel()
		f.mutex.Lock()
		f.unqueue(j)
		f.mutex.Unlock()
	}
	for _, j := range jobs {
		j.running.Wait()
	}
}
