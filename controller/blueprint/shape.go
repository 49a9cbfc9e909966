package blueprint

import (
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/region"
)

// Storage is what Shape needs to know of the warehouse and of earlier runs.
type Storage struct {
	// Warehouse is the warehouse's id.
	Warehouse string
	// Key returns the key that a port's result is saved under, or "" if it is not to be saved.
	Key func(region.Port) string
	// Home returns the folder of the results with a key.
	Home func(key string) string
	// Sizes holds the bytes of ports in earlier runs, by name.
	Sizes map[string]int64
}

// Shape describes a plan in the terms of the package region, which computes the skeleton and the schedule.
func Shape(compiled *plan.Plan, stored Storage) *region.Plan {
	shape := &region.Plan{Warehouse: stored.Warehouse, Loop: len(compiled.Loops) > 0}
	written := map[region.Port]bool{} // the ports that feed a writer of files
	awaited := map[region.Port]bool{} // those that a step reads to their end before it begins
	for _, l := range compiled.Links {
		from := region.Port{Step: l.From, Output: l.Output}
		to := compiled.Steps[l.To]
		written[from] = written[from] || len(to.Outputs) == 0
		awaited[from] = awaited[from] || to.Inputs[l.Input].First
		shape.Links = append(shape.Links, region.Link{From: from, To: l.To, Input: to.Inputs[l.Input].Port, Need: to.Inputs[l.Input].Need})
	}
	for i, step := range compiled.Steps {
		s := region.Step{ID: step.ID, Workers: step.Workers, MaxWorkers: step.MaxWorkers, Loop: step.Loop}
		for output, out := range step.Outputs {
			at := region.Port{Step: i, Output: output}
			port := step.Ports[output]
			o := region.Output{
				Blocking: out.Blocking || awaited[at], Viewed: step.View, Inner: port.Alias == "",
				Home: stored.Home(stored.Key(at)), Bytes: stored.Sizes[port.Name],
			}
			switch {
			case stored.Key(at) == "" || o.Inner: // no later run could use a copy
			case step.Save != nil && *step.Save:
				o.Copy = region.OnRequest
			case step.Save == nil && (out.Costly || written[at]):
				o.Copy = region.ByDefault
			}
			s.Outputs = append(s.Outputs, o)
		}
		shape.Steps = append(shape.Steps, s)
	}
	return shape
}
