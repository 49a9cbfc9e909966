package controller

import (
	"slices"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// report returns the run as it stands, but for the elapsed time.
func (m *machine) report() *pb.Report {
	r := &pb.Report{}
	if m.current != nil {
		if r = m.current.report(); m.state != pb.RunState_RUN_STATE_RUNNING {
			m.current.reportReads(r)
		}
		for i, step := range r.Steps {
			if m.reportStep(i, step); step.Skipped && m.ranBefore[i] {
				step.State, step.Reason = pb.StepState_STEP_STATE_DONE, "it had finished when the run planned again"
				r.SavedNanos -= int64(m.current.timings[i])
			}
		}
	}
	r.Run, r.State, r.WorkersStarted, r.Warnings = m.run, m.state, m.workersStarted, slices.Clone(m.warnings)
	r.Queued, r.Restarts = !m.admitted && m.state == pb.RunState_RUN_STATE_RUNNING, m.restarts
	r.Paused, r.Updates = m.paused && m.state == pb.RunState_RUN_STATE_RUNNING, slices.Clip(m.updates)
	if r.Log = slices.Clip(m.log.lines); m.self.Address != "" {
		r.Controller = m.self
	}
	if m.state == pb.RunState_RUN_STATE_FAILED {
		r.Failure = m.failure
	}
	return r
}

func (m *machine) reportStep(index int, r *pb.StepReport) {
	a := m.current
	state := a.regions[a.schedule.RegionOf[index]].state
	for output, out := range r.Outputs {
		port := region.Port{Step: index, Output: output}
		p := a.port(port)
		if a.mixed[index] {
			out.Key = ""
		}
		if out.Rows, out.Bytes, out.Location = p.rows, p.bytes, p.location; p.location != "" {
			out.Rows = p.stored
		}
		if state == ended && p.location == "" || a.mixed[index] && !out.Required {
			out.StoredBecause, out.Measured = "", false
		}
		out.Verified = p.verdict != nil && *p.verdict == verdict{}
		if _, stored := a.schedule.Stores[port]; !stored {
			out.Location = a.schedule.Usable[port].Location
		}
	}
	if r.Skipped {
		return
	}
	s := &a.steps[index]
	r.BusyNanos, r.HeldNanos, r.Mixed = int64(s.spent().busy), int64(s.spent().held), a.mixed[index]
	if r.Iteration = a.iteration(a.plan.Steps[index].Loop); state == waiting {
		return
	}
	r.Workers, r.Nodes, r.RowsIn, r.BytesIn, r.SpilledBytes = int32(s.workers), s.nodes, s.rowsIn, s.bytesIn, s.spilled
	switch {
	case m.failure.GetStep() == r.Id:
		r.State = pb.StepState_STEP_STATE_FAILED
	case a.finished(index):
		r.State = pb.StepState_STEP_STATE_DONE
	case state == running:
		r.State = pb.StepState_STEP_STATE_RUNNING
	default:
		r.State = pb.StepState_STEP_STATE_STOPPED
	}
}
