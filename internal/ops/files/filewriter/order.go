package filewriter

import (
	"github.com/reprise-flow/reprise/internal/exec/reorder"
	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Unordered rows come in another order in each run. So that they give the same file, they are written in the order of
// their values, up to these bounds. Sorting more would take longer than all the rest of most runs.
const (
	mostSortedRows  = 250_000
	mostSortedBytes = 32 << 20
)

// readRepeatably passes the input's rows to take in their order. Each section of unordered rows is sorted, unless it is large.
func readRepeatably(t *ops.Task, take func(*vec.Batch) error) error {
	s := &section{task: t, take: take}
	defer s.drop()
	if err := t.ReadInOrder(s.add); err != nil {
		return err
	}
	return s.finish()
}

// section gathers unordered rows that share a place in the order.
type section struct {
	task *ops.Task
	take func(*vec.Batch) error
	// held is nil between sections. Once the section has proved large, it stays empty.
	held        *reorder.Buffer
	from        vec.Position
	rows, bytes int
}

func (s *section) isLarge() bool { return s.rows > mostSortedRows || s.bytes > mostSortedBytes }

func (s *section) add(b *vec.Batch) error {
	if b.Span.Ordered() || b.Span.From.Compare(s.from) != 0 {
		if err := s.finish(); err != nil {
			return err
		}
	}
	if b.Span.Ordered() || s.isLarge() {
		return s.take(b)
	}
	if s.held == nil {
		s.held = reorder.New(s.task.Space)
		s.from = b.Span.From
	}
	s.rows += b.Rows
	for _, weight := range b.Weights() { // which, unlike a batch's size, depends on the values alone
		s.bytes += weight
	}
	// No place is due before the end, so the buffer keeps to the memory budget.
	held := *b
	held.Span = vec.Span{From: vec.End}
	if err := s.held.Add(&held); err != nil || !s.isLarge() {
		return err
	}
	s.held.End()
	return s.task.Drain(s.held.Next, s.take)
}

// finish sorts and passes on the rows that are held.
func (s *section) finish() error {
	if s.held == nil {
		return nil
	}
	defer s.drop()
	sorter := rowsort.New(s.task.Space, s.task.Pause)
	defer sorter.Close()
	s.held.End()
	if err := s.task.Drain(s.held.Next, func(b *vec.Batch) error { return sorter.Add(b, nil) }); err != nil {
		return err
	}
	next, err := sorter.Sorted(s.task.BatchRows)
	if err != nil {
		return err
	}
	return s.task.Drain(next, s.take)
}

// drop frees what is held, and makes ready for another section.
func (s *section) drop() {
	if s.held != nil {
		s.held.Close()
	}
	*s = section{task: s.task, take: s.take}
}
