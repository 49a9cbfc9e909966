package blueprint

import (
	"cmp"
	"slices"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// Report returns the part of a run's report that is known before anything runs.
func (b *Blueprint) Report() *pb.Report {
	s := b.Schedule
	report := &pb.Report{Workflow: b.Plan.Name, Warnings: slices.Clone(b.Warnings), Digest: b.Plan.Digest()}
	isQuery := map[string]bool{}
	for _, name := range b.Plan.Queries {
		isQuery[name] = true
	}
	if len(isQuery) > 0 {
		report.Queries = b.Plan.Queries
		report.Set = b.Plan.Set
		report.Until = b.Plan.Job.GetUntil()
	}
	for i, step := range b.Plan.Steps {
		r := &pb.StepReport{
			Id: step.ID, Operator: step.Operator, Owner: step.Owner, Skipped: !s.Retained[i], Reason: pb.Clean(b.Reasons[i]), Workers: int32(s.Workers[i]),
		}
		if isQuery[step.Owner] {
			r.Type = step.Type
		}
		r.MayBeSpared = s.Retained[i] && b.CutOff.Sparable[i]
		r.Spared = b.CutOff.Spared[i]
		for _, port := range s.Plan.Ports(i) {
			p := b.PlanPort(port)
			r.Outputs = append(r.Outputs, &pb.PortReport{
				Port: p.Name, Alias: p.Alias, Key: p.Key, Required: s.Required[port], Saved: s.Saved(port), Rows: s.Usable[port].Rows,
				StoredBecause: pb.Clean(b.whyStored(port)), Measured: b.Copies[port].Price > 0, Part: p.Part, SameRows: b.CutOff.Same[port],
			})
		}
		if sliced := b.Slices[i]; sliced != nil && len(sliced.Computed) > 1 {
			r.Slices = int32(len(sliced.Computed))
			r.SlicesReused = int32(sliced.Reused())
			report.SavedNanos += int64(sliced.Spared)
		}
		r.MakesCalls = step.Calls != nil && !r.Skipped
		for _, target := range step.Targets {
			r.Writes = append(r.Writes, target.Name)
		}
		if step.Table != nil {
			r.Writes = append(r.Writes, step.Table.Name)
		}
		if r.Skipped {
			report.SavedNanos += int64(b.TimeSaved(i))
		}
		report.Steps = append(report.Steps, r)
	}
	for i, l := range s.Plan.Links {
		report.Links = append(report.Links, &pb.LinkReport{
			From: b.PlanPort(l.From).Name, To: b.Plan.Steps[l.To].ID + "." + l.Input, Status: s.Status[i].String(),
		})
	}
	report.WrittenLinks = b.writtenLinks()
	for _, ids := range s.Levels {
		level := &pb.Level{}
		for _, id := range ids {
			r := &pb.RegionReport{Id: int32(id), Skipped: s.Regions[id].Skipped}
			for _, step := range s.Regions[id].Steps {
				r.Steps = append(r.Steps, b.Plan.Steps[step].ID)
			}
			level.Regions = append(level.Regions, r)
		}
		report.Levels = append(report.Levels, level)
	}
	return report
}

// writtenLinks returns the links between operators as the workflow states them, or nil if the steps have just those.
func (b *Blueprint) writtenLinks() (links []*pb.LinkReport) {
	if len(b.Plan.Logical.Moves) == 0 {
		return nil
	}
	runs := map[string]bool{}
	for i, step := range b.Plan.Steps {
		runs[step.Operator] = runs[step.Operator] || b.Schedule.Retained[i]
	}
	read := map[string]bool{}
	for i, l := range b.Schedule.Plan.Links {
		alias := b.PlanPort(l.From).Alias
		read[alias] = read[alias] || b.Schedule.Status[i] == region.CacheRead
	}
	written := b.Plan.Written
	for i, l := range written.Links {
		from, to := written.Origin(i).Alias, written.Steps[l.To]
		status := region.Skipped
		if runs[to.Operator] && read[from] {
			status = region.CacheRead
		} else if runs[to.Operator] && runs[written.Steps[l.From].Operator] {
			status = region.Pipelined
		}
		if from != "" {
			links = append(links, &pb.LinkReport{From: from, To: to.ID + "." + to.Inputs[l.Input].Port, Status: status.String()})
		}
	}
	return links
}

// whyStored returns why a run stores a port, or "".
func (b *Blueprint) whyStored(port region.Port) string {
	switch b.Schedule.Stores[port].Purpose {
	case region.ForUser:
		return "it is a required output"
	case region.ForRegion:
		return "a later region reads it"
	case region.OnRequest:
		return "that was asked for"
	case region.ByDefault:
		return cmp.Or(b.Copies[port].Why, "it is costly to make, or is written to a file")
	}
	return b.Copies[port].Why
}
