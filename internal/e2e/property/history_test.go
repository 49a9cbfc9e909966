package property

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/builtin"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/plan"
	rules "github.com/reprise-flow/reprise/plan/rewrite"
	"github.com/reprise-flow/reprise/workflow"
)

// rounds is how many times a history changes something and runs.
const rounds = 12

// history is one project on one warehouse.
type history struct {
	*testing.T
	seed   uint64
	dice   *rand.Rand
	dir    string
	client *client.Client
	seen   *coverage
	// prefix is countedPrefix, or "" in a history that uses the built-in types as they are.
	prefix  string
	counter counter
	// batchRows holds the batch sizes that runs choose from.
	batchRows []int

	flow    flow
	answer  answer
	earlier []flow
	onDisk  map[string]string
	learned map[string][]table
	// saved holds the identities of ports that certainly have a result. damaged gives the run of each harmed key.
	saved   map[string]bool
	damaged map[string]string

	// log and latest are for the message of a failure.
	log    []string
	latest *workflow.Workflow
}

func newHistory(t *testing.T, seed uint64, seen *coverage) *history {
	h := &history{
		T: t, seed: seed, dice: rand.New(rand.NewPCG(seed, 0)), dir: t.TempDir(), seen: seen, prefix: countedPrefix,
		onDisk: map[string]string{}, learned: map[string][]table{}, saved: map[string]bool{}, damaged: map[string]string{},
	}
	h.batchRows = []int{1, 2, 3, 7, 64, 8192}
	h.flow = flow{defaults: map[string]any{"k": int64(2), "word": "a"}, set: map[string]any{}, files: map[string]table{}, resaved: map[string]bool{}, maxRows: 800}
	if seed%4 == 0 {
		h.prefix = ""
	}
	n, err := node.Start(t.Context(), node.Config{
		Warehouse: filepath.Join(h.dir, "warehouse"), Rewrites: append(rewritesOf(seed), h.counter.countRewritten),
		Registry: ops.NewRegistry(append(builtin.Definitions(), h.counter.definitions()...)...),
	})
	h.must(err)
	h.client = n.Client()
	t.Cleanup(func() { h.must(n.Close()) })
	return h
}

// rewritesOf gives a third of the histories no rewrite, a third a random set and a third all, for tables of any size.
func rewritesOf(seed uint64) []plan.Rewrite {
	dice := rand.New(rand.NewPCG(seed, 1))
	share := float64(seed%3) / 2
	return slices.DeleteFunc(rules.All(0), func(plan.Rewrite) bool { return dice.Float64() >= share })
}

func (h *history) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *history) logf(format string, args ...any) {
	h.log = append(h.log, fmt.Sprintf(format, args...))
}

func (h *history) explainFailure() {
	if !h.Failed() || h.latest == nil {
		return
	}
	h.Logf("repeat with -first %d -seeds 1\n%s\nfiles: %.8000s\n%s", h.seed, strings.Join(h.log, "\n"), fmt.Sprint(h.onDisk), h.latest.Document().Text)
}

// fork returns the randomness for one event. What an event draws may depend on timing; the events after it do not.
func (h *history) fork() *rand.Rand { return rand.New(rand.NewPCG(h.dice.Uint64(), 0)) }

func (h *history) workflow() *workflow.Workflow { return h.build("history", h.flow, h.answer, true) }

func (h *history) play() {
	defer h.explainFailure()
	h.begin(h.fork())
	h.runSomehow(h.fork())
	kinds := append(slices.Sorted(maps.Keys(edits)), frequentEdits...)
	for range rounds {
		for range 1 + h.dice.IntN(2) {
			h.apply(h.fork(), pick(h.dice, kinds...))
		}
		switch h.dice.IntN(12) {
		case 0:
			h.evict(h.fork(), oneIn(h.dice, 2))
		case 1:
			h.evict(h.fork(), false)
		case 2, 3:
			h.damage(h.fork(), pick(h.dice, append(slices.Sorted(maps.Keys(harms)), "corrupt", "corrupt")...))
		}
		h.runSomehow(h.fork())
	}
}

// begin grows the first workflow.
func (h *history) begin(r *rand.Rand) {
	for _, name := range fileNames {
		h.flow.files[name] = ordered(fileColumns, randomRows(r, fileColumns))
	}
	for range 1 + r.IntN(3) {
		h.change(r, addSource)
	}
	for range 2 + r.IntN(7) {
		h.change(r, pick(r, add, add, add, add, add, addMotif, addMotif, interpose, twin))
	}
	h.earlier = nil
}

func (h *history) apply(r *rand.Rand, kind string) {
	if what := h.change(r, edits[kind]); what != "" {
		h.logf("%s: %s", kind, what)
		h.seen.note("edit: "+kind, true)
	}
}

// change tries an edit until it gives a fit workflow, and returns what it did, or "" if it gave up.
func (h *history) change(r *rand.Rand, e edit) string {
	for range 10 {
		f := h.flow.clone()
		what := e(h, r, &f)
		if what == "" {
			continue
		}
		h.writeSources(f)
		if a := solve(f, func(a answer) []table { return h.learn(f, a) }); a != nil {
			h.earlier, h.flow, h.answer = append(h.earlier, h.flow), f, a
			return what
		}
	}
	h.writeSources(h.flow)
	return ""
}
