package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/workflow"
)

// The actions of a request.
const (
	actionRun  = "run"
	actionPlan = "plan"
	actionRead = "read"
)

// request is what `drive` is asked to do. It comes on standard input, which has no limit on its length and, unlike a
// command line, is hidden from the machine's other users.
type request struct {
	Action string `json:"action"`
	// File is the workflow's. Without it, SQL is the workflow and the current folder is its folder.
	File string `json:"file"`
	SQL  string `json:"sql"`

	// These are the flags of the same names.
	Set         map[string]setValue `json:"set"`
	Until       []string            `json:"until"`
	Force       []string            `json:"force"`
	Retry       []string            `json:"retry"`
	NoCache     bool                `json:"no_cache"`
	Verify      bool                `json:"verify"`
	VerifyCalls bool                `json:"verify_calls"`
	Explain     bool                `json:"explain"`
	MaxCalls    *int64              `json:"max_calls"`
	Workers     *int                `json:"workers"`
	Memory      string              `json:"memory"`

	// Texts names the parameters whose values or items are text, whatever they look like.
	Texts []string `json:"texts"`
	// NoResults leaves the required outputs of a run unread.
	NoResults bool `json:"no_results"`

	// These name what to read.
	Workflow string `json:"workflow"`
	Run      string `json:"run"`
	Port     string `json:"port"`
}

// setValue is a parameter's value as --set takes it. In JSON it is a text, or a list of texts.
type setValue struct {
	text   string
	isList bool
}

func (v *setValue) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &v.text)
	}
	var items []string
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	// A list is read as YAML, whose escapes include all of Go's.
	for i, item := range items {
		items[i] = strconv.Quote(item)
	}
	*v = setValue{text: "[" + strings.Join(items, ", ") + "]", isList: true}
	return nil
}

// readFrom takes the request from the first line of the input, and checks it.
func (r *request) readFrom(input *bufio.Reader) error {
	line, err := input.ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(r); {
	case err != nil:
		return usagef("the first line of standard input is not a request: %v", err)
	case r.Action != actionRun && r.Action != actionPlan && r.Action != actionRead:
		return usagef("the action must be run, plan or read")
	case r.Action == actionRead && (r.Workflow == "" || r.Run == "" || r.Port == ""):
		return usagef("reading needs a workflow, a run and a port")
	case r.Action != actionRead && (r.File == "") == (r.SQL == ""):
		return usagef("give either a workflow's file or some SQL")
	case r.Workers != nil && *r.Workers < 1:
		return usagef("workers must be at least 1")
	}
	return nil
}

func (r *request) workflow() (w *workflow.Workflow, err error) {
	if r.File == "" {
		w, err = workflow.FromSQL(r.SQL, ".")
	} else {
		w, err = workflow.Load(r.File)
	}
	if err != nil {
		return nil, err
	}
	var lists []string
	for name, value := range r.Set {
		if value.isList {
			lists = append(lists, name)
		}
	}
	return w.WithParamKinds(r.Texts, lists), nil
}

func (r *request) options(memory size) client.Options {
	options := client.Options{
		Set: map[string]string{}, Until: r.Until, Force: r.Force, Retry: r.Retry, NoCache: r.NoCache,
		Verify: r.Verify, VerifyCalls: r.VerifyCalls, Explain: r.Explain, MaxCalls: r.MaxCalls, Memory: int64(memory),
	}
	for name, value := range r.Set {
		options.Set[name] = value.text
	}
	if r.Workers != nil {
		options.Workers = *r.Workers
	}
	return options
}
