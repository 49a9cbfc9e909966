package watch

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/workflow"
)

// Observer is told what a watch does. Its calls never overlap.
type Observer interface {
	// Loaded gives the workflow as the file now has it, and the options of its run, before it is checked.
	Loaded(w *workflow.Workflow, o client.Options)
	// Refused says that the workflow cannot run as it is. An earlier run may still be live.
	Refused(err error)
	// Progress gives a live run's report.
	Progress(report *client.Report)
	// Ended gives what client.Run.Wait would return. If superseded is true, the watch cancelled the run to start a
	// newer one.
	Ended(w *workflow.Workflow, report *client.Report, err error, superseded bool)
}

// Watch is what to run, and where.
type Watch struct {
	Client   *client.Client
	Registry *ops.Registry
	File     string
	// Options are those of the first run. Later ones have the same, without Force and Retry.
	Options  client.Options
	Observer Observer
	// Each value from Requests, which may be nil, starts a run with those options. Only their Set also applies to later
	// runs.
	Requests <-chan client.Options
}

// live is a run that has not ended.
type live struct {
	run      *client.Run
	workflow *workflow.Workflow
	until    []string
	digest   string
	events   chan event
	// again says that a file that the run reads has changed meanwhile, so another run must follow it.
	again bool
	// repeats says that the run was started because the one before was overtaken (see client.Progress.Overtaken).
	repeats bool
}

type event struct {
	report *client.Report
	err    error
	last   bool
}

type watcher struct {
	Watch
	live *live
	// own is the workflow file, inputs are the files that it names, and observed those that users' code was seen to
	// read. The last are polled only between runs, since code may write what it reads.
	own, inputs, observed *files
	// edited says that the workflow file has changed since the last call to start, and touched that a file that it
	// reads has.
	edited, touched bool
	// requested says that the parameter values came from a request. Any whose parameter is later removed from the file
	// is then dropped, instead of causing an error.
	requested bool
}

// Run watches until ctx ends, and then cancels the live run.
func (w Watch) Run(ctx context.Context) {
	s := &watcher{Watch: w, observed: &files{}}
	defer s.stop(ctx, false)
	s.start(ctx, w.Options, true)
	s.Options.Force, s.Options.Retry = nil, nil
	poll := time.NewTimer(pollEvery)
	defer poll.Stop()
	for ctx.Err() == nil {
		var events <-chan event
		if s.live != nil {
			events = s.live.events
		}
		select {
		case <-ctx.Done():
		case e := <-events:
			s.hear(ctx, e)
		case o := <-w.Requests:
			s.Options.Set = o.Set
			s.requested = true
			s.start(ctx, o, true)
		case <-poll.C:
			s.look(ctx)
			poll.Reset(max(pollEvery, restFactor*(s.inputs.took+s.observed.took)))
		}
	}
}

// hear handles an event of the live run. If the run has ended and its inputs changed while it ran, it starts another.
// Two overtaken runs in a row start no third, since the code may be changing a file of its own unobserved, which would
// repeat for ever.
func (s *watcher) hear(ctx context.Context, e event) {
	l := s.live
	if !s.take(ctx, e, false) {
		return
	}
	if overtaken := e.report != nil && e.report.Overtaken && !l.repeats; overtaken || l.again {
		o := s.Options
		o.Until = l.until
		s.start(ctx, o, true)
		if s.live != nil {
			s.live.repeats = overtaken
		}
	}
}

// look polls the files. It acts on a change only once a later poll has found no further one, so that a file is not read
// while it is being saved.
func (s *watcher) look(ctx context.Context) {
	edited, touched := s.own.changed(ctx), s.inputs.changed(ctx)
	touched = s.live == nil && s.observed.changed(ctx) || touched
	s.edited = s.edited || edited
	s.touched = s.touched || touched
	if !edited && !touched && (s.edited || s.touched) {
		s.start(ctx, s.Options, false)
	}
}

// start loads the workflow and runs it. Unless anyway is true, it leaves a live run alone whose plan is the same.
func (s *watcher) start(ctx context.Context, o client.Options, anyway bool) {
	touched := s.touched
	s.edited = false
	s.touched = false
	// Take the files' signatures before reading them, so that a change in between is not missed.
	s.own = newFiles(ctx, source.Sign, filepath.Dir(s.File), []string{filepath.Base(s.File)})
	s.inputs = &files{}
	w, err := workflow.Load(s.File)
	if err == nil {
		if s.requested {
			o.Set = declared(w, o.Set)
		}
		s.inputs = newFiles(ctx, source.SignTable, string(w.Document().Dir), w.Reads(s.Registry, o.Set))
		s.Observer.Loaded(w, o)
	}
	if err == nil && s.live != nil {
		var plan *client.Report
		like := o
		if !anyway {
			like.Until = s.live.until
		}
		plan, err = s.Client.Plan(ctx, w, like)
		if err != nil && !slices.Equal(like.Until, o.Until) {
			plan, err = s.Client.Plan(ctx, w, o) // the operator that the live run stops at may have been removed
		}
		if err == nil && !anyway && plan.Digest == s.live.digest {
			s.live.workflow = w
			s.live.again = s.live.again || touched
			return
		}
	}
	if err == nil {
		s.stop(ctx, true)
		err = s.submit(ctx, w, o)
	}
	if err != nil && ctx.Err() == nil {
		s.Observer.Refused(err)
	}
}

// declared returns the values of those parameters that a workflow has.
func declared(w *workflow.Workflow, set map[string]string) map[string]string {
	kept := map[string]string{}
	for _, p := range w.Outline().Params {
		if value, ok := set[p.Name]; ok {
			kept[p.Name] = value
		}
	}
	return kept
}

func (s *watcher) submit(ctx context.Context, w *workflow.Workflow, o client.Options) error {
	run, err := s.Client.Submit(ctx, w, o)
	if err != nil {
		return err
	}
	l := &live{run: run, workflow: w, until: o.Until, events: make(chan event)}
	go func() {
		for report, err := range run.Follow(context.WithoutCancel(ctx)) {
			l.events <- event{report, err, report == nil || !report.State.Live()}
		}
	}()
	s.live = l
	s.take(ctx, <-l.events, false) // the first event comes at once, and has the digest
	return nil
}

// take passes an event on, and reports whether the run has ended with it.
func (s *watcher) take(ctx context.Context, e event, superseded bool) (ended bool) {
	l := s.live
	if !e.last {
		l.digest = e.report.Digest
		if !superseded {
			s.Observer.Progress(e.report)
		}
		return false
	}
	var paths []string
	s.live = nil
	if e.report != nil {
		paths = e.report.Observed
	}
	if e.report == nil || e.report.State != client.Completed {
		paths = slices.AppendSeq(slices.Clone(paths), maps.Keys(s.observed.signs)) // an unfinished run may not have reached these
	}
	s.observed = newFiles(ctx, source.Sign, string(l.workflow.Document().Dir), paths)
	s.Observer.Ended(l.workflow, e.report, e.err, superseded)
	_ = s.Client.Release(ctx, l.run.ID) // the pins also expire by themselves
	return true
}

func (s *watcher) stop(ctx context.Context, superseded bool) {
	if s.live != nil {
		_ = s.live.run.Cancel(context.WithoutCancel(ctx)) // if the node is lost, Follow reports that
	}
	for s.live != nil {
		s.take(ctx, <-s.live.events, superseded)
	}
}
