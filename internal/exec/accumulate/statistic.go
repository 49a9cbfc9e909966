package accumulate

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/exactsum"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// statistic is a function of doubles that follows from a few exact sums, to which each row adds some terms. Its result
// therefore does not depend on the order of rows, and a row can be taken out again.
type statistic struct {
	// into has, for each term, the sum that it is added to, in ascending order. Sum 0 gets only the first term, so its
	// count is that of the rows.
	into []int
	// terms works out a row's terms. For a function of one argument, y is x.
	terms func(terms []float64, y, x float64)
	// result is called for one row or more. If it is null, known is false.
	result func(count int64, sums []exactsum.Sum) (value float64, known bool, err error)
}

// statisticOf returns the statistic that computes a function, or nil.
func statisticOf(function expr.Aggregate) *statistic {
	switch function {
	case expr.Corr, expr.CovarPop, expr.CovarSamp, expr.RegrSlope, expr.RegrIntercept, expr.RegrR2, expr.RegrSXY:
		return ofPairs(function)
	case expr.SumOfSquares, expr.Sem, expr.Skewness, expr.Kurtosis, expr.KurtosisPop:
		return ofPowers(function)
	case expr.Product:
		return &product
	default:
		return nil
	}
}

func (s *statistic) sumCount() int { return s.into[len(s.into)-1] + 1 }

// pairsIn returns the two arguments in some values, which are doubles or structs of y and x.
func pairsIn(values *vec.Vector) (y, x []float64) {
	if values.Type == vec.Double {
		return values.Floats, values.Floats
	}
	return values.Field(0).Floats, values.Field(1).Floats
}

// summed is the Accumulator of a statistic.
type summed struct {
	*statistic
	sums []exactsum.Sums
	// columns is scratch space: each term's values for a batch.
	columns [][]float64
}

func newSummed(s *statistic) *summed {
	return &summed{statistic: s, sums: make([]exactsum.Sums, s.sumCount()), columns: make([][]float64, len(s.into))}
}

func (s *summed) Grow(groups int) {
	for i := range s.sums {
		s.sums[i].Grow(groups)
	}
}

func (s *summed) Size() (size int) {
	for i := range s.sums {
		size += s.sums[i].Size()
	}
	return size
}

func (s *summed) StateTypes() []vec.Type { return slices.Repeat(exactsum.StateTypes, len(s.sums)) }

func (s *summed) Add(ids []int32, values *vec.Vector) {
	for t := range s.columns {
		s.columns[t] = vec.Resize(s.columns[t], len(ids))
	}
	y, x := pairsIn(values)
	terms := make([]float64, len(s.into))
	for i := range ids {
		s.terms(terms, y[i], x[i])
		for t, term := range terms {
			s.columns[t][i] = term
		}
	}
	for t, column := range s.columns {
		if t == 0 || slices.ContainsFunc(column, func(term float64) bool { return term != 0 }) {
			s.sums[s.into[t]].Add(ids, column)
		}
	}
}

func (s *summed) State(from, to int) (state []*vec.Vector) {
	for i := range s.sums {
		state = append(state, s.sums[i].State(from, to)...)
	}
	return state
}

func (s *summed) Merge(ids []int32, state []*vec.Vector) {
	for i := range s.sums {
		s.sums[i].Merge(ids, state[i*len(exactsum.StateTypes):])
	}
}

func (s *summed) Result(from, to int) (*vec.Vector, error) {
	var results notedFloats
	for group := from; group < to; group++ {
		if err := s.noteIn(&results, s.sums[0].Count(group), func(sum int, whole *exactsum.Sum) { s.sums[sum].AddTo(whole, group) }); err != nil {
			return nil, err
		}
	}
	return results.Take()
}

// noteIn records the result for count rows, whose sums addTo gives.
func (s *statistic) noteIn(results *notedFloats, count int64, addTo func(sum int, whole *exactsum.Sum)) error {
	if count == 0 {
		results.note(0, false)
		return nil
	}
	wholes := make([]exactsum.Sum, s.sumCount())
	for i := range wholes {
		addTo(i, &wholes[i])
	}
	value, known, err := s.result(count, wholes)
	results.note(value, known)
	return err
}

// movingStatistic is the Moving of a statistic.
type movingStatistic struct {
	stateless
	notedFloats
	*statistic
	count   int64
	sums    []exactsum.Moving
	scratch []float64
}

func newMovingStatistic(s *statistic) *movingStatistic {
	return &movingStatistic{statistic: s, sums: make([]exactsum.Moving, s.sumCount()), scratch: make([]float64, len(s.into))}
}

func (m *movingStatistic) Move(values *vec.Vector, from, to int, sign int64) {
	values = values.Slice(from, to)
	y, x := pairsIn(values)
	for i := range values.Len {
		if values.IsNull(i) {
			continue
		}
		m.count += sign
		m.terms(m.scratch, y[i], x[i])
		for t, term := range m.scratch {
			m.sums[m.into[t]].Move(term, float64(sign))
		}
	}
}

func (m *movingStatistic) Clear() {
	m.count = 0
	for i := range m.sums {
		m.sums[i].Clear()
	}
}

func (m *movingStatistic) Note() error {
	return m.noteIn(&m.notedFloats, m.count, func(sum int, whole *exactsum.Sum) { m.sums[sum].AddTo(whole) })
}
