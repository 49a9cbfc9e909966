package exactsum

import (
	"math"
	"unsafe"

	"github.com/reprise-flow/reprise/internal/prefetch"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Sums holds an exact sum and a count for each of many groups. The zero value has no groups.
//
// A sum is kept as two doubles, the second of which adds up the rounding errors of the first. Together they hold about a
// hundred bits, which is enough for ordinary data. What they cannot hold goes into a Sum beside them.
type Sums struct {
	pairs []pair
	// rests is nil until a group needs one, and restBytes is about what they take.
	rests     []*Sum
	restBytes int
}

type pair struct {
	high, low float64
	count     int64
}

// TwoSum returns the double nearest to a + b, and its exact error. That is not finite if anything overflowed.
func TwoSum(a, b float64) (sum, err float64) {
	sum = a + b
	part := sum - a
	return sum, (a - (sum - part)) + (b - part)
}

// Grow makes room for so many groups.
func (s *Sums) Grow(groups int) { s.pairs = vec.Grow(s.pairs, groups) }

// Size returns about how many bytes the sums take.
func (s *Sums) Size() int {
	return int(unsafe.Sizeof(pair{}))*cap(s.pairs) + int(unsafe.Sizeof(&Sum{}))*cap(s.rests) + s.restBytes
}

// Add adds values[i] to group ids[i].
func (s *Sums) Add(ids []int32, values []float64) {
	for from, to := range prefetch.Stretches(s.pairs, ids) {
		s.add(ids[from:to], values[from:to], 1)
	}
}

func (s *Sums) add(ids []int32, values []float64, counted int64) {
	pairs := s.pairs
	ids = ids[:len(values)]
	for i, value := range values {
		p := &pairs[ids[i]]
		p.count += counted
		high, err := TwoSum(p.high, value)
		low, lost := TwoSum(p.low, err)
		if lost != 0 {
			s.addToRest(ids[i], value, pair{high, low, p.count}, lost)
			continue
		}
		p.high, p.low = high, low
	}
}

// addToRest finishes an addition that gave a pair, but lost something.
func (s *Sums) addToRest(id int32, value float64, sum pair, lost float64) {
	if math.IsNaN(lost) || math.IsInf(lost, 0) {
		lost = value
	} else {
		s.pairs[id] = sum
	}
	s.changeRest(id, func(rest *Sum) { rest.Add(lost) })
}

func (s *Sums) changeRest(id int32, change func(*Sum)) {
	if int(id) >= len(s.rests) {
		s.rests = vec.Grow(s.rests, len(s.pairs))
	}
	if s.rests[id] == nil {
		s.rests[id] = new(Sum)
		s.restBytes += int(unsafe.Sizeof(Sum{}))
	}
	s.restBytes -= s.rests[id].Extra()
	change(s.rests[id])
	s.restBytes += s.rests[id].Extra()
}

func (s *Sums) rest(id int) *Sum {
	if id >= len(s.rests) {
		return nil
	}
	return s.rests[id]
}

// Count returns how many values a group has.
func (s *Sums) Count(id int) int64 { return s.pairs[id].count }

// Pair returns a group's two doubles.
func (s *Sums) Pair(id int) Pair { return Pair{s.pairs[id].high, s.pairs[id].low, s.rest(id) == nil} }

// Value returns the double nearest to a group's sum.
func (s *Sums) Value(id int) float64 {
	if s.rest(id) == nil {
		return s.pairs[id].high + s.pairs[id].low
	}
	var whole Sum
	s.AddTo(&whole, id)
	return whole.Value()
}

// AddTo adds a group's sum to another.
func (s *Sums) AddTo(whole *Sum, id int) {
	whole.Add(s.pairs[id].high)
	whole.Add(s.pairs[id].low)
	if rest := s.rest(id); rest != nil {
		whole.Merge(rest.AppendState(nil))
	}
}

// StateTypes are those of the columns that State returns and Merge takes.
var StateTypes = []vec.Type{vec.Int, vec.Double, vec.Double, vec.Bytes}

// State describes the groups [from, to).
func (s *Sums) State(from, to int) []*vec.Vector {
	n := to - from
	count, high, low, rests := vec.New(vec.Int, n), vec.New(vec.Double, n), vec.New(vec.Double, n), vec.Blank(vec.Bytes, n)
	for i, p := range s.pairs[from:to] {
		count.Ints[i], high.Floats[i], low.Floats[i] = p.count, p.high, p.low
	}
	if s.rests != nil {
		rests = vec.New(vec.Bytes, n)
		for i := range n {
			if rest := s.rest(from + i); rest != nil {
				rests.Bytes = rest.AppendState(rests.Bytes)
			}
			rests.Offsets[i+1] = len(rests.Bytes)
		}
	}
	return []*vec.Vector{count, high, low, rests}
}

// Merge adds row i of a state to group ids[i].
func (s *Sums) Merge(ids []int32, state []*vec.Vector) {
	for i, count := range state[0].Ints {
		s.pairs[ids[i]].count += count
	}
	s.add(ids, state[1].Floats, 0)
	s.add(ids, state[2].Floats, 0)
	for i, id := range ids {
		if encoded := state[3].At(i); len(encoded) > 0 {
			s.changeRest(id, func(rest *Sum) { rest.Merge(encoded) })
		}
	}
}
