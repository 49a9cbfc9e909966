package blueprint

import (
	"maps"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/region"
)

// Slices is what a run does with the slices of a retained step.
type Slices struct {
	// Computed marks those that the step makes from its inputs or files.
	Computed []bool
	// Replays has, by output, the saved result that a port takes further slices from.
	Replays map[int]Replay
	// Lacking marks, by output, the ports that do not give all of their slices in this run.
	Lacking map[int]bool
	// Spared is about how long the step would take for the slices that it does not compute.
	Spared time.Duration
}

// Replay is a saved result of a port from a run with other files.
type Replay struct {
	Key, Location string
	// Numbers has, for each of its slices, that slice's number in this run, or Unused.
	Numbers []int32
	// Outdated says that it is of no more use once this run has saved the port.
	Outdated bool
}

// Unused is in Replay.Numbers for a slice that is not replayed.
const Unused = -1

// Reused counts the slices that the step does not compute. It is 0 for nil.
func (s *Slices) Reused() int {
	if s == nil {
		return 0
	}
	return len(s.Computed) - len(vec.Columns(s.Computed).Indexes())
}

// ReplayOf returns the port's Replay, which is zero if it has none.
func (b *Blueprint) ReplayOf(port region.Port) Replay {
	if s := b.Slices[port.Step]; s != nil {
		return s.Replays[port.Output]
	}
	return Replay{}
}

// SlicesRead marks the slices that a step takes from one of its inputs. It is nil if the step simply reads all rows.
func (b *Blueprint) SlicesRead(step, input int) []bool {
	s, planned := b.Slices[step], b.Plan.Steps[step]
	if s == nil || input >= planned.SlicedInputs() {
		return nil
	}
	first, end := planned.Sliced.InputSlices(input)
	if end == first+1 && s.Computed[first] {
		return nil
	}
	return slices.Clip(s.Computed[first:end])
}

// Replaying returns the ports that have a Replay, in the plan's order.
func (b *Blueprint) Replaying() (ports []region.Port) {
	for _, step := range slices.Sorted(maps.Keys(b.Slices)) {
		for _, output := range slices.Sorted(maps.Keys(b.Slices[step].Replays)) {
			ports = append(ports, region.Port{Step: step, Output: output})
		}
	}
	return ports
}
