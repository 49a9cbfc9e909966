//go:build unix

package pythontest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

var modes = map[string]string{"row": "adds: {n: int}", "batch": "mode: batch, function: batch, adds: {n: int}"}

func TestOnlyNewRowsAreCalledFor(t *testing.T) {
	for mode, settings := range modes {
		t.Run(mode, func(t *testing.T) {
			p := newPaying(t, flowWith(settings), "a", "b", "a", "c")
			p.runAsking("a", "a", "b", "c")
			first := strings.Fields(p.rows("p"))

			p.day(2, "d")
			if step := p.step(p.runAsking("d")); *step.Calls != 1 {
				t.Errorf("the report has %d calls, want 1", *step.Calls)
			}
			p.wantIn(p.rows("p"), strings.Join(first, " ")+" d,5")

			p.day(1, "c", "a", "B", "a", "a")
			if step := p.step(p.runAsking("B", "a")); step.CallsRemembered == 0 {
				t.Error("the report has no remembered calls")
			}
			p.wantIn(p.rows("p"), "text,n "+first[4]+" "+first[1]+" B,")

			p.edit(strings.Replace(flowWith(settings, "kept: {type: filter, input: days, where: text <> 'a'}"), "python, input: days", "python, input: kept", 1))
			p.runAsking()
			p.edit(flowWith(settings + ", retries: 3, concurrency: 3, calls_per_second: 1000"))
			p.day(2, "b")
			p.runAsking()
		})
	}
}

func TestEqualRowsShareACallWithUses(t *testing.T) {
	for mode, settings := range modes {
		t.Run(mode, func(t *testing.T) {
			p := newPaying(t, flowWith(settings+", uses: text", "pairs: {type: distinct, input: p, columns: [text, n]}"))
			p.options.BatchRows = 3
			p.day(1, slices.Concat(numbered(9), numbered(9), numbered(4))...)
			p.runAsking(numbered(9)...)
			if pairs := strings.Fields(p.rows("pairs")); len(pairs) != 10 {
				t.Errorf("the texts have these answers: %q", pairs)
			}
			p.write("days/2.csv", "note,text\nx,t001\ny,new\n")
			p.runAsking("new")
			p.options.NoCache = true
			p.runAsking(append(numbered(9), "new")...)
		})
	}
}

func TestABatchWhoseRowsCannotBeTracedIsRememberedWhole(t *testing.T) {
	p := newPaying(t, flowWith("mode: batch, function: some, batch_size: 2, returns: {n: int}"), "aa", "b", "ccc", "dd", "ee", "ff")
	p.options.Workers = 1
	p.runAsking("aa", "ccc", "ccc", "dd", "ee", "ff")
	p.day(1, "aa", "b", "ccc", "DD", "ee", "ff", "gg")
	p.runAsking("ccc", "ccc", "DD", "gg")
	p.wantRows("p", "n 1 7 8 9 5 6 10")
}

func TestAChangeToWhatCallsDependOnMakesAllAgain(t *testing.T) {
	flow := flowWith("adds: {n: int}, args: {tone: dry}")
	p := newPaying(t, flow, "a", "b")
	code := "import helper\nPROMPT = open('prompt.txt').read()\n" + p.read("ask.py")
	p.write("ask.py", code, "helper.py", "x = 1", "prompt.txt", "one")
	p.runAsking("a", "b")
	for _, change := range [][2]string{{"ask.py", code + "\ny = 2"}, {"helper.py", "x = 2"}, {"prompt.txt", "two"}} {
		before := p.read(change[0])
		p.write(change[0], change[1])
		p.runAsking("a", "b")
		p.write(change[0], before)
		p.runAsking()
	}
	p.edit(strings.Replace(flow, "dry", "warm", 1))
	p.runAsking("a", "b")
}

func TestAResultMadeOfRememberedCallsKnowsWhatTheyRead(t *testing.T) {
	p := newPaying(t, flowWith("adds: {n: int}"), "a", "b")
	p.write("ask.py", "open('prompt.txt').read()\n"+p.read("ask.py"), "prompt.txt", "one")
	p.runAsking("a", "b")
	p.day(1, "b")
	p.runAsking()
	p.wantReused()
	p.write("prompt.txt", "two")
	p.runAsking("b")
}

