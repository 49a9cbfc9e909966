package window

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/order"
	"github.com/reprise-flow/reprise/internal/vec"
)

// placed returns a schema with one more column: each row's place in the input, as rowsort.Encode gives it. Dividing
// rows by their keys loses their spans, but not that.
func placed(schema vec.Schema) vec.Schema {
	name := "#place"
	for schema.Index(name) >= 0 {
		name += "#"
	}
	return append(slices.Clip(schema), vec.Field{Name: name, Type: vec.Bytes})
}

func (p *plan) steps() []ops.Step {
	steps := []ops.Step{p.placeStep(), p.computeStep()}
	if p.restores {
		steps = append(steps, p.restoreStep())
	}
	return steps
}

func (p *plan) placeStep() ops.Step {
	step := ops.Step{
		Phase: "place", Inputs: ops.In(), Outputs: ops.Gives(ops.Table{Schema: placed(p.in.Schema)}),
		Uses: func(wanted []vec.Columns) []vec.Columns { return []vec.Columns{wanted[0][:len(p.in.Schema)]} },
		Start: func(ops.Env) ops.Factory {
			return func(host ops.Host) ops.Processor {
				return ops.Each(func(_ int, b *vec.Batch) error {
					if b.Rows > 0 {
						host.Emit(0, withPlaces(b))
					}
					return nil
				})
			}
		},
	}
	if p.keepRanks > 0 {
		step.Start = ops.Sequential(p.pickLeaders)
	}
	return step
}

// withPlaces returns a batch with the column that placed adds.
func withPlaces(b *vec.Batch) *vec.Batch {
	return &vec.Batch{Cols: append(slices.Clip(b.Cols), rowsort.Encode(nil, b)), Rows: b.Rows}
}

func (p *plan) computeStep() ops.Step {
	step := ops.Step{
		Phase:   "compute",
		Inputs:  []ops.Input{{Port: "in", From: ops.PreviousStep, Need: ops.NeedKeys, Keys: p.partitionBy}},
		Outputs: ops.Blocks(ops.Table{Schema: p.out}),
		Uses: func(wanted []vec.Columns) []vec.Columns {
			_, used := p.live(wanted[0][:len(p.out)])
			return []vec.Columns{append(used, true)}
		},
		Start: ops.Sequential(p.compute),
	}
	if len(p.partitionBy) == 0 {
		step.Inputs[0].Need = ops.NeedAny
		step.MaxWorkers = 1
	}
	if p.restores {
		// The next step blocks, so this port need not be stored.
		step.Outputs = ops.Gives(ops.Table{Schema: placed(p.out)})
	}
	step.Fallible = p.fallible(len(step.Outputs[0].Schema))
	return step
}

func (p *plan) restoreStep() ops.Step {
	width := len(p.out)
	step := order.Step(p.out, 0, func(b *vec.Batch, _ vec.Columns) (*vec.Batch, []rowsort.Key, error) {
		return &vec.Batch{Cols: b.Cols[:width], Rows: b.Rows}, []rowsort.Key{{Values: b.Cols[width]}}, nil
	})
	step.Phase = "restore"
	step.Inputs = []ops.Input{{Port: "in", From: ops.PreviousStep}}
	step.Uses = func(wanted []vec.Columns) []vec.Columns { return []vec.Columns{append(slices.Clip(wanted[0]), true)} }
	return step
}

func (p *plan) compute(t *ops.Task) error {
	wanted := t.Wanted[0]
	needed, used := p.live(wanted[:len(p.out)])
	used = append(used, true)
	sorter := rowsort.New(t.Space, t.Pause)
	defer sorter.Close()
	if err := t.Read(func(b *vec.Batch) error {
		keys, err := p.keys(b)
		if err != nil {
			return err
		}
		return sorter.Add(b.Keep(used), append(keys, rowsort.Key{Values: b.Cols[len(p.in.Schema)]}))
	}); err != nil {
		return err
	}
	next, err := sorter.Sorted(t.BatchRows)
	if err != nil {
		return err
	}
	next = p.mark(next)
	for _, assignments := range p.stages(needed) {
		s := newStage(t, p, assignments, next)
		defer s.tape.close()
		next = s.next
	}
	return t.Drain(next, func(b *vec.Batch) error {
		if p.keepRanks > 0 {
			b = p.dropLaterRanks(b)
		}
		t.Emit(0, (&vec.Batch{Cols: b.Cols[:len(wanted)], Rows: b.Rows}).Keep(wanted))
		return nil
	})
}
