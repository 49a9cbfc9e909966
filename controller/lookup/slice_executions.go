package lookup

import (
	"maps"
	"slices"

	"github.com/reprise-flow/reprise/controller/blueprint"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// This file holds when saved slices at or below users' code may stand beside new ones. A run never combines two executions of a step.
// But one whose calls are all remembered can be continued, since a new execution gives the same outcome for each of its rows.

// takeExecutions reports whether a result of a step comes from the executions that the run reuses or continues. If so, the run is
// bound to continue those. allPresent says that the run has all of the result's slices.
func (s *slicer) takeExecutions(step int, entry catalog.Entry, allPresent bool) bool {
	b := s.blueprint
	found, continued := blueprint.Executions{}, blueprint.Executions{}
	for _, observed := range s.plan.Steps[step].ObservedSteps {
		found[observed] = b.Reused[observed]
		if b.Schedule.Retained[observed] {
			found[observed] = b.Continued[observed]
			if found[observed] == nil {
				found[observed] = s.continuable(observed, entry, found, allPresent)
			}
			continued[observed] = found[observed]
		}
		if !slices.ContainsFunc(entry.Executions, func(x *pb.Execution) bool { return x.Id == found[observed].GetId() }) {
			return false
		}
	}
	maps.Copy(b.Continued, continued)
	return true
}

// continuable returns a result's execution of a retained step if the run may continue it, and else nil. Above has those of the
// steps above. Whether the remembered calls are still the same is known only once the step runs; see calldesk.
func (s *slicer) continuable(index int, entry catalog.Entry, above blueprint.Executions, allPresent bool) *pb.Execution {
	step := s.plan.Steps[index]
	// A changed file mostly repeats its earlier rows, and then equal rows must be counted.
	if s.continuesNone || !step.Remembers() || s.Forced(index) || !step.Calls.Shares && !allPresent {
		return nil
	}
	key := s.plan.CallsKey(step)
	own := slices.DeleteFunc(slices.Clone(entry.Executions), func(x *pb.Execution) bool { return x.CallsKey != key })
	// Nothing tells which slices a written file belongs to.
	if len(own) != 1 || len(own[0].Files) > 0 {
		return nil
	}
	if s.checker == nil {
		s.checker = s.newExecutionChecker(s.ctx, nil)
	}
	above[index] = concealed(own[0], step.Code)
	if s.checker.change(index, above) != "" {
		return nil
	}
	return above[index]
}

// dropUnusedExecutions frees the run from continuing executions of which it replays no slice after all.
func (s *slicer) dropUnusedExecutions() {
	replaying := s.blueprint.Replaying()
	used := map[int]bool{}
	for _, port := range replaying {
		for _, observed := range s.plan.Steps[port.Step].ObservedSteps {
			used[observed] = true
		}
	}
	maps.DeleteFunc(s.blueprint.Continued, func(step int, _ *pb.Execution) bool { return !used[step] })
}
