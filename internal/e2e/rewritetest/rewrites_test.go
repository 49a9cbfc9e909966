package rewritetest

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/ops"

	"go.uber.org/goleak"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/plan/rewrite"
	"github.com/reprise-flow/reprise/workflow"
)

var seeds = flag.Uint64("seeds", 100, "the number of histories")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// bench is a node whose rules can be changed between runs.
type bench struct {
	*testing.T
	dir    string
	client *client.Client
	rules  []plan.Rewrite
	// explained holds all that the plans so far have said.
	explained strings.Builder
}

func newBench(t *testing.T) *bench {
	b := &bench{T: t, dir: t.TempDir()}
	current := func(logical plan.Logical) plan.Logical {
		for _, rule := range b.rules {
			logical = rule(logical)
		}
		return logical
	}
	n, err := node.Start(t.Context(), node.Config{Dir: b.dir, Rewrites: []plan.Rewrite{current}})
	b.must(err)
	b.client = n.Client()
	t.Cleanup(func() { b.must(n.Close()) })
	return b
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) load(text string) *workflow.Workflow {
	b.Helper()
	path := filepath.Join(b.dir, "flow.yaml")
	b.must(os.WriteFile(path, []byte(text), 0o666))
	w, err := workflow.Load(path)
	b.must(err)
	return w
}

// rows returns an operator's result in the latest run, as lines of CSV.
func (b *bench) rows(w *workflow.Workflow, operator string) ([]string, error) {
	result, err := b.client.Result(b.Context(), w, "", operator)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	format, err := display.FormatNamed("csv")
	b.must(err)
	var text strings.Builder
	b.must(format.Write(&text, result, math.MaxInt64))
	return strings.Split(text.String(), "\n"), nil
}

func (b *bench) answer(f *flow, options client.Options, rules []plan.Rewrite) []string {
	b.Helper()
	w := b.load(f.String())
	b.rules, options.Until, options.Explain = rules, []string{"result"}, true
	planned, err := b.client.Plan(b.Context(), w, options)
	if err == nil {
		fmt.Fprintln(&b.explained, planned.Explanation)
		_, err = b.client.Run(b.Context(), w, options)
	}
	if err != nil {
		b.Fatalf("%v\n%s", err, f)
	}
	lines, err := b.rows(w, "result")
	b.must(err)
	if !f.ending.ordered {
		slices.Sort(lines)
	}
	return lines
}

// play runs one history, each run with the rules that choose gives, and describes the first wrong answer, if there is one.
func (b *bench) play(seed uint64, kinds []int, pieces int, choose func(*rand.Rand) []plan.Rewrite) string {
	random := rand.New(rand.NewPCG(seed, 15))
	f := newFlow(random, kinds, pieces)
	for range 4 {
		want := b.answer(f, client.Options{Workers: 1, NoCache: true}, nil)
		options := client.Options{Workers: 1 + random.IntN(3), BatchRows: []int{3, 16, 8192}[random.IntN(3)]}
		if oneIn(random, 4) {
			options.Memory = 1 << 10
		}
		if got := b.answer(f, options, choose(random)); !slices.Equal(got, want) {
			return fmt.Sprintf("seed %d with %+v gave\n%q, want\n%q\n%s", seed, options, got, want, f)
		}
		f.edit()
	}
	return ""
}

func TestRewritesChangeNoAnswer(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for seed := range testkit.Fewer(*seeds) {
		kinds, pieces := hintKinds, 3
		if seed%3 == 0 {
			kinds, pieces = slices.Concat(graphKinds, graphKinds, hintKinds), 2
		}
		wrong := b.play(seed, kinds, pieces, func(random *rand.Rand) []plan.Rewrite {
			share := []float64{0, 0.5, 1, 1}[random.IntN(4)]
			return slices.DeleteFunc(rewrite.All(0), func(plan.Rewrite) bool { return random.Float64() >= share })
		})
		if wrong != "" {
			t.Fatal(wrong)
		}
	}
	b.wantSigns(
		", top 1", "per partition", "order not restored", "left input as the table", "range join", "] of ",
		"is tested early", "another order", "equalities as keys", "the same rows as", "read as it is stored", "saved by its input alone",
	)
}

// wantSigns checks that each of some texts was in a plan, and so that the workflows gave each rule something to do.
func (b *bench) wantSigns(signs ...string) {
	for _, sign := range signs {
		if !testing.Short() && !strings.Contains(b.explained.String(), sign) {
			b.Errorf("no plan had %q", sign)
		}
	}
}

