package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const (
	// operatorsFactor is how many times as long ten times the operators may take.
	operatorsFactor = 12
	// armsFactor is the same for ten times the tests in one expression. Only compiling them should take longer.
	armsFactor = 4
	// testedRows is how many rows such an expression is computed for.
	testedRows = 1_000_000
)

// growingWorkflow is a workflow that can be written at any size.
type growingWorkflow struct {
	name string
	// large is the larger of two sizes, and factor how many times as long it may take as a tenth of it.
	large  int
	factor float64
	// write gives the workflow's text, and the answer of its operator result.
	write func(size int) (string, answer.Table)
	// unchanged times the second run in place of the first.
	unchanged bool
}

var growingWorkflows = []growingWorkflow{
	{name: "required outputs, first run", large: 2000, factor: operatorsFactor, write: manyOutputs},
	{name: "required outputs, unchanged", large: 2000, factor: operatorsFactor, write: manyOutputs, unchanged: true},
	{name: "pairs of a filter and a writer", large: 1000, factor: operatorsFactor, write: manyWriters},
	{name: "arms of a case", large: 10_000, factor: armsFactor, write: manyArms},
	{name: "equalities in an or", large: 10_000, factor: armsFactor, write: manyEqualities},
}

// measureGrowth times each growing workflow at its large size and at a tenth of that.
func (b bench) measureGrowth(ctx context.Context) (figures []figure, err error) {
	for _, g := range growingWorkflows {
		name := fmt.Sprint(g.large, " ", g.name)
		log.Print("running ", name)
		costs, err := inWarmTurns(min(b.runs, longRuns), b.runGrown(ctx, g, g.large), b.runGrown(ctx, g, g.large/10))
		if err != nil {
			return nil, err
		}
		figures = append(figures, compare(name, costs[0], costs[1]).atMost(g.factor, "a tenth as many"))
	}
	return figures, nil
}

// runGrown is a trial of a growing workflow in a new folder.
func (b bench) runGrown(ctx context.Context, g growingWorkflow, size int) trial {
	text, want := g.write(size)
	return func() (cost engine.Cost, err error) {
		folder, err := b.warehouse()
		if err != nil {
			return cost, err
		}
		defer os.RemoveAll(folder)
		path := filepath.Join(folder, "grown.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return cost, err
		}
		w := b.Workflow(path, filepath.Join(folder, "warehouse"))
		if g.unchanged {
			if _, err := w.RunUnchecked(ctx); err != nil {
				return cost, err
			}
		}
		return w.Run(ctx, want)
	}
}

// spelled joins what a format makes of each number from 0 up to a count.
func spelled(format, separator string, count int) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

// branching gives a workflow with so many branches from one small source, beside its result.
func branching(branch string, count int) (string, answer.Table) {
	const rows = 1000
	return fmt.Sprintf(`operators:
  numbers: {type: range, count: %d}
  result: {type: aggregate, input: numbers, columns: {rows: count(*), total: sum(i)}}
%s`, rows, spelled(branch, "", count)), numbersBelow(rows)
}

func manyOutputs(count int) (string, answer.Table) {
	return branching("  f%d: {type: filter, input: numbers, where: i %% 100 = 0 and i <> %[1]d}\n", count)
}

func manyWriters(count int) (string, answer.Table) {
	return branching("  f%d: {type: filter, input: numbers, where: i = %[1]d}\n  w%[1]d: {type: write_csv, input: f%[1]d, path: out/%[1]d.csv}\n", count)
}

// testingNames gives a workflow whose rows have twice as many names as a step has tests. The step must keep or number those
// in the first half.
func testingNames(step, counted string, tests int) (string, answer.Table) {
	return fmt.Sprintf(`operators:
  numbers: {type: range, count: %d}
  named: {type: derive, input: numbers, columns: {name: "'k' || i %% %d"}}
  tested: %s
  result: {type: aggregate, input: tested, columns: {rows: count(%s), total: sum(%[4]s)}}
`, testedRows, 2*tests, step, counted), totals("rows", testedRows/2, testedRows/4*int64(tests-1))
}

func manyArms(count int) (string, answer.Table) {
	arms := spelled("when name = 'k%d' then %[1]d", " ", count)
	return testingNames("{type: derive, input: named, columns: {number: case "+arms+" end}}", "number", count)
}

func manyEqualities(count int) (string, answer.Table) {
	tests := spelled("name = 'k%d'", " or ", count)
	return testingNames("{type: filter, input: named, where: "+tests+"}", fmt.Sprint("i % ", count), count)
}
