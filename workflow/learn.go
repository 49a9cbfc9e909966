package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how a workflow is compiled when only a run can tell some operator's columns. See plan.Learning.

// Learn compiles a plan's workflow again, for the same files, with just these operators' columns known. No rewrite removes a port of
// the pinned operators.
func Learn(ctx context.Context, p *plan.Plan, learned map[string]vec.Schema, pinned []string, o Options) (*plan.Plan, error) {
	o = o.repeating(p.Job)
	o.learned = learned
	o.pinned = pinned
	o.warnings = p.Warnings
	o.files = p.Found
	return Compile(ctx, p.Job.Document, o)
}

// restriction is the part of a workflow that a learning plan has.
type restriction struct {
	plan.Learning
	// stored names the operators whose rows another computation might not repeat, and that the rest of the workflow reads.
	stored []string
}

// restriction returns the part that must run for the columns that are not known, once all that can be has been bound.
func (c *compiler) restriction(operators []*declared) *restriction {
	r := &restriction{Learning: plan.Learning{Operators: c.unlearned}}
	above := c.until(operators, c.unlearned)
	for _, d := range operators {
		learns := slices.Contains(c.unlearned, d.name)
		if slices.Contains(above, d) && !learns {
			continue
		}
		later := plan.Later{Name: d.name, Outputs: d.definition.Outputs}
		for _, ref := range d.inputs {
			later.Inputs = append(later.Inputs, ref.from.name+"."+ref.from.definition.Outputs[ref.output])
			if last, bound := c.last[ref.from]; bound && !learns && slices.Contains(above, ref.from) && !c.plan.Steps[last].Repeats() {
				r.stored = append(r.stored, ref.from.name)
			}
		}
		r.Later = append(r.Later, later)
	}
	return r
}

// restrict returns the operators that a learning plan has.
func (c *compiler) restrict(operators []*declared, r *restriction) []*declared {
	c.plan.Learning = &r.Learning
	for _, d := range operators {
		d.common.View = d.common.View || slices.Contains(r.stored, d.name)
	}
	return c.until(operators, r.Operators)
}

// checkLearnable refuses a step that tells columns in a workflow with a loop, since no plan of that can read the results of another.
func (c *compiler) checkLearnable(d *declared) {
	if len(c.plan.Loops) > 0 {
		c.report(d, 0, errors.New("a workflow with a loop or a recursive CTE cannot have columns that only a run can tell; declare them, or list a PIVOT's values"))
	}
}

// learnedIngredient is what the steps after the one that tells an operator's columns add to their keys.
func learnedIngredient(columns vec.Schema) plan.Ingredient {
	var spelled []string
	for _, f := range columns {
		spelled = append(spelled, fmt.Sprintf("%s: %s", quoteOdd(f.Name), f.Type))
	}
	return plan.Ingredient{Kind: plan.KindSetting, Name: "columns", Value: "{" + strings.Join(spelled, ", ") + "}"}
}

func learns(step ops.Step) bool { return step.Learn != nil }

// addLearned and learnedIn take learned columns to another node, or to a later plan.
func addLearned(job *pb.Job, learned map[string]vec.Schema) {
	if len(learned) > 0 {
		job.Learned, _ = json.Marshal(learned) // cannot fail: manifests hold schemas in the same way
	}
}

func learnedIn(job *pb.Job) (learned map[string]vec.Schema) {
	_ = json.Unmarshal(job.Learned, &learned) // there may be none
	return learned
}
