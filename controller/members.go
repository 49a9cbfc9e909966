package controller

import (
	"context"
	"errors"
	"fmt"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// checkMembers refuses a plan with an operator type that some node lacks, or has in another version.
func (p *planner) checkMembers(ctx context.Context, plan *workflow.Plan) error {
	var problems []error
	for _, m := range p.Cluster.Members() {
		if m.Operators == p.Cluster.Self().Operators {
			continue
		}
		theirs, err := p.Cluster.Operators(ctx, m)
		if err != nil {
			continue // it is about to be given up
		}
		told := map[string]bool{}
		for _, step := range plan.Steps {
			ours, _ := step.Definition.Identity() // the plan's keys hold it
			switch kind := step.Definition.Type; {
			case theirs[kind] == ours || told[kind]:
			case theirs[kind] == "":
				problems = append(problems, fmt.Errorf("%s: node %s lacks the operator type %s; start it from a program that has it", step.Where, m.Name, kind))
			default:
				problems = append(problems, fmt.Errorf("%s: node %s has another version or build of the operator type %s; start all nodes from one program", step.Where, m.Name, kind))
			}
			told[step.Definition.Type] = true
		}
	}
	if problems != nil {
		return pb.Invalidf("%v", errors.Join(problems...))
	}
	return nil
}
