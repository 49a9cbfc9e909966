package node_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/records"
	"github.com/reprise-flow/reprise/internal/testkit"
)

var serials atomic.Int64

func intRecord(name string, values ...int64) arrow.Record {
	b := array.NewInt64Builder(memory.DefaultAllocator)
	b.AppendValues(values, nil)
	return array.NewRecord(arrow.NewSchema([]arrow.Field{{Name: name, Type: arrow.PrimitiveTypes.Int64}}, nil), []arrow.Array{b.NewArray()}, int64(len(values)))
}

// serial is the operator type that gives one row, with a number that no other execution gives. It notes a file.
var serial = ops.Definition{Type: "serial", Version: 1, Outputs: ops.Out, New: func() ops.Settings { return &serialSettings{} }}

type serialSettings struct {
	Notes string `setting:"notes"`
	// Threads is how many goroutines give a row each, in place of the one.
	Threads int64 `setting:"threads"`
}

func (s *serialSettings) Bind(b *ops.Binder) []ops.Step {
	steps := records.Source(b, intRecord("n").Schema(), func(_ context.Context, emit func(arrow.Record) error) error {
		var all errgroup.Group
		for range max(s.Threads, 1) {
			all.Go(func() error { return emit(intRecord("n", serials.Add(1))) })
		}
		return all.Wait()
	})
	start := steps[0].Start
	steps[0].Start = func(env ops.Env) ops.Factory {
		if s.Notes != "" {
			env.Recorder.Note(observe.Subject{Kind: observe.File, Name: s.Notes})
			env.Log("noted " + s.Notes)
		}
		return start(env)
	}
	return steps
}

func (p *project) evict(operators ...string) {
	p.Helper()
	_, err := p.client.Evict(p.Context(), p.flow, operators...)
	p.must(err)
}

const twoBranches = `
	draw: {type: serial, notes: words.txt}
	a: {type: filter, input: draw, where: n > 0}
	b: {type: filter, input: draw, where: n > -1}`

func TestWhatCodeReadIsCheckedWithoutRunningIt(t *testing.T) {
	p := newProject(t, twoBranches)
	if log := p.run().Log; len(log) != 1 || log[0] != (client.LogLine{Number: 1, Step: "draw", Text: "noted words.txt"}) {
		t.Errorf("the log is %v", log)
	}
	for _, c := range []struct {
		act    func()
		reason string
	}{
		{func() { p.write("words.txt", "a") }, "file words.txt, which was absent, is there now"},
		{func() { p.write("words.txt", "b") }, "file words.txt changed"},
		{func() { p.must(os.Remove(p.path("words.txt"))) }, "file words.txt is gone"},
	} {
		// Without the operator's own result, those made from it must still notice.
		p.wantRan(p.run(), "")
		p.evict("draw")
		p.wantRan(p.run(), "")
		c.act()
		report := p.run()
		p.wantRan(report, "draw a b")
		p.wantIn(p.step(report, "draw").Reason, c.reason)
		p.wantIn(p.step(report, "b").Reason, "it is below draw, which runs again")
	}
	p.change("n > 0", "n > -2")
	p.wantRan(p.run(), "a")
}

func TestBranchesComeFromOneExecution(t *testing.T) {
	p := newProject(t, twoBranches)
	same := func(ran string) *client.Report {
		t.Helper()
		report := p.run()
		if p.wantRan(report, ran); p.csv("a") != p.csv("b") {
			t.Errorf("a is %q and b is %q", p.csv("a"), p.csv("b"))
		}
		return report
	}
	same("draw a b")
	p.evict("draw")
	p.change("n > 0", "n > -2")
	p.wantIn(p.step(same("draw a b"), "b").Reason, "another execution of draw")

	// The first version of a is still saved, from the first execution. The operator's own result replaces it.
	p.change("n > -2", "n > 0")
	same("a")
	same("")

	// A run that plans again, because the operator's own result is lost, must give up the branch that it had matched.
	p.change("n > 0", "n > -3")
	for _, r := range p.saved() {
		if r.Port == "draw.out" {
			content, err := os.ReadFile(r.Files[0])
			p.must(err)
			content[len(content)/2] ^= 1
			p.must(os.WriteFile(r.Files[0], content, 0o666))
		}
	}
	same("draw a b")
}

func TestTwinsAreExecutionsOfTheirOwn(t *testing.T) {
	p := newProject(t, "a: {type: serial, view: true}\nb: {type: serial, view: true}\nu: {type: union, inputs: [a, b]}")
	p.run()
	a, b := p.csv("a"), p.csv("b")
	if p.wantRan(p.run(), ""); a == b || p.csv("a") != a || p.csv("b") != b {
		t.Errorf("%q and %q became %q and %q", a, b, p.csv("a"), p.csv("b"))
	}
}

