// Package rowsort sorts rows in memory, on several goroutines and in small pieces of work.
//
// Rows with equal keys keep the order of their input. Where the input has none, their values decide, so the result
// never depends on how rows arrived. Nothing here fails.
package rowsort

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// rangeRows is the size of a range: one that fits a core's cache and sorts in a few milliseconds.
	rangeRows = 16 << 10
	// samplesPerRange keeps ranges within about twice their intended size.
	samplesPerRange = 16
	prefixSize      = 16
)

// Sorter is a sample sort in four stages, each of which must end before the next begins: Add every batch; Plan, once;
// Scatter until it returns false; then sort each Range. All but Plan may be called from several goroutines.
type Sorter struct {
	schema    vec.Schema
	rangeRows int

	mutex sync.Mutex
	parts []part
	rows  int

	splitters []entry
	scattered atomic.Int64
	ranges    [][][]entry // by worker, then by range
	columns   [][]*vec.Vector
}

type part struct {
	batch *vec.Batch
	keys  *vec.Vector
}

// entry is a row, with the first bytes of its key so that most comparisons touch nothing else.
type entry struct {
	high, low uint64
	vec.Ref
}

// New returns a sorter of batches that have all of the schema's columns.
func New(schema vec.Schema, workers int) *Sorter {
	return &Sorter{schema: schema, rangeRows: rangeRows, ranges: make([][][]entry, workers)}
}

// Add takes a batch and its sort keys.
func (s *Sorter) Add(b *vec.Batch, keys []Key) {
	if b.Rows == 0 {
		return
	}
	p := part{b, encode(keys, b.Rows)}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.parts, s.rows = append(s.parts, p), s.rows+b.Rows
}

func (s *Sorter) entry(part, row int) entry {
	var prefix [prefixSize]byte
	copy(prefix[:], s.parts[part].keys.At(row))
	return entry{binary.BigEndian.Uint64(prefix[:]), binary.BigEndian.Uint64(prefix[8:]), vec.Ref{Part: int32(part), Row: int32(row)}}
}

func (s *Sorter) compare(a, b entry) int {
	if a.high != b.high {
		return cmp.Compare(a.high, b.high)
	}
	if a.low != b.low {
		return cmp.Compare(a.low, b.low)
	}
	return s.compareRest(a.Ref, b.Ref)
}

func (s *Sorter) compareRest(a, b vec.Ref) int {
	x, y, i, j := s.parts[a.Part], s.parts[b.Part], int(a.Row), int(b.Row)
	if c := bytes.Compare(x.keys.At(i), y.keys.At(j)); c != 0 {
		return c
	}
	if c := x.batch.Span.From.Compare(y.batch.Span.From); c != 0 {
		return c
	}
	if !x.batch.Span.Ordered() {
		for col, values := range x.batch.Cols {
			if c := vec.Compare(values, i, y.batch.Cols[col], j); c != 0 {
				return c
			}
		}
	}
	// For unordered rows this only tells identical rows apart, so that they too spread evenly over the ranges.
	return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(i, j))
}

// Plan divides the keys into ranges of about equal size, and returns how many there are.
func (s *Sorter) Plan() int {
	stride := max(s.rangeRows/samplesPerRange, 1)
	random := rand.New(rand.NewPCG(1, 2)) // a fixed stride could fall in step with a pattern in the rows
	var samples []entry
	row := 0
	for i, p := range s.parts {
		for ; row < p.batch.Rows; row += 1 + random.IntN(2*stride-1) {
			samples = append(samples, s.entry(i, row))
		}
		row -= p.batch.Rows
	}
	slices.SortFunc(samples, s.compare)
	for i := samplesPerRange; i < len(samples); i += samplesPerRange {
		s.splitters = append(s.splitters, samples[i])
	}
	for worker := range s.ranges {
		s.ranges[worker] = make([][]entry, len(s.splitters)+1)
	}
	s.columns = make([][]*vec.Vector, len(s.schema))
	for col := range s.columns {
		for _, p := range s.parts {
			s.columns[col] = append(s.columns[col], p.batch.Cols[col])
		}
	}
	return len(s.splitters) + 1
}

// Scatter puts the rows of one batch into their ranges. It returns false if no batch was left.
func (s *Sorter) Scatter(worker int) bool {
	part := int(s.scattered.Add(1) - 1)
	if part >= len(s.parts) {
		return false
	}
	ranges, compare := s.ranges[worker], s.compare
	for row := range s.parts[part].batch.Rows {
		e := s.entry(part, row)
		r, _ := slices.BinarySearchFunc(s.splitters, e, compare)
		ranges[r] = append(ranges[r], e)
	}
	return true
}

// Range returns the rows of one range in order. It may be called once for each.
func (s *Sorter) Range(r int) []vec.Ref {
	var entries []entry
	for _, ranges := range s.ranges {
		entries, ranges[r] = append(entries, ranges[r]...), nil
	}
	slices.SortFunc(entries, s.compare)
	refs := make([]vec.Ref, len(entries))
	for i, e := range entries {
		refs[i] = e.Ref
	}
	return refs
}

// Rows returns the wanted columns of some rows that Range gave.
func (s *Sorter) Rows(refs []vec.Ref, wanted vec.Columns) *vec.Batch {
	b := &vec.Batch{Cols: make([]*vec.Vector, len(s.schema)), Rows: len(refs)}
	for col, f := range s.schema {
		if wanted[col] {
			b.Cols[col] = vec.Interleave(f.Type, s.columns[col], refs)
		}
	}
	return b
}
