package rowsort

import (
	"math"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Stream returns one batch on each call, and nil after the last. No batch is empty or has a span.
type Stream = func() (*vec.Batch, error)

// Sorter takes the rows of one goroutine. Its result comes from Sorted, or from the Team that it is part of.
type Sorter struct {
	// Keep is how many rows of the result will be read. The rest may be missing from it.
	Keep int64
	// Threshold drops the rows that cannot be among the first Keep as they come. Several sorters may be given the same. If
	// it is nil and Keep is small, Add makes one.
	Threshold *Threshold

	space    *spill.Space
	pause    func() error
	claim    *spill.Claim
	held     held
	file     *spill.File
	runs     []run
	admitted []int32
}

// New returns an empty sorter, which calls pause between pieces of work.
func New(space *spill.Space, pause func() error) *Sorter {
	return &Sorter{Keep: math.MaxInt64, space: space, pause: pause, claim: space.Claim(), file: space.File()}
}

// Add takes a batch and its sort keys. All batches must have the same columns.
func (s *Sorter) Add(b *vec.Batch, keys []Key) error {
	if s.Threshold == nil && s.Keep > 0 && s.Keep <= maxTrimmed {
		s.Threshold = NewThreshold(int(s.Keep))
	}
	if s.Threshold != nil && len(keys) > 0 {
		if s.admitted = s.Threshold.Admit(keys[0], b.Rows, s.admitted); len(s.admitted) < b.Rows {
			b, keys = Gather(b, keys, s.admitted)
		}
	}
	if b.Rows == 0 {
		return nil
	}
	s.held.add(b, keys)
	if err := s.held.trim(s.Keep, s.pause); err != nil {
		return err
	}
	if s.claim.Fit(s.held.memory()) {
		return nil
	}
	return s.spill()
}

func (s *Sorter) block() bound { return bound{math.MaxInt, s.space.BlockBytes()} }

// spill writes the rows that are held as a run.
func (s *Sorter) spill() error {
	if s.held.rows == 0 {
		return nil
	}
	all := newSampleSort(newTable(&s.held), noGroups)
	if err := all.scatter(s.pause); err != nil {
		return err
	}
	r := run{orders: s.held.orders[:s.held.keys]}
	if err := r.write(s.file, all.blocks(s.block()), s.pause); err != nil {
		return err
	}
	s.runs = append(s.runs, r)
	s.held = held{}
	s.claim.Release()
	return nil
}

// settle spills the rows that are held. It then merges runs into longer ones until one block of each run fits in a
// quarter of the worker's share of the budget.
func (s *Sorter) settle() error {
	if err := s.spill(); err != nil {
		return err
	}
	for room := s.space.Room() / 4; len(s.runs) > 1; {
		memory := mergeMemory(s.runs)
		if memory <= room {
			break
		}
		s.claim.Fit(room)
		file := s.space.File()
		longer := []run(nil)
		for group := range slices.Chunk(s.runs, max(2, room/(memory/len(s.runs)))) {
			r := run{orders: group[0].orders}
			if err := r.write(file, merge(group, nil, nil, s.block()), s.pause); err != nil {
				return err
			}
			longer = append(longer, r)
		}
		s.file.Close()
		s.file = file
		s.runs = longer
	}
	s.claim.Release()
	return nil
}

// Sorted is called after the last Add. It returns the first Keep rows in order, in batches of at most batchRows.
func (s *Sorter) Sorted(batchRows int) (Stream, error) {
	team := NewTeam(1, Output{BatchRows: batchRows})
	if err := team.Finish(0, s, Alone); err != nil {
		return nil, err
	}
	return team.First(s.Keep), nil
}

// Close frees the sorter's memory and disk, once its result has been read.
func (s *Sorter) Close() {
	s.held = held{}
	s.runs = nil
	s.claim.Release()
	s.file.Close()
}

// Concatenate returns the batches of one stream after another. open gives the next stream, or nil if there is none.
func Concatenate(open func() Stream) Stream {
	var next Stream
	return func() (*vec.Batch, error) {
		for ; ; next = nil {
			if next == nil {
				next = open()
			}
			if next == nil {
				return nil, nil
			}
			if b, err := next(); b != nil || err != nil {
				return b, err
			}
		}
	}
}

// each returns the batches of the ranges of a section.
func (s Section) each(open func(r int) Stream) Stream {
	return Concatenate(func() Stream {
		if s.From == s.To {
			return nil
		}
		s.From++
		return open(s.From - 1)
	})
}
