package lookup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// matcher narrows down the saved results that one planning may use.
type matcher struct {
	*Planner
	// matched holds the results that have not been left out.
	matched []region.Result
	// sound marks the results that were found undamaged. It is by port, since two ports with one result may need different checks.
	sound map[region.Port]bool
	// checker is nil if nothing was looked up.
	checker *executionChecker
}

// newMatcher forgets what was matched before. It also returns the plan's shape.
func (p *Planner) newMatcher() (*matcher, *region.Plan) {
	p.carried = map[region.Port]blueprint.Executions{}
	p.matchedKeys = map[region.Port]string{}
	shape := blueprint.Shape(p.plan, blueprint.Storage{Warehouse: p.Warehouse.ID(), Key: p.copiedKey, Home: p.home, Sizes: p.sizes})
	return &matcher{Planner: p, sound: map[region.Port]bool{}}, shape
}

// lookUp matches saved results. It leaves out matches and computes the skeleton again until that needs none that is known
// to be damaged, and combines no two executions of one step. Then it restores the files that the skipped steps wrote.
func (p *Planner) lookUp(ctx context.Context, b *blueprint.Blueprint, damaged *blueprint.Damage) (*region.Skeleton, error) {
	m, shape := p.newMatcher()
	if err := m.match(ctx, shape); err != nil {
		return nil, err
	}
	if p.request.Verify {
		b.Compared = m.setAside(shape)
		if len(b.Compared) == 0 {
			b.Warnf("there is no saved result to compare with")
		}
	}
	m.takeHandovers(shape)
	for {
		skeleton := region.NewSkeleton(shape, m.matched)
		before := len(m.matched)
		// Damage comes first, since a result that is lost must not outvote a sound one.
		if err := m.dropDamaged(ctx, b, skeleton, damaged); err != nil {
			return nil, err
		}
		if len(m.matched) == before {
			b.Reused = m.dropOtherExecutions(skeleton)
		}
		if len(m.matched) == before {
			if err := m.restore(ctx, b); err != nil {
				return nil, err
			}
		}
		if len(m.matched) == before {
			for _, u := range skeleton.Unusable {
				b.Warnf("the saved result of %s is not used: %s", b.PlanPort(u.Result.Port).Name, u.Reason)
			}
			return skeleton, nil
		}
	}
}

func (m *matcher) leaveOut(drop func(region.Result) bool) {
	m.matched = slices.DeleteFunc(m.matched, func(r region.Result) bool {
		dropped := drop(r)
		if dropped {
			delete(m.carried, r.Port)
		}
		return dropped
	})
}

// dropDamaged checks the results that a skeleton uses, and leaves out those that cannot be read or lack a column.
func (m *matcher) dropDamaged(ctx context.Context, b *blueprint.Blueprint, skeleton *region.Skeleton, damaged *blueprint.Damage) error {
	for _, r := range slices.Clone(m.matched) {
		if m.sound[r.Port] || !skeleton.Needed[r.Port] || !skeleton.Saved(r.Port) {
			continue
		}
		fault := warehouse.ErrDamaged
		if damaged == nil || damaged.Location != r.Location {
			// Every batch is checked for a required output, since no step will read it, and after damage, since more is likely.
			var manifest *warehouse.Manifest
			manifest, fault = m.check(ctx, r.Location, skeleton.Required[r.Port] || damaged != nil)
			if fault == nil {
				m.sound[r.Port] = true
				m.dropIfLacking(r.Port, manifest)
				continue
			}
			if !errors.Is(fault, warehouse.ErrDamaged) && !errors.Is(fault, storage.ErrNewer) {
				return fault
			}
			b.Warnf("the saved result of %s is %v; it is computed again", b.PlanPort(r.Port).Name, fault)
		}
		m.leaveOut(func(other region.Result) bool { return other.Location == r.Location })
		if err := m.drop(ctx, m.matchedKeys[r.Port], r.Location, fault); err != nil {
			return err
		}
	}
	return nil
}

