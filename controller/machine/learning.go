package machine

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/controller/blueprint"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// This file holds how a run goes on from a learning plan to the next, whose steps are others. See plan.Learning.

// planOn asks for the next plan, once a learning one has been carried out.
func (m *Machine) planOn() {
	a := m.current
	learned := &Learned{Blueprint: a.Blueprint, Steps: a.outcomes()}
	reports := m.Report().Steps
	for i, step := range a.Plan.Steps {
		if a.Schedule.Retained[i] {
			m.ranEarlier[step.ID] = reports[i]
		}
		for _, port := range a.Schedule.Plan.Ports(i) {
			if !a.Schedule.Required[port] {
				continue
			}
			learned.Results = append(learned.Results, a.handover(port))
			if p := a.port(port); !p.listed {
				m.unlisted = append(m.unlisted, p.location)
			}
		}
	}
	m.emit(MakePlan{Learned: learned})
	m.planning = true
	m.plans-- // maxPlans is for damage
}

func (a *attempt) handover(port region.Port) blueprint.Handover {
	step, p := a.Plan.Steps[port.Step], a.port(port)
	h := blueprint.Handover{
		Operator: step.Operator, Port: a.PlanPort(port).Name, Recipe: a.PlanPort(port).Recipe.Key(),
		Location: p.location, Rows: p.stored, Executions: map[string]*pb.Execution{},
	}
	executions, _ := a.executionsOf(port.Step) // all are known, since the port has been committed
	for i, x := range executions {
		h.Executions[a.Plan.Steps[step.ObservedSteps[i]].ID] = x
	}
	return h
}

// discardHandovers removes the results that only served to go from one plan to the next, as with --no-cache.
func (m *Machine) discardHandovers() {
	for port, required := range m.current.Schedule.Required {
		m.unlisted = slices.DeleteFunc(m.unlisted, func(location string) bool { return required && location == m.current.port(port).location })
	}
	m.discard(m.unlisted)
}

// reportEarlier shows a step that is skipped for a result of this run's earlier plan as it ran there, and reports whether it is one.
func (m *Machine) reportEarlier(index int, report *pb.Report) bool {
	r, ran := report.Steps[index], m.ranEarlier[report.Steps[index].Id]
	if ran == nil || !r.Skipped || len(ran.Outputs) != len(r.Outputs) {
		return false
	}
	shown := proto.CloneOf(ran)
	for i, out := range shown.Outputs {
		out.Alias, out.Required = r.Outputs[i].Alias, r.Outputs[i].Required
	}
	report.Steps[index] = shown
	report.SavedNanos -= int64(m.current.TimeSaved(index))
	return true
}
