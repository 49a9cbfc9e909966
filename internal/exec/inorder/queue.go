// Package inorder runs jobs side by side, and takes their results in order.
package inorder

import "runtime"

// Adding a job waits while more than maxAhead, or maxBytesAhead between them, are unfinished.
const maxAhead, maxBytesAhead = 8, 32 << 20

// Queue runs each job on a goroutine of its own, about one for each core. A job returns a function, and Add and Wait call
// those in the order in which the jobs were added, up to the first that fails. A queue that is abandoned needs no closing.
// The zero value is empty.
type Queue struct {
	jobs    []job
	bytes   int
	failure error
}

type job struct {
	bytes int
	done  chan func() error
}

// Add starts a job that holds so many bytes, and returns the first failure so far.
func (q *Queue) Add(bytes int, work func() (then func() error)) error {
	j := job{bytes, make(chan func() error, 1)}
	q.jobs = append(q.jobs, j)
	q.bytes += bytes
	go func() { j.done <- work() }()
	return q.collect(min(runtime.GOMAXPROCS(0), maxAhead))
}

// Wait finishes all jobs, and returns the first failure.
func (q *Queue) Wait() error { return q.collect(0) }

func (q *Queue) collect(leave int) error {
	for ; len(q.jobs) > leave || q.bytes >= maxBytesAhead; q.jobs = q.jobs[1:] {
		then := <-q.jobs[0].done
		q.bytes -= q.jobs[0].bytes
		if q.failure == nil {
			q.failure = then()
		}
	}
	return q.failure
}
