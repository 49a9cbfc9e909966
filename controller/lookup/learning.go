package lookup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/storage/warehouse"
	"github.com/reprise-flow/reprise/workflow"
)

// This file holds how planning gets past columns that only a run can tell (see plan.Learning). They are always read from a result
// that the run could use, so they are never out of date. Without one, the run carries out the learning plan first.

// learning is what a planner keeps from one plan to the next.
type learning struct {
	// columns holds those that the present plan was compiled with, by operator.
	columns map[string]vec.Schema
	// handovers holds the results of the learning plans that the run has carried out, by the port's name.
	handovers map[string]blueprint.Handover
	// distrusted marks the operators whose saved results tell nothing, since the run has to make them again.
	distrusted map[string]bool
}

// PlanOn is Plan for a run that has carried out a learning plan, with these results.
func (p *Planner) PlanOn(ctx context.Context, results []blueprint.Handover) (*blueprint.Blueprint, error) {
	for _, h := range results {
		p.learning.handovers[h.Port] = h
	}
	return p.Plan(ctx, nil)
}

// learn replaces a learning plan for as long as there are results that tell columns.
func (p *Planner) learn(ctx context.Context) error {
	for p.plan.Learning != nil {
		m, shape := p.newMatcher()
		if err := m.match(ctx, shape); err != nil {
			return err
		}
		m.takeHandovers(shape)
		known := len(p.learning.columns)
		for _, r := range m.matched {
			if err := p.learnFrom(ctx, r); err != nil {
				return err
			}
		}
		if len(p.learning.columns) == known {
			break
		}
		if err := p.compileLearned(ctx); err != nil {
			return err
		}
	}
	return nil
}

// learnFrom notes the columns that a matched result tells, if it tells any that are wanted.
func (p *Planner) learnFrom(ctx context.Context, r region.Result) error {
	step := p.plan.Steps[r.Port.Step]
	if step.Learn == nil || r.Port.Output != 0 || p.learning.columns[step.Operator] != nil {
		return nil
	}
	handed := p.isHandedOver(step)
	if p.learning.distrusted[step.Operator] && !handed {
		return nil
	}
	columns, err := p.columnsAt(ctx, step, r.Location)
	switch {
	case err == nil:
		p.learning.columns[step.Operator] = columns
	case handed || !errors.Is(err, warehouse.ErrDamaged) && !errors.Is(err, storage.ErrNewer):
		return fmt.Errorf("%s: %w", step.Where, err)
	default:
		p.learning.distrusted[step.Operator] = true // the learning plan meets the damage again, and says so
	}
	return nil
}

func (p *Planner) isHandedOver(step *plan.Step) bool {
	_, handed := p.learning.handovers[step.Ports[0].Name]
	return handed
}

// columnsAt reads a step's result for the columns that it tells. A location's rows never change, so that is done once.
func (p *Planner) columnsAt(ctx context.Context, step *plan.Step, location string) (columns vec.Schema, err error) {
	fact := fmt.Sprint("columns ", p.Warehouse.ID(), " ", location)
	if known, ok := p.Catalog.Recall(ctx, fact); ok && json.Unmarshal(known, &columns) == nil {
		return columns, nil
	}
	result, err := p.Warehouse.RetryUntil(ctx).Open(location)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	last, read := len(result.Schema)-1, 0
	columns, err = step.Learn(func() (*vec.Vector, error) {
		if read == len(result.Batches) || ctx.Err() != nil {
			return nil, ctx.Err()
		}
		batch, err := result.Batch(read, result.Schema.Marked([]int{last}))
		if err != nil {
			return nil, err
		}
		read++
		return batch.Cols[last], nil
	})
	if err == nil {
		err = columns.CheckLimits()
	}
	if err != nil {
		return nil, err
	}
	known, err := json.Marshal(columns)
	p.Catalog.Remember(ctx, fact, known)
	return columns, err
}

// compileLearned makes the plan for the columns that are known the planner's own.
func (p *Planner) compileLearned(ctx context.Context) error {
	var pinned []string
	for _, h := range p.learning.handovers {
		pinned = append(pinned, h.Operator)
	}
	options := p.CompileOptions()
	options.Stash = p.request.Stash
	compiled, err := workflow.Learn(ctx, p.plan, maps.Clone(p.learning.columns), pinned, options)
	if err != nil {
		return err
	}
	return p.take(ctx, compiled)
}

// unlearn goes back to a learning plan if a skeleton runs a step again whose saved result has told columns, since the new one may
// tell others. That happens after damage, or when code above it must run for something else. It reports whether it went back.
func (p *Planner) unlearn(ctx context.Context, skeleton *region.Skeleton) (bool, error) {
	found := false
	for i, step := range p.plan.Steps {
		if step.Learn != nil && skeleton.Retained[i] && p.learning.columns[step.Operator] != nil && !p.isHandedOver(step) && !p.request.Verify {
			p.learning.distrusted[step.Operator] = true
			found = true
		}
	}
	if !found {
		return false, nil
	}
	clear(p.learning.columns)
	return true, p.compileLearned(ctx)
}

// takeHandovers matches the results of the run's earlier plans, and leaves out those that come from other executions than they do.
func (m *matcher) takeHandovers(shape *region.Plan) {
	if len(m.learning.handovers) == 0 {
		return
	}
	settled := blueprint.Executions{}
	for i, step := range m.plan.Steps {
		for _, port := range shape.Ports(i) {
			own := step.Ports[port.Output]
			h, handed := m.learning.handovers[own.Name]
			if !handed || h.Recipe != own.Recipe.Key() {
				continue
			}
			result := region.Result{Port: port, Warehouse: m.Warehouse.ID(), Location: h.Location, Rows: h.Rows}
			if !slices.Contains(m.matched, result) {
				m.leaveOut(func(r region.Result) bool { return r.Port == port })
				m.matched = append(m.matched, result)
				m.matchedKeys[port] = own.SavedKey()
				shape.Steps[i].Outputs[port.Output].Home = path.Dir(h.Location)
			}
			m.carried[port] = blueprint.Executions{}
			for _, observed := range step.ObservedSteps {
				m.carried[port][observed] = h.Executions[m.plan.Steps[observed].ID]
			}
			maps.Copy(settled, m.carried[port])
		}
	}
	m.leaveOut(func(r region.Result) bool {
		for observed, x := range m.carried[r.Port] {
			if own := settled[observed]; own != nil && own.Id != x.Id {
				return true
			}
		}
		return false
	})
}

// forgetHandover is for a result that cannot be read.
func (p *Planner) forgetHandover(location string) {
	maps.DeleteFunc(p.learning.handovers, func(_ string, h blueprint.Handover) bool { return h.Location == location })
}
