package node_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/records"
)

// services stands for what the operator type `paid` calls. Each call gives a number that no other gives.
type services struct {
	// down holds the names of those that refuse, and slow of those that never answer.
	down, slow sync.Map
	waiting    chan struct{}
}

type paidSettings struct {
	Service  string    `setting:"service"`
	services *services `setting:"-"`
}

func (s *paidSettings) Bind(b *ops.Binder) []ops.Step {
	return records.Map(b, intRecord("i").Schema(), func(ctx context.Context, in arrow.Record) (arrow.Record, error) {
		if _, down := s.services.down.Load(s.Service); down {
			return nil, errors.New(s.Service + " is down")
		}
		if _, slow := s.services.slow.Load(s.Service); slow {
			s.services.waiting <- struct{}{}
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return intRecord("i", slices.Repeat([]int64{serials.Add(1)}, int(in.NumRows()))...), nil
	})
}

// withServices starts the project's node again with the operator type `paid`.
func (p *project) withServices() *services {
	s := &services{waiting: make(chan struct{}, 1)}
	p.types = []ops.Definition{{
		Type: "paid", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
		New: func() ops.Settings { return &paidSettings{services: s} },
	}}
	p.start()
	return s
}

// The sorts end regions, so each paid step is complete before the next begins.
const twoPaid = `
	in: {type: range, count: 1, save: true}
	ready: {type: sort, input: in, by: i}
	ask: {type: paid, input: ready, service: first}
	sorted: {type: sort, input: ask, by: i + $n, view: true}
	judge: {type: paid, input: sorted, service: second}
	result: {type: filter, input: judge, where: i > 0}
	params: {n: 1}`

func force(operators ...string) client.Options { return client.Options{Force: operators} }

func (p *project) wantFailure(o client.Options, cause string) {
	p.Helper()
	report, err := p.try(o)
	p.wantError(err, client.RunFailed, cause)
	p.must(p.client.Release(p.Context(), report.Run))
}

func TestForceKeepsTheOldResultUntilThereIsANewOne(t *testing.T) {
	for name, interrupt := range map[string]func(*project, *services){
		"service down": func(p *project, s *services) {
			s.down.Store("first", true)
			p.wantFailure(force("ask"), "first is down")
		},
		"forced from above": func(p *project, s *services) {
			s.down.Store("first", true)
			p.wantFailure(force("in"), "first is down")
		},
		"cancelled": func(p *project, s *services) {
			s.slow.Store("first", true)
			run, err := p.client.Submit(p.Context(), p.flow, force("ask"))
			p.must(err)
			<-s.waiting
			p.must(run.Cancel(p.Context()))
			if _, err := run.Wait(p.Context()); !errors.Is(err, client.ErrCancelled) {
				p.Errorf("the run gave %v", err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachStorage(t, twoPaid, func(p *project) {
				s := p.withServices()
				p.runAndRelease(setN(2))
				p.runAndRelease(setN(1))
				before := p.csv("result")
				interrupt(p, s)
				p.wantRan(p.runWith(setN(2)), "")
				p.wantRan(p.run(), "")
				if after := p.csv("result"); after != before {
					p.Errorf("%q became %q", before, after)
				}
			})
		})
	}
}

func TestNothingMadeFromAReplacedResultIsUsed(t *testing.T) {
	for name, replace := range map[string]func(*project, *services){
		"until": func(p *project, _ *services) {
			p.runWith(client.Options{Force: []string{"ask"}, Until: []string{"ask"}})
		},
		"the paid step below fails": func(p *project, s *services) {
			s.down.Store("second", true)
			p.wantFailure(force("ask"), "second is down")
			s.down.Clear()
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachStorage(t, twoPaid, func(p *project) {
				s := p.withServices()
				p.runWith(setN(2))
				p.runWith(setN(1))
				old := p.csv("sorted")
				replace(p, s)
				report := p.runWith(setN(2))
				p.wantRan(report, "sorted judge result")
				p.wantIn(p.step(report, "judge").Reason, "evicted", "--force")
				fresh := p.csv("sorted")
				if p.runWith(setN(1)); fresh == old || p.csv("sorted") != fresh {
					p.Errorf("%q was replaced by %q, and the other version has %q", old, fresh, p.csv("sorted"))
				}
			})
		})
	}
}

func TestCompletedForceOfABuiltInStepReplacesAllBelowIt(t *testing.T) {
	p := newProject(t, twoPaid)
	p.withServices()
	p.run()
	p.runWith(client.Options{Force: []string{"in"}, Until: []string{"ready"}})
	p.wantRan(p.run(), "ask sorted judge result")
}

// A crash is a node none of whose calls to storage take effect from some point on.
func TestForcedRunMayCrashAtAnyCall(t *testing.T) {
	t.Parallel()
	const operators = `
		in: {type: range, count: 1}
		ask: {type: paid, input: in, service: first}
		sorted: {type: sort, input: ask, by: i + $n}
		params: {n: 1}`
	outcomes := map[bool]int{}
	for at := 1; ; at++ {
		p := newProject(t, operators)
		p.withServices()
		p.runAndRelease(setN(2))
		p.runAndRelease(setN(1))
		old := p.csv("sorted")

		var armed atomic.Bool
		crash, crashing := &fault{crash: true, at: at}, *p
		crashing.config.Gate = func(call string, do func() error) error {
			if armed.Load() {
				return crash.gate(call, do)
			}
			return do()
		}
		crashing.start()
		armed.Store(true)
		_, _ = crashing.try(client.Options{Force: []string{"ask"}, Workers: 1})
		p.must(crashing.node.Close())

		first := p.runWith(setN(1))
		now := p.csv("sorted")
		report := p.runWith(setN(2))
		if p.csv("sorted") != now || now == old && report.WorkersStarted > 0 {
			t.Fatalf("after a crash at %q, %q became %q and %q", crash.fired, old, now, p.csv("sorted"))
		}
		if p.step(first, "ask").Status == client.Retained {
			t.Fatalf("after a crash at %q, neither the old result nor the new is saved", crash.fired)
		}
		outcomes[now == old]++
		if crash.fired == "" {
			break
		}
	}
	if outcomes[true] == 0 || outcomes[false] < 2 {
		t.Errorf("the old result stayed: %v", outcomes)
	}
}

func TestForcedStepIsSavedBeforeWhatIsBelowIt(t *testing.T) {
	p := newProject(t, "in: {type: range, count: 1}\nask: {type: paid, input: in, service: first}\nf: {type: filter, input: ask, where: i > 0}")
	p.withServices()
	p.run()
	key := p.saved()[0].Key

	// The node crashes while it writes the manifest of ask, which it comes to only after that of f.
	var crashed atomic.Bool
	crashing, below := *p, make(chan struct{})
	crashing.config.Gate = func(call string, do func() error) error {
		switch {
		case crashed.Load():
			return errInjected
		case !strings.HasPrefix(call, "write"):
		case strings.Contains(call, key):
			<-below
			p.saved() // time for f's transaction, if nothing holds it back
			crashed.Store(true)
			return errInjected
		default:
			defer close(below)
		}
		return do()
	}
	crashing.start()
	_, _ = crashing.try(force("ask"))
	p.wantRan(p.runWith(client.Options{Until: []string{"ask"}}), "")
}

func TestRunBesideAForcedOneSavesNothingFromTheOldResult(t *testing.T) {
	eachStorage(t, "in: {type: range, count: 1}\nask: {type: paid, input: in, service: first}\nh: {type: hook, input: ask}", func(p *project) {
		p.withServices()
		p.runWith(client.Options{Until: []string{"ask"}})
		beside, other := p.hold(), p.another()
		other.runWith(client.Options{Force: []string{"ask"}, Until: []string{"ask"}})
		fresh := other.csv("ask")
		close(p.hooks.gate)
		_, err := beside.Wait(p.Context())
		p.must(err)
		p.wantRan(other.run(), "h")
		if got := other.csv("h"); got != fresh {
			p.Errorf("h is %q, and its input %q", got, fresh)
		}
	})
}

func TestLimitSparesWhatTheLatestRunHasFromCode(t *testing.T) {
	eachStorage(t, twoPaid, func(p *project) {
		s := p.withServices()
		p.trim(0)
		p.runAndRelease(client.Options{})
		p.wantRan(p.runAndRelease(client.Options{}), "") // both paid results lie above what this reuses
		p.runAndRelease(client.Options{Until: []string{"ready"}})
		s.down.Store("first", true)
		p.wantFailure(force("ask"), "first is down")
		p.trim(0)

		p.change("i > 0", "i > -1")
		report := p.runAndRelease(client.Options{})
		if p.wantRan(report, "sorted result"); len(report.Warnings) > 0 {
			p.Errorf("the run warns %q", report.Warnings)
		}
	})
}

func TestEvictionOfAPaidResultIsSaidAndRemembered(t *testing.T) {
	// The parameter must change the rows, or else early cut-off would spare the judge.
	eachStorage(t, strings.Replace(twoPaid, "type: sort, input: ask, by: i + $n", "type: derive, input: ask, columns: {i: i + $n}", 1), func(p *project) {
		p.withServices()
		p.runAndRelease(setN(1))
		p.runAndRelease(setN(2))
		lost := slices.DeleteFunc(p.trim(0).Evicted, func(e client.Evicted) bool { return !e.UsersCode })
		if len(lost) != 1 || lost[0].Port != "judge.out" {
			p.Errorf("the trim evicted %+v of users' code", lost)
		}

		report := p.runAndRelease(setN(1))
		p.wantRan(report, "sorted judge result")
		p.wantIn(p.step(report, "judge").Reason, "was evicted on", "size limit")
		recorded, err := p.another().client.Attach(report.Run).Status(p.Context())
		p.must(err)
		for _, warnings := range [][]string{report.Warnings, recorded.Warnings} {
			p.wantIn(strings.Join(warnings, "\n"), "judge.out of the workflow flow", "size limit")
		}

		p.evict("judge", "result")
		p.wantIn(p.step(p.plan(setN(1)), "judge").Reason, "cache evict")
	})
}

func TestPaidResultIsNotEvictedWhereNobodyIsTold(t *testing.T) {
	p := newProject(t, "in: {type: range, count: $n}\nask: {type: paid, input: in, service: first}\nparams: {n: 1}")
	p.withServices()
	p.trim(0)
	first := p.runWith(setN(1))
	p.runAndRelease(setN(2))
	p.must(p.client.Release(p.Context(), first.Run))
	p.wantSaved("ask.out ask.out")
	p.wantIn(strings.Join(p.runWith(setN(2)).Warnings, "\n"), "ask.out", "size limit")
	p.wantSaved("ask.out")
}
