package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/reprise-flow/reprise/internal/ops"
)

// rebuilt is the name of the ingredient that describes a step which its operator's settings do not.
const rebuilt = "rebuilt"

// movedPart is the ingredient of a port whose node has a Part.
var movedPart = Ingredient{Kind: KindRewrite, Value: "part"}

// Lower returns the plan that carries out a logical plan, which was rewritten from that of a plan as written.
//
// A port that gives the rows that the workflow states keeps its key, however they are made. One that gives only some of
// them, or gives them in no order, gets a key of its own, and so does a port between the steps of a rewritten operator.
func Lower(written *Plan, logical Logical) (*Plan, error) {
	p := *written
	p.Steps = nil
	p.Links = nil
	p.Logical = logical
	p.Written = written
	l := &lowering{Plan: &p, counts: map[string]int{}}
	for _, n := range logical.Nodes {
		if err := l.lower(n); err != nil {
			return nil, fmt.Errorf("%s: %w", n.last().Where, err)
		}
	}
	p.project(nil)
	return &p, nil
}

type lowering struct {
	*Plan
	// last has the last step of each node that has been lowered.
	last []int
	// leftOut has the hints by which each of them gives less than the workflow states, be they its own or those of a node above.
	leftOut []ops.Hints
	// counts tells how often a step's id, or the key of a step that only stores, has come up.
	counts map[string]int
	// sliced counts the first steps whose slices have been worked out.
	sliced int
}

func (l *lowering) lower(n Node) error {
	var inputs []Output
	var tables []ops.Table
	for _, in := range n.Inputs {
		inputs = append(inputs, Output{l.last[in.Node], in.Output})
		tables = append(tables, l.Steps[l.last[in.Node]].Outputs[in.Output].Table)
	}
	leftOut := n.Hints
	if n.RowWise {
		leftOut = l.leftOut[n.Inputs[0].Node]
		leftOut.KeepRanks = 0 // the node is a filter that would have dropped those rows
	}
	l.leftOut = append(l.leftOut, leftOut)
	part := partOf(leftOut)
	n.Hints.InSlices = n.Hints.KeepFirst > 0 && l.hasSeveralSlices(inputs[0].Step)
	if part == "" && n.Hints == (ops.Hints{}) && n.Recipe == nil && n.Part == "" {
		l.appendAsWritten(n, inputs)
	} else if steps, _, err := n.bind(tables, func(string) {}); err == nil {
		l.appendRewritten(n, inputs, steps, part)
	} else {
		return err
	}
	l.last = append(l.last, len(l.Steps)-1)
	return nil
}

// hasSeveralSlices reports whether a later run may find some of the slices of a step's ports unchanged.
func (l *lowering) hasSeveralSlices(index int) bool {
	for ; l.sliced <= index; l.sliced++ {
		l.Steps[l.sliced].Sliced = l.slicesBy(l.Steps[l.sliced])
	}
	return l.Steps[index].Sliced != nil && l.Steps[index].Sliced.WorthListing()
}

// partOf returns the Port.Part that some hints lead to.
func partOf(hints ops.Hints) string {
	var part string
	switch {
	case hints.KeepFirst > 0:
		part = fmt.Sprintf("its first %s rows", humanize.Comma(hints.KeepFirst))
	case hints.KeepRanks > 0:
		part = fmt.Sprintf("the top %d of each partition", hints.KeepRanks)
	}
	switch {
	case !hints.SkipOrder:
		return part
	case part == "":
		return "unordered rows"
	}
	return part + ", unordered"
}

// stepOf returns a copy of one of a node's written steps, for the node that is being lowered.
func (l *lowering) stepOf(n Node, written *Step) *Step {
	step := *written
	step.Node = len(l.last)
	step.Hints = n.Hints
	step.Projected = n.Projected
	return &step
}

func (l *lowering) appendAsWritten(n Node, inputs []Output) {
	for _, written := range n.Written {
		step := l.stepOf(n, written)
		step.Ports = slices.Clone(step.Ports)
		l.Append(step, inputs)
		if n.Inner {
			l.name(step, n)
			step.Ports = nil
			step.takePorts(n, "")
		}
	}
}

