package controller

import (
	"fmt"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/workflow"
)

// blueprint is one attempt's plan and schedule.
type blueprint struct {
	plan     *workflow.Plan
	schedule *region.Schedule
	// reasons and timings have an element for each step.
	reasons  []string
	timings  []time.Duration
	warnings []string
}

func (b *blueprint) port(p region.Port) workflow.Port { return b.plan.Steps[p.Step].Ports[p.Output] }

func (b *blueprint) warnf(format string, args ...any) {
	b.warnings = append(b.warnings, pb.Clean(fmt.Sprintf(format, args...)))
}

// tasks describes a region to its workers. Columns are pruned from its last step to its first, between stored ports.
func (b *blueprint) tasks(r region.Region) []*pb.StepTask {
	s := b.schedule
	tasks, wanted := make([]*pb.StepTask, len(r.Steps)), map[region.Port]vec.Columns{}
	want := func(port region.Port) vec.Columns {
		if wanted[port] == nil {
			wanted[port] = b.plan.Steps[port.Step].Outputs[port.Output].Schema.None()
		}
		return wanted[port]
	}
	for i, index := range slices.Backward(r.Steps) {
		step, task := b.plan.Steps[index], &pb.StepTask{Step: int32(index), Workers: int32(s.Workers[index])}
		var outputs []vec.Columns
		for _, port := range s.Plan.Ports(index) {
			store, stored := s.Stores[port]
			columns := want(port)
			if stored {
				columns = step.Outputs[port.Output].Schema.All()
			}
			outputs = append(outputs, columns)
			task.Outputs = append(task.Outputs, &pb.OutputTask{
				Columns: columns, Location: store.Location, Optional: optional(store),
				Whole: store.Purpose >= region.OnRequest, Sync: store.Purpose == region.ForUser,
			})
		}
		for input, used := range b.uses(step, outputs) {
			link := step.Links[input]
			if s.Status[link] == region.Pipelined {
				want(s.Plan.Links[link].From).Add(used)
			}
			task.Inputs = append(task.Inputs, &pb.InputTask{Partitioning: s.Partitioning[link], Location: s.Reads[link], Columns: used})
		}
		tasks[i] = task
	}
	return tasks
}

func optional(store region.Store) bool { return store.Purpose < region.ForRegion }

func (b *blueprint) uses(step *workflow.Step, wanted []vec.Columns) []vec.Columns {
	if step.Uses != nil {
		return step.Uses(wanted)
	}
	all := make([]vec.Columns, len(step.Links))
	for input, link := range step.Links {
		all[input] = b.plan.Table(link).Schema.All()
	}
	return all
}

// report returns what is known before anything runs.
func (b *blueprint) report() *pb.Report {
	s := b.schedule
	report := &pb.Report{Workflow: b.plan.Name, Warnings: slices.Clone(b.warnings)}
	for i, step := range b.plan.Steps {
		r := &pb.StepReport{
			Id: step.ID, Operator: step.Operator, Skipped: !s.Retained[i], Reason: pb.Clean(b.reasons[i]), Workers: int32(s.Workers[i]),
		}
		for _, port := range s.Plan.Ports(i) {
			p := b.port(port)
			r.Outputs = append(r.Outputs, &pb.PortReport{
				Port: p.Name, Alias: p.Alias, Key: p.Key, Required: s.Required[port], Saved: s.Saved(port), Rows: s.Usable[port].Rows,
			})
		}
		for _, target := range step.Targets {
			r.Writes = append(r.Writes, target.Name)
		}
		if r.Skipped {
			report.SavedNanos += int64(b.timings[i])
		}
		report.Steps = append(report.Steps, r)
	}
	for i, l := range s.Plan.Links {
		report.Links = append(report.Links, &pb.LinkReport{
			From: b.port(l.From).Name, To: b.plan.Steps[l.To].ID + "." + l.Input, Status: s.Status[i].String(),
		})
	}
	for _, ids := range s.Levels {
		level := &pb.Level{}
		for _, id := range ids {
			r := &pb.RegionReport{Id: int32(id), Skipped: s.Regions[id].Skipped}
			for _, step := range s.Regions[id].Steps {
				r.Steps = append(r.Steps, b.plan.Steps[step].ID)
			}
			level.Regions = append(level.Regions, r)
		}
		report.Levels = append(report.Levels, level)
	}
	return report
}
