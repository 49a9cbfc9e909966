package accumulate

import (
	"bytes"

	"github.com/reprise-flow/reprise/internal/vec"
)

// streak is a run of equal values in the sorted stream. Its first row, which has the earliest place, stands for it.
type streak struct {
	places, values *vec.Vector
	row            int
	length         int64
}

// beats reports whether a streak is longer than another, or as long and met earlier.
func (s streak) beats(other streak) bool {
	if s.length != other.length {
		return s.length > other.length
	}
	return bytes.Compare(s.places.At(s.row), other.places.At(other.row)) < 0
}

// modes reads groups of Placed values, which are sorted by value and then by place, and gives the most frequent of each.
func (s *sorted) modes(counts []int64) (*vec.Vector, error) {
	picks := NewPicks(s.Type)
	var batch, places, values *vec.Vector
	for _, count := range counts {
		var best, current streak
		if err := s.read(count, func(from, to int) {
			if batch != s.values {
				batch = s.values
				places, values = batch.Field(0), batch.Field(1)
			}
			for row := from; row < to; row++ {
				if current.length == 0 || vec.CompareKeys(current.values, current.row, values, row) != 0 {
					current = streak{places: places, values: values, row: row}
				}
				current.length++
				if current.beats(best) {
					best = current
				}
			}
		}); err != nil {
			return nil, err
		}
		if count == 0 {
			picks.AddNull()
		} else {
			picks.Add(best.values, best.row)
		}
	}
	return picks.Take(), nil
}
