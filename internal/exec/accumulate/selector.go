package accumulate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// mostSorted is the most values that a selector sorts.
	mostSorted = 12
	// selectionBits is the widest digit of a selection.
	selectionBits = 11
)

// selector finds the values of given places in the sorted order, by radix selection: it counts values by their leading
// digit, and goes on with only those that have the digit which it is after. So no input makes it slow.
type selector struct {
	pause  func() error
	counts []int
	// work counts the values that were gone through since the last pause.
	work int
}

func (s *selector) worked(values int) error {
	if s.work += values; s.work < 4*stripeValues {
		return nil
	}
	s.work = 0
	return s.pause()
}

// each passes the pieces to take, and replaces each by what that returns.
func (s *selector) each(pieces [][]int64, take func([]int64) []int64) error {
	for i, piece := range pieces {
		pieces[i] = take(piece)
		if err := s.worked(len(piece)); err != nil {
			return err
		}
	}
	return nil
}

// pair returns the value at a place among the count values of some pieces, and the one after it unless it is the last. It
// overwrites the pieces.
func (s *selector) pair(pieces [][]int64, count, place int) (low, high int64, err error) {
	for count > mostSorted {
		least, most, err := s.nearest(pieces, math.MinInt64)
		if least == most || err != nil {
			return least, most, err
		}
		shift := uint(max(bits.Len64(uint64(most-least))-min(bits.Len(uint(count))-1, selectionBits), 0)) % 64
		if err := s.countDigits(pieces, least, most, shift); err != nil {
			return 0, 0, err
		}
		digit, isLast := 0, place == count-1
		for ; place >= s.counts[digit]; digit++ {
			place -= s.counts[digit]
		}
		count = s.counts[digit]
		if place == count-1 && !isLast {
			// The two values have different digits, so they are the nearest on either side of where the next digit begins.
			high, low, err := s.nearest(pieces, least+int64(digit+1)<<shift)
			return low, high, err
		}
		if err := s.keepDigit(pieces, least, shift, digit); err != nil {
			return 0, 0, err
		}
	}
	few := make([]int64, 0, mostSorted)
	for _, piece := range pieces {
		few = append(few, piece...)
	}
	slices.Sort(few)
	return few[place], few[min(place+1, count-1)], s.worked(mostSorted + len(pieces))
}

// nearest returns the first value from an edge upwards, and the first below it. The ints wrap around, so for the least int
// those are the least value and the greatest.
func (s *selector) nearest(pieces [][]int64, edge int64) (above, below int64, err error) {
	first, last := uint64(math.MaxUint64), uint64(0)
	err = s.each(pieces, func(values []int64) []int64 {
		least, most := first, last
		for _, value := range values {
			least, most = min(least, uint64(value-edge)), max(most, uint64(value-edge))
		}
		first, last = least, most
		return values
	})
	return edge + int64(first), edge + int64(last), err
}

func (s *selector) countDigits(pieces [][]int64, least, most int64, shift uint) error {
	s.counts = vec.Resize(s.counts, int(uint64(most-least)>>shift)+1)
	counts := s.counts
	clear(counts)
	return s.each(pieces, func(values []int64) []int64 {
		for _, value := range values {
			counts[uint64(value-least)>>(shift%64)]++
		}
		return values
	})
}

// keepDigit drops the values that have another digit.
func (s *selector) keepDigit(pieces [][]int64, least int64, shift uint, digit int) error {
	return s.each(pieces, func(values []int64) []int64 { return withDigit(values, least, shift, uint64(digit)) })
}

func withDigit(values []int64, least int64, shift uint, digit uint64) []int64 {
	kept := 0
	for _, value := range values {
		if uint64(value-least)>>(shift%64) == digit {
			values[kept] = value
			kept++
		}
	}
	return values[:kept]
}
