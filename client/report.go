package client

import (
	"time"

	pb "github.com/reprise-flow/reprise/proto"
)

// State is how far a run or a step has come. It is empty in a plan, and for a step that has not started.
type State string

// The states. A step is Cancelled when it was stopped because its run ended.
const (
	Running   State = "running"
	Paused    State = "paused"
	Completed State = "completed"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Live reports whether the run or step has begun and not ended.
func (s State) Live() bool { return s == Running || s == Paused }

// Status says whether a step runs.
type Status string

// The statuses.
const (
	Retained Status = "retained"
	Skipped  Status = "skipped"
)

// Report is a plan and, for a run, its progress. Encoded as JSON, it is what the commands print with --json.
type Report struct {
	Workflow string `json:"workflow"`
	// Progress is nil in a plan.
	*Progress
	Steps []Step `json:"steps"`
	Links []Link `json:"links"`
	// WrittenLinks is set if rewrites have moved filters or joins. It has the links as the workflow states them, from
	// NAME.PORT to the input of a step as it would be without rewrites.
	WrittenLinks []Link `json:"written_links,omitempty"`
	// Levels holds the regions that may run together. The skipped ones, if there are any, come first.
	Levels [][]Region `json:"levels"`
	// TimeSaved is how long the skipped steps took to compute when they last ran, if a run from scratch would have them.
	TimeSaved Seconds  `json:"seconds_saved"`
	Warnings  []string `json:"warnings"`
	// CutOff says in a sentence what early cut-off has spared, if anything.
	CutOff string `json:"cut_off,omitempty"`
	// Explanation is for a plan with Options.Explain: lines of text that show what rewrites made of the workflow.
	Explanation []string `json:"explanation,omitempty"`
	// Queries names the workflow's SQL views, CTEs and queries. Each is the Owner of the steps that do its work.
	Queries []string `json:"queries,omitempty"`
	// Set and Until are those of the Options, if there are Queries.
	Set   map[string]string `json:"set,omitempty"`
	Until []string          `json:"until,omitempty"`
	// Digest is the same for two reports of the same steps, settings and sources.
	Digest string `json:"-"`
}

// Progress is what only a run knows.
type Progress struct {
	Run            string    `json:"run"`
	State          State     `json:"state"`
	WorkersStarted int       `json:"workers_started"`
	Elapsed        Seconds   `json:"seconds"`
	Started        time.Time `json:"started"`
	// Queued says that the run waits for others to end.
	Queued bool `json:"queued,omitempty"`
	// Restarts counts how often a region started again after a node was lost.
	Restarts int `json:"restarts"`
	// Takeovers counts how often another node went on with the run, after its controller's was lost or shut down.
	Takeovers int    `json:"takeovers,omitempty"`
	Error     *Error `json:"error,omitempty"`
	// Updates holds each change of the run's settings.
	Updates []Update `json:"updates,omitempty"`
	// Observed holds, once the run has ended, up to a thousand paths and globs that users' code was seen to read.
	Observed []string `json:"-"`
	// Overtaken says that something else changed one of those files after the code had read it, and before the run
	// ended.
	Overtaken bool `json:"-"`
	// Log holds the latest lines that operators printed: the last thousand and, from Run.Follow, all that are new.
	Log []LogLine `json:"log,omitempty"`
}

// LogLine is a line that an operator's code printed.
type LogLine struct {
	// Number counts a run's lines from 1.
	Number int64  `json:"number"`
	Step   string `json:"step"`
	// Node is empty outside a cluster.
	Node string `json:"node,omitempty"`
	Text string `json:"text"`
}

// Seconds is a length of time.
type Seconds float64

// Duration converts it.
func (s Seconds) Duration() time.Duration { return time.Duration(s * Seconds(time.Second)) }

func seconds(nanos int64) Seconds {
	return Seconds(time.Duration(nanos).Round(time.Microsecond).Seconds())
}

// Step is a physical operator. Its ID is its operator's name, or NAME/PHASE where there are several.
type Step struct {
	ID       string `json:"id"`
	Operator string `json:"operator"`
	// Owner is the SQL query or CTE that the operator is a part of, and Type is the operator's type. Any other has neither.
	Owner   string `json:"owner,omitempty"`
	Type    string `json:"type,omitempty"`
	Status  Status `json:"status"`
	Reason  string `json:"reason"`
	Workers int    `json:"workers"`
	// Shuffled says that the step is a join whose two sides were divided among its nodes.
	Shuffled bool `json:"shuffled,omitempty"`
	// Nodes is nil in a plan.
	Nodes   []string `json:"nodes,omitzero"`
	Outputs []Output `json:"outputs"`
	// Writes names the files that the step writes.
	Writes []string `json:"writes,omitempty"`
	State  State    `json:"state,omitempty"`
	// Busy is the mean time that the step's workers spent on it.
	Busy Seconds `json:"seconds,omitempty"`
	// Held is the mean time for which they had work to do, but were blocked because the steps downstream had no room.
	Held Seconds `json:"held_seconds,omitempty"`
	// RowsIn and BytesIn count what it has taken so far or, inside a loop, in the round that Iteration names.
	RowsIn    int64 `json:"rows_in,omitempty"`
	BytesIn   int64 `json:"bytes_in,omitempty"`
	Iteration int64 `json:"iteration,omitempty"`
	// Mixed says that the step, or one upstream, was updated after it had begun. Its results may mix old and new
	// settings, so no later run reuses them.
	Mixed bool `json:"mixed,omitempty"`
	// Untouched says that the file which the step writes already held the right bytes, and was left as it was.
	Untouched bool `json:"untouched,omitempty"`
	// MayBeSpared says that the step has not begun, and will be skipped if the steps above give the rows that they gave
	// before. Spared says that this has happened.
	MayBeSpared bool `json:"may_be_spared,omitempty"`
	Spared      bool `json:"spared,omitempty"`
	// SpilledBytes is what the step wrote to temporary files, because it did not fit in the memory budget.
	SpilledBytes int64 `json:"spilled_bytes,omitempty"`
	// Slices counts the files, or stretches of files, whose rows the step can make one at a time, if there are several.
	// SlicesReused counts those that saved results spare it.
	Slices       int `json:"slices,omitempty"`
	SlicesReused int `json:"slices_reused,omitempty"`
	// MakesCalls says that the step runs, and may call your code for each row. Calls counts the rows that it has called for or,
	// in a plan that can tell, would. CallsRemembered counts those that had an outcome already.
	MakesCalls      bool   `json:"makes_calls,omitempty"`
	Calls           *int64 `json:"calls,omitempty"`
	CallsRemembered int64  `json:"calls_remembered,omitempty"`
	RowsSetAside    int64  `json:"rows_set_aside,omitempty"`
	// Left is about how long its calls will yet take.
	Left Seconds `json:"seconds_left,omitempty"`
}

// Output is an output port.
type Output struct {
	// Port is ID.PORT. Name is NAME.PORT, which Result takes; it is empty between an operator's own steps.
	Port string `json:"port"`
	Name string `json:"name,omitempty"`
	// Required says that the run must store the port, and Saved that it had a usable saved result when planned, or
	// that early cut-off has found one since.
	Required bool `json:"required"`
	Saved    bool `json:"saved"`
	// Part is empty unless a rewrite has left the port other rows than the workflow states, and then says which.
	Part string `json:"part,omitempty"`
	// StoredBecause says why the run stores the port. Measured says that nothing required that, but measurements showed
	// that saving it pays.
	StoredBecause string `json:"stored_because,omitempty"`
	Measured      bool   `json:"measured,omitempty"`
	// Columns is for a plan with Options.Columns.
	Columns []Column `json:"columns,omitempty"`
	// Verified says that a run with Options.Verify found the port equal to its saved result.
	Verified bool `json:"verified,omitempty"`
	// SameRows says that the port has the rows that it had before, in the columns that some spared steps read.
	SameRows bool `json:"same_rows,omitempty"`
	// Rows counts what has come out so far, or what the saved result holds. It is nil where neither is known.
	Rows *int64 `json:"rows,omitempty"`
	// Thinned says that Rows lacks some that a step below would have dropped, since a source skipped them.
	Thinned bool `json:"thinned,omitempty"`
	// SourceRows is how many rows a source has in all, if it gave fewer.
	SourceRows int64 `json:"source_rows,omitempty"`
	// Bytes is the size in memory of what has come out so far, with a guess for the columns that nothing reads.
	Bytes int64 `json:"bytes,omitempty"`
}

// Column is a column's name and type.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Link joins an output port to an input port. Its status is pipelined, materialized, cache_read or skipped.
type Link struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Status string `json:"status"`
}

