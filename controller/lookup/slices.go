package lookup

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// This file applies the skeleton's rules once more, to each slice of the retained steps: a slice of a port is needed if the
// port must be stored or a step below computes that slice, and a step computes the needed slices that no saved result holds.

// slicer works out which slices the steps of one blueprint compute.
type slicer struct {
	*Planner
	ctx        context.Context
	blueprint  *blueprint.Blueprint
	damaged    *blueprint.Damage
	familiesOf func(plan.Output) []string
	estimates  func() *plan.Estimates
	// saved has the sliced results of each family, the newest first.
	saved map[string][]catalog.Sliced
	// bases has the result that each port replays from, once that has been looked for. It is nil if there is none.
	bases map[region.Port]*base
	// readers has the links from each port that the run carries rows on, other than from a saved result.
	readers map[region.Port][]int
	// checker is nil until an execution is to be continued.
	checker *executionChecker
}

// chooseSlices fills in a blueprint's Slices, and adapts the ports that it stores. before has each step's time when it last ran.
func (p *Planner) chooseSlices(ctx context.Context, b *blueprint.Blueprint, before []time.Duration, damaged *blueprint.Damage) error {
	s := &slicer{
		Planner: p, ctx: ctx, blueprint: b, damaged: damaged, familiesOf: b.Plan.Families(), estimates: sync.OnceValue(b.Plan.Logical.Estimate),
		saved: map[string][]catalog.Sliced{}, bases: map[region.Port]*base{}, readers: map[region.Port][]int{},
	}
	b.Slices = map[int]*blueprint.Slices{}
	b.Continued = blueprint.Executions{}
	if err := s.findSaved(); err != nil {
		return err
	}
	for i, step := range b.Plan.Steps {
		if s.tellsSlicesApart(i) {
			b.Slices[i] = &blueprint.Slices{Computed: make([]bool, len(step.Sliced.Keys))}
		}
	}
	if len(b.Slices) == 0 {
		return nil
	}
	for link, l := range b.Schedule.Plan.Links {
		if status := b.Schedule.Status[link]; status == region.Pipelined || status == region.Materialized {
			s.readers[l.From] = append(s.readers[l.From], link)
		}
	}
	for settled := false; !settled; settled = !s.widenBelowMixing() {
		for i := len(b.Plan.Steps) - 1; i >= 0; i-- {
			if err := s.decide(i); err != nil {
				return err
			}
		}
	}
	s.adaptStores()
	s.dropUnusedExecutions()
	for i, own := range b.Slices {
		own.Spared = before[i] * time.Duration(own.Reused()) / time.Duration(len(own.Computed))
		if words := s.explain(i); words != "" {
			b.Reasons[i] += "; " + words
		}
	}
	return nil
}

// mayGain reports whether a step runs, and has slices that some run could do without.
func (s *slicer) mayGain(index int) bool {
	step := s.plan.Steps[index]
	return step.Sliced != nil && (step.Calls == nil || step.Remembers()) && s.blueprint.Schedule.Retained[index] && s.Key(region.Port{Step: index}) != ""
}

func (s *slicer) families(port region.Port) []string {
	return s.familiesOf(plan.Output{Step: port.Step, Port: port.Output})
}

// relatives returns the sliced results of a port's families, each once.
func (s *slicer) relatives(port region.Port) (all []catalog.Sliced) {
	for _, family := range s.families(port) {
		for _, saved := range s.saved[family] {
			if !slices.ContainsFunc(all, func(listed catalog.Sliced) bool { return listed.Location == saved.Location }) {
				all = append(all, saved)
			}
		}
	}
	return all
}

// findSaved asks the catalog for the families of the ports that are computed or read.
func (s *slicer) findSaved() error {
	var families []string
	for i, step := range s.plan.Steps {
		for _, port := range s.blueprint.Schedule.Plan.Ports(i) {
			if step.Sliced != nil && step.Sliced.WorthListing() && s.blueprint.Schedule.Needed[port] && (s.mayGain(i) || s.feedsSlices(port)) {
				families = append(families, s.families(port)...)
			}
		}
	}
	if families == nil {
		return nil
	}
	found, err := s.ledger.Families(s.ctx, families)
	for _, sliced := range found {
		s.saved[sliced.Family] = append(s.saved[sliced.Family], sliced)
	}
	return err
}

// feedsSlices reports whether a port is more than a required output that is saved.
func (s *slicer) feedsSlices(port region.Port) bool {
	return !s.blueprint.Schedule.Required[port] || s.plan.Steps[port.Step].View
}

// tellsSlicesApart reports whether each batch that a step gets in this run will name its slice.
func (s *slicer) tellsSlicesApart(index int) bool {
	step, schedule := s.plan.Steps[index], s.blueprint.Schedule
	if !s.mayGain(index) {
		return false
	}
	for _, link := range step.Links[:step.SlicedInputs()] {
		from := schedule.Plan.Links[link].From
		switch above := s.plan.SlicesOf(link); {
		case above == nil, len(above.Keys) == 1, schedule.Status[link] == region.Pipelined && s.blueprint.Slices[from.Step] != nil:
		case schedule.Status[link] != region.CacheRead:
			return false
		case !slices.ContainsFunc(s.relatives(from), func(saved catalog.Sliced) bool {
			return saved.Location == schedule.Reads[link] && slices.Equal(keysOf(saved), above.Keys)
		}):
			return false
		}
	}
	return true
}