// dropIfLacking leaves out a port's result if the plan needs a column that it does not hold. It stays in the catalog.
func (m *matcher) dropIfLacking(port region.Port, manifest *warehouse.Manifest) {
	if manifest.Part == "" {
		return
	}
	step := m.plan.Steps[port.Step]
	column := step.Lacking(port.Output, manifest.Schema)
	if column == "" {
		return
	}
	m.evidence.unmatched[step.Ports[port.Output].Key] = fmt.Sprintf("its saved result lacks column %q", column)
	m.leaveOut(func(r region.Result) bool { return r.Port == port })
	if len(step.Links) == 0 {
		// Else two edits that need different columns would each parse a file again. Further down, more columns could cost
		// the saved results above.
		m.plan = m.plan.WithColumnsOf(plan.Output{Step: port.Step, Port: port.Output}, manifest.Schema)
	}
}

// dropOtherExecutions returns one execution for each observed step that the skeleton's results come from, and leaves out
// the results that come from another.
func (m *matcher) dropOtherExecutions(skeleton *region.Skeleton) blueprint.Executions {
	shared, others := oneExecution(skeleton, m.carried)
	for port, observed := range others {
		m.evidence.unmatched[m.Key(port)] = "its saved result comes from another execution of " + m.plan.Steps[observed].Operator
	}
	m.leaveOut(func(r region.Result) bool {
		_, other := others[r.Port]
		return other
	})
	return shared
}

// match finds the saved results that have the plan's keys, and whose executions of users' code still stand.
func (m *matcher) match(ctx context.Context, shape *region.Plan) error {
	if m.request.NoCache || shape.Loop && !m.request.Verify {
		return nil
	}
	saved, err := m.findCandidates(ctx)
	if err != nil {
		return err
	}
	m.checker = m.newExecutionChecker(ctx, saved)
	for i, step := range m.plan.Steps {
		for _, port := range shape.Ports(i) {
			serving := step.Ports[port.Output]
			e, carried := m.choose(step, serving, saved[serving.Key])
			if carried == nil && serving.Whole != nil {
				e, carried = m.choose(step, *serving.Whole, saved[serving.Whole.Key])
			}
			if carried == nil {
				continue
			}
			m.carried[port] = carried
			m.matchedKeys[port] = e.Key
			shape.Steps[i].Outputs[port.Output].Home = m.home(e.Key)
			m.matched = append(m.matched, region.Result{Port: port, Warehouse: m.Warehouse.ID(), Location: e.Location, Rows: e.Rows})
		}
	}
	return ctx.Err()
}

// Find returns the saved results that have or serve some keys. A run also pins them.
func (p *Planner) Find(ctx context.Context, keys []string) ([]catalog.Entry, error) {
	if p.lease != nil {
		return p.lease.Lookup(ctx, keys)
	}
	return p.ledger.Lookup(ctx, keys)
}

// drop notes why a result cannot be read. A run also removes it from the catalog, unless a newer version wrote it.
func (p *Planner) drop(ctx context.Context, key, location string, fault error) error {
	p.unreadable[location] = true
	p.forgetHandover(location)
	if errors.Is(fault, storage.ErrNewer) {
		p.evidence.unmatched[key] = "its saved result is " + fault.Error()
		return nil
	}
	p.evidence.unmatched[key] = "its saved result was missing or damaged"
	if p.request.Run == "" {
		return nil
	}
	return p.ledger.Apply(ctx, catalog.Forget(catalog.Entry{Key: key, Location: location}))
}

// setAside takes the matched results out of a run with --verify, and has their ports stored again. It leaves out ports
// between an operator's own steps, whose rows may depend on the workers, and those that give a part, for which more rows serve too.
func (m *matcher) setAside(shape *region.Plan) map[region.Port]region.Result {
	for _, r := range slices.Clone(m.matched) {
		manifest, err := m.Warehouse.Manifest(r.Location)
		if err == nil { // the comparison reports a result that cannot be read
			m.dropIfLacking(r.Port, manifest)
		}
	}
	compared := map[region.Port]region.Result{}
	for _, r := range m.matched {
		if out := &shape.Steps[r.Port.Step].Outputs[r.Port.Output]; !out.Inner && m.plan.Steps[r.Port.Step].Ports[r.Port.Output].Part == "" {
			compared[r.Port] = r
			out.Copy = region.OnRequest
		}
	}
	m.leaveOut(func(region.Result) bool { return true })
	return compared
}
