package rewrite_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/builtin"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/plan/rewrite"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

var update = flag.Bool("update", false, "write the plans into testdata, to be read before they are committed")

var registry = ops.NewRegistry(builtin.Definitions()...)

// tables stand before the operators of every case. Those that a case does not read are left out of it.
const tables = `operators:
  ids: {type: range, count: 1000000}
  events: {type: derive, input: ids, columns: {shop: i % 100, amount: i % 1000, note: i::text}}
  few: {type: range, count: 100}
  shops: {type: derive, input: few, columns: {shop: i, city: i::text, size: i % 5}}
`

// compile compiles the operators of a case, up to the one named result and any that are viewed.
func compile(t *testing.T, operators string, rewrites ...plan.Rewrite) *plan.Plan {
	t.Helper()
	text, until := tables, []string{"result"}
	for line := range strings.Lines(operators) {
		text += "  " + line
		if name, settings, _ := strings.Cut(line, ":"); strings.Contains(settings, "view: true") {
			until = append(until, name)
		}
	}
	dir := t.TempDir()
	if strings.Contains(operators, "lines.parquet") {
		writeLines(t, filepath.Join(dir, "lines.parquet"))
	}
	options := workflow.Options{Registry: registry, Memory: testkit.Memory{}, Until: until, Rewrites: rewrites}
	compiled, err := workflow.Compile(t.Context(), &pb.Document{Text: []byte(text), File: []byte("flow.yaml"), Dir: []byte(dir)}, options)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

// writeLines writes a Parquet file of 200,000 rows, with 100 shops and three kinds.
func writeLines(t *testing.T, path string) {
	type line struct {
		ID   int64  `parquet:"id"`
		Shop int64  `parquet:"shop"`
		Kind string `parquet:"kind,dict"`
	}
	lines := make([]line, 200_000)
	for i := range lines {
		lines[i] = line{int64(i), int64(i % 100), []string{"sale", "loan", "gift"}[i%3]}
	}
	if err := parquet.WriteFile(path, lines); err != nil {
		t.Fatal(err)
	}
}

// Each rule has a file in testdata, whose cases have a title, their operators, and the plan before and after the rule.
func TestPlansBeforeAndAfter(t *testing.T) {
	for name, rule := range map[string]plan.Rewrite{
		"topk": rewrite.TopK(rewrite.Large), "ranks": rewrite.TopKPerGroup(rewrite.Large), "order": rewrite.SkipOrder(rewrite.Large),
		"ranges": rewrite.RangeJoin(rewrite.Large), "buildside": rewrite.BuildSide(rewrite.Large), "projection": rewrite.Projection(rewrite.Large),
		"share": rewrite.Share(rewrite.Large), "rescan": rewrite.Rescan(rewrite.Large), "filters": rewrite.PushFilters(rewrite.Large),
		"blocking": rewrite.PushFilters(rewrite.Large), "outer": rewrite.PushFilters(rewrite.Large),
		"hazards": func(l plan.Logical) plan.Logical {
			return rewrite.PushFilters(rewrite.Large)(rewrite.ClearHazards(rewrite.Large)(l))
		},
		"keys": rewrite.JoinKeys(rewrite.Large), "joinorder": rewrite.JoinOrder(rewrite.Large), "stored": rewrite.StoredTable(rewrite.Large),
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", name+".txt")
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			for _, c := range strings.Split(string(want), "== ")[1:] {
				stated, _, _ := strings.Cut(c, "-- before\n")
				_, operators, _ := strings.Cut(stated, "\n")
				before, after := compile(t, operators), compile(t, operators, rule)
				wantKeysKept(t, before, after)
				was, is := strings.Join(before.Explain(), "\n"), strings.Join(after.Explain(), "\n")
				if is == was {
					is = "the same"
				}
				got.WriteString("== " + stated + "-- before\n" + was + "\n-- after\n" + is + "\n\n")
			}
			if *update {
				err = os.WriteFile(path, []byte(got.String()), 0o666)
			} else if difference := cmp.Diff(string(want), got.String()); difference != "" {
				t.Errorf("the plans differ; if that is meant, run with -update:\n%s", difference)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

// wantKeysKept checks that an operator's port keeps its key exactly if it keeps its rows.
func wantKeysKept(t *testing.T, before, after *plan.Plan) {
	t.Helper()
	keys := map[string]string{}
	for _, step := range before.Steps {
		for _, port := range step.Ports {
			keys[port.Alias] = port.Key
		}
	}
	for _, step := range after.Steps {
		for _, port := range step.Ports {
			if kept := port.Key == keys[port.Alias]; port.Alias != "" && kept != (port.Part == "") {
				t.Errorf("%s gives %q, and has kept its key: %t", port.Alias, port.Part, kept)
			}
		}
	}
}

const everyRule = `joined: {type: join, left: shops, right: events, keys: shop, suffix: _event}
lagged: {type: window, input: events, order_by: amount, columns: {before: lag(amount)}}
total: {type: aggregate, input: lagged, columns: {n: sum(before)}, view: true}
again: {type: window, input: events, order_by: amount, columns: {before: lag(amount)}}
both: {type: join, left: again, right: ids, suffix: _id, where: i = i_id}
placed: {type: join, left: both, right: shops, keys: shop, suffix: _shop}
small: {type: filter, input: placed, where: size = 1}
count: {type: aggregate, input: small, columns: {n: count(*)}, view: true}
sorted: {type: sort, input: joined, by: amount}
result: {type: limit, input: sorted, count: 5}
`

func TestAnotherNodeFollowsTheDecisions(t *testing.T) {
	first := compile(t, everyRule, rewrite.All(rewrite.Large)...)
	if len(first.Job.Hints) < 3 || len(first.Job.Moves) != 4 {
		t.Fatalf("the hints are %v, and the moves %v", first.Job.Hints, first.Job.Moves)
	}
	second, err := workflow.CompileJob(t.Context(), first.Job, registry)
	if err != nil {
		t.Fatal(err)
	}
	if difference := cmp.Diff(first.Links, second.Links); difference != "" {
		t.Error(difference)
	}
	first.Job.Hints = nil
	if _, err := workflow.CompileJob(t.Context(), first.Job, registry); err == nil {
		t.Error("a node that made another plan did not notice")
	}
}

func TestRulesChangeNothingThatTheyAreGiven(t *testing.T) {
	written := compile(t, everyRule).Logical
	describe := func() (all []string) {
		for _, n := range written.Nodes {
			all = append(all, fmt.Sprint(n.Name, n.Inputs, n.Hints, n.Projected, n.Part, n.Recipe, n.Visible, len(written.Moves)))
		}
		return all
	}
	before := describe()
	for _, rule := range rewrite.All(0) {
		rule(written)
	}
	if difference := cmp.Diff(before, describe()); difference != "" {
		t.Error(difference)
	}
}
