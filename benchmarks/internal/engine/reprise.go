package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
)

// Workflow is a workflow file whose last operator is named result, with a warehouse to run it on.
type Workflow struct {
	engines         *Engines
	path, warehouse string
	settings, env   []string
}

// Version runs `reprise version`, which is the least that the program can do.
func (e *Engines) Version(ctx context.Context) (Cost, error) {
	_, cost, err := e.run(ctx, e.reprise, "version")
	return cost, err
}

// Workflow returns a workflow that runs as it is written.
func (e *Engines) Workflow(path, warehouse string) Workflow {
	return Workflow{engines: e, path: path, warehouse: warehouse}
}

// Query returns a workflow whose parameter data is set to the folder of tables. A SQL script names its files itself.
func (e *Engines) Query(path, warehouse string) Workflow {
	if filepath.Ext(path) == ".sql" {
		return e.Workflow(path, warehouse)
	}
	return e.Workflow(path, warehouse).Set("data", e.data)
}

// Set returns the workflow with a parameter set.
func (w Workflow) Set(name, value string) Workflow { return w.Flags("--set", name+"="+value) }

// Within returns the workflow with a memory budget.
func (w Workflow) Within(memory string) Workflow { return w.Flags("--memory", memory) }

// Flags returns the workflow with more flags for running it.
func (w Workflow) Flags(flags ...string) Workflow {
	w.settings = slices.Concat(w.settings, flags)
	return w
}

// With returns the workflow with a variable set, as NAME=VALUE.
func (w Workflow) With(variable string) Workflow {
	w.env = append(slices.Clip(w.env), variable)
	return w
}

// LimitWarehouse sets how much the workflow's warehouse may hold.
func (w Workflow) LimitWarehouse(ctx context.Context, size string) error {
	return w.Trim(ctx, "--max-size", size)
}

// Trim runs `reprise cache gc`.
func (w Workflow) Trim(ctx context.Context, flags ...string) error {
	_, _, err := w.engines.run(ctx, w.engines.reprise, append([]string{"cache", "gc", w.path, "--warehouse", w.warehouse}, flags...)...)
	return err
}

// Run runs the workflow and then, unmeasured, checks the result that it stored.
func (w Workflow) Run(ctx context.Context, want answer.Table) (Cost, error) {
	cost, err := w.RunUnchecked(ctx)
	if err != nil {
		return cost, err
	}
	return cost, w.check(ctx, want)
}

// RunUnchecked runs the workflow, and leaves it to the caller to Check its outputs.
func (w Workflow) RunUnchecked(ctx context.Context) (Cost, error) {
	_, cost, err := w.execute(ctx, "run")
	return cost, err
}

// Rerun is Run for a workflow that has run before. It is an error if a worker starts.
func (w Workflow) Rerun(ctx context.Context, want answer.Table) (Cost, error) {
	out, cost, err := w.execute(ctx, "run", "--json")
	if err != nil {
		return cost, err
	}
	var report struct {
		Workers *int `json:"workers_started"`
	}
	if err := json.Unmarshal(out, &report); err != nil || report.Workers == nil {
		return cost, fmt.Errorf("%s: no workers_started in the report %.200q", w.path, out)
	}
	if *report.Workers != 0 {
		return cost, fmt.Errorf("%s started %d workers, though nothing had changed", w.path, *report.Workers)
	}
	return cost, w.check(ctx, want)
}

func (w Workflow) execute(ctx context.Context, verb string, flags ...string) ([]byte, Cost, error) {
	args := []string{verb, w.path, "--warehouse", w.warehouse, "--workers", fmt.Sprint(w.engines.threads)}
	return Execute(ctx, "", append(w.engines.env(), w.env...), w.engines.reprise, slices.Concat(args, w.settings, flags)...)
}

func (w Workflow) check(ctx context.Context, want answer.Table) error {
	return w.Check(ctx, "result", want)
}

// Check returns an error unless the last run stored the wanted rows for an operator.
func (w Workflow) Check(ctx context.Context, operator string, want answer.Table) error {
	csv, _, err := Execute(ctx, "", append(w.engines.env(), w.env...), w.engines.reprise, "show", w.path, operator, "--warehouse", w.warehouse, "--format", "csv")
	if err != nil {
		return err
	}
	if err := want.Check(string(csv)); err != nil {
		return fmt.Errorf("%s gave a wrong answer for %s: %w", w.path, operator, err)
	}
	return nil
}
