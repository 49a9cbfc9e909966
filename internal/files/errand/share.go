package errand

import (
	"context"
	"slices"
	"time"
)

const (
	// tasksPerNode is how many tasks a node should get, so that the faster nodes can take more.
	tasksPerNode = 8
	// Another node has inFlight tasks at a time, so that it is not idle while an answer and the next task travel.
	inFlight = 2
	// Once no task is left, other nodes are waited for patience times as long as the slowest task took here, and leastWait besides.
	patience, leastWait = 4, 500 * time.Millisecond
)

// TaskSize returns how much of some work makes a task, within bounds.
func TaskSize(work int64, others []Node, least, most int64) int64 {
	return min(max(work/int64(tasksPerNode*(len(others)+1)), least), most)
}

// sharing is the state of one call of Share. Tasks are known by their places.
type sharing[Task, Result any] struct {
	Kind[Task, Result]
	tasks []Task
	// queue has the tasks that no node has, and answers what other nodes have returned. Both have room for all.
	queue   chan int
	answers chan answer[Result]

	// The rest is for the calling goroutine alone. left counts the tasks that are not done.
	results []Result
	done    []bool
	left    int
	slowest time.Duration
	// due is when other nodes are late. It is zero until the queue has been found empty.
	due time.Time
}

type answer[Result any] struct {
	task   int
	result Result
}

// Share runs tasks on this node and the others, each of which takes the next when it is free. A node that fails gets no more.
// It returns a result for each task, or the first error that a task gave on this node.
func (k Kind[Task, Result]) Share(ctx context.Context, others []Node, tasks []Task) ([]Result, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	s := &sharing[Task, Result]{
		Kind: k, tasks: tasks, queue: make(chan int, len(tasks)), answers: make(chan answer[Result], len(tasks)),
		results: make([]Result, len(tasks)), done: make([]bool, len(tasks)), left: len(tasks),
	}
	// The first task is this node's, and the next are one for each other node, however late its goroutines start.
	for task := 1 + len(others); task < len(tasks); task++ {
		s.queue <- task
	}
	for i, node := range others[:min(len(others), len(tasks)-1)] {
		asking, giveUp := context.WithCancel(ctx)
		defer giveUp()
		go s.keepBusy(asking, giveUp, node, 1+i)
		for range inFlight - 1 {
			go func() { s.keepBusy(asking, giveUp, node, s.take(asking)) }()
		}
	}
	for task := 0; task != noTask; task = s.next() {
		began := time.Now()
		result, err := k.Run(ctx, tasks[task])
		if err != nil {
			return nil, err
		}
		s.slowest = max(s.slowest, time.Since(began))
		s.note(answer[Result]{task, result})
	}
	return s.results, nil
}

const noTask = -1

// keepBusy gives another node a task, and then others from the queue, until it fails or the context ends.
func (s *sharing[Task, Result]) keepBusy(ctx context.Context, giveUp func(), node Node, task int) {
	for ; task != noTask; task = s.take(ctx) {
		result, err := s.ask(ctx, node, s.tasks[task])
		if err != nil {
			giveUp()
			s.queue <- task
			return
		}
		s.answers <- answer[Result]{task, result}
	}
}

// take waits for a task in the queue, until the context ends.
func (s *sharing[Task, Result]) take(ctx context.Context) int {
	select {
	case task := <-s.queue:
		if ctx.Err() == nil {
			return task
		}
		s.queue <- task
	case <-ctx.Done():
	}
	return noTask
}

// next returns this node's next task, until all are done. If the queue stays empty, that is one which another node is late with.
func (s *sharing[Task, Result]) next() int {
	if s.due.IsZero() && len(s.queue) == 0 {
		s.due = time.Now().Add(leastWait + patience*s.slowest)
	}
	for {
		for len(s.answers) > 0 {
			s.note(<-s.answers)
		}
		if s.left == 0 {
			return noTask
		}
		wait := leastWait + patience*s.slowest
		if !s.due.IsZero() {
			wait = time.Until(s.due)
		}
		select {
		case task := <-s.queue:
			if !s.done[task] {
				return task
			}
		case a := <-s.answers:
			s.note(a)
		case <-time.After(wait):
			return slices.Index(s.done, false)
		}
	}
}

func (s *sharing[Task, Result]) note(a answer[Result]) {
	if !s.done[a.task] {
		s.results[a.task] = a.result
		s.done[a.task] = true
		s.left--
	}
}
