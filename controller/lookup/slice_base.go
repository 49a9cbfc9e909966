package lookup

import (
	"errors"
	"math"
	"slices"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/condense"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// This file holds how a port finds the saved result that has most of its slices.

// base is a saved result of one of a port's families.
type base struct {
	entry catalog.Entry
	// numbers has, for each of its slices, that slice's number in this run, or blueprint.Unused.
	numbers []int32
	// runs lists the runs of its slices that this run could use, each as a whole or not at all.
	runs []vec.SliceRange
	// outdated is the Replay's.
	outdated bool
}

func keysOf(saved catalog.Sliced) []ops.SliceKey {
	var keys []ops.SliceKey
	for key := range slices.Chunk(saved.Slices, len(ops.SliceKey{})) {
		keys = append(keys, ops.SliceKey(key))
	}
	return keys
}

// renumber returns the number that each saved slice has among the present ones. Equal slices pair off in order.
func renumber(saved, present []ops.SliceKey) []int32 {
	first := make(map[ops.SliceKey]int32, len(present))
	next := make([]int32, len(present))
	for i, key := range slices.Backward(present) {
		next[i] = blueprint.Unused
		if later, repeated := first[key]; repeated {
			next[i] = later
		}
		first[key] = int32(i)
	}
	numbers := make([]int32, len(saved))
	for i, key := range saved {
		number, found := first[key]
		if !found || number == blueprint.Unused {
			numbers[i] = blueprint.Unused
			continue
		}
		numbers[i] = number
		first[key] = next[number]
	}
	return numbers
}

// findBase sets a port's base to the usable result that has most of the needed slices, unless it has one already.
func (s *slicer) findBase(port region.Port, needed []bool) error {
	if s.bases[port] != nil || s.Forced(port.Step) {
		return nil
	}
	type candidate struct {
		catalog.Sliced
		numbers []int32
		useful  int
	}
	var candidates []candidate
	for _, saved := range s.relatives(port) {
		c := candidate{Sliced: saved, numbers: renumber(keysOf(saved), s.plan.Steps[port.Step].Sliced.Keys)}
		for _, number := range c.numbers {
			c.useful += vec.Bit(number != blueprint.Unused && needed[number])
		}
		if c.useful > 0 && !s.outdated[saved.Key] && !s.unreadable[saved.Location] {
			candidates = append(candidates, c)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.useful - a.useful })
	for _, c := range candidates {
		entry, manifest, err := s.open(port, c.Sliced)
		if err != nil {
			return err
		}
		all := !slices.Contains(c.numbers, blueprint.Unused)
		if manifest == nil || !s.takeExecutions(port.Step, entry, all) {
			continue
		}
		// Nobody asks for old partial results. Other results go only if the new one has all that they have.
		most := 2*c.useful > len(c.numbers)
		outdated := all && !s.blueprint.Schedule.Required[port] || most && s.blueprint.PlanPort(port).Alias == ""
		outdated = outdated && entry.Port == s.blueprint.PlanPort(port).Name && !s.blueprint.Matches(entry.Location)
		s.bases[port] = &base{entry: entry, numbers: c.numbers, runs: usableRuns(manifest.Batches, c.numbers), outdated: outdated}
		break
	}
	return nil
}

// open pins and checks a sliced result. It returns no manifest if the port cannot use the result.
func (s *slicer) open(port region.Port, saved catalog.Sliced) (entry catalog.Entry, _ *warehouse.Manifest, _ error) {
	entries, err := s.Find(s.ctx, []string{saved.Key})
	if err != nil || len(entries) == 0 || entries[0].Location != saved.Location {
		return entry, nil, err
	}
	var manifest *warehouse.Manifest
	fault := warehouse.ErrDamaged
	if s.damaged == nil || s.damaged.Location != saved.Location {
		manifest, fault = s.check(s.ctx, saved.Location, s.damaged != nil)
	}
	switch {
	case errors.Is(fault, warehouse.ErrDamaged), errors.Is(fault, storage.ErrNewer):
		s.blueprint.Warnf("the saved slices of %s are %v; they are computed again", s.blueprint.PlanPort(port).Name, fault)
		return entry, nil, s.drop(s.ctx, saved.Key, saved.Location, fault)
	case fault != nil, s.plan.Steps[port.Step].Lacking(port.Output, manifest.Schema) != "":
		return entry, nil, fault
	}
	return entries[0], manifest, nil
}

// usableRuns divides a result's slices into the shortest runs that no batch crosses. It returns those whose slices are all
// still there, in the same order and close together. Their batches will be saved again as made from all slices in between.
func usableRuns(batches []warehouse.Block, numbers []int32) (runs []vec.SliceRange) {
	const leeway = 8
	reach := make([]int32, len(numbers))
	for _, b := range batches {
		reach[b.FirstSlice] = max(reach[b.FirstSlice], b.LastSlice)
	}
	for first := int32(0); int(first) < len(numbers); {
		last := first
		for i := first; i <= last; i++ {
			last = max(last, reach[i])
		}
		own := numbers[first : last+1]
		if own[0] != blueprint.Unused && slices.IsSorted(own) && int(own[len(own)-1]-own[0]) < 2*len(own)+leeway {
			runs = append(runs, vec.SliceRange{First: first, Last: last})
		}
		first = last + 1
	}
	return runs
}

// mergeShortRuns has partial results computed again for the last slices, once there are enough of those to make one run.
// Otherwise a folder that gains a file at a time would have the states of each file saved, and merged by every run.
func (s *slicer) mergeShortRuns(port region.Port) {
	const shortness = 4
	b, step := s.bases[port], s.plan.Steps[port.Step]
	if b == nil || step.Slicing != ops.Condensing || len(b.runs) < shortness-1 || int(slices.Max(b.numbers)) == len(step.Sliced.Keys)-1 {
		return
	}
	all := len(step.Sliced.Keys)
	input := s.plan.Steps[s.plan.Links[step.Links[0]].From].Node
	length := condense.RunLength(int(min(s.estimates().Most[input], math.MaxInt32*float64(all)))/all, int(b.entry.Rows)/len(b.runs), all)
	for _, run := range slices.Backward(b.runs) {
		if shortness*int(run.Last-run.First+1) > length {
			return
		}
		if first := int(b.numbers[run.First]); all-first >= length {
			if all-first < 2*length {
				copy(s.blueprint.Slices[port.Step].Computed[first:], slices.Repeat([]bool{true}, all-first))
			}
			return
		}
	}
}

// holds marks the slices that the base can give, if the step computes some others. A nil base holds none.
func (b *base) holds(computed []bool) []bool {
	held := make([]bool, len(computed))
	if b == nil {
		return held
	}
	for _, run := range b.runs {
		own := b.numbers[run.First : run.Last+1]
		if slices.ContainsFunc(own, func(number int32) bool { return computed[number] }) {
			continue
		}
		for _, number := range own {
			held[number] = true
		}
	}
	return held
}

// replay returns the Replay of the needed slices that are not computed. It is not ok if there is none.
func (b *base) replay(needed, computed []bool) (_ blueprint.Replay, ok bool) {
	if b == nil {
		return blueprint.Replay{}, false
	}
	numbers := slices.Clone(b.numbers)
	for i, number := range numbers {
		if number != blueprint.Unused && needed[number] && !computed[number] {
			ok = true
		} else {
			numbers[i] = blueprint.Unused
		}
	}
	return blueprint.Replay{Key: b.entry.Key, Location: b.entry.Location, Numbers: numbers, Outdated: b.outdated}, ok
}