// Region is a set of steps that run, or are skipped, together.
type Region struct {
	ID      int      `json:"id"`
	Skipped bool     `json:"skipped"`
	Steps   []string `json:"steps"`
}

var (
	runStates = map[pb.RunState]State{
		pb.RunState_RUN_STATE_RUNNING: Running, pb.RunState_RUN_STATE_COMPLETED: Completed,
		pb.RunState_RUN_STATE_FAILED: Failed, pb.RunState_RUN_STATE_CANCELLED: Cancelled,
	}
	stepStates = map[pb.StepState]State{
		pb.StepState_STEP_STATE_RUNNING: Running, pb.StepState_STEP_STATE_DONE: Completed,
		pb.StepState_STEP_STATE_FAILED: Failed, pb.StepState_STEP_STATE_STOPPED: Cancelled,
	}
)

func newReport(m *pb.Report) *Report {
	r := &Report{Workflow: m.Workflow, Links: []Link{}, TimeSaved: seconds(m.SavedNanos), Warnings: append([]string{}, m.Warnings...)}
	r.Explanation = m.Explanation
	r.Queries = m.Queries
	r.Set = m.Set
	r.Until = m.Until
	r.Digest = string(m.Digest)
	if m.Run != "" {
		r.Progress = &Progress{
			Run: m.Run, State: runStates[m.State], WorkersStarted: int(m.WorkersStarted), Elapsed: seconds(m.ElapsedNanos), Error: AsError(m.Failure),
			Started: time.Unix(0, m.StartedUnixNanos).UTC(), Queued: m.Queued, Restarts: int(m.Restarts), Takeovers: int(m.Takeovers),
			Observed: texts(m.Observed), Overtaken: m.Overtaken,
		}
		if m.Paused && r.State == Running {
			r.State = Paused
		}
		for _, u := range m.Updates {
			r.Updates = append(r.Updates, newUpdate(u))
		}
		for _, l := range m.Log {
			r.Log = append(r.Log, LogLine{l.Number, l.Step, l.Node, l.Text})
		}
	}
	isQuery := map[string]bool{}
	for _, name := range m.Queries {
		isQuery[name] = true
	}
	for _, s := range m.Steps {
		step := newStep(s, r.Progress != nil)
		if isQuery[s.Owner] {
			step.Owner = s.Owner
		}
		if step.State == Running && m.Paused {
			step.State = Paused
		}
		r.Steps = append(r.Steps, step)
	}
	r.CutOff = DescribeCutOff(r.Steps)
	for _, l := range m.WrittenLinks {
		r.WrittenLinks = append(r.WrittenLinks, Link{l.From, l.To, l.Status})
	}
	for _, l := range m.Links {
		r.Links = append(r.Links, Link{l.From, l.To, l.Status})
	}
	for _, level := range m.Levels {
		var regions []Region
		for _, region := range level.Regions {
			regions = append(regions, Region{int(region.Id), region.Skipped, region.Steps})
		}
		r.Levels = append(r.Levels, regions)
	}
	return r
}