// Whatever is edited, evicted or left out, all that one run shows has one number for each operator.
func TestRandomHistoriesNeverMixExecutions(t *testing.T) {
	t.Parallel()
	const operators = `
		x: {type: serial}
		y: {type: serial, notes: y.txt}
		x1: {type: filter, input: x, where: n > -$x1, view: true}
		y1: {type: filter, input: y, where: n > -$y1, view: true}
		x2: {type: sort, input: x, by: n + $x2}
		both: {type: join, kind: cross, left: x2, right: y, suffix: _y, where: n > -$both}
		params: {x1: 0, y1: 0, x2: 0, both: 0}`
	names, outvoted := []string{"x", "y", "x1", "y1", "x2", "both"}, 0
	for seed := range testkit.Fewer(uint64(6)) {
		random, p, set := rand.New(rand.NewPCG(seed, 0)), newProject(t, operators), map[string]string{}
		for turn := range 25 {
			set[names[2+random.IntN(4)]] = fmt.Sprint(random.IntN(2))
			switch name := names[random.IntN(len(names))]; random.IntN(4) {
			case 0, 1:
				p.evict(name)
			case 2:
				p.write("y.txt", fmt.Sprint(random.IntN(2)))
				p.runWith(client.Options{Set: set, Until: []string{name}})
			}
			report := p.runWith(client.Options{Set: set})
			outvoted += len(slices.DeleteFunc(report.Steps, func(s client.Step) bool { return !strings.Contains(s.Reason, "another execution") }))
			p.wantLines("both", true, []string{p.lines("x1", true)[0] + "," + p.lines("y1", true)[0]})
			if p.wantRan(p.runWith(client.Options{Set: set}), ""); t.Failed() {
				t.Fatalf("seed %d, turn %d", seed, turn)
			}
		}
	}
	if outvoted == 0 {
		t.Error("no result was ever left out for its execution")
	}
}

// doubled is the operator type that doubles the column i, or misbehaves as it is told.
var doubled = ops.Definition{
	Type: "doubled", Version: 1, Arity: ops.OneInput, Outputs: ops.Out, New: func() ops.Settings { return &doubledSettings{} },
}

type doubledSettings struct {
	Fault string `setting:"fault"`
}

// stalled is signalled when a transform begins to wait for its context.
var stalled = make(chan struct{}, 1)

func (s *doubledSettings) Bind(b *ops.Binder) []ops.Step {
	return records.Map(b, intRecord("twice").Schema(), func(ctx context.Context, in arrow.Record) (arrow.Record, error) {
		var out []int64
		for _, i := range in.Column(0).(*array.Int64).Int64Values() {
			out = append(out, 2*i, 2*i)
		}
		switch s.Fault {
		case "columns":
			return in, nil
		case "error":
			return nil, errors.New("no luck")
		case "panic":
			panic("no luck")
		case "stall":
			stalled <- struct{}{}
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return intRecord("twice", out...), nil
	})
}

func TestMapOverRecords(t *testing.T) {
	p := newProject(t, "a: {type: range, count: 500}\nd: {type: doubled, input: a, fault: none}")
	var want []string
	for i := range 1000 {
		want = append(want, fmt.Sprint(i&^1))
	}
	p.runWith(client.Options{Workers: 3, BatchRows: 7})
	p.wantLines("d", true, want)

	for fault, message := range map[string]string{"columns": "but declared", "error": "operator d: no luck", "panic": "panic: no luck"} {
		p.edit("a: {type: range, count: 1}\nd: {type: doubled, input: a, fault: " + fault + "}")
		_, err := p.try(client.Options{})
		p.wantError(err, client.RunFailed, message)
	}

	p.edit("a: {type: range, count: 1}\nd: {type: doubled, input: a, fault: stall}")
	run, err := p.client.Submit(t.Context(), p.flow, client.Options{})
	p.must(err)
	<-stalled
	p.must(run.Cancel(t.Context()))
	if _, err := run.Wait(t.Context()); !errors.Is(err, client.ErrCancelled) {
		t.Errorf("got %v", err)
	}
}

func TestASourceMayEmitFromManyGoroutines(t *testing.T) {
	p := newProject(t, "a: {type: serial, threads: 200}")
	first := serials.Load() + 1
	p.run()
	var want []string
	for i := range int64(200) {
		want = append(want, fmt.Sprint(first+i))
	}
	p.wantLines("a", false, want)
}
