package simtest

import (
	"path"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/builtin"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/workflow"
)

// joinAndSum is the workflow on which growth and costs are measured.
const joinAndSum = `
  facts: {type: range, count: 9000000000}
  keyed: {type: derive, input: facts, columns: {k: i % 1000, v: i * 2}}
  dims: {type: range, count: 900000000}
  joined: {type: join, left: keyed, right: dims, keys: i}
  sums: {type: aggregate, input: joined, group_by: k, columns: {total: sum(v)}}`

var workflows = []string{
	joinAndSum,
	// A small table, a sort, optional copies and a writer.
	`
  facts: {type: range, count: 9000000, save: true}
  dims: {type: range, count: 50}
  joined: {type: join, left: facts, right: dims, keys: i, save: true}
  sorted: {type: sort, input: joined, by: i desc}
  out: {type: write_csv, input: sorted, path: out.csv}`,
	// One step feeds both sides of a join, and several regions run at once.
	`
  rows: {type: range, count: 9000000}
  counts: {type: aggregate, input: rows, group_by: i, columns: {n: count(*)}, view: true}
  joined: {type: join, left: rows, right: counts, keys: i}
  top: {type: limit, input: joined, count: 5}
  other: {type: range, count: 8000000}
  sorted: {type: sort, input: other, by: i}
  total: {type: aggregate, input: sorted, columns: {n: count(*)}}`,
	// A volatile step, below which no port outlasts a restart, and a partitioned writer.
	`
  rows: {type: range, count: 9000000, view: true}
  drawn: {type: derive, input: rows, columns: {r: random(), k: i % 7}, view: true}
  sums: {type: aggregate, input: drawn, group_by: k, columns: {total: sum(r)}}
  out: {type: write_parquet, input: drawn, path: parts, partition_by: [k]}`,
	// A loop with a test, which reads a table from outside.
	`
  rows: {type: range, count: 9000000}
  dims: {type: range, count: 8000000}
  current: {type: loop_start, input: rows}
  joined: {type: join, left: current, right: dims, keys: i}
  last: {type: loop_end, input: joined, start: current, until: count(*) = 0, max_iterations: 5}`,
	// Nested loops that keep their rounds.
	`
  rows: {type: range, count: 9000000}
  outer: {type: loop_start, input: rows}
  inner: {type: loop_start, input: outer}
  kept: {type: filter, input: inner, where: i > $iteration}
  rounds: {type: loop_end, input: kept, start: inner, iterations: 2, keep: all}
  last: {type: loop_end, input: rounds, start: outer, iterations: 2, keep: all}`,
}

func compile(t testing.TB, operators string) *plan.Plan {
	t.Helper()
	options := workflow.Options{Registry: ops.NewRegistry(builtin.Definitions()...), Now: time.Unix(0, 0)}
	compiled, err := workflow.Compile(t.Context(), &pb.Document{Text: []byte("name: flow\noperators:" + operators)}, options)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func compileAll(t testing.TB) (plans []*plan.Plan) {
	for _, operators := range workflows {
		plans = append(plans, compile(t, operators))
	}
	return plans
}

// newPlanner returns a function that plans a run, each time with new locations and around the given saved results.
func newPlanner(compiled *plan.Plan) func(saved []region.Result) *blueprint.Blueprint {
	home := func(key string) string { return path.Join(compiled.Name, key) }
	locate := blueprint.NewLocator("run", home)
	return func(saved []region.Result) *blueprint.Blueprint {
		steps := len(compiled.Steps)
		b := &blueprint.Blueprint{Plan: compiled, Reasons: make([]string, steps), Timings: make([]time.Duration, steps), Locate: locate}
		key := func(port region.Port) string { return b.PlanPort(port).Key }
		shape := blueprint.Shape(compiled, blueprint.Storage{Key: key, Home: home})
		options := region.Options{Workers: 1, Locate: func(port region.Port) string { return locate(key(port)) }}
		b.Schedule = region.NewSchedule(region.NewSkeleton(shape, saved), options)
		return b
	}
}