func TestCallsSurviveWhatEndsARun(t *testing.T) {
	const settings = "adds: {n: int}"
	texts := numbered(40)
	endings := map[string]func(p paying){
		"a row that fails": func(p paying) {
			p.service.Before(func(question string, _ int) bool { return question != texts[30] })
			p.wantFailure("ValueError: the service is busy", "The row was {'text': 't030'}")
		},
		"a bad cast below": func(p paying) {
			p.edit(flowWith(settings, `bad: {type: derive, input: p, columns: {m: "if(text = 't020', text, '1')::int"}}`))
			p.wantFailure("cannot cast")
		},
		"a limit below": func(p paying) {
			p.edit(flowWith(settings, "few: {type: limit, input: p, count: 3}"))
			p.run()
		},
		"cancelling": func(p paying) {
			ctx, cancel := context.WithCancel(p.Context())
			p.service.Before(func(_ string, answered int) bool {
				if answered == 20 {
					cancel()
				}
				return true
			})
			_, _ = p.node.Client().Run(ctx, p.flow, p.options) // it may also complete
		},
		"--max-calls": func(p paying) {
			p.options.MaxCalls = new(int64(25))
			p.wantFailure("made 25 new calls", "--max-calls 25")
		},
		"a loop elsewhere": func(p paying) {
			p.edit(flowWith(settings, "one: {type: range, count: 1}", "start: {type: loop_start, input: one}", "end: {type: loop_end, input: start, start: start, iterations: 2}"))
			p.run()
			p.run()
		},
	}
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			p := newPaying(t, flowWith(settings), texts...)
			end(p)
			p.service.Before(nil)
			p.options.MaxCalls = nil
			p.edit(flowWith(settings))
			p.runAsking(texts...)
		})
	}
}

func TestAKillLosesOnlyTheLatestCalls(t *testing.T) {
	texts := numbered(30)
	p := newPaying(t, flowWith("adds: {n: int}"), texts...)
	program, killed := p.program(), make(chan struct{})
	// The last row waits until the others are stored, which needs no further call to end.
	p.service.Before(func(question string, _ int) bool {
		if question == "last" {
			<-killed
		}
		return question != "last"
	})
	release := sync.OnceFunc(func() { close(killed) })
	defer release()
	p.day(2, "last")
	p.must(program.Start())
	await(t, func() bool {
		saved, _ := p.node.Client().Plan(t.Context(), p.flow, client.Options{})
		return saved != nil && p.step(saved).CallsRemembered == int64(len(texts))
	})
	p.must(program.Process.Kill())
	_ = program.Wait() // it was killed
	release()
	p.service.Before(nil)
	p.runAsking(append(texts, "last")...)
}

func TestRowsThatAreSetAsideAreCalledForOnlyOnRequest(t *testing.T) {
	for mode, settings := range modes {
		t.Run(mode, func(t *testing.T) {
			p := newPaying(t, flowWith(settings+", on_error: set_aside, retries: 1", "good: {type: select, input: p, columns: text}"), "a", "bad", "c", "worse", "e")
			p.service.Before(func(question string, _ int) bool { return len(question) == 1 })
			if step := p.step(p.run()); step.RowsSetAside != 2 {
				t.Errorf("%d rows are set aside, want 2", step.RowsSetAside)
			}
			p.wantRows("good", "text a c e")
			p.wantRows("p.failed", "text,error bad,ValueError: the service is busy worse,ValueError: the service is busy")
			p.service.Take()

			p.service.Before(func(question string, _ int) bool { return question != "worse" })
			p.day(2, "f")
			p.runAsking("f")
			p.wantRows("good", "text a c e f")
			p.options.Retry = []string{"p"}
			p.run()
			if asked := slices.Compact(p.service.Take()); !slices.Equal(asked, []string{"bad"}) {
				t.Errorf("--retry has had answers for %q", asked)
			}
			p.wantRows("good", "text a bad c e f")
			p.wantRows("p.failed", "text,error worse,ValueError: the service is busy")
		})
	}
}

func TestAnswersAreStoredAndListedWhileTheNextCallWaits(t *testing.T) {
	const before = 5
	p := newPaying(t, flowWith("adds: {n: int}, concurrency: 1"), numbered(12)...)
	held, release := context.WithCancel(t.Context())
	p.service.Before(func(_ string, answered int) bool {
		if answered == before {
			<-held.Done()
		}
		return true
	})
	run, err := p.node.Client().Submit(p.Context(), p.flow, p.options)
	p.must(err)
	await(t, func() bool {
		saved, _ := p.node.Client().Saved(t.Context(), p.flow)
		return slices.ContainsFunc(saved, func(r client.SavedResult) bool { return r.Port == "p.calls" && r.Rows == before })
	})
	release()
	_, err = run.Wait(p.Context())
	p.must(err)
	p.wantAsked(numbered(12)...)
}

func TestConcurrencyIsReachedAndNeverPassed(t *testing.T) {
	const concurrency = 40
	for _, function := range []string{"main", "later"} {
		t.Run(function, func(t *testing.T) {
			p := newPaying(t, flowWith("adds: {n: int}, concurrency: 40, function: "+function, "texts: {type: select, input: p, columns: text}"), numbered(150)...)
			p.options.BatchRows = 7 // so that no one batch has rows enough
			full, fill := context.WithTimeout(t.Context(), patience)
			defer fill()
			p.service.Before(func(string, int) bool {
				if p.service.MostAtOnce() == concurrency {
					fill()
				}
				<-full.Done()
				return true
			})
			p.runAsking(numbered(150)...)
			p.wantRows("texts", "text "+strings.Join(numbered(150), " "))
			if most := p.service.MostAtOnce(); most != concurrency {
				t.Errorf("%d calls were under way at once, want %d", most, concurrency)
			}
		})
	}
}