func TestFiltersPassBlockingOperatorsAndOuterJoins(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for seed := range testkit.Fewer(*seeds / 2) {
		kinds, pieces := []int{blockingKind, blockingKind, outerKind}, 1
		if seed%4 == 0 {
			kinds, pieces = slices.Concat(kinds, kinds, hintKinds), 3
		}
		if wrong := b.play(seed, kinds, pieces, func(*rand.Rand) []plan.Rewrite { return rewrite.All(0) }); wrong != "" {
			t.Fatal(wrong)
		}
	}
	b.wantSigns("_sort)", "_window)", "_aggregate)", "_distinct)", "with kind inner", "with kind left", "with kind right")
}

// Each workflow overflows just if its factor is above some number, in a row that the filter drops.
func TestRewritesChangeNoFailure(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for operators, most := range map[string]int64{
		"made: {type: derive, input: ids, columns: {x: i * %d}}\n  blocked: {type: sort, input: made, by: x}":                      math.MaxInt64 / 99,
		"made: {type: derive, input: ids, columns: {x: i * 2, y: x * %d}}\n  blocked: {type: sort, input: made, by: y}":            math.MaxInt64 / 198,
		"blocked: {type: sort, input: ids, by: i + %d}":                                                                            math.MaxInt64 - 99,
		"blocked: {type: window, input: ids, partition_by: i, columns: {x: max(i * %d)}}":                                          math.MaxInt64 / 99,
		"all: {type: union, inputs: [ids, ids]}\n  blocked: {type: aggregate, input: all, group_by: i, columns: {x: sum(i * %d)}}": math.MaxInt64 / 198,
		"blocked: {type: join, left: ids, right: ids, keys: i, where: i * %d > 0}":                                                 math.MaxInt64 / 99,
	} {
		for _, factor := range []int64{1, most, most + 1} {
			w := b.load("name: flow\noperators:\n  ids: {type: range, count: 100}\n  " + fmt.Sprintf(operators, factor) +
				"\n  result: {type: filter, input: blocked, where: i = 1}\n")
			b.rules = rewrite.All(0)
			if _, err := b.client.Run(t.Context(), w, client.Options{NoCache: true}); (err != nil) != (factor > most) {
				t.Errorf("%s with %d: %v", operators, factor, err)
			}
		}
	}
}

// faulty returns a rule that is told wrong properties.
func faulty(rule plan.Rewrite, mislead func(*plan.Node)) plan.Rewrite {
	return func(before plan.Logical) plan.Logical {
		misled := before.Clone()
		for i := range misled.Nodes {
			mislead(&misled.Nodes[i])
		}
		return rule(misled)
	}
}

// asKind describes a join of one kind as one of another.
func asKind(p *ops.Pairing, kind, instead string) *ops.Pairing {
	if p == nil || p.Kind != kind {
		return p
	}
	wrong := *p
	wrong.Kind = instead
	return &wrong
}

func TestPlantedFaultsAreCaught(t *testing.T) {
	for name, rule := range map[string]plan.Rewrite{
		"top-k forgets a row":                                 faulty(rewrite.TopK(0), func(n *plan.Node) { n.ReadsFirst-- }),
		"top-k passes through filters":                        faulty(rewrite.TopK(0), func(n *plan.Node) { n.KeepsRows = n.RowWise }),
		"every step ignores order":                            faulty(rewrite.SkipOrder(0), func(n *plan.Node) { n.IgnoresOrder = !n.RowWise }),
		"a filter passes into the null side of an outer join": faulty(rewrite.PushFilters(0), func(n *plan.Node) { n.Pairing = asKind(n.Pairing, "left", "inner") }),
		"an outer join is reordered":                          faulty(rewrite.JoinOrder(0), func(n *plan.Node) { n.Pairing = asKind(n.Pairing, "left", "inner") }),
		"a filter passes a window on any column":              faulty(rewrite.PushFilters(0), func(n *plan.Node) { n.Sorts = n.Sorts || n.Keys != nil }),
		"a filter passes one rank less": faulty(rewrite.TopKPerGroup(0), func(n *plan.Node) {
			if passesAbove := n.PassesAbove; passesAbove != nil {
				n.PassesAbove = func(column int, number int64) bool { return passesAbove(column, number+1) }
			}
		}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			kinds, pieces := hintKinds, 3
			if strings.Contains(name, "outer join") {
				kinds, pieces = []int{chainKind}, 1
			} else if strings.Contains(name, "window") {
				kinds, pieces = []int{blockingKind}, 1
			}
			for seed := range uint64(200) {
				if b.play(seed, kinds, pieces, func(*rand.Rand) []plan.Rewrite { return []plan.Rewrite{rule} }) != "" {
					return
				}
			}
			t.Error("no history gave a wrong answer")
		})
	}
}

func TestGraphRulesChangeNoAnswer(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for seed := range testkit.Fewer(*seeds / 4) {
		if wrong := b.play(seed, graphKinds, 1, func(*rand.Rand) []plan.Rewrite { return rewrite.All(0) }); wrong != "" {
			t.Fatal(wrong)
		}
	}
}