// keyByInput gives the port of a step that only stores a key without its operator's settings, so that it outlasts an edit of those.
func (l *lowering) keyByInput(step *Step) {
	recipe := l.recipeOver(step.Settings.only(KindVersion), l.originsOf(step))
	recipe = append(recipe, Ingredient{Kind: KindRewrite, Name: rebuilt, Value: "stored"})
	// Two such steps on one input may store different columns, and must not replace each other's result.
	if twin := l.count(recipe.Key()); twin > 1 {
		recipe = append(recipe, Ingredient{Kind: KindTwin, Value: strconv.Itoa(twin)})
	}
	step.SetPorts(recipe, true)
}

// name gives one of a node's steps an id that no other has.
func (l *lowering) name(step *Step, n Node) {
	step.ID = StepID(step.Operator, cmp.Or(n.Phase, step.Phase))
	if same := l.count(step.ID); same > 1 {
		step.ID += "_" + strconv.Itoa(same)
	}
}

func (l *lowering) count(name string) int {
	l.counts[name]++
	return l.counts[name]
}

func (l *lowering) appendRewritten(n Node, inputs []Output, steps []ops.Step, part string) {
	for i, bound := range steps {
		step := l.stepOf(n, n.last())
		step.Step = bound
		l.name(step, n)
		step.Ports = nil
		if n.Part != "" && n.Recipe != nil {
			step.Settings = n.Recipe
		}
		if step.Volatile != step.Operator {
			step.Volatile, step.Because = "", "" // Append takes them from the inputs that this step reads
		}
		l.Append(step, inputs)
		switch {
		case step.OnlyStores && n.Hints.TableByInput:
			l.keyByInput(step)
			if written := n.Written[i]; n.Recipe == nil && n.Part == "" && !n.Hints.Mirror {
				step.Ports[0].Whole = &written.Ports[0]
			}
		case i < len(steps)-1:
			inner := Ingredient{Kind: KindRewrite, Value: "inner"}
			if n.Hints.InSlices {
				inner.Value += ", " + partOf(n.Hints)
			}
			step.SetPorts(append(l.RecipeOf(step), inner), true)
		case n.Part != "":
			// The inputs are in the node's order, whichever is a join's table.
			recipe := append(l.recipeOver(step.Settings, inputs), movedPart)
			gives := n.Part
			if own := partOf(n.Hints); own != "" {
				recipe = append(recipe, Ingredient{Kind: KindRewrite, Value: own})
				gives += ", and of those " + own
			}
			step.SetPorts(recipe, n.Inner)
			step.Ports[0].Part = gives
		default:
			step.takePorts(n, part)
		}
	}
}

// takePorts gives a node's last step the operator's written ports or, if hints leave only a part of their rows, ports that those serve.
func (s *Step) takePorts(n Node, part string) {
	for output, written := range n.last().Ports {
		if part == "" {
			s.addPort(s.Outputs[output].Port, written.Recipe, n.Inner)
			s.Ports[output].Released = written.Released
			continue
		}
		s.addPort(s.Outputs[output].Port, append(slices.Clip(written.Recipe), Ingredient{Kind: KindRewrite, Value: part}), n.Inner)
		s.Ports[output].Part = part
		s.Ports[output].Whole = &written
	}
}

// Unmade returns the keys of the operators' ports that rewrites have left out of the plan, each with its operator.
func (p *Plan) Unmade() map[string]string {
	unmade := map[string]string{}
	if len(p.Logical.Moves) == 0 {
		return unmade
	}
	for _, n := range p.Written.Logical.Nodes {
		unmade[n.Key()] = n.Name
		if ports := n.last().Ports; len(ports) > 0 && ports[0].Released != nil {
			unmade[ports[0].Released.Key] = n.Name
		}
	}
	delete(unmade, "")
	for _, step := range p.Steps {
		for _, port := range step.Ports {
			for _, key := range port.Keys() {
				delete(unmade, key)
			}
		}
	}
	return unmade
}
