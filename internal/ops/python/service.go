package python

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds the settings by which a row or batch function's calls are remembered, shared, limited and set aside.

const (
	setAside = "set_aside"
	// failedPort is the index of the port with the rows that were set aside, and errorColumn the column that it adds.
	failedPort  = 1
	errorColumn = "error"
	// mostConcurrency bounds the threads that a step may have.
	mostConcurrency = 4096
)

// pooled reports whether the function is called for each row or batch.
func (c *call) pooled() bool { return c.input != nil && c.Mode != byTable }

func (c *call) setsAside() bool { return c.OnError == setAside }

func (c *call) concurrent() bool { return c.Concurrency != nil && *c.Concurrency > 1 }

// joint reports whether the rows that a call gives cannot be traced to the rows that it got.
func (c *call) joint() bool { return c.Mode == byBatch && c.Adds == nil }

func (c *call) checkService(b *ops.Binder) {
	for _, name := range [...]string{"uses", "remember", "on_error", "concurrency", "calls_per_second"} {
		if line, set := b.Lines[name]; set && !c.pooled() {
			b.Errorf(line, "%s needs an input, and a function that takes rows or batches", name)
		}
	}
	if c.Uses != nil && c.Adds == nil && c.Returns == nil {
		b.Errorf(b.Lines["uses"], "with uses, the function cannot give all of the input's columns back; declare what it gives in `adds` or `returns`")
	}
	if c.Concurrency != nil && (*c.Concurrency < 1 || *c.Concurrency > mostConcurrency) {
		b.Errorf(b.Lines["concurrency"], "concurrency must be from 1 to %d", mostConcurrency)
	}
	if rate := c.CallsPerSecond; rate != nil && (!(*rate > 0) || math.IsInf(*rate, 0)) {
		b.Errorf(b.Lines["calls_per_second"], "calls_per_second must be above 0")
	}
}

// bindCalls fills in what a pool needs to know of the columns, and describes its calls.
func (c *call) bindCalls(b *ops.Binder) {
	in := c.input.Schema
	c.given, _ = b.ColumnsOrAll(in, c.Uses, "uses")
	slices.Sort(c.given) // so that the order of the names is no part of a call
	for _, f := range c.declared {
		c.places = append(c.places, c.output.Index(f.Name))
	}
	if c.setsAside() {
		name := errorColumn
		for in.Index(name) >= 0 { // as below another step's failed rows
			name += "_"
		}
		c.failed = append(slices.Clip(in), vec.Field{Name: name, Type: vec.Text})
	}
	c.calls = &ops.Calls{Given: c.given, Shares: c.Uses != nil && !c.joint(), SetsAside: c.setsAside(), Remember: c.Remember, Salted: len(c.tables) > 0}
	if c.program != nil {
		c.calls.Identity = c.identity()
	}
	if c.Concurrency != nil {
		c.calls.Concurrency = int(*c.Concurrency)
	}
	if c.CallsPerSecond != nil {
		c.calls.PerSecond = *c.CallsPerSecond
	}
}

// identity holds all of the operator that decides what a call gives.
func (c *call) identity() string {
	var reads []string
	for _, path := range c.Reads {
		reads = append(reads, path.Name)
	}
	text, _ := json.Marshal([]any{ // cannot fail for these types
		version, c.program.Identity(), c.Function, c.Mode, tag(ops.Value{Is: c.Args}), c.declared, c.Adds != nil, reads,
	})
	return string(text)
}