func TestAFunctionWithOneWorkerOrNoCostIsNotRemembered(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		rows: {type: range, count: $n}
		p: {type: python, input: rows, file: f.py, function: Counter, adds: {seen: int}, workers: 1}
		quick: {type: python, input: rows, file: f.py, function: same, mode: batch}
		params: {n: 2}`, "f.py", `
		import time
		class Counter:
			seen = 0
			def __call__(self, row):
				time.sleep(0.03)
				self.seen += 1
				return {"seen": self.seen}
		def same(batch):
			return batch`)
	p.run()
	p.options.Set = map[string]string{"n": "3"}
	p.run()
	p.wantRows("p", "i,seen 0,1 1,2 2,3")
	saved, err := p.node.Client().Saved(t.Context(), p.flow)
	if p.must(err); slices.ContainsFunc(saved, func(r client.SavedResult) bool { return r.Port == "p.calls" }) {
		t.Errorf("calls are remembered: %+v", saved)
	}
}

func (p paying) remembered() (rows int64) {
	p.Helper()
	saved, err := p.node.Client().Saved(p.Context(), p.flow)
	p.must(err)
	for _, r := range saved {
		if r.Port == "p.calls" && r.Usable {
			rows += r.Rows
		}
	}
	return rows
}

func TestCommandsCoverRememberedCalls(t *testing.T) {
	p := newPaying(t, flowWith("adds: {n: int}"), "a", "b")
	c := p.node.Client()
	plan, err := c.Plan(t.Context(), p.flow, p.options)
	if p.must(err); !p.step(plan).MakesCalls || p.step(plan).Calls != nil {
		t.Errorf("before its input is saved, the plan has %+v", p.step(plan))
	}
	p.runAsking("a", "b")
	if got := p.remembered(); got != 2 {
		t.Errorf("%d calls are listed, want 2", got)
	}

	p.options.Verify = true
	p.runAsking()
	p.options.VerifyCalls = true
	p.wantFailure("other values")
	p.wantAsked("a", "b")

	p.options = client.Options{Force: []string{"days"}}
	p.runAsking()
	p.day(1, "a")
	p.options.Force = []string{"p"}
	p.runAsking("a")
	p.day(1, "b", "a")
	p.options = client.Options{}
	p.runAsking("b")

	files, _ := filepath.Glob(p.path("results/*/*/*/calls-*"))
	p.must(os.Truncate(files[len(files)-1], 40))
	verified, err := c.Verify(t.Context(), p.flow)
	p.must(err)
	if !slices.ContainsFunc(verified, func(r client.SavedResult) bool { return r.Port == "p.calls" && !r.Usable }) || p.remembered() != 1 {
		t.Errorf("after damage, %d calls are left, and verifying gave %+v", p.remembered(), verified)
	}

	_, err = c.Evict(t.Context(), p.flow, "p")
	p.must(err)
	plan, err = c.Plan(t.Context(), p.flow, p.options)
	if p.must(err); p.step(plan).Calls == nil || *p.step(plan).Calls != 2 {
		t.Errorf("after an eviction, the plan has %+v", p.step(plan))
	}
	p.runAsking("a", "b")
}

func TestRememberedCallsGoLast(t *testing.T) {
	p := newPaying(t, flowWith("adds: {n: int}"), "a")
	for _, text := range []string{"a", "b", "c"} {
		p.day(1, text)
		p.runAsking(text)
	}
	p.must(p.node.Close()) // so that the last run holds nothing
	p.start()
	c := p.node.Client()
	all, err := c.Trim(t.Context(), client.TrimOptions{})
	p.must(err)
	for limit := all.Bytes - 1; p.remembered() > 0; {
		left, err := c.Trim(t.Context(), client.TrimOptions{MaxBytes: &limit})
		p.must(err)
		if p.remembered() == 0 && slices.ContainsFunc(left.Evicted, func(e client.Evicted) bool { return e.Port != "p.calls" }) {
			t.Fatalf("calls went together with %+v", left.Evicted)
		}
		if len(left.Evicted) == 0 {
			t.Fatalf("the calls stay above the limit: %+v", left)
		}
		limit = left.Bytes - 1
	}
}

func TestFilesThatCallsWroteAreThereOrMadeAgain(t *testing.T) {
	p := newPaying(t, flowWith("adds: {n: int}, function: paint"), "a")
	p.write("ask.py", p.read("ask.py")+dedent(`
		def paint(row):
			with open("out/" + row["text"], "w") as file:
				file.write(str(n := ask(row["text"])))
			return {"n": n}`), "out/.keep", "")
	p.runAsking("a")
	p.day(2, "b")
	p.runAsking("b")
	p.must(os.Remove(p.path("out/a")))
	p.runAsking()
	p.wantIn(p.read("out/a"), "1")

	p.must(os.Remove(p.path("out/b")))
	p.day(3, "c")
	p.runAsking("b", "c")
	p.wantIn(p.rows("p"), "a,1 b,"+p.read("out/b")+" c,"+p.read("out/c"))
}

func TestCallsThatShareAFileAreAllMadeAgain(t *testing.T) {
	p := newPaying(t, flowWith("adds: {n: int}, function: note"), "a")
	p.options.Workers = 1
	p.write("ask.py", p.read("ask.py")+dedent(`
		notes = open("notes.txt", "w", buffering=1)
		def note(row):
			notes.write(row["text"] + "\n")
			return main(row)`))
	p.run()
	for day, text := range []string{"b", "c"} {
		p.day(day+2, text)
		p.run()
	}
	if lines := slices.Sorted(slices.Values(strings.Fields(p.read("notes.txt")))); !slices.Equal(lines, []string{"a", "b", "c"}) {
		t.Errorf("the file has %q", lines)
	}
}

func TestACommentCostsNoCallForTheRowsOfAnotherInput(t *testing.T) {
	p := newPaying(t, flowWith(modes["row"]), "a", "b")
	p.runAsking("a", "b")
	p.write("ask.py", "# Asks the service.\n"+p.read("ask.py"))
	p.day(1, "b", "c", "a")
	p.runAsking("c")
}

func TestAFailedRunCountsTheCallsThatItMade(t *testing.T) {
	p := newPaying(t, flowWith(modes["row"]), numbered(40)...)
	p.service.Before(func(question string, _ int) bool { return question != "t030" })
	report, err := p.try()
	if made := len(p.service.Take()); err == nil || *p.step(report).Calls != int64(made) {
		t.Errorf("after %d calls, the run gave %v and %+v", made, err, *p.step(report).Calls)
	}
}

func TestCallsUnderWayWhenARunIsCancelledAreCountedAndKept(t *testing.T) {
	texts := numbered(900)
	p := newPaying(t, flowWith(modes["batch"]+", concurrency: 16, batch_size: 1"), texts...)
	cancelled, cancel := context.WithCancel(p.Context())
	cancel()
	var asked []string
	for range 10 {
		started := make(chan struct{})
		var cancelling sync.Once
		var run *client.Run
		p.service.Before(func(_ string, answered int) bool {
			if <-started; answered >= 40 {
				cancelling.Do(func() { run.CancelWith(cancelled) })
			}
			return true
		})
		run, err := p.node.Client().Submit(p.Context(), p.flow, p.options)
		close(started)
		p.must(err)
		report, _ := run.Wait(p.Context()) // it may also complete
		made := p.service.Take()
		if counted := p.step(report).Calls; counted != nil && *counted != int64(len(made)) {
			t.Errorf("the report has %d calls, and the service answered %d", *counted, len(made))
		}
		asked = append(asked, made...)
	}
	p.service.Before(nil)
	p.run()
	if asked = append(asked, p.service.Take()...); len(asked) != len(texts) {
		t.Errorf("the service answered %d times for %d rows", len(asked), len(texts))
	}
}

func TestVerifyMakesNoNetworkCallForANewRow(t *testing.T) {
	for _, adds := range []string{"{n: int}", "auto"} {
		t.Run(adds, func(t *testing.T) {
			p := newPaying(t, flowWith("adds: "+adds), "a", "b")
			p.runAsking("a", "b")
			p.day(2, "c")
			p.options.Verify = true
			p.wantFailure("--verify-calls")
			p.wantAsked()
		})
	}
}

func TestABatchThatPassesMaxCallsAloneSaysSo(t *testing.T) {
	p := newPaying(t, flowWith(modes["batch"]+", batch_size: 5"), numbered(5)...)
	p.options.MaxCalls = new(int64(3))
	p.wantFailure("its next batch alone has 5 rows", "batch_size")
	p.wantAsked()
}

func TestVerifyPassesStepsThatWereComparedBeforeTheColumnsWereKnown(t *testing.T) {
	p := newPaying(t, flowWith("adds: auto, inputs: {table: kept}",
		"numbers: {type: range, count: 3, save: true}", "kept: {type: filter, input: numbers, where: i > 0}"), "a")
	p.runAsking("a")
	p.day(2, "b")
	p.options.Verify, p.options.VerifyCalls = true, true
	p.runAsking("a", "b")
}
