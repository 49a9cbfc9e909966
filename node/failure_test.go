package node_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

func TestBadWorkflowRunsNothing(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 5}
		h: {type: hook, input: a, view: true}
		b: {type: filter, input: a, where: j > 1}`)
	report, err := p.try(client.Options{})
	p.wantError(err, client.Invalid, "flow.yaml:4: operator b:", `unknown column "j"`)
	if problems := client.AsError(err).Problems; report != nil || p.hooks.rows.Load() != 0 || len(problems) != 1 || problems[0].Line != 4 {
		t.Errorf("report %v, %d rows, problems %v", report, p.hooks.rows.Load(), problems)
	}
	p.wantSaved("")
}

func TestFailingOperatorKeepsOnlyFinishedResults(t *testing.T) {
	const operators = `
		a: {type: range, count: 300000}
		sorted: {type: sort, input: a, by: i}
		before: {type: derive, input: sorted, columns: {x: i}, save: true}
		bad: %s
		w: {type: write_csv, input: bad, path: out.csv}`
	for name, c := range map[string]struct {
		operator, cause string
		onBatch         func() error
	}{
		"an expression": {operator: "{type: derive, input: before, columns: {y: i * 100000000000000}}", cause: "overflow"},
		"an error":      {"{type: hook, input: before}", "no luck \uFFFD", func() error { return errors.New("no luck \xff") }},
		"a panic":       {"{type: hook, input: before}", "panic: no luck", func() error { panic("no luck") }},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, fmt.Sprintf(operators, c.operator))
			p.write("out.csv", "earlier")
			p.hooks.onBatch = c.onBatch
			report, err := p.try(client.Options{Workers: 1})
			p.wantError(err, client.RunFailed, "flow.yaml:5: operator bad:", c.cause)
			if report.State != client.Failed || p.step(report, "bad").State != client.Failed || len(report.Warnings) > 0 {
				t.Errorf("the run is %s and the step %s, with %v", report.State, p.step(report, "bad").State, report.Warnings)
			}
			p.wantSaved("sorted.out")
			if entries, _ := os.ReadDir(p.dir); p.read("out.csv") != "earlier" || len(entries) != 3 {
				t.Errorf("the output is %.20q among %v", p.read("out.csv"), entries)
			}
		})
	}
}

const held = `
	a: {type: range, count: 2000000}
	few: {type: filter, input: a, where: i % 4 = 0}
	sorted: {type: sort, input: few, by: i}
	h: {type: hook, input: sorted}
	n: {type: aggregate, input: h, columns: {n: count(*)}}`

// hold submits the workflow, and returns once its hook has a batch, which it keeps until the gate is closed.
func (p *project) hold() *client.Run {
	p.Helper()
	reached := make(chan struct{})
	p.hooks.gate, p.hooks.onBatch = make(chan struct{}), once(func() { close(reached) })
	run, err := p.client.Submit(p.Context(), p.flow, client.Options{Workers: 1})
	p.must(err)
	<-reached
	return run
}

func TestCancelKeepsFinishedResults(t *testing.T) {
	for _, how := range []string{"cancel", "close"} {
		t.Run(how, func(t *testing.T) {
			p := newProject(t, held)
			run := p.hold()
			if how == "cancel" {
				p.must(run.Cancel(t.Context()))
			} else {
				p.must(p.node.Close())
				p.start()
				run = p.client.Attach(run.ID)
			}
			if report, err := run.Wait(t.Context()); !errors.Is(err, client.ErrCancelled) || report.State != client.Cancelled {
				t.Fatalf("got %v", err)
			}
			p.wantSaved("sorted.out")
			p.hooks.gate = nil
			p.wantRan(p.run(), "h n/partial n/final")
			p.wantRows("n", "n 500000")
		})
	}
}

func TestContextCancelsRun(t *testing.T) {
	p := newProject(t, "a: {type: range, count: 1e15}\nh: {type: hook, input: a}\nn: {type: aggregate, input: h, columns: {n: count(*)}}")
	ctx, cancel := context.WithCancel(t.Context())
	p.hooks.onBatch = once(cancel)
	for range 2 { // the second time, the context has ended before the run is planned
		if _, err := p.client.Run(ctx, p.flow, client.Options{}); !errors.Is(err, client.ErrCancelled) && !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
	p.wantSaved("")
}

func TestProgressAndCredit(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 3000000}
		h: {type: hook, input: a}
		n: {type: aggregate, input: h, columns: {n: count(*)}}`)
	run := p.hold()
	for report, err := range run.Follow(t.Context()) {
		p.must(err)
		if source := p.step(report, "a"); *source.Outputs[0].Rows > 200_000 || source.State == client.Completed {
			t.Fatalf("the source ran %d rows ahead of a consumer that takes none", *source.Outputs[0].Rows)
		} else if *source.Outputs[0].Rows > 100_000 {
			break // it has used up its megabyte of credit, and said so
		}
	}
	close(p.hooks.gate)
	report, err := run.Wait(t.Context())
	if p.must(err); *p.step(report, "h").Outputs[0].Rows != 3_000_000 {
		t.Errorf("the hook reports %d rows", *p.step(report, "h").Outputs[0].Rows)
	}
}

