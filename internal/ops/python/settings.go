package python

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/python/pycode"
	"github.com/reprise-flow/reprise/internal/vec"
)

const version = 1

// Python is the operator type.
var Python = ops.Definition{
	Type: pycode.OperatorType, Version: version, Arity: ops.MaybeInput, Outputs: []string{"out", "failed"},
	Summary: "Calls a Python function for each row, for each batch or for the whole table. Without an input it is a source. " +
		"Its result is reused until its code, or something that the code read, changes.",
	New: func() ops.Settings { return &settings{Function: "main", Mode: byRow, OnError: "fail"} },
}

const (
	byRow   = "row"
	byBatch = "batch"
	byTable = "table"
)

type settings struct {
	File      *ops.Path              `setting:"file" doc:"The file that holds the code."`
	Code      *ops.Code              `setting:"code,unkeyed" released:"keyed" doc:"The code itself, in place of a file."`
	Function  string                 `setting:"function" doc:"A function, or a class that each worker builds once with args and then calls."`
	Mode      string                 `setting:"mode" oneof:"row,batch,table" doc:"Whether the function takes a dict, a record batch or the whole table."`
	Args      []ops.Entry[ops.Value] `setting:"args" doc:"Keyword arguments. Each value has the type that it would give a parameter."`
	Adds      ops.Declared           `setting:"adds" doc:"The columns that the function gives, which are joined to the input's or replace them. With auto, a run finds them out."`
	Returns   ops.Declared           `setting:"returns" doc:"The columns that the function gives as the whole output. With auto, a run finds them out. The default is those of the input."`
	Reads     []ops.Path             `setting:"reads" doc:"Files, globs and folders that the code reads unseen, such as through a server."`
	Refresh   string                 `setting:"refresh,unkeyed" doc:"How long the result holds: always runs it each time, never keeps what the network and the clock answered, and an age such as 6h keeps it that long. By default a source that used either runs each time."`
	Secrets   []string               `setting:"secrets,unkeyed" doc:"Environment variables whose values do not affect the result, such as a key for a service. Nothing of their values is kept."`
	Python    *ops.Path              `setting:"python,unkeyed" released:"keyed" doc:"The interpreter. The default is the variable REPRISE_PYTHON, or else python3 on the PATH."`
	Retries   int64                  `setting:"retries,unkeyed" released:"keyed" doc:"How often a call that raises is made again, each time after a longer wait."`
	BatchSize *int64                 `setting:"batch_size,unkeyed" released:"keyed" doc:"The most rows in a call in batch mode. The default goes by how long calls take."`

	Inputs []ops.Entry[ops.Upstream] `setting:"inputs" doc:"Further whole tables, such as a trained model, that are passed as keyword arguments."`

	Uses           []ops.Column `setting:"uses" doc:"The columns that a row or batch function is given. Rows that are equal in them share one call. The default is all columns, and a call for each row."`
	Remember       *bool        `setting:"remember,unkeyed" doc:"Whether each row's outcome is kept, so that no later run calls for it again. By default it is, unless the function is very quick or has one worker."`
	OnError        string       `setting:"on_error,added" oneof:"fail,set_aside" doc:"Whether a row whose retries are spent fails the run, or goes to the port failed with its error."`
	Concurrency    *int64       `setting:"concurrency,unkeyed" doc:"The most calls under way at once, in threads or as coroutines, over all workers and nodes. The default is one for each worker."`
	CallsPerSecond *float64     `setting:"calls_per_second,unkeyed" doc:"The highest rate of calls, retries included, over all workers and nodes."`
}

// call is a python operator whose settings have been checked.
type call struct {
	*settings
	dir     string
	program *pycode.Program
	// input is nil for a source. declared holds the columns that the function returns, and output those of the step.
	input            *ops.Table
	declared, output vec.Schema
	// tables are the `inputs`.
	tables []namedTable

	// The rest is for a row or batch function. given lists the input's columns that it gets, places has where each declared column is in
	// the output, and failed holds the columns of the rows that are set aside.
	calls         *ops.Calls
	given, places []int
	failed        vec.Schema
}

func (s *settings) Bind(b *ops.Binder) []ops.Step {
	c := &call{settings: s, dir: b.Dir, program: s.gather(b)}
	links := c.bindInputs(b)
	c.check(b)
	c.checkService(b)
	if !c.columns(b) {
		return nil
	}
	out := ops.Output{Port: "out", Table: ops.Table{Schema: c.output, Ordered: true}, Costly: true}
	step := ops.Step{Inputs: links, Observed: true, Refresh: c.refresh(b), MaxWorkers: 1, Start: ops.Sequential(c.whole)}
	if c.program != nil {
		step.Code = c.unkeyed()
	}
	if c.pooled() {
		c.bindCalls(b)
		step.Calls = c.calls
		step.Inputs[0].Need = ops.NeedSpread
		step.MaxWorkers = c.calls.Concurrency
		step.Start = c.startPool
		out.Ordered = c.input.Ordered
		step.Flow = ops.OneToMany
		step.Faults = ops.Passes
		step.Slicing = ops.RowByRow
		step.Update = ops.Replaced
		step.Try = c.try
		step.CallsPerRow = s.Mode != byBatch
	}
	if len(c.tables) > 0 {
		step.Update = ops.Fixed // a new processor would not get the tables again
		b.Properties.Estimate = func(inputs []float64) float64 { return inputs[0] }
	}
	if c.concurrent() {
		step.Flow = ops.Holding
	}
	step.Outputs = []ops.Output{out}
	if c.failed != nil {
		step.Outputs = append(step.Outputs, ops.Output{Port: "failed", Table: ops.Table{Schema: c.failed, Ordered: out.Ordered}, Costly: true})
	}
	if s.isAuto() {
		return c.bindAuto(b, step)
	}
	return []ops.Step{step}
}

