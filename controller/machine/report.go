package machine

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// Report returns the run as it stands, but for its version and times, which the caller adds. The machine never changes a
// report that it has returned.
func (m *Machine) Report() *pb.Report {
	if m.checks != nil {
		return m.reportChecking()
	}
	r := &pb.Report{}
	if m.current != nil {
		r = m.current.Report()
		if m.finished() {
			m.current.reportReads(r)
		}
		for i, step := range r.Steps {
			m.reportStep(i, step)
			m.reportCalls(i, step)
			if !m.reportEarlier(i, r) && step.Skipped && m.ranBefore[step.Id] {
				step.State = pb.StepState_STEP_STATE_DONE
				step.Reason = "it had finished when the run planned again"
				r.SavedNanos -= int64(m.current.TimeSaved(i))
			}
		}
		m.current.reportThinning(r.Steps)
		m.current.ReportLater(r)
	}
	r.Run = m.config.Run
	r.State = m.state
	r.Queued = !m.admitted && !m.finished()
	r.Paused = m.paused && !m.finished()
	r.WorkersStarted = m.workersStarted
	r.Restarts = m.restarts
	r.Warnings = slices.Clone(m.warnings)
	r.Updates = slices.Clip(m.updates)
	r.Log = slices.Clip(m.log.lines)
	if m.config.Self.Address != "" {
		r.Controller = m.config.Self
	}
	if m.state == pb.RunState_RUN_STATE_FAILED {
		r.Failure = m.failure
	}
	return r
}

func (m *Machine) reportStep(index int, r *pb.StepReport) {
	a := m.current
	state := a.regions[a.Schedule.RegionOf[index]].state
	for output, out := range r.Outputs {
		port := region.Port{Step: index, Output: output}
		p := a.port(port)
		if a.mixed[index] {
			out.Key = ""
		}
		out.Rows, out.Bytes = p.rows, p.bytes
		out.Location = p.location
		if p.location != "" {
			out.Rows = p.stored
		}
		if state == ended && p.location == "" || a.mixed[index] && !out.Required {
			out.StoredBecause = ""
			out.Measured = false
		}
		out.Verified = p.verdict != nil && *p.verdict == Verdict{}
		if _, stored := a.Schedule.Stores[port]; !stored {
			out.Location = a.Schedule.Usable[port].Location
		}
	}
	if r.Skipped {
		return
	}
	r.MayBeSpared = r.MayBeSpared && a.isWaiting(index) && !m.finished()
	s := &a.steps[index]
	r.BusyNanos = int64(s.spent().busy)
	r.HeldNanos = int64(s.spent().held)
	r.Mixed = a.mixed[index]
	r.Iteration = a.iteration(a.Plan.Steps[index].Loop)
	if state == waiting && m.broken[index] == nil {
		return
	}
	r.Workers = int32(s.workers)
	r.Nodes = s.nodes
	r.Shuffled = s.shuffled
	r.RowsIn, r.BytesIn = s.rowsIn, s.bytesIn
	r.SpilledBytes = s.spilled
	r.Untouched = s.untouched
	if s.spared > 0 && r.Slices > 0 {
		r.SlicesReused = r.Slices - int32(len(vec.Columns(a.Slices[index].Computed[s.spared:]).Indexes()))
		r.Reason += fmt.Sprintf("; its first %d slices were finished before its region started again", s.spared)
	}
	switch {
	case m.failure.GetStep() == r.Id, m.broken[index] != nil:
		r.State = pb.StepState_STEP_STATE_FAILED
	case a.finished(index):
		r.State = pb.StepState_STEP_STATE_DONE
	case state == running:
		r.State = pb.StepState_STEP_STATE_RUNNING
	default:
		r.State = pb.StepState_STEP_STATE_STOPPED
	}
}

// reportThinning marks the ports that have given fewer rows than they stand for, since a source skipped some. Workers tell
// of those that runtime filters drop. Those that statistics rule out show only in the source's count.
func (a *attempt) reportThinning(reports []*pb.StepReport) {
	if a.Plan.Written == nil { // its steps have no nodes
		return
	}
	thinned := make([]bool, len(reports))
	for i, step := range a.Plan.Steps {
		s, n := &a.steps[i], a.Plan.Logical.Nodes[step.Node]
		if reports[i].Skipped || len(s.ports) != 1 || a.Slices[i].Reused()+s.spared > 0 || !a.finished(i) || a.port(region.Port{Step: i}).location != "" {
			continue
		}
		out := reports[i].Outputs[0]
		if n.Rereadable && n.Estimate != nil && out.Rows < int64(n.Estimate(nil)) {
			out.SourceRows = int64(n.Estimate(nil))
		}
		thinned[i] = s.thinned || out.SourceRows > 0 && !s.cutShort || n.KeepsRows && thinned[a.Plan.Links[step.Links[0]].From]
		out.Thinned = thinned[i]
	}
}

// reportReads adds up to a thousand of the paths that the run's code, or the executions that it reused, read or looked for.
// `reprise watch` runs the workflow again when one of them changes.
func (a *attempt) reportReads(r *pb.Report) {
	const most = 1000
	var modules [][]byte
	add := func(dir string, observations []*pb.Observation) {
		for _, o := range observations {
			path := string(o.Name)
			if dir != "" && dir != string(a.Plan.Job.GetDocument().GetDir()) && !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			if kind := observe.Kind(o.Kind); kind.IsData() {
				r.Observed = append(r.Observed, []byte(path))
			} else if kind == observe.Module && filepath.IsLocal(string(o.Name)) {
				modules = append(modules, []byte(path+".py"), []byte(filepath.Join(path, "__init__.py")))
			}
		}
	}
	failed, _ := observe.Merge(a.beforeFailing)
	for _, dir := range a.Plan.CodeFolders() { // It is not recorded whose those are.
		add(dir, failed)
	}
	r.Overtaken = observe.Overtaken(a.beforeFailing) != nil
	for step := range a.steps {
		add(a.Plan.Steps[step].Dir, cmp.Or(a.steps[step].execution, a.Reused[step]).GetObservations())
		r.Overtaken = r.Overtaken || observe.Overtaken(a.steps[step].observed) != nil
	}
	r.Observed = append(r.Observed, modules...)
	r.Observed = r.Observed[:min(len(r.Observed), most)]
}
