package errand

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// tasksPerNode is how many tasks a node should get, so that the faster nodes can take more.
	tasksPerNode = 8
	// Another node is waited for until it has taken patience times as long as the slowest task here, and leastWait besides.
	patience, leastWait = 4, 500 * time.Millisecond
)

// TaskSize returns how much of some work makes a task, within bounds.
func TaskSize(work int64, others []Node, least, most int64) int64 {
	return min(max(work/int64(tasksPerNode*(len(others)+1)), least), most)
}

// answer is what became of a task that another node took.
type answer[Result any] struct {
	result Result
	err    error
}

// Share runs tasks on this node and the others, each of which takes the next when it is free. A node that fails gets no more.
// It returns a result for each task, or the first error that a task gave on this node.
func (k Kind[Task, Result]) Share(ctx context.Context, others []Node, tasks []Task) ([]Result, error) {
	asking, stopAsking := context.WithCancel(ctx)
	defer stopAsking()
	var taken atomic.Int64
	take := func() int { return int(taken.Add(1) - 1) }
	answers := make([]chan answer[Result], len(tasks))
	for i := range answers {
		answers[i] = make(chan answer[Result], 1)
	}
	own := take()
	for _, node := range others {
		first := take() // here, so that every node has a task however late its goroutine starts
		go func() {
			for i := first; i < len(tasks); i = take() {
				result, err := k.ask(asking, node, tasks[i])
				answers[i] <- answer[Result]{result, err}
				if err != nil {
					return
				}
			}
		}()
	}

	results := make([]Result, len(tasks))
	var slowest time.Duration
	var err error
	for ; own < len(tasks); own = take() {
		began := time.Now()
		if results[own], err = k.Run(ctx, tasks[own]); err != nil {
			return nil, err
		}
		slowest = max(slowest, time.Since(began))
		answers[own] = nil
	}
	waiting, stopWaiting := context.WithTimeout(ctx, leastWait+patience*slowest)
	defer stopWaiting()
	for i, answered := range answers {
		if answered == nil {
			continue
		}
		if result, ok := await(waiting, answered); ok {
			results[i] = result
		} else if results[i], err = k.Run(ctx, tasks[i]); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// await returns another node's result, unless that node fails or has not answered when the context ends.
func await[Result any](ctx context.Context, answered chan answer[Result]) (none Result, ok bool) {
	select {
	case a := <-answered:
		return a.result, a.err == nil
	case <-ctx.Done():
	}
	select {
	case a := <-answered:
		return a.result, a.err == nil
	default:
		return none, false
	}
}
