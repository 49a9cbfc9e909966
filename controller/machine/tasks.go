package machine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// start marks a region as running, and returns its order. Workers are allocated now, so that a node that has joined
// since the run was planned is used. Columns are pruned from the last step to the first, between stored ports. It also
// returns the locations that planning has not claimed, since the schedule does not have them.
func (a *attempt) start(r region.Region, ref *pb.RegionRef, placer *placer, config Config) (_ *pb.StartRegion, unclaimed []string) {
	s := a.Schedule
	state := &a.regions[r.ID]
	workers := cmp.Or(config.Workers, placer.defaultWorkers())
	allocation := s.Allocate(workers)
	order := &pb.StartRegion{Ref: ref, Steps: make([]*pb.StepTask, len(r.Steps))}
	wanted := map[region.Port]vec.Columns{}
	want := func(port region.Port) vec.Columns {
		if wanted[port] == nil {
			wanted[port] = a.Plan.Steps[port.Step].Outputs[port.Output].Schema.None()
		}
		return wanted[port]
	}
	for i, index := range slices.Backward(r.Steps) {
		step := a.Plan.Steps[index]
		task := &pb.StepTask{Step: int32(index), Waived: a.waived[index]}
		if sliced := a.Slices[index]; sliced != nil {
			task.Slices = sliced.Computed
		}
		var outputs []vec.Columns
		for _, port := range s.Plan.Ports(index) {
			out := a.output(port, want(port), state.starts)
			if out.Location != "" && out.Location != s.Stores[port].Location {
				unclaimed = append(unclaimed, out.Location)
			}
			if replay := a.ReplayOf(port); replay.Location != "" {
				out.Replay = &pb.Replay{Location: replay.Location, Numbers: replay.Numbers}
			}
			task.Outputs = append(task.Outputs, out)
			outputs = append(outputs, out.Columns)
		}
		inputs := a.Plan.UsedColumns(step, outputs)
		if nodes := len(placer.nodesFor(cmp.Or(step.Workers, workers))); step.OnEachNode && nodes > 1 {
			allocation.Workers[index] = nodes
			allocation.Partitioning[step.Links[0]] = pb.Partitioning_PARTITIONING_HASH
		}
		shuffled := a.shuffles(index, allocation.Workers[index], inputs, placer, config)
		task.Places = placer.place(step, allocation.Workers[index], shuffled)
		a.steps[index].workers = len(task.Places)
		a.steps[index].nodes = namesAt(placer.used, task.Places)
		a.steps[index].shuffled = shuffled
		for input, used := range inputs {
			link := step.Links[input]
			if shuffled {
				allocation.Partitioning[link] = pb.Partitioning_PARTITIONING_SHUFFLE
			}
			if s.Status[link] == region.Pipelined {
				want(s.Plan.Links[link].From).Add(used)
			}
			task.Inputs = append(task.Inputs, &pb.InputTask{
				Partitioning: allocation.Partitioning[link], Location: a.reads(link), Columns: used, Faults: a.faults(link), Slices: a.SlicesRead(index, input),
			})
		}
		a.carry(index, task)
		order.Steps[i] = task
	}

	a.spareKept(order)
	if len(placer.used) > 1 {
		a.askForCheckpoints(order)
	}
	order.Members = placer.used
	order.Iteration = a.iteration(a.loopOf(r.ID))
	a.running++
	state.state = running
	state.ref = ref
	state.tasks = order.Steps
	state.steeringState = steeringState{obeyed: map[string]int64{}, changing: map[string]bool{}}
	state.fragments = map[string]bool{}
	for _, member := range order.Members {
		state.fragments[member.Id] = true
	}
	return order, unclaimed
}

// output tells workers which columns of a port to give, and where to store it. Each restart and each round of a loop has a
// new location, so that workers of an earlier start cannot write to it. A port that is complete is not stored again.
func (a *attempt) output(port region.Port, read vec.Columns, starts int) *pb.OutputTask {
	store, stored := a.Schedule.Stores[port]
	p := a.port(port)
	if !stored || p.location != "" || a.storesOnly != nil && !a.storesOnly[port] {
		return &pb.OutputTask{Columns: read}
	}
	p.written = cmp.Or(a.moved[port], store.Location)
	if starts > 0 {
		p.written += fmt.Sprint(".r", starts)
	}
	return &pb.OutputTask{
		Columns: a.Plan.Steps[port.Step].Columns(port.Output), Location: p.written,
		Optional: a.Optional(port), Whole: store.Purpose >= region.OnRequest, Sync: store.Purpose == region.ForUser,
		Price: a.Copies[port].Price, Partial: a.Copies[port].Partial, Carried: a.Copies[port].Carried,
	}
}

// reads returns the location that a link is read from, or "".
func (a *attempt) reads(link int) string {
	if a.Schedule.Status[link] == region.Materialized {
		return a.port(a.Schedule.Plan.Links[link].From).location
	}
	return a.Schedule.Reads[link]
}

// faults returns those of the result that a link is read from.
func (a *attempt) faults(link int) []*pb.StoredFault {
	if a.Schedule.Status[link] != region.Materialized {
		return nil
	}
	return a.port(a.Schedule.Plan.Links[link].From).faults
}

// namesAt returns the sorted names of the members that have a worker.
func namesAt(members []*pb.Member, places []int32) []string {
	var names []string
	for _, place := range places {
		names = append(names, members[place].Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
