package accumulate

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/vec"
)

// stripeValues is the fewest values in a stripe but the last, and about how many one piece of work goes through.
var stripeValues = 64 << 10

const (
	// valuesPerGroup is how many values a stripe has at least for each group, so that its starts are small beside them.
	valuesPerGroup = 16
	// mostStripeValues keeps the starts within 32 bits.
	mostStripeValues = 1 << 30
	// A loose value takes its own bytes and its group's number, and soon its place in a stripe. A batch of them takes more.
	looseValueBytes, looseBatchBytes = 8 + 4 + 8, 256
)

// selected computes quantiles of ints or doubles by selection, in eight bytes for each value. If those do not fit in
// memory, it hands them to sorted.
type selected struct {
	Function
	space  *spill.Space
	pause  func() error
	claim  *spill.Claim
	groups int

	// loose holds the values that have come since the last stripe was made.
	loose       []looseValues
	looseValues int
	stripes     []stripe
	size        int
	selector    selector
	// spilled is nil until the values outgrow the budget.
	spilled *sorted
}

type looseValues struct {
	ids    []int32
	values *vec.Vector
}

// stripe is values by group, as ints that compare as they do. Group g has ranks[starts[g]:starts[g+1]].
type stripe struct {
	ranks  []int64
	starts []int32
}

func (s stripe) of(group int) []int64 {
	if group+1 >= len(s.starts) {
		return nil
	}
	return s.ranks[s.starts[group]:s.starts[group+1]]
}

// selects reports whether selected can compute the function.
func (f Function) selects() bool { return f.isQuantile() && hasRanks(f.Takes) }

func newSelected(f Function, space *spill.Space, pause func() error) *selected {
	return &selected{Function: f, space: space, pause: pause, claim: space.Claim(), selector: selector{pause: pause}}
}

func (s *selected) Grow(groups int) {
	s.groups = groups
	if s.spilled != nil {
		s.spilled.Grow(groups)
	}
}

func (s *selected) Size() int {
	if s.spilled != nil {
		return s.spilled.Size()
	}
	return 8 * s.groups // the starts of the next stripe, or what sorted would count
}

func (s *selected) Weigh([]int) {}

func (s *selected) Add(ids []int32, cols []*vec.Vector) error {
	if s.spilled != nil {
		return s.spilled.Add(ids, cols)
	}
	s.loose = append(s.loose, looseValues{slices.Clone(ids), cols[0]})
	s.looseValues += len(ids)
	if !s.claim.Fit(s.size + looseValueBytes*s.looseValues + looseBatchBytes*len(s.loose)) {
		return s.spill()
	}
	if s.looseValues < min(max(stripeValues, valuesPerGroup*s.groups), mostStripeValues) {
		return nil
	}
	return s.makeStripe()
}

// makeStripe is a counting sort of the loose values by group.
func (s *selected) makeStripe() error {
	starts, ranks := make([]int32, s.groups+2), make([]int64, s.looseValues)
	for _, some := range s.loose {
		for _, id := range some.ids {
			starts[id+2]++
		}
		if err := s.selector.worked(len(some.ids)); err != nil {
			return err
		}
	}
	for g := 2; g < len(starts); g++ {
		starts[g] += starts[g-1]
	}
	for _, some := range s.loose {
		for i, rank := range some.values.Ranks().Ints {
			next := &starts[some.ids[i]+1]
			ranks[*next] = rank
			*next++
		}
		if err := s.selector.worked(len(some.ids)); err != nil {
			return err
		}
	}
	s.stripes = append(s.stripes, stripe{ranks, starts[:s.groups+1]})
	s.size += 8*len(ranks) + 4*len(starts)
	s.loose, s.looseValues = nil, 0
	s.claim.Fit(s.size)
	return nil
}

// spill gives the values to a sort, and frees each as that takes it.
func (s *selected) spill() error {
	s.spilled = newSorted(s.Function, s.space, s.pause)
	s.spilled.Grow(s.groups)
	give := func(ids []int32, values *vec.Vector) error {
		if err := s.spilled.Add(ids, []*vec.Vector{values}); err != nil {
			return err
		}
		return s.pause()
	}
	for i, some := range s.loose {
		s.loose[i] = looseValues{}
		if err := give(some.ids, some.values); err != nil {
			return err
		}
	}
	for i, own := range s.stripes {
		s.claim.Fit(s.size)
		s.stripes[i] = stripe{}
		s.size -= 8*len(own.ranks) + 4*len(own.starts)
		group := int32(0)
		for from, to := range vec.Stretches(len(own.ranks), sortedRows) {
			ids := make([]int32, to-from)
			for row := range ids {
				for int(own.starts[group+1]) <= from+row {
					group++
				}
				ids[row] = group
			}
			if err := give(ids, ofRanks(s.Takes, slices.Clone(own.ranks[from:to]))); err != nil {
				return err
			}
		}
	}
	s.claim.Release()
	return nil
}

func (s *selected) Finish() error {
	if s.spilled != nil {
		return s.spilled.Finish()
	}
	return s.makeStripe()
}

func (s *selected) Result(from, to int) (*vec.Vector, error) {
	if s.spilled != nil {
		return s.spilled.Result(from, to)
	}
	var results rankedQuantiles
	pieces := make([][]int64, len(s.stripes))
	for group := from; group < to; group++ {
		count := 0
		for i, own := range s.stripes {
			pieces[i] = own.of(group)
			count += len(pieces[i])
		}
		if count == 0 {
			results.addNull()
			continue
		}
		place, part := s.place(int64(count))
		low, high, err := s.selector.pair(pieces, count, int(place))
		if err != nil {
			return nil, err
		}
		results.add(low, high, part)
	}
	return results.take(s.Type), nil
}

func (s *selected) Close() {
	if s.spilled != nil {
		s.spilled.Close()
	}
	s.loose, s.stripes = nil, nil
	s.claim.Release()
}