// needed marks the slices that a port must give. A copy that is only stored in the hope of reuse needs none, unless it is
// of users' code.
func (s *slicer) needed(port region.Port) vec.Columns {
	b := s.blueprint
	count := len(b.Slices[port.Step].Computed)
	if store, stored := b.Schedule.Stores[port]; store.Purpose >= region.OnRequest || stored && s.plan.Steps[port.Step].Observed {
		return slices.Repeat([]bool{true}, count)
	}
	needed := make(vec.Columns, count)
	for _, link := range s.readers[port] {
		read := b.SlicesRead(s.plan.Links[link].To, s.plan.Links[link].Input)
		if read == nil {
			return slices.Repeat([]bool{true}, count)
		}
		needed.Add(read)
	}
	return needed
}

// decide adds to the slices that a step computes, by those that the steps below compute, and sets its replays.
func (s *slicer) decide(index int) error {
	own := s.blueprint.Slices[index]
	if own == nil {
		return nil
	}
	ports := s.blueprint.Schedule.Plan.Ports(index)
	var needed []vec.Columns
	for _, port := range ports {
		needed = append(needed, s.needed(port))
		if err := s.findBase(port, needed[port.Output]); err != nil {
			return err
		}
		s.mergeShortRuns(port)
		held := s.bases[port].holds(own.Computed)
		for slice, need := range needed[port.Output] {
			own.Computed[slice] = own.Computed[slice] || need && !held[slice]
		}
	}
	own.Replays = map[int]blueprint.Replay{}
	own.Lacking = map[int]bool{}
	for _, port := range ports {
		if replay, ok := s.bases[port].replay(needed[port.Output], own.Computed); ok {
			own.Replays[port.Output] = replay
		}
		needed[port.Output].Add(own.Computed)
		own.Lacking[port.Output] = slices.Contains(needed[port.Output], false)
	}
	return nil
}

// widenBelowMixing has each step take all that is computed above it, where the slices of those rows may be lost on the way.
// It reports whether that added any.
func (s *slicer) widenBelowMixing() (widened bool) {
	for link, l := range s.plan.Links {
		above, read := s.blueprint.Slices[l.From], vec.Columns(s.blueprint.SlicesRead(l.To, l.Input))
		if above == nil || read == nil || !s.plan.Steps[l.From].Sliced.MayMix || s.blueprint.Schedule.Status[link] != region.Pipelined {
			continue
		}
		if !read.Covers(above.Computed) {
			read.Add(above.Computed) // it is a part of the step's Computed
			widened = true
		}
	}
	return widened
}

// adaptStores drops the copies of ports that lack slices. It adds those that the next run will replay from: partial results,
// and any port that has been worth replaying.
func (s *slicer) adaptStores() {
	b := s.blueprint
	for index, step := range s.plan.Steps {
		own := b.Slices[index]
		if own == nil {
			continue
		}
		for _, port := range b.Schedule.Plan.Ports(index) {
			store, stored := b.Schedule.Stores[port]
			_, replays := own.Replays[port.Output]
			switch {
			case own.Lacking[port.Output]:
				delete(b.Schedule.Stores, port)
				delete(b.Copies, port)
			case step.Save != nil && !*step.Save:
			case step.Slicing == ops.Condensing && !stored && s.worthCondensing(index):
				b.Schedule.Stores[port] = region.Store{Location: s.locationOf(port), Purpose: region.ByMeasure}
				b.Copies[port] = blueprint.Copy{Why: "it spares reading the same files again", Price: usualPrice, Partial: true, Carried: s.carried(port)}
			case replays && store.Purpose <= region.ByMeasure:
				if !stored {
					store.Location = s.locationOf(port)
				}
				b.Schedule.Stores[port] = region.Store{Location: store.Location, Purpose: region.ByDefault}
				delete(b.Copies, port)
			}
		}
		if _, stored := b.Schedule.Stores[region.Port{Step: index}]; step.Slicing == ops.Condensing && !stored && len(own.Replays) == 0 {
			delete(b.Slices, index) // keeping its slices apart would only slow it
		}
	}
}

// carried returns the bytes of the result that a port replays from. Earlier runs have paid for those.
func (s *slicer) carried(port region.Port) int64 {
	if s.bases[port] == nil {
		return 0
	}
	return s.bases[port].entry.Bytes
}

// worthCondensing reports whether a later run is likely to gain by a step's partial results.
func (s *slicer) worthCondensing(index int) bool {
	step := s.plan.Steps[index]
	source, thins := step, step.RuntimeFilters != nil
	for len(source.Links) > 0 {
		source = s.plan.Steps[s.plan.Links[source.Links[0]].From]
		thins = thins && (source.Origins != nil || len(source.Links) == 0)
	}
	switch {
	case s.bases[region.Port{Step: index}] != nil:
		return true
	case len(step.Sliced.Keys) == 1:
		return step.Sliced.MayGrow && source.Sources[0].Size >= leastInput
	case thins && s.plan.Logical.Nodes[source.Node].Rereadable:
		// The step would no longer let that source skip most rows. That pays only once its files are known to change.
		last := s.evidence.recipes[source.Ports[0].Name]
		return last != nil && source.Ports[0].Recipe.DiffersOnlyInFiles(last)
	}
	return true
}