// gather finds the code among what came with the workflow, and puts it in the key.
func (s *settings) gather(b *ops.Binder) *pycode.Program {
	if (s.File == nil) == (s.Code == nil) {
		b.Errorf(0, "python needs either `file` or `code`")
		return nil
	}
	file := cmp.Or(s.File, &ops.Path{})
	program := pycode.Gather(b.Dir, file.Name, cmp.Or(s.Code, &ops.Code{}).Text, func(path string) ([]byte, bool) {
		content, ok := b.Attached[path]
		return content, ok
	})
	if program == nil {
		_, err := source.Expand(b.Dir, file.Name)
		b.Report(file.Line, cmp.Or(err, errors.New("cannot read "+file.Name)))
		return nil
	}
	form := program.Form()
	if s.Code != nil {
		b.DependOnForm(ops.Form{Setting: "code", Text: form.Code})
	}
	for i, f := range program.Files {
		name, err := filepath.Rel(b.Dir, f.Path)
		if err != nil {
			name = f.Path
		}
		b.DependOnForm(ops.Form{File: name, Text: form.Files[i], Content: fmt.Appendf(nil, "%s\x00%s", program.Place(f), f.Content)})
	}
	return program
}

// unkeyed returns what the key leaves to the observations.
func (c *call) unkeyed() observe.Code {
	return observe.Code{Python: cmp.Or(c.Python, &ops.Path{}).Name, TextHash: c.program.TextHash(), Secrets: c.Secrets}
}

var variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)

func (c *call) check(b *ops.Binder) {
	if c.Retries < 0 {
		b.Errorf(b.Lines["retries"], "retries must not be negative")
	}
	if c.BatchSize != nil && (*c.BatchSize < 1 || c.Mode != byBatch || c.input == nil) {
		b.Errorf(b.Lines["batch_size"], "batch_size must be at least 1, and needs an input and `mode: batch`")
	}
	if slices.ContainsFunc(c.Secrets, func(name string) bool { return !variableName().MatchString(name) }) {
		b.Errorf(b.Lines["secrets"], "secrets takes the names of environment variables, such as API_KEY, and not their values")
	}
	for _, path := range c.Reads {
		if s3.IsURL(path.Name) {
			b.Errorf(path.Line, "reads takes local paths; read %s with an operator above, or set `volatile`", path.Name)
		}
	}
}

// datePattern matches code that seems to ask for the date.
var datePattern = lazy.Regexp(`(?i)\b(today|now|utcnow|localtime|gmtime)\s*\(|['"](today|now)['"]|\bcurrent_(date|timestamp)\b|\btime\.strftime\b`)

// refresh returns the rule for how long the step's executions hold.
func (c *call) refresh(b *ops.Binder) observe.Refresh {
	r, err := observe.NewRefresh(c.Refresh, len(b.Inputs) == 0)
	b.Check(b.Lines["refresh"], err)
	r.MentionsDate = func() bool {
		return c.Code != nil && datePattern().MatchString(c.Code.Text) ||
			slices.ContainsFunc(c.program.Files, func(f pycode.File) bool { return datePattern().Match(f.Content) })
	}
	return r
}

// columns works out the schemas, and reports whether it could.
func (c *call) columns(b *ops.Binder) bool {
	for _, e := range slices.Concat(c.Adds, c.Returns) {
		c.declared = append(c.declared, vec.Field{Name: e.Name, Type: e.Value})
	}
	if c.isAuto() {
		c.declared = vec.Schema{untypedColumn}
	}
	switch declares := c.Adds != nil || c.Returns != nil; {
	case c.Adds != nil && c.Returns != nil:
		b.Errorf(b.Lines["returns"], "python takes `adds` or `returns`, and not both")
	case c.input == nil && c.Returns == nil:
		b.Errorf(0, "python needs an `input` or, as a source, `returns`")
	case declares && len(c.declared) == 0:
		b.Errorf(max(b.Lines["adds"], b.Lines["returns"]), "it declares no column")
	case !declares:
		c.declared = c.input.Schema
		c.output = c.input.Schema
	case c.Returns != nil:
		c.output = c.declared
	default:
		c.output = joined(c.input.Schema, c.declared)
	}
	return c.output != nil
}

// joined returns the input's columns with others added. One with the name of an input column takes its place.
func joined(input, added vec.Schema) vec.Schema {
	all := input.Finder()
	for _, f := range added {
		if i := all.Index(f.Name); i >= 0 {
			all.Schema[i] = f
		} else {
			all.Add(f)
		}
	}
	return all.Schema
}
