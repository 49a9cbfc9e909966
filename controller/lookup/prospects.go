package lookup

import (
	"context"
	"maps"
	"math"
	"path"
	"slices"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// This file holds the planning for early cut-off: which saved results may turn out to be what the retained steps would
// give, and at which ports the run waits to find that out. The file cutoff.go decides, once those are complete.

// A price is the work, in nanoseconds, that must be at stake for each byte of a large port to be awaited. It is several times
// the cost of a comparison, since most of those find a difference. Unordered rows take a digest of both the old and the new.
const (
	orderedPrice   = 4
	unorderedPrice = 20
)

// prospect is a saved result that was made by the same steps as a port would be. It serves the port if all of their inputs
// give the rows that they gave then.
type prospect struct {
	entry  catalog.Entry
	basis  catalog.Basis
	steps  []int
	inputs []prospectInput
}

type prospectInput struct {
	plan.DerivationInput
	port   region.Port
	before catalog.BasisInput
	// unchanged says that the port's key is as it was, and so are its rows.
	unchanged bool
	// saved is the port's earlier result, if that is still there and may be read for a digest.
	saved *catalog.Entry
	// compared says that its present rows may be compared with the earlier ones.
	compared bool
}

// prospects holds those of each port, the newest first.
type prospects map[region.Port][]*prospect

// ports returns the ports that have any, in the plan's order.
func (all prospects) ports() []region.Port {
	return slices.SortedFunc(maps.Keys(all), func(a, b region.Port) int {
		return slices.Compare([]int{a.Step, a.Output}, []int{b.Step, b.Output})
	})
}

// prospector finds the prospects of one blueprint.
type prospector struct {
	*Planner
	blueprint *blueprint.Blueprint
	found     prospects
	// aboveSlices marks the ports below which saved slices are reused.
	aboveSlices map[region.Port]bool
}

// findProspects sets the planner's prospects, and the blueprint's awaited ports.
func (p *Planner) findProspects(ctx context.Context, b *blueprint.Blueprint, damaged *blueprint.Damage) error {
	p.cutOff = cutOff{thorough: damaged != nil, comparer: newComparer(p.Warehouse), adopted: map[region.Port]region.Result{}}
	s := &prospector{Planner: p, blueprint: b, found: prospects{}, aboveSlices: portsAboveSlices(b)}
	if err := s.gather(ctx); err != nil || len(s.found) == 0 {
		return err
	}
	if err := s.lookUp(ctx, damaged); err != nil {
		return err
	}
	s.dropHopeless()
	s.weigh()
	s.dropHopeless()
	p.cutOff.prospects = s.found
	b.CutOff.Awaited = map[region.Port]bool{}
	for _, all := range s.found {
		for _, candidate := range all {
			for _, in := range candidate.inputs {
				if in.compared && !b.Schedule.Saved(in.port) {
					b.CutOff.Awaited[in.port] = true
				}
			}
		}
	}
	return nil
}

// blockAwaited has the awaited ports stored before anything reads them, and reports whether that changes the schedule.
func blockAwaited(b *blueprint.Blueprint) (changed bool) {
	for link, l := range b.Schedule.Plan.Links {
		if b.CutOff.Awaited[l.From] {
			changed = changed || b.Schedule.Status[link] == region.Pipelined
			b.Schedule.Plan.Steps[l.From.Step].Outputs[l.From.Output].Blocking = true
		}
	}
	return changed
}

// portsAboveSlices marks the ports that feed a step which reuses saved slices, directly or through other sliced steps.
func portsAboveSlices(b *blueprint.Blueprint) map[region.Port]bool {
	marked := map[region.Port]bool{}
	for index, step := range slices.Backward(b.Plan.Steps) {
		own := b.Slices[index]
		if own == nil {
			continue
		}
		if own.Reused() > 0 || slices.ContainsFunc(b.Schedule.Plan.Ports(index), func(port region.Port) bool { return marked[port] }) {
			for _, link := range step.Links {
				marked[b.Schedule.Plan.Links[link].From] = true
			}
		}
	}
	return marked
}

// gather finds the bases that have the shape of a port which the run would compute.
func (s *prospector) gather(ctx context.Context) error {
	schedule := s.blueprint.Schedule
	open := map[string]region.Port{}
	// --force replaces all that is below a key, also below another step that has that key.
	forced := make([]bool, len(s.plan.Steps))
	for index, step := range s.plan.Steps {
		forced[index] = s.Forced(index) || slices.ContainsFunc(step.Ports, func(port plan.Port) bool { return s.outdated[port.Key] }) ||
			slices.ContainsFunc(step.Links, func(link int) bool { return forced[s.plan.Links[link].From] })
		if !schedule.Retained[index] || len(step.Links) == 0 || forced[index] || s.evidence.stale[index] != "" {
			continue
		}
		for _, port := range schedule.Plan.Ports(index) {
			if s.SavedKey(port) != "" && !schedule.Saved(port) && !s.aboveSlices[port] && !isPartial(step, port.Output) {
				open[step.Ports[port.Output].Name] = port
			}
		}
	}
	if len(open) == 0 || schedule.Plan.Loop {
		return nil
	}
	bases, err := s.ledger.Bases(ctx, slices.Collect(maps.Keys(open)))
	if err != nil {
		return err
	}
	bases = slices.DeleteFunc(bases, func(b catalog.Basis) bool { return s.unreadable[b.Location] })
	inferred, err := s.inferBases(ctx, open, bases)
	for _, basis := range append(inferred, bases...) {
		if candidate := s.prospectOf(open[basis.Port], basis); candidate != nil {
			s.found[open[basis.Port]] = append(s.found[open[basis.Port]], candidate)
		}
	}
	return err
}

// isPartial reports whether a port has partial results, which depend on how rows were divided among workers.
func isPartial(step *plan.Step, output int) bool {
	return step.Ports[output].Alias == "" && !step.Outputs[output].Blocking && !step.Outputs[output].Costly && !step.OnlyStores
}

// prospectOf returns nil unless a port would be made by the steps of a basis.
func (s *prospector) prospectOf(port region.Port, basis catalog.Basis) *prospect {
	places := map[string]bool{}
	for _, in := range basis.Inputs {
		places[in.Place] = true
	}
	derivation, ok := s.plan.Derivation(plan.Output{Step: port.Step, Port: port.Output}, func(_ plan.Output, place string) bool { return places[place] })
	if !ok || derivation.Shape != basis.Shape || len(derivation.Inputs) != len(basis.Inputs) {
		return nil
	}
	candidate := &prospect{basis: basis, steps: derivation.Steps}
	for i, in := range derivation.Inputs {
		key := determiningKey(s.plan, in.Output)
		candidate.inputs = append(candidate.inputs, prospectInput{
			DerivationInput: in, port: region.Port{Step: in.Step, Output: in.Port}, before: basis.Inputs[i],
			unchanged: key != "" && key == basis.Inputs[i].Key,
		})
	}
	return candidate
}

// determiningKey returns a port's key if that alone determines its rows, as it does not below users' code.
func determiningKey(compiled *plan.Plan, at plan.Output) string {
	step := compiled.Steps[at.Step]
	if len(step.ObservedSteps) > 0 {
		return ""
	}
	return step.Ports[at.Port].Key
}

// lookUp finds the prospects' results, and the earlier results of the inputs of each port's newest prospect. Older ones
// must make do with the digests that they have, so that no port is compared with a long row of results. It pins nothing,
// so that a full disk can still take what may well be out of date.
func (s *prospector) lookUp(ctx context.Context, damaged *blueprint.Damage) error {
	var keys []string
	for _, all := range s.found {
		for _, candidate := range all {
			keys = append(keys, candidate.basis.Key)
		}
		for _, in := range all[0].inputs {
			if !in.unchanged && in.before.Location != "" {
				keys = append(keys, catalog.WithVariants(warehouse.KeyAt(in.before.Location))...)
			}
		}
	}
	entries, err := s.ledger.Lookup(ctx, keys)
	if err != nil {
		return err
	}
	at := map[string]*catalog.Entry{}
	for _, e := range entries {
		if e.Alias == "" && !s.unreadable[e.Location] && (damaged == nil || damaged.Location != e.Location) {
			at[e.Location] = &e
		}
	}
	for port, all := range s.found {
		for i, in := range all[0].inputs {
			all[0].inputs[i].saved = at[in.before.Location]
		}
		all = slices.DeleteFunc(all, func(c *prospect) bool {
			return !s.mayServe(port, at[c.basis.Location])
		})
		for _, candidate := range all {
			candidate.entry = *at[candidate.basis.Location]
			for i, in := range candidate.inputs {
				candidate.inputs[i].compared = !in.unchanged && (in.saved != nil || in.before.Digest != "") && s.canBeCompared(in.port)
			}
		}
		s.found[port] = all
	}
	return nil
}

// mayServe reports whether a result is still saved, has a sound row, and is not for --force to replace. Users' code may not take a result
// that another step of the plan has, since each is an execution of its own.
func (s *prospector) mayServe(port region.Port, e *catalog.Entry) bool {
	own := s.blueprint.PlanPort(port)
	if e == nil || e.Location != path.Join(s.home(e.Key), path.Base(e.Location)) || e.Key == own.Key && e.Canonical != own.Recipe.Canonical() {
		return false
	}
	return !s.outdated[e.Serves()] && (!s.plan.Steps[port.Step].Observed || !s.blueprint.Matches(e.Location))
}

// canBeCompared reports whether the run has a port's rows in a saved result, or can wait until it has.
func (s *prospector) canBeCompared(port region.Port) bool {
	b := s.blueprint
	if b.Schedule.Saved(port) {
		return s.isCurrent(port)
	}
	step := s.plan.Steps[port.Step]
	if own := b.Slices[port.Step]; s.aboveSlices[port] || b.ReplayOf(port).Location != "" || own != nil && own.Lacking[port.Output] {
		return false
	}
	// A limit below may end a step early, which waiting for it would prevent.
	mayStore := (step.Save == nil || *step.Save) && !step.Defers(port.Output, vec.MissingRows)
	return b.Schedule.Retained[port.Step] && (mayStore || b.Schedule.Stores[port].Purpose >= region.OnRequest)
}

// isCurrent reports whether a port's usable result comes from the executions that the run reuses. One that nothing needs may not.
func (s *prospector) isCurrent(port region.Port) bool {
	for step, x := range s.carried[port] {
		if s.blueprint.Schedule.Retained[step] || s.blueprint.Reused[step].GetId() != x.Id {
			return false
		}
	}
	return true
}

// dropHopeless leaves out the prospects with an input that the run could not find to be as before.
func (s *prospector) dropHopeless() {
	isHopeless := func(in prospectInput) bool {
		if usable, saved := s.blueprint.Schedule.Usable[in.port]; saved && !in.unchanged {
			same := usable.Location == in.before.Location || in.compared && usable.Rows == in.before.Rows
			return !same || !s.isCurrent(in.port)
		}
		mayBeAdopted := slices.ContainsFunc(s.found[in.port], func(c *prospect) bool { return c.entry.Location == in.before.Location })
		return !in.unchanged && !in.compared && !mayBeAdopted
	}
	for _, port := range s.found.ports() {
		s.found[port] = slices.DeleteFunc(s.found[port], func(c *prospect) bool { return slices.ContainsFunc(c.inputs, isHopeless) })
		if len(s.found[port]) == 0 {
			delete(s.found, port)
		}
	}
}

// weigh gives up the comparisons of large ports that would cost more than the work which they could spare.
func (s *prospector) weigh() {
	atStake := map[region.Port]float64{}
	for _, port := range slices.Backward(s.found.ports()) {
		work := float64(s.found[port][0].basis.Work) + atStake[port]
		if s.plan.Steps[port.Step].Observed {
			work = math.Inf(1) // its calls may be paid for
		}
		inputs := map[region.Port]bool{}
		for _, candidate := range s.found[port] {
			for _, in := range candidate.inputs {
				inputs[in.port] = true
			}
		}
		for input := range inputs {
			atStake[input] += work
		}
	}
	for _, all := range s.found {
		for _, candidate := range all {
			for i, in := range candidate.inputs {
				bytes := s.sizes[s.blueprint.PlanPort(in.port).Name]
				if in.saved != nil {
					bytes = in.saved.Bytes
				}
				price := float64(unorderedPrice)
				if s.plan.Steps[in.Step].Outputs[in.Port].Ordered {
					price = orderedPrice
				}
				candidate.inputs[i].compared = in.compared && (bytes < leastInput || atStake[in.port] >= price*float64(bytes))
			}
		}
	}
}

// sparable marks the retained steps that would be skipped if every prospect came true.
func (all prospects) sparable(b *blueprint.Blueprint) map[int]bool {
	if len(all) == 0 {
		return nil
	}
	// The steps at and above an awaited port will have run by then, unless they are a prospect's own.
	waiting := slices.Clone(b.Schedule.Retained)
	for port := range b.CutOff.Awaited {
		waiting[port.Step] = false
	}
	for _, l := range slices.Backward(b.Plan.Links) {
		waiting[l.From] = waiting[l.From] && (waiting[l.To] || !b.Schedule.Retained[l.To])
	}
	var results []region.Result
	for port, candidates := range all {
		results = append(results, region.Result{Port: port})
		for _, candidate := range candidates {
			for _, step := range candidate.steps {
				waiting[step] = b.Schedule.Retained[step]
			}
		}
	}
	marked := map[int]bool{}
	for step, retained := range b.Schedule.Sparing(results, waiting).Retained {
		if !retained && b.Schedule.Retained[step] {
			marked[step] = true
		}
	}
	return marked
}
