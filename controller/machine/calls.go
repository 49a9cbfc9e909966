package machine

import (
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// reportCalls tells what a step's calls to users' code have come to, and about how long the rest will take.
func (m *Machine) reportCalls(index int, r *pb.StepReport) {
	a, s := m.current, &m.current.steps[index]
	if a.Plan.Steps[index].Calls == nil || r.Skipped && m.calls[r.Id] == 0 {
		return
	}
	made := m.calls[r.Id]
	r.Calls, r.CallsRemembered, r.RowsSetAside = &made, s.remembered, s.setAside
	if left := a.rowsToCome(index) - s.called - s.remembered; r.State == pb.StepState_STEP_STATE_RUNNING && s.called > 0 && left > 0 {
		// Rows that have not come yet are taken to need a call as often as those so far.
		come := s.rowsIn
		for _, table := range a.Plan.Steps[index].Links[1:] {
			come -= a.port(a.Schedule.Plan.Links[table].From).stored
		}
		share := float64(come-s.remembered) / float64(max(come, 1))
		toCall := float64(come-s.called-s.remembered) + share*float64(max(left-(come-s.called-s.remembered), 0))
		r.LeftNanos = int64(max(toCall, 0) / float64(s.called) * float64(s.calling))
	}
}

// rowsToCome returns how many rows a step's first input has in all: exactly once that is known, and else by an estimate.
func (a *attempt) rowsToCome(index int) int64 {
	link := a.Plan.Links[a.Plan.Steps[index].Links[0]]
	from := a.port(region.Port{Step: link.From, Output: link.Output})
	switch {
	case from.location != "":
		return from.stored
	case a.finished(link.From):
		return from.rows
	}
	return max(from.rows, int64(a.estimated(link.From)))
}
