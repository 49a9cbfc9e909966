package calldesk

import (
	"context"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/exec/calls"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// Forecast adds to the report of a plan alone how many calls each step would make, where its input is saved.
func (d *Desk) Forecast(ctx context.Context, b *blueprint.Blueprint, report *pb.Report) {
	for i, step := range b.Plan.Steps {
		if !b.Schedule.Retained[i] || !step.Remembers() || step.Calls.Salted || b.Schedule.Reads[step.Links[0]] == "" {
			continue
		}
		book := d.newBook(step, b.Plan.CallsKey(step))
		// What cannot be read leaves the number open. A run would say why.
		if made, remembered, err := book.forecast(ctx, b.Plan, b.Schedule.Reads[step.Links[0]]); err == nil && !book.unfit {
			report.Steps[i].Calls = &made
			report.Steps[i].CallsRemembered = remembered
		}
		book.claims.close()
	}
}

func (b *book) forecast(ctx context.Context, compiled *plan.Plan, location string) (made, remembered int64, err error) {
	if err := b.open(ctx); err != nil {
		return 0, 0, err
	}
	input, err := b.Warehouse.RetryUntil(ctx).Open(location)
	if err != nil {
		return 0, 0, err
	}
	defer input.Close()
	var picks []int
	for _, f := range compiled.Table(b.step.Links[0]).Schema.Pick(b.step.Calls.Given) {
		picks = append(picks, input.Schema.Index(f.Name))
	}
	for i := range input.Batches {
		batch, err := input.Batch(i, input.Schema.Marked(picks))
		if err != nil {
			return 0, 0, err
		}
		records, err := b.claims.claim(ctx, &pb.CallsClaim{Keys: calls.Keys(&vec.Batch{Cols: batch.Pick(picks), Rows: batch.Rows})})
		if err != nil {
			return 0, 0, err
		}
		for r := range calls.Records(records) {
			made += int64(vec.Bit(calls.Kind(r.Outcome[0]) == calls.Unknown))
		}
	}
	return made, input.Rows - made, ctx.Err()
}
