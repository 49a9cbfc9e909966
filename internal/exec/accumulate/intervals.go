package accumulate

import (
	"errors"
	"math/big"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds sum and avg of intervals. Their months, days and microseconds are added up apart, as three columns of ints.

const intervalParts = 3

var errLongInterval = errors.New("overflow: a sum or mean does not fit in interval")

// splitIntervals returns the parts of rows [from, to).
func splitIntervals(values *vec.Vector, from, to int) (parts [intervalParts]*vec.Vector) {
	values = values.Slice(from, to)
	for i := range parts {
		parts[i] = vec.New(vec.Int, values.Len)
		parts[i].Nulls = values.Nulls
	}
	for row := range values.Len {
		p := values.Period(row)
		parts[0].Ints[row], parts[1].Ints[row], parts[2].Ints[row] = p.Months, p.Days, p.Micros
	}
	return parts
}

// intervalOf returns the sum or the mean of some intervals, given the totals of their parts. What is left when a part is divided
// goes to the next, at 30 days a month and 24 hours a day.
func intervalOf(totals [intervalParts]*total, average bool) (vec.Wide, error) {
	count := big.NewInt(1)
	if average {
		count.SetInt64(totals[0].count)
	}
	var parts [intervalParts]int64
	var left big.Int
	for i, perLarger := range [intervalParts]int64{0, vec.DaysPerMonth, vec.MicrosPerDay} {
		sum, _ := totals[i].wide() // 128 bits hold any sum of ints
		carried := new(big.Int).Mul(&left, big.NewInt(perLarger))
		var carriedLeft big.Int
		carried.QuoRem(carried, count, &carriedLeft)
		part, _ := new(big.Int).QuoRem(sum.BigInt(), count, &left)
		left.Add(&left, &carriedLeft)
		if !part.Add(part, carried).IsInt64() {
			return vec.Wide{}, errLongInterval
		}
		parts[i] = part.Int64()
	}
	packed, fits := vec.Period{Months: parts[0], Days: parts[1], Micros: parts[2] + left.Quo(&left, count).Int64()}.Pack()
	if !fits {
		return vec.Wide{}, errLongInterval
	}
	return packed, nil
}

// appendInterval appends what intervalOf gives, or a null if there were no values.
func appendInterval(out *vec.Vector, totals [intervalParts]*total, average bool) error {
	if totals[0].count == 0 {
		out.AppendNull()
		return nil
	}
	value, err := intervalOf(totals, average)
	out.Wides = append(out.Wides, value)
	out.EndRow()
	return err
}

type intervalSum struct {
	parts   [intervalParts]integerSum
	average bool
}

func (s *intervalSum) Grow(groups int) {
	for i := range s.parts {
		s.parts[i].Grow(groups)
	}
}

func (s *intervalSum) Size() int { return intervalParts * s.parts[0].Size() }

func (s *intervalSum) StateTypes() []vec.Type {
	return slices.Repeat(s.parts[0].StateTypes(), intervalParts)
}

func (s *intervalSum) Add(ids []int32, values *vec.Vector) {
	for i, part := range splitIntervals(values, 0, values.Len) {
		s.parts[i].Add(ids, part)
	}
}

func (s *intervalSum) State(from, to int) (state []*vec.Vector) {
	for i := range s.parts {
		state = append(state, s.parts[i].State(from, to)...)
	}
	return state
}

func (s *intervalSum) Merge(ids []int32, state []*vec.Vector) {
	for i := range s.parts {
		s.parts[i].Merge(ids, state[i*len(state)/intervalParts:])
	}
}

func (s *intervalSum) Result(from, to int) (*vec.Vector, error) {
	out := vec.New(vec.Interval, 0)
	for id := int32(from); id < int32(to); id++ {
		totals := [...]*total{s.parts[0].totals.at(id), s.parts[1].totals.at(id), s.parts[2].totals.at(id)}
		if err := appendInterval(out, totals, s.average); err != nil {
			return nil, err
		}
	}
	return out, nil
}

type movingIntervals struct {
	stateless
	parts   [intervalParts]movingIntegers
	average bool
	noted   *vec.Vector
}

func (m *movingIntervals) Move(values *vec.Vector, from, to int, sign int64) {
	for i, part := range splitIntervals(values, from, to) {
		m.parts[i].Move(part, 0, part.Len, sign)
	}
}

func (m *movingIntervals) Clear() { clear(m.parts[:]) }

func (m *movingIntervals) Note() error {
	return appendInterval(m.noted, [...]*total{&m.parts[0].total, &m.parts[1].total, &m.parts[2].total}, m.average)
}

func (m *movingIntervals) Take() (*vec.Vector, error) {
	out := m.noted
	m.noted = vec.New(vec.Interval, 0)
	return out, nil
}
