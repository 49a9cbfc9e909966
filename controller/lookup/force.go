package lookup

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds what --force does to planning: a forced run matches none of the old results. The package record evicts them.

// force marks the steps at and below the forced operators, and finds the saved results that the run is to replace.
func (p *Planner) force(ctx context.Context) error {
	for _, name := range p.request.Force {
		if err := checkForced(p.plan, name); err != nil {
			return err
		}
	}
	for _, name := range p.request.Retry {
		if !slices.Contains(p.plan.Operators, name) {
			return pb.Invalidf("--retry: %v", suggest.Unknown("operator", name, p.plan.Operators))
		}
		retries := func(s *plan.Step) bool { return s.Operator == name && s.Remembers() && s.Calls.SetsAside }
		if !slices.ContainsFunc(p.plan.Steps, retries) && !p.plan.LeavesForLater(name) {
			return pb.Invalidf("--retry %s: it needs an operator of this run that has `on_error: set_aside` and remembers its calls", name)
		}
	}
	p.evidence.retried = p.request.Retry
	p.evidence.forced = make([]string, len(p.plan.Steps))
	for i, step := range p.plan.Steps {
		isNamed := slices.Contains(p.request.Force, step.Operator) || slices.Contains(p.request.Force, step.Owner)
		if isNamed || slices.Contains(p.request.Retry, step.Operator) {
			p.evidence.forced[i] = step.Operator
		}
		for _, link := range step.Links {
			p.evidence.forced[i] = cmp.Or(p.evidence.forced[i], p.evidence.forced[p.plan.Links[link].From])
		}
	}
	keys := p.ForcedKeys(func(int) bool { return true })
	if keys == nil {
		return nil
	}
	entries, err := p.ledger.AtOrBelow(ctx, keys)
	p.outdated = map[string]bool{}
	for _, key := range keys {
		p.outdated[key] = true
	}
	for _, e := range entries {
		p.outdated[e.Serves()] = true
	}
	return err
}

// checkForced refuses a name that stands for no work of the run. That of a query or CTE stands for all of its parts.
func checkForced(p *plan.Plan, name string) error {
	isQuery := slices.Contains(p.Queries, name)
	if !isQuery && !slices.Contains(p.Operators, name) {
		isPart := func(operator string) bool { return slices.Contains(p.Queries, blueprint.OwnerOf(operator, p.Queries)) }
		known := append(slices.DeleteFunc(slices.Clone(p.Operators), isPart), p.Queries...)
		return pb.Invalidf("--force: %v", suggest.Unknown("operator", name, known))
	}
	hasStep := slices.ContainsFunc(p.Steps, func(s *plan.Step) bool { return s.Operator == name || s.Owner == name })
	isLater := slices.ContainsFunc(p.Operators, func(operator string) bool {
		return (operator == name || blueprint.OwnerOf(operator, p.Queries) == name) && p.LeavesForLater(operator)
	})
	switch {
	case hasStep || isLater:
		return nil
	case isQuery:
		return pb.Invalidf("--force %s: it has no work of its own in this run, since the run does not read it or it only passes on rows; force what it reads", name)
	}
	return pb.Invalidf("--force %s: --until leaves that operator out of the run", name)
}

// Forced reports whether a step is at or below an operator that --force names.
func (p *Planner) Forced(step int) bool { return p.evidence.forced[step] != "" }

// ForcedKeys returns the keys of the forced steps that are wanted.
func (p *Planner) ForcedKeys(wanted func(step int) bool) (keys []string) {
	for i, step := range p.plan.Steps {
		if !p.Forced(i) || !wanted(i) {
			continue
		}
		for _, port := range step.Ports {
			keys = append(keys, port.Keys()...)
		}
	}
	return keys
}
