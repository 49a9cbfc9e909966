package machine

import (
	"errors"
	"fmt"

	"github.com/reprise-flow/reprise/internal/observe"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// concludeExecution merges what each node saw of an observed step's code into one execution, once its workers have finished.
func (m *Machine) concludeExecution(index int, ref *pb.RegionRef) {
	a := m.current
	step := a.Plan.Steps[index]
	observations, disagreements := observe.Merge(a.steps[index].observed)
	for _, d := range disagreements {
		if a.mixed[index] {
			break // its code is meant to have changed, and nothing of it is reused
		}
		if !d.Local {
			m.warnf("%s cannot be reused: %s", step.Operator, d.Text)
			continue
		}
		m.failStep(step, errors.New(d.Text))
		return
	}
	if paths := observe.Overtaken(a.steps[index].observed); paths != nil && !a.mixed[index] {
		m.warnf("%s changed while %s ran, so its result may be out of date, and is not reused", paths[0], step.Operator)
	}
	files, unsettled := observe.MergeFiles(a.steps[index].observed)
	execution := &pb.Execution{
		Key: step.Ports[0].Key, Id: fmt.Sprintf("%s/%06d/%d", m.config.Run, ref.Attempt, index),
		Observations: append(observations, unsettled...), Files: files,
	}
	for _, account := range a.steps[index].observed {
		if account.Warning != "" {
			m.warnf("the files that %s wrote were not saved: %s", step.Operator, account.Warning)
		}
		if account.Pack != nil {
			p := a.port(region.Port{Step: index})
			p.parts = append(p.parts, account.Pack)
		}
		if len(account.Observations) > 0 {
			execution.Nodes = append(execution.Nodes, account.Node)
		}
	}
	if step.Remembers() && !a.mixed[index] {
		m.markCalls(index, ref, execution)
	}
	a.steps[index].execution = execution
}

// markCalls notes in a new execution where its outcomes are remembered. A step that had rows has taken over from its remembered calls
// all that they depend on. One that had none takes that from the execution which it continues.
func (m *Machine) markCalls(index int, ref *pb.RegionRef, x *pb.Execution) {
	a := m.current
	mark, hadRows := m.config.CallsMark(index, ref.Attempt)
	if earlier := a.Continued[index]; !hadRows && earlier != nil {
		x.Observations, x.Nodes, mark = earlier.Observations, earlier.Nodes, earlier.CallsMark
	}
	if mark != 0 {
		x.CallsKey, x.CallsMark = a.Plan.CallsKey(a.Plan.Steps[index]), mark
	}
}

// executionsOf returns the executions that a step's rows come from. They are known once all of them have finished.
func (a *attempt) executionsOf(step int) (all []*pb.Execution, known bool) {
	for _, observed := range a.Plan.Steps[step].ObservedSteps {
		execution := a.Reused[observed]
		if a.Schedule.Retained[observed] {
			execution = a.steps[observed].execution
		}
		if execution == nil {
			return nil, false
		}
		all = append(all, execution)
	}
	return all, true
}