func flip(file string) error {
	content, err := os.ReadFile(file)
	content[len(content)*3/4] ^= 1
	return errors.Join(err, os.WriteFile(file, content, 0o666))
}

func TestDamageHeals(t *testing.T) {
	for name, damage := range map[string]func(string) error{
		"flipped": flip, "cut": func(file string) error { return os.Truncate(file, 4096) }, "deleted": os.Remove,
	} {
		for _, port := range []string{"an input", "the answer"} {
			t.Run(port+" "+name, func(t *testing.T) {
				p := newProject(t, "a: {type: range, count: 100000}")
				p.runWith(client.Options{Workers: 1})
				p.must(damage(p.saved()[0].Files[0]))
				if port == "an input" {
					p.edit("a: {type: range, count: 100000}\nw: {type: write_csv, input: a, path: out.csv}")
				}
				report := p.run()
				p.wantIn(strings.Join(report.Warnings, "\n"), "a.out", "damaged")
				p.wantIn(p.step(report, "a").Reason, "damaged")
				if rows := strings.Count(p.csv("a"), "\n") - 1; rows != 100000 || port == "an input" && p.read("out.csv") != p.csv("a") {
					t.Errorf("got %d rows, or another file", rows)
				}
				p.wantSaved("a.out")
			})
		}
	}
}

func TestAnswerIsVerifiedBesideTwinThatIsOnlyRead(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 1000000}
		head: {type: limit, input: a, count: 1}
		b: {type: range, count: 1000000}`)
	p.runWith(client.Options{Workers: 1})
	p.must(flip(p.saved()[0].Files[0]))
	p.change("count: 1}", "count: 2}")
	p.wantIn(strings.Join(p.runWith(client.Options{Workers: 1}).Warnings, "\n"), "damaged")
	if rows := strings.Count(p.csv("b"), "\n") - 1; rows != 1000000 {
		t.Errorf("got %d rows", rows)
	}
}

func TestDeletionAfterPlanningHeals(t *testing.T) {
	p := newProject(t, readsLate)
	p.runWith(client.Options{Until: []string{"a"}})
	run := p.hold()
	p.must(os.Remove(p.saved()[0].Files[0]))
	close(p.hooks.gate)
	report, err := run.Wait(t.Context())
	p.must(err)
	p.wantRan(report, "a j/probe")
	p.wantIn(p.step(report, "h").Reason, "had finished when the run planned again")
	p.wantIn(strings.Join(report.Warnings, "\n"), "a.out")
	p.wantSet("j", "i 0 1")
}

func TestUnwritableResult(t *testing.T) {
	p := newProject(t, "a: {type: range, count: 3, save: true}\nb: {type: filter, input: a, where: i > 0}")
	p.run()
	saved := p.saved()
	block := func(r client.SavedResult) {
		_, err := p.client.Evict(t.Context(), p.flow)
		p.must(err)
		p.write(".reprise/flow/"+r.Key, "a file where the folder belongs")
	}
	block(saved[0])
	if warnings := p.run().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "a.out was not saved") {
		t.Errorf("an optional copy gave the warnings %q", warnings)
	}
	p.wantRows("b", "i 1 2")
	block(saved[1])
	_, err := p.try(client.Options{})
	p.wantError(err, client.RunFailed, "operator b: storing its result", "not a directory")
}

func TestRunsWaitInABoundedQueue(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a: {type: range, count: 1}\nh: {type: hook, input: a}")
	p.hooks.gate = make(chan struct{})
	var runs []*client.Run
	for {
		run, err := p.client.Submit(t.Context(), p.flow, client.Options{NoCache: true})
		if err != nil {
			p.wantError(err, client.Unavailable, "256 runs are waiting")
			break
		}
		runs = append(runs, run)
	}
	working := len(runs) - 256
	for i, queued := range map[int]bool{working - 1: false, working: true} {
		if report, err := runs[i].Status(t.Context()); err != nil || report.Queued != queued || (report.WorkersStarted == 0) != queued {
			t.Errorf("run %d of %d: %+v, %v", i, len(runs), report.Progress, err)
		}
	}
	p.must(runs[working].Cancel(t.Context()))
	close(p.hooks.gate)
	for i, run := range runs {
		if _, err := run.Wait(t.Context()); (err != nil) != (i == working) {
			t.Errorf("run %d: %v", i, err)
		}
	}
}

func TestManyRunsAtOnce(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 1000}
		sorted: {type: sort, input: a, by: i desc}
		top: {type: limit, input: sorted, count: $n}
		params: {n: 1}`)
	other := &project{T: t, dir: p.dir, hooks: p.hooks}
	other.start()
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			report, err := []*project{p, other}[i%2].client.Run(t.Context(), p.flow, client.Options{Set: map[string]string{"n": fmt.Sprint(i % 4)}})
			if err != nil || *report.Steps[2].Outputs[0].Rows != int64(i%4) {
				t.Errorf("run %d: %v, %+v", i, err, report)
			}
		})
	}
	group.Wait()
	p.wantSaved("sorted.out top.out top.out top.out top.out")
}
