package accumulate

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// sortedRows is the size of the batches in which values come back from the sort.
const sortedRows = 8192

// sorted computes the holistic functions. It sorts all values by group, and then reads each group's in their order.
type sorted struct {
	Function
	counter
	sorter *rowsort.Sorter
	pause  func() error
	// weights holds the total bytes of each group's values, separators included. It is nil for quantiles of a
	// fixed-size type.
	weights []int
	largest int

	// next is the sorted stream, values its current batch, and at the next row of that to read.
	next   rowsort.Stream
	values *vec.Vector
	at     int
}

func newSorted(f Function, space *spill.Space, pause func() error) *sorted {
	return &sorted{Function: f, sorter: rowsort.New(space, pause), pause: pause, largest: space.LargestValue(), values: &vec.Vector{}}
}

func (s *sorted) joins() bool { return s.Func == expr.StringAgg || s.Func == expr.List }

func (s *sorted) Grow(groups int) {
	s.counter.Grow(groups)
	if s.Type.Varies() {
		s.weights = vec.Grow(s.weights, groups)
	}
}

func (s *sorted) Size() int { return s.counter.Size() + 8*cap(s.weights) }

func (s *sorted) Weigh(weights []int) {
	for group, weight := range s.weights {
		if !s.joins() {
			weight /= max(int(s.counts[group]), 1)
		}
		weights[group] += weight
	}
}

// weigh adds the sizes of values to their groups' weights, and fails as soon as a result is sure to be too large.
func (s *sorted) weigh(ids []int32, values *vec.Vector) error {
	// A row's weight includes vec.ValueBytes that the result does not take: a text has no such overhead once it is
	// joined, and a list's element arrives boxed in a struct, which the result drops.
	beside := len(s.Separator) - vec.ValueBytes
	for row, weight := range (&vec.Batch{Cols: []*vec.Vector{values}, Rows: len(ids)}).Weights() {
		s.weights[ids[row]] += weight + beside
		if s.joins() && s.weights[ids[row]] > s.largest {
			return spill.TooLarge(fmt.Sprintf("the %s of one group", s.Func), s.largest)
		}
	}
	return nil
}

func (s *sorted) Add(ids []int32, cols []*vec.Vector) error {
	s.counter.Add(ids, nil)
	values, order := cols[0], cols[0]
	if s.Func.DependsOnOrder() {
		order = values.Children[0]
		values = values.Children[1]
	}
	if s.Type.Varies() {
		if err := s.weigh(ids, values); err != nil {
			return err
		}
	}
	keys := []rowsort.Key{{Values: IDs(ids)}, {Values: order}}
	if s.Func == expr.Mode {
		keys = []rowsort.Key{keys[0], {Values: values}, keys[1]}
		values = cols[0]
	}
	return s.sorter.Add(&vec.Batch{Cols: []*vec.Vector{values}, Rows: len(ids)}, keys)
}

func (s *sorted) Finish() (err error) {
	s.next, err = s.sorter.Sorted(sortedRows)
	return err
}

func (s *sorted) Close() { s.sorter.Close() }

// read consumes the next n sorted values. Unless take is nil, it is called with each range of s.values that they cover.
func (s *sorted) read(n int64, take func(from, to int)) error {
	for n > 0 {
		if s.at == s.values.Len {
			b, err := s.next()
			if err == nil {
				err = s.pause()
			}
			if err != nil {
				return err
			}
			s.values = b.Cols[0]
			s.at = 0
		}
		some := int(min(n, int64(s.values.Len-s.at)))
		if take != nil {
			take(s.at, s.at+some)
		}
		s.at = s.at + some
		n = n - int64(some)
	}
	return nil
}

func (s *sorted) Result(from, to int) (*vec.Vector, error) {
	out := vec.New(s.Type, 0)
	appendGroup := s.appendList
	switch s.Func {
	case expr.QuantileCont, expr.QuantileDisc:
		return s.quantiles(s.counts[from:to])
	case expr.Mode:
		return s.modes(s.counts[from:to])
	case expr.StringAgg:
		appendGroup = s.appendText
		size := 0
		for _, weight := range s.weights[from:to] {
			size += weight
		}
		out.Bytes = make([]byte, 0, size)
	}
	for _, count := range s.counts[from:to] {
		if count == 0 {
			out.AppendNull()
		} else if err := appendGroup(out, count); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (s *sorted) appendList(out *vec.Vector, count int64) error {
	defer out.EndRow()
	return s.read(count, func(from, to int) { out.Children[0].Append(s.values.Slice(from, to)) })
}

func (s *sorted) appendText(out *vec.Vector, count int64) error {
	defer out.AppendBytes(nil)
	separator := ""
	return s.read(count, func(from, to int) {
		for i := from; i < to; i++ {
			out.Bytes = append(append(out.Bytes, separator...), s.values.At(i)...)
			separator = s.Separator
		}
	})
}

func (s *sorted) quantiles(counts []int64) (*vec.Vector, error) {
	q := newQuantiles(s.Function)
	for _, count := range counts {
		if count == 0 {
			q.addNull()
			continue
		}
		// After a read, the last value that it passed is the one before s.at.
		low, part := s.place(count)
		further := int64(vec.Bit(part > 0))
		if err := s.read(low+1, nil); err != nil {
			return nil, err
		}
		q.low.Add(s.values, s.at-1)
		if err := s.read(further, nil); err != nil {
			return nil, err
		}
		q.high.Add(s.values, s.at-1)
		q.parts = append(q.parts, part)
		if err := s.read(count-low-1-further, nil); err != nil {
			return nil, err
		}
	}
	return q.take(), nil
}
