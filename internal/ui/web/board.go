package web

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/queries"
	"github.com/reprise-flow/reprise/internal/ui/watch"
	"github.com/reprise-flow/reprise/workflow"
)

// design is the part of the page's state that changes when the file does. Its plan covers all operators, with their
// columns.
type design struct {
	File    string           `json:"file"`
	Outline workflow.Outline `json:"outline"`
	Plan    *client.Report   `json:"plan"`
	// Set has the plan's parameters, and Used those of the watch's runs. They differ in a preview.
	Set  map[string]string `json:"set"`
	Used map[string]string `json:"used"`
}

// activity is the part of the page's state that changes as a run goes on.
type activity struct {
	// Run is the latest run's report. Preview says that the plan is newer than that, and shows what the next run would
	// do.
	Run     *client.Report `json:"run"`
	Preview bool           `json:"preview"`
	Problem *client.Error  `json:"problem"`
}

// board is the watch.Observer that holds the state for any number of open pages. A slow page skips intermediate states,
// and never delays the watch.
type board struct {
	context context.Context
	client  *client.Client

	mutex    sync.Mutex
	options  client.Options
	workflow *workflow.Workflow
	// queries is the workflow's SQL. Reports reach the page with one step for each.
	queries  []queries.Query
	design   *design
	activity activity
	changed  chan struct{}
}

func newBoard(ctx context.Context, w watch.Watch) *board {
	return &board{context: ctx, client: w.Client, options: w.Options, design: &design{File: filepath.Base(w.File)}, changed: make(chan struct{})}
}

func (b *board) change(do func()) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	do()
	close(b.changed)
	b.changed = make(chan struct{})
}

// current returns the workflow as it was last read, and the options of its runs.
func (b *board) current() (*workflow.Workflow, client.Options, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.workflow == nil {
		return nil, b.options, fmt.Errorf("%s has not been read yet", b.design.File)
	}
	return b.workflow, b.options, nil
}

// replan plans the whole workflow with the given parameters, and publishes the plan. If that fails, it plans only the
// part that is to run, and if that fails too, it keeps the last good plan.
func (b *board) replan(ctx context.Context, w *workflow.Workflow, o client.Options, preview bool) error {
	o.Columns = true
	o.Force, o.Retry = nil, nil
	whole := o
	whole.Until = nil
	plan, err := b.client.Plan(ctx, w, whole)
	if err != nil && o.Until != nil {
		plan, _ = b.client.Plan(ctx, w, o)
	}
	written := queries.Outline(w, o.Set)
	outline := withQueries(w.Outline(), written)
	plan = queries.Graph(plan, written)
	b.change(func() {
		if w != b.workflow || ctx.Err() != nil {
			return
		}
		if plan == nil && b.design.Plan != nil {
			outline.Operators = b.design.Outline.Operators
		}
		if plan != nil {
			b.queries = written
		}
		b.design = &design{b.design.File, outline, cmp.Or(plan, b.design.Plan), o.Set, b.options.Set}
		b.activity.Problem = nil
		if err != nil && (preview || plan != nil) {
			b.activity.Problem = asError(err)
		}
		b.activity.Preview = preview && (b.activity.Run == nil || !b.activity.Run.State.Live())
	})
	return err
}

// withQueries adds the CTEs to an outline, and the text of each query that is in a file of its own.
func withQueries(outline workflow.Outline, written []queries.Query) workflow.Outline {
	for _, q := range written {
		text := [2]string{"query", q.Text}
		i := slices.IndexFunc(outline.Operators, func(o workflow.OutlinedOperator) bool { return o.Name == q.Name })
		if i < 0 {
			outline.Operators = append(outline.Operators, workflow.OutlinedOperator{Name: q.Name, Type: "cte", Settings: [][2]string{{"in", q.In}, text}})
		} else if o := &outline.Operators[i]; !slices.Contains(o.Settings, text) {
			o.Settings = append(o.Settings, text)
		}
	}
	return outline
}

// Loaded implements watch.Observer.
func (b *board) Loaded(w *workflow.Workflow, o client.Options) {
	b.change(func() {
		b.workflow = w
		b.options.Set = o.Set
	})
	_ = b.replan(b.context, w, o, false) // the watch itself reports whatever keeps the run from starting
}

// Refused implements watch.Observer.
func (b *board) Refused(err error) { b.change(func() { b.activity.Problem = asError(err) }) }

// Progress implements watch.Observer.
func (b *board) Progress(report *client.Report) {
	b.change(func() {
		b.activity.Run = queries.Graph(report, b.queries)
		b.activity.Preview = false
	})
}

// Ended implements watch.Observer.
func (b *board) Ended(_ *workflow.Workflow, report *client.Report, err error, _ bool) {
	b.change(func() {
		b.activity.Run = queries.Graph(report, b.queries)
		b.activity.Preview = false
		if report == nil {
			b.activity.Problem = asError(err)
		}
	})
}

func asError(err error) *client.Error {
	return cmp.Or(client.AsError(err), &client.Error{Kind: client.RunFailed, Message: err.Error()})
}

// stream sends the current state, and then each later one, as server-sent events. An event includes the design only if
// that has changed.
func (b *board) stream(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for sent := (*design)(nil); ; {
		b.mutex.Lock()
		event := struct {
			activity
			Design *design `json:"design,omitempty"`
		}{activity: b.activity}
		changed := b.changed
		if b.design != sent {
			event.Design = b.design
			sent = b.design
		}
		b.mutex.Unlock()
		text, _ := json.Marshal(event) // a report always marshals
		if _, err := fmt.Fprintf(w, "data: %s\n\n", text); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}
