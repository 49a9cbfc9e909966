package slicetest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

// coverage holds what the histories did, so that the test fails if its generator stops reaching a case.
type coverage struct{ cases sync.Map }

func (c *coverage) note(what string) { c.cases.Store(what, true) }

func (c *coverage) noteSlices(report *client.Report) {
	for _, step := range report.Steps {
		if _, phase, _ := strings.Cut(step.ID, "/"); step.SlicesReused > 0 {
			c.note("reused slices")
			c.note("reused slices of a " + phase)
		}
		if slices.ContainsFunc(step.Outputs, func(out client.Output) bool { return out.SameRows }) {
			c.note(fmt.Sprint("the same rows from nodes: ", len(step.Nodes)))
		}
		if step.SlicesReused > 0 && len(step.Nodes) == 3 {
			c.note("three nodes")
		}
		if step.SlicesReused > 0 && strings.HasSuffix(step.ID, "_all/partial") {
			c.note("reused slices of a top-k")
		}
	}
}

func (c *coverage) want(t *testing.T, cases ...string) {
	for _, what := range cases {
		if _, seen := c.cases.Load(what); !seen {
			t.Errorf("no history had this case: %s", what)
		}
	}
}

func (c *coverage) wantAll(t *testing.T) {
	c.want(t, "edit", "evict", "the same rows from nodes: 1", "reused slices of a partial", "reused slices of a probe", "reused slices of a build", "reused slices of a top-k")
	for _, format := range formats {
		c.want(t, "rows counted in "+format)
		for kind := range changes {
			c.want(t, kind+" in "+format)
		}
	}
}
