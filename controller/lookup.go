package controller

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage"
)

// lookUp matches saved results, and returns a skeleton that needs none that is known to be damaged.
func (p *planner) lookUp(ctx context.Context, b *blueprint, damaged *damage) (*region.Skeleton, error) {
	shape := p.shape()
	matched, err := p.match(ctx, shape, damaged == nil)
	if err != nil {
		return nil, err
	}
	sound := map[region.Port]bool{} // by port, since two ports with one result may need different checks
	for {
		skeleton, before := region.NewSkeleton(shape, matched), len(matched)
		for _, r := range slices.Clone(matched) {
			if sound[r.Port] || !skeleton.Needed[r.Port] || !skeleton.Saved(r.Port) {
				continue
			}
			// A required output is the run's answer, and no step will read it. After damage, more is likely.
			if damaged == nil || damaged.location != r.Location {
				err := p.check(ctx, r.Location, skeleton.Required[r.Port] || damaged != nil)
				if sound[r.Port] = err == nil; err == nil {
					continue
				} else if !errors.Is(err, storage.ErrDamaged) {
					return nil, err
				}
				b.warnf("the saved result of %s is %v; it is computed again", b.port(r.Port).Name, err)
			}
			matched = slices.DeleteFunc(matched, func(other region.Result) bool { return other.Location == r.Location })
			if err := p.drop(ctx, b.port(r.Port).Key, r.Location); err != nil {
				return nil, err
			}
		}
		if len(matched) == before {
			for _, u := range skeleton.Unusable {
				b.warnf("the saved result of %s is not used: %s", b.port(u.Result.Port).Name, u.Reason)
			}
			return skeleton, nil
		}
	}
}

func (p *planner) match(ctx context.Context, shape *region.Plan, first bool) ([]region.Result, error) {
	entries, err := p.ledger.Lookup(ctx, p.keys())
	if err != nil {
		return nil, err
	}
	byKey := map[string]storage.Entry{}
	for _, e := range entries {
		byKey[e.Key] = e
	}
	for _, e := range p.doomed {
		delete(byKey, e.Key)
	}
	var matched []region.Result
	for i, step := range p.plan.Steps {
		if first && p.facts.forced[i] != "" {
			continue
		}
		for _, port := range shape.Ports(i) {
			if e, ok := byKey[p.key(port)]; ok && e.Canonical == step.Ports[port.Output].Recipe.Canonical() {
				matched = append(matched, region.Result{Port: port, Warehouse: p.Warehouse.ID(), Location: e.Location, Rows: e.Rows})
			}
		}
	}
	return matched, nil
}

func (p *planner) check(ctx context.Context, location string, everyBatch bool) error {
	result, err := p.Warehouse.Open(location)
	if err != nil {
		return err
	}
	defer result.Close()
	if everyBatch {
		return result.Verify(ctx)
	}
	return nil
}

func (p *planner) drop(ctx context.Context, key, location string) error {
	if p.facts.damaged[key] = true; p.run == "" {
		return nil
	}
	if err := p.ledger.Apply(ctx, storage.Forget(key, location)); err != nil {
		return err
	}
	_ = p.Warehouse.Remove(location) // without its row, what is left only takes space
	return nil
}
