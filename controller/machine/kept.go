package machine

import (
	"maps"
	"math"
	"slices"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/ops"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// This file holds how a region that starts again keeps the slices that its stored ports had finished.
//
// Where each worker of a port gets its rows from one worker of a source, it gets the slices in order. It then closes its file now
// and then, and reports a checkpoint: the slice that it has reached. The slices before the lowest checkpoint are finished, since even
// a lost node's files are in the warehouse. The next start replays those, as it would the slices of an earlier run.

// kept is the finished slices of a port, from a start that was lost.
type kept struct {
	location string
	// slices counts them, from the first. parts are the files, which may hold rows of later slices too.
	slices int
	parts  []*pb.Part
}

// askForCheckpoints marks the stored ports of an order that can report checkpoints.
func (a *attempt) askForCheckpoints(order *pb.StartRegion) {
	inOrder := map[int]*pb.StepTask{}
	for _, task := range order.Steps {
		index := int(task.Step)
		step := a.Plan.Steps[index]
		replays := slices.ContainsFunc(task.Outputs, func(out *pb.OutputTask) bool { return out.Replay != nil })
		// A step that checks rows may fail for earlier ones when it ends.
		if len(task.Slices) < 2 || slices.Contains(task.Slices, false) || replays || step.Checks || !step.Repeats() || step.Slicing == ops.Concatenating {
			continue
		}
		if len(step.Links) > 0 {
			above := inOrder[a.Plan.Links[step.Links[0]].From]
			if above == nil || task.Inputs[0].Partitioning != pb.Partitioning_PARTITIONING_ONE_TO_ONE || !slices.Equal(above.Places, task.Places) ||
				step.Slicing == ops.Condensing && len(step.Links) > 1 {
				continue
			}
		}
		inOrder[index] = task
		for _, out := range task.Outputs {
			out.Checkpoints = out.Location != ""
		}
	}
}

// checkpoint notes a file that a worker has closed, if any, and how far its files now reach.
func (p *portRun) checkpoint(e *pb.PortWritten) {
	if e.Part != nil {
		p.parts = append(p.parts, e.Part)
	}
	if e.SlicesFinished > 0 {
		if p.reached == nil {
			p.reached = map[int32]int{}
		}
		p.reached[e.Worker] = int(e.SlicesFinished)
	}
}

// keepSlices takes the finished slices of a lost region's incomplete ports out of what rewind discards.
func (m *Machine) keepSlices(id int) {
	a := m.current
	for _, step := range a.Schedule.Regions[id].Steps {
		for _, port := range a.Schedule.Plan.Ports(step) {
			p := a.port(port)
			if m.revision() > 0 || p.location != "" || len(p.parts) == 0 || len(p.faults) > 0 || len(p.reached) != a.steps[step].workers {
				continue
			}
			finished := slicesApart(p.parts, slices.Min(slices.Collect(maps.Values(p.reached))))
			if finished == 0 {
				continue
			}
			if earlier, ok := a.kept[port]; ok {
				m.emit(Discard{earlier.location})
			}
			a.kept[port] = kept{location: p.written, slices: finished, parts: p.parts}
			m.emit(KeepSlices{Plan: a.Plan, Port: port, Location: p.written, Parts: p.parts})
			p.written = ""
		}
	}
}

// slicesApart returns the most first slices, up to a count, whose rows share no batch with those of a later slice.
func slicesApart(parts []*pb.Part, count int) int {
	for before := -1; before != count; {
		before = count
		for _, part := range parts {
			for _, block := range slices.Backward(part.Blocks) {
				if int(block.FirstSlice) < count && count <= int(block.LastSlice) {
					count = int(block.FirstSlice)
				}
			}
		}
	}
	return count
}

// spareKept changes the order for a region so that its steps do not compute the slices that kept ones cover.
func (a *attempt) spareKept(order *pb.StartRegion) {
	if !slices.ContainsFunc(order.Steps, func(task *pb.StepTask) bool { return a.hasKept(int(task.Step)) }) {
		return
	}
	spared := a.sparedSlices(order)
	for _, task := range order.Steps {
		index := int(task.Step)
		count := spared[index]
		if count == 0 {
			continue
		}
		a.steps[index].spared = count
		task.Slices = append(make([]bool, count), task.Slices[count:]...)
		if len(task.Inputs) > 0 {
			task.Inputs[0].Slices = task.Slices
		}
		for output, out := range task.Outputs {
			port := region.Port{Step: index, Output: output}
			if k, ok := a.kept[port]; ok && out.Location != "" {
				k.replayInto(out, count, len(task.Slices))
			} else if out.Location != "" { // a copy that would lack slices
				task.Outputs[output] = &pb.OutputTask{Columns: out.Columns}
				a.port(port).written = ""
			}
		}
	}
}

func (a *attempt) hasKept(step int) bool {
	return slices.ContainsFunc(a.Schedule.Plan.Ports(step), func(port region.Port) bool { return a.kept[port].slices > 0 })
}

// replayInto has a port give the first of all of its slices from the kept ones.
func (k kept) replayInto(out *pb.OutputTask, first, all int) {
	out.Replay = &pb.Replay{Location: k.location, Numbers: slices.Repeat([]int32{blueprint.Unused}, all)}
	for slice := range first {
		out.Replay.Numbers[slice] = int32(slice)
	}
	for _, part := range k.parts {
		out.Carried += part.Size
	}
}

// sparedSlices returns, by step, how many of its first slices it need not compute.
func (a *attempt) sparedSlices(order *pb.StartRegion) map[int]int {
	spared := map[int]int{}
	for _, task := range order.Steps {
		if step := a.Plan.Steps[task.Step]; step.Slicing != ops.Concatenating && step.Repeats() && !step.Checks {
			spared[int(task.Step)] = len(task.Slices)
		}
	}
	for before := map[int]int(nil); !maps.Equal(before, spared); {
		before = maps.Clone(spared)
		for _, task := range slices.Backward(order.Steps) {
			index := int(task.Step)
			for output, out := range task.Outputs {
				spared[index] = a.sparedAt(region.Port{Step: index, Output: output}, out, spared)
			}
			// A step takes every batch whose slices are mixed, so it must compute all that the step above does.
			if step := a.Plan.Steps[index]; spared[index] > 0 && len(step.Links) > 0 && a.Schedule.Status[step.Links[0]] == region.Pipelined {
				if above := a.Plan.Links[step.Links[0]].From; a.Plan.SlicesOf(step.Links[0]).MayMix {
					spared[index] = min(spared[index], spared[above])
				}
			}
		}
	}
	return spared
}

// sparedAt lowers a step's count of spared slices to those that one of its ports can replay or need not give. A copy that is only
// stored in the hope of reuse, and has kept nothing, does not count.
func (a *attempt) sparedAt(port region.Port, out *pb.OutputTask, spared map[int]int) int {
	count := spared[port.Step]
	if k, ok := a.kept[port]; ok && out.Location != "" {
		return slicesApart(k.parts, min(count, k.slices))
	} else if out.Location != "" && out.Whole || out.Replay != nil {
		return 0
	}
	unread := math.MaxInt
	for link, l := range a.Schedule.Plan.Links {
		if l.From == port && a.Schedule.Status[link] == region.Pipelined {
			if a.Plan.Links[link].Input > 0 || a.Plan.SlicesOf(link) == nil {
				return 0
			}
			unread = min(unread, spared[l.To])
		}
	}
	return min(count, unread)
}
