package lookup

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// This file holds the choice among the results of one key. At and below users' code, each environment may have its own.

// candidates holds the results that may serve each key, the newest first.
type candidates map[string][]catalog.Entry

// findCandidates looks up the plan's keys. It leaves out what --force is to replace.
func (p *Planner) findCandidates(ctx context.Context) (candidates, error) {
	var keys []string
	for _, step := range p.plan.Steps {
		for _, port := range step.Ports {
			for _, key := range port.Keys() {
				if len(step.ObservedSteps) > 0 {
					keys = append(keys, catalog.WithVariants(key)...)
				} else {
					keys = append(keys, key)
				}
			}
		}
	}
	entries, err := p.Find(ctx, keys)
	slices.Reverse(entries) // a key's alias is newer than its result
	slices.SortStableFunc(entries, func(a, b catalog.Entry) int {
		if !a.IsVariant() || !b.IsVariant() {
			return vec.Bit(a.IsVariant()) - vec.Bit(b.IsVariant())
		}
		return b.Written.Compare(a.Written)
	})
	found := candidates{}
	for _, e := range entries {
		// A run that plans again may match what it has saved itself.
		if !p.outdated[e.Serves()] || e.Run == p.request.Run {
			found[e.Serves()] = append(found[e.Serves()], e)
		}
	}
	p.addReleased(found)
	return found, err
}

// choose returns the newest of a port's results whose executions still stand. It prefers one from the executions that were
// chosen for the steps above. If none stands, it notes why the newest does not.
func (m *matcher) choose(step *plan.Step, port plan.Port, among []catalog.Entry) (chosen catalog.Entry, carried blueprint.Executions) {
	var stale int
	var why string
	for _, e := range among {
		if e.Canonical != port.Recipe.Canonical() {
			continue
		}
		found, observed, change := m.checker.check(step, e.Executions)
		switch {
		case change != "":
			m.evidence.noteUnmatched(e.Key, m.plan.Steps[observed].Operator, change)
			if why == "" {
				stale, why = observed, change
			}
		case m.agrees(found):
			return e, found
		case carried == nil:
			chosen, carried = e, found
		}
	}
	if carried == nil && why != "" {
		m.evidence.noteStale(port.Key, stale, m.plan.Steps[stale].Operator, why)
	}
	return chosen, carried
}

// agrees reports whether some executions are those of their steps' own results, as far as those have been matched.
func (m *matcher) agrees(executions blueprint.Executions) bool {
	for step, x := range executions {
		if cmp.Or(m.carried[region.Port{Step: step}][step], x).Id != x.Id {
			return false
		}
	}
	return true
}

// FromOtherEnvironment returns a test for the results that stay when one from some executions is saved under their key.
func FromOtherEnvironment(executions []*pb.Execution) func(catalog.Entry) bool {
	return func(old catalog.Entry) bool {
		return slices.ContainsFunc(old.Executions, func(earlier *pb.Execution) bool {
			i := slices.IndexFunc(executions, func(x *pb.Execution) bool { return x.GetKey() == earlier.Key })
			return i >= 0 && executions[i].Id != earlier.Id && observe.OtherEnvironment(earlier.Observations, executions[i].Observations)
		})
	}
}
