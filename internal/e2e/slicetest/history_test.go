package slicetest

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/workflow"
)

const (
	// rounds is how many times a history changes something and runs.
	rounds = 10
	// patience is how long a run may take before it counts as hung.
	patience = 90 * time.Second
)

// history is one project, whose runs go to one client.
type history struct {
	*testing.T
	seed    uint64
	dice    *rand.Rand
	dir     string
	client  *client.Client
	seen    *coverage
	flow    flow
	folders []*folder
	// disturb, unless it is nil, is called before each run that may reuse results.
	disturb func(r *rand.Rand)
	// undisturbed counts the runs since the last edit or eviction.
	undisturbed int
	log         []string
}

func newHistory(t *testing.T, seed uint64, seen *coverage) *history {
	h := &history{T: t, seed: seed, dice: rand.New(rand.NewPCG(seed, 0)), dir: t.TempDir(), seen: seen}
	h.flow.sliceable = isSliceable(seed)
	for _, i := range h.dice.Perm(len(formats))[:1+h.dice.IntN(2)] {
		d := &folder{format: formats[i], files: map[string]file{}}
		for range 2 + h.dice.IntN(5) {
			h.write(d, d.freshName(h.dice), file{rows: someRows(h.dice)})
		}
		h.folders = append(h.folders, d)
		h.flow.formats = append(h.flow.formats, d.format)
	}
	for range 1 + h.dice.IntN(6) {
		h.flow.stages = append(h.flow.stages, h.dice.Uint64())
	}
	return h
}

func isSliceable(seed uint64) bool { return seed%3 == 0 }

func (h *history) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *history) file() string { return filepath.Join(h.dir, "flow.yaml") }

func (h *history) play() {
	defer func() {
		if h.Failed() {
			h.Logf("repeat with -first %d -seeds 1\n%s\n%s", h.seed, strings.Join(h.log, "\n"), h.flow.solve().text)
		}
	}()
	w := h.run()
	for range rounds {
		switch h.dice.IntN(10) {
		case 0:
			h.flow.stages[h.dice.IntN(len(h.flow.stages))] = h.dice.Uint64()
			h.note("edit")
			h.undisturbed = 0
		case 1:
			_, err := h.client.Evict(h.Context(), w, fmt.Sprint("s", h.dice.IntN(len(h.flow.formats)+len(h.flow.stages))))
			h.must(err)
			h.note("evict")
			h.undisturbed = 0
		}
		for range pick(h.dice, 1, 1, 2, 3) {
			d := pick(h.dice, h.folders...)
			kind := pick(h.dice, append(slices.Sorted(maps.Keys(changes)), "add", "add", "change", "grow", "remove", "remove", "rename")...)
			name := pick(h.dice, slices.Sorted(maps.Keys(d.files))...)
			changes[kind](h, h.dice, d, name, d.files[name])
			h.note(kind + " in " + d.format)
		}
		w = h.run()
	}
	// Chance seldom leaves all rows as they were, which is the case for early cut-off.
	for _, d := range h.folders {
		changes["resave"](h, h.dice, d, "", file{})
	}
	h.note("resave all")
	h.run()
}

func (h *history) note(event string) {
	h.log = append(h.log, event)
	h.seen.note(event)
}

// run runs the flow, and compares what it gives with a run from scratch.
func (h *history) run() *workflow.Workflow {
	s := h.flow.solve()
	h.must(os.WriteFile(h.file(), fmt.Appendf(nil, "name: flow%d\n%s", h.seed, s.text), 0o600))
	w, err := workflow.Load(h.file())
	h.must(err)
	r := rand.New(rand.NewPCG(h.dice.Uint64(), 0))
	if h.disturb != nil {
		h.disturb(r)
	}
	o := client.Options{Workers: 1 + r.IntN(4), BatchRows: pick(r, 2, 5, 8192)}
	report, got := h.execute(w, s, o)
	for _, step := range report.Steps {
		h.log = append(h.log, fmt.Sprintf("  %s %s: %s", step.Status, step.ID, step.Reason))
	}
	if len(report.Warnings) > 0 && h.disturb == nil {
		h.Fatalf("the run warns: %q", report.Warnings)
	}
	_, want := h.execute(w, s, client.Options{NoCache: true, Workers: 1})
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if got[name] != want[name] {
			h.Fatalf("with %+v, %s is\n%s\nand from scratch\n%s", o, name, got[name], want[name])
		}
	}
	h.checkRowsRead(report)
	h.seen.noteSlices(report)
	h.undisturbed++
	return w
}

// execute returns the text of each result, and of the file that is written. Rows without an order are sorted.
func (h *history) execute(w *workflow.Workflow, s solved, o client.Options) (*client.Report, map[string]string) {
	ctx, cancel := context.WithTimeout(h.Context(), patience)
	defer cancel()
	report, err := h.client.Run(ctx, w, o)
	h.must(err)
	texts := map[string]string{}
	for _, step := range report.Steps {
		for _, out := range step.Outputs {
			if !out.Required {
				continue
			}
			lines := h.lines(w, report, out.Name)
			if !s.ordered[step.Operator] {
				slices.Sort(lines[1:])
			}
			texts[out.Name] = strings.Join(lines, "\n")
		}
	}
	if s.written != "" {
		content, err := os.ReadFile(filepath.Join(h.dir, s.written))
		h.must(err)
		texts[s.written] = string(content)
	}
	return report, texts
}

// lines returns a result's types, and then its rows as CSV, which spells a double by all of its bits.
func (h *history) lines(w *workflow.Workflow, report *client.Report, port string) []string {
	result, err := h.client.Result(h.Context(), w, report.Run, port)
	h.must(err)
	defer result.Release()
	format, _ := display.FormatNamed("csv")
	var text strings.Builder
	h.must(format.Write(&text, result, math.MaxInt64))
	lines := strings.Split(text.String(), "\n")
	lines[0] = result.Schema().String()
	return lines
}

// checkRowsRead checks that the sources of a sliceable flow gave no more rows than their changed files have.
func (h *history) checkRowsRead(report *client.Report) {
	text := h.flow.solve().text
	// A split's other port is a result, which takes all rows. A top-k saves its slices once its files are known to change.
	bounded := h.flow.sliceable && h.undisturbed > 0 && !strings.Contains(text, "split") && !slices.ContainsFunc(h.folders, func(d *folder) bool { return d.reshaped })
	for i, d := range h.folders {
		at := slices.IndexFunc(report.Steps, func(step client.Step) bool { return step.ID == fmt.Sprint("s", i) })
		step := report.Steps[at]
		if bounded && step.Status == client.Retained && (!strings.Contains(text, "sort") || d.format == "csv" || d.format == "json") {
			if *step.Outputs[0].Rows > int64(d.unread) {
				h.Fatalf("%s gave %d rows, and its changed files have %d", step.ID, *step.Outputs[0].Rows, d.unread)
			}
			h.seen.note("rows counted in " + d.format)
		}
		d.unread, d.reshaped = 0, false
	}
}
