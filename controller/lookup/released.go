package lookup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// This file holds how the first release's results of users' code are found, and how far they are trusted. That release traced no
// system calls, and kept no record of the files that code wrote. Its results may have been paid for, so each
// is used unless something speaks against it.

// addReleased lets the results under the released keys serve the present ones, after any others. For a key that has no other,
// a run records that as an alias, which outlasts an edit of comments.
func (p *Planner) addReleased(found candidates) {
	p.releasedAliases = nil
	var ports []plan.Port
	observed := map[string]*plan.Step{}
	for _, step := range cmp.Or(p.plan.Written, p.plan).Steps {
		for _, port := range step.Ports {
			if port.Released != nil && found[port.Released.Key] != nil {
				ports = append(ports, port)
			}
		}
		if step.Observed && len(step.Ports) > 0 && step.Ports[0].Released != nil {
			observed[step.Ports[0].Released.Key] = step
		}
	}
	for _, port := range ports {
		e := found[port.Released.Key][0]
		if e.Canonical != port.Released.Recipe.Canonical() {
			continue
		}
		e.Alias, e.Canonical, e.Executions = port.Key, port.Recipe.Canonical(), slices.Clone(e.Executions)
		for i, x := range e.Executions {
			if step := observed[x.Key]; step != nil {
				e.Executions[i] = proto.CloneOf(concealed(x, step.Code))
				e.Executions[i].Key = step.Ports[0].Key
			}
		}
		if found[port.Key] == nil {
			p.releasedAliases = append(p.releasedAliases, catalog.SaveAlias(e), catalog.NoteLineage(port.Key, port.Released.Key, p.turn))
		}
		found[port.Key] = append(found[port.Key], e)
	}
}

// isReleased recognises an execution from the first release. Later ones begin with an observation of the kind Home.
func isReleased(x *pb.Execution) bool {
	return len(x.Observations) > 0 && observe.Kind(x.Observations[0].Kind) != observe.Home
}

// doubt says why an execution cannot be trusted although its observations hold, or returns "".
func (c *executionChecker) doubt(step int, x *pb.Execution) string {
	if !isReleased(x) {
		return ""
	}
	for _, o := range x.Observations {
		if name := filepath.Base(string(o.Name)); observe.Kind(o.Kind) == observe.Package && (name == "duckdb" || name == "polars") {
			return fmt.Sprintf("the version that saved it could not see all that %s reads", name)
		}
	}
	others := c.otherExecutions(step, x)
	writes := slices.ContainsFunc(others, func(other *pb.Execution) bool { return len(observe.Final(other.Files)) > 0 })
	if writes || len(others) > 0 && c.readBelowHasChanged(x) {
		return "the version that saved it kept no copy of its files, which another run may have replaced"
	}
	return ""
}

// otherExecutions returns the other saved executions of a step's operator, with any settings.
func (c *executionChecker) otherExecutions(step int, x *pb.Execution) (others []*pb.Execution) {
	for _, e := range c.all() {
		if e.Port == c.plan.Steps[step].Ports[0].Name && e.UsersCode && len(e.Executions) > 0 && ownExecution(e).Id != x.Id {
			others = append(others, ownExecution(e))
		}
	}
	return others
}

// ownExecution returns the last of a result's executions, which for a result of users' code is its own step's.
func ownExecution(e catalog.Entry) *pb.Execution { return e.Executions[len(e.Executions)-1] }

// readBelowHasChanged reports whether code below an execution read a file that is not the same now.
func (c *executionChecker) readBelowHasChanged(x *pb.Execution) bool {
	return slices.ContainsFunc(c.all(), func(e catalog.Entry) bool {
		if !e.UsersCode || !slices.ContainsFunc(e.Executions, func(above *pb.Execution) bool { return above.Id == x.Id }) {
			return false
		}
		read := slices.DeleteFunc(slices.Clone(ownExecution(e).Observations), func(o *pb.Observation) bool {
			return o.Unsettled || !observe.Kind(o.Kind).IsData()
		})
		return c.view.Changed(read) != ""
	})
}