func newStep(m *pb.StepReport, inRun bool) Step {
	s := Step{
		ID: m.Id, Operator: m.Operator, Status: Retained, Reason: m.Reason, Workers: int(m.Workers), Outputs: []Output{},
		Writes: m.Writes, State: stepStates[m.State], Busy: seconds(m.BusyNanos), SpilledBytes: m.SpilledBytes, Untouched: m.Untouched,
		Held: seconds(m.HeldNanos), RowsIn: m.RowsIn, BytesIn: m.BytesIn, Iteration: m.Iteration, Mixed: m.Mixed,
		MakesCalls: m.MakesCalls, Calls: m.Calls, CallsRemembered: m.CallsRemembered, RowsSetAside: m.RowsSetAside, Left: seconds(m.LeftNanos),
		Slices: int(m.Slices), SlicesReused: int(m.SlicesReused),
	}
	s.Type = m.Type
	s.MayBeSpared = m.MayBeSpared
	s.Spared = m.Spared
	if m.Skipped {
		s.Status = Skipped
	}
	if inRun {
		s.Nodes = append([]string{}, m.Nodes...)
		s.Shuffled = m.Shuffled
	}
	for _, out := range m.Outputs {
		o := Output{Port: out.Port, Name: out.Alias, Required: out.Required, Saved: out.Saved, Verified: out.Verified, Bytes: out.Bytes}
		o.StoredBecause = out.StoredBecause
		o.Measured = out.Measured
		o.Part = out.Part
		o.SameRows = out.SameRows
		o.Thinned = out.Thinned
		o.SourceRows = out.SourceRows
		if out.Saved || inRun && !m.Skipped {
			o.Rows = new(out.Rows)
		}
		for _, c := range out.Columns {
			o.Columns = append(o.Columns, Column{c.Name, c.Type})
		}
		s.Outputs = append(s.Outputs, o)
	}
	return s
}
