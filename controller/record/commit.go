package record

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/controller/lookup"
	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// BeginCommit starts to commit a result, and calls done from another goroutine with the outcome. The context ends if the
// run is cancelled, which stops retries and comparisons.
func (r *Recorder) BeginCommit(ctx context.Context, e machine.Commit, done func(machine.Committed)) {
	b := e.Blueprint
	step := b.Plan.Steps[e.Port.Step]
	port := b.PlanPort(e.Port)
	entry := catalog.Entry{
		Port: port.Name, Canonical: port.Recipe.Canonical(), Location: e.Location, Compute: e.Cost, Run: r.run,
		Executions: e.Executions, UsersCode: step.Observed && !step.MarkedVolatile, About: about(b.Plan, step),
	}
	if !e.Mixed && !e.Faulty {
		entry.Key = r.planner.SavedKey(e.Port)
	}
	ordered := step.Outputs[e.Port.Output].Ordered
	syncToDisk := b.Schedule.Stores[e.Port].Purpose == region.ForUser
	saved, compared := b.Compared[e.Port]
	store := r.planner.Warehouse.RetryUntil(ctx).With(r.relief(entry.UsersCode || !b.Optional(e.Port)))
	save := r.saving(e)
	awaitTurn, endTurn := r.queueIfForced(e.Port.Step)
	go func() {
		manifest, err := store.Commit(entry.Location, step.Stored(e.Port.Output), step.StoredPart(e.Port.Output), e.Parts, syncToDisk)
		awaitTurn()
		outcome := r.enter(entry, save, manifest, err)
		endTurn()
		outcome.Port = e.Port
		if compared && outcome.Err == nil {
			outcome.Verdict = r.compare(ctx, port.Key, saved.Location, entry.Location, ordered)
		}
		done(outcome)
	}()
}

// saving returns a function that makes the change which saves a result. It reads the plan now, since an update may replace
// that while the commit is under way.
func (r *Recorder) saving(e machine.Commit) func(catalog.Entry) catalog.Change {
	inputs := e.Blueprint.SavedInputs(e.Port.Step)
	superseding := r.supersedeAbove(e)
	sliced := slicing(e)
	series := r.seriesOf(e)
	reusable := e.Blueprint.PlanPort(e.Port).Key != ""
	return func(entry catalog.Entry) catalog.Change {
		changes := superseding
		if reusable && len(entry.Executions) > 0 {
			changes = append(changes, catalog.MakeWay(entry.Key, lookup.FromOtherEnvironment(entry.Executions)))
		}
		changes = append(append(changes, catalog.Save(entry)), sliced...)
		if series != "" {
			changes = append(changes, catalog.NoteSeries(entry.Key, series))
		}
		if entry.UsersCode {
			changes = append(changes, r.planner.Lease().SpareCode([]string{entry.Key})) // now, since the run may be killed
		}
		return catalog.UnlessSuperseded(inputs, changes...)
	}
}

// seriesOf returns the series of the port that is committed. It goes through each plan only once.
func (r *Recorder) seriesOf(e machine.Commit) string {
	if r.series.plan != e.Blueprint.Plan {
		r.series.plan = e.Blueprint.Plan
		r.series.of = e.Blueprint.Plan.Series()
	}
	return r.series.of(plan.Output{Step: e.Port.Step, Port: e.Port.Output})
}

// enter tells the catalog of a result. It does so even if writing the manifest gave the error unwritten, to learn whether
// the true cause was that the run's lease had lapsed.
func (r *Recorder) enter(entry catalog.Entry, save func(catalog.Entry) catalog.Change, manifest *warehouse.Manifest, unwritten error) machine.Committed {
	if unwritten == nil {
		entry.Rows = manifest.Rows
		entry.Bytes = manifest.Bytes()
		entry.Space = manifest.Space()
		entry.Written = time.Now()
	}
	changes := []catalog.Change{r.planner.Lease().Filled(entry.Location, entry.Space)}
	listed := unwritten == nil && entry.Key != ""
	if listed {
		changes = append(changes, save(entry))
	}
	switch err := r.apply(changes...); {
	case errors.Is(err, catalog.ErrLapsed):
		return machine.Committed{Err: catalog.ErrLapsed, Lapsed: true}
	case !listed:
		return machine.Committed{Rows: entry.Rows, Err: unwritten}
	default:
		return machine.Committed{Rows: entry.Rows, Listed: true, Warning: err}
	}
}

// about describes a result in lists of saved results: the type of its step's operator, and
// the parameters, files and settings in its recipe.
func about(compiled *plan.Plan, step *plan.Step) string {
	const longest = 200
	parts := map[plan.IngredientKind][]string{}
	if step.OnlyStores {
		return step.Type + " table from " + compiled.Origin(step.Links[0]).Name
	}
	for _, s := range compiled.Steps {
		if s.Operator != step.Operator {
			continue
		}
		for _, i := range s.Ports[0].Recipe {
			part := fmt.Sprintf("%s=%.*s", i.Name, longest, i.Value)
			if i.Kind == "file" {
				part = i.Note
			}
			isType := i.Kind == "setting" && i.Name == "type"
			if !isType && len(parts[i.Kind]) < longest && !slices.Contains([]string{"", `""`, "false", "[]"}, i.Value) && !slices.Contains(parts[i.Kind], part) {
				parts[i.Kind] = append(parts[i.Kind], part)
			}
		}
	}
	return fmt.Sprintf("%.*s", longest, strings.Join(slices.Concat([]string{step.Type}, parts["param"], parts["file"], parts["setting"]), " "))
}
