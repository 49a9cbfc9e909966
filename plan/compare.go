package plan

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
)

// Difference is the steps whose settings differ between two plans, and that in words.
type Difference struct {
	Steps []int
	Words []string
}

// Compare returns how a plan from workflow.Revise differs. It is an error if no run could change from the one to the other.
func (p *Plan) Compare(next *Plan) (Difference, error) {
	if p.Learning != nil {
		return Difference{}, fmt.Errorf("the run is not all planned until the columns of %s are known", p.Learning.Operators[0])
	}
	if p.Written == nil || next.Written == nil {
		return p.compareWritten(next)
	}
	written, err := p.Written.compareWritten(next.Written)
	if err != nil {
		return Difference{}, err
	}
	if p.sameGraph(next) != nil {
		return Difference{}, errors.New("the change would have the workflow computed in another way, and that is settled when a run is planned")
	}
	d := Difference{Words: written.Words}
	var moved, working []string
	for i, old := range p.Steps {
		now := next.Steps[i]
		if old.Hints != now.Hints {
			return d, fmt.Errorf("the change would have %s computed in another way, and that is settled when a run is planned", old.Operator)
		}
		n, revised := p.Logical.Nodes[old.Node], next.Logical.Nodes[now.Node]
		sameWork := n.Recipe.Canonical() == revised.Recipe.Canonical()
		if sameWork && old.stated().Canonical() == now.stated().Canonical() {
			continue
		}
		d.Steps = append(d.Steps, i)
		if n.Recipe == nil || !sameWork {
			working = append(working, old.ID)
		}
		if !sameWork && (n.Inner || n.Pairing != nil) {
			moved = append(moved, old.ID)
		}
		// A row could meet a condition that has moved, and another step, at different times and in different regions.
		if moved != nil && (len(working) > 1 || n.Pairing != nil) {
			return d, fmt.Errorf("a condition that the change alters is tested early, in %s; to keep a filter in its place, set `save: true` on its input", moved[0])
		}
	}
	return d, nil
}

func (p *Plan) compareWritten(next *Plan) (d Difference, err error) {
	if err := p.sameGraph(next); err != nil {
		return d, err
	}
	for i, old := range p.Steps {
		now := next.Steps[i]
		if old.Dir != now.Dir && (old.Observed || old.Writes()) {
			return d, fmt.Errorf("the file is in another folder than the run's, so the paths of %s would mean other files", old.Operator)
		}
		if setting := changedCommon(old, now); setting != "" {
			return d, fmt.Errorf("`%s` of %s changed, and that is settled when a run is planned", setting, old.Operator)
		}
		if old.stated().Canonical() == now.stated().Canonical() {
			continue
		}
		words := now.stated().Changes(old.stated(), old.Operator)
		if len(words) == 0 {
			words = []string{"the settings of " + old.Operator + " changed"}
		}
		if why := objection(old, now); why != "" {
			return d, fmt.Errorf("%s, and %s", words[0], why)
		}
		d.Steps = append(d.Steps, i)
		d.Words = append(d.Words, words...)
	}
	return d, nil
}

// changedCommon names a setting that every operator has, and that differs between two steps, or returns "".
func changedCommon(old, now *Step) string {
	switch {
	case old.View != now.View:
		return "view"
	case !reflect.DeepEqual(old.Save, now.Save):
		return "save"
	case old.MarkedVolatile != now.MarkedVolatile:
		return "volatile"
	case old.Workers != now.Workers:
		return "workers"
	}
	return ""
}

func (p *Plan) sameGraph(next *Plan) error {
	if p.Name != next.Name {
		return fmt.Errorf("the run is of the workflow %s, and the file holds %s", p.Name, next.Name)
	}
	for _, side := range []struct {
		has, lacks *Plan
		what       string
	}{{next, p, "is new"}, {p, next, "is gone"}} {
		names := map[string]bool{}
		for _, step := range side.lacks.Steps {
			names[step.Operator] = true
		}
		if i := slices.IndexFunc(side.has.Steps, func(s *Step) bool { return !names[s.Operator] }); i >= 0 {
			return fmt.Errorf("the graph changed: %s %s", side.has.Steps[i].Operator, side.what)
		}
	}
	for i, old := range p.Steps {
		if i == len(next.Steps) || old.ID != next.Steps[i].ID || old.Type != next.Steps[i].Type ||
			!slices.EqualFunc(old.Links, next.Steps[i].Links, func(a, b int) bool { return p.Links[a] == next.Links[b] }) {
			return fmt.Errorf("the graph changed at %s: its type or its inputs are others", old.Operator)
		}
	}
	return nil
}

// objection returns why a step cannot take another's settings while it runs, or "".
func objection(old, now *Step) string {
	switch {
	case len(old.Inputs) == 0:
		return "a source cannot change during a run"
	case old.Calls != nil && (old.Calls.Salted || now.Calls != nil && now.Calls.Salted):
		return "an operator with `inputs` cannot change during a run"
	case old.Update == ops.Fixed || now.Update != old.Update:
		return "only filter, derive, select, split, throttle, assert, and python in row or batch mode can change during a run"
	case !sameOutputs(old.Step, now.Step):
		return "its output must keep its columns and their types: " + contrastColumns(old.Outputs[0].Table, now.Outputs[0].Table)
	}
	return ""
}

func contrastColumns(old, now ops.Table) string {
	spell := func(t ops.Table, i int) (text string) {
		if i < len(t.Schema) {
			text = fmt.Sprintf("%q (%s)", t.Schema[i].Name, t.Schema[i].Type)
		}
		return cmp.Or(text, "nothing")
	}
	i := 0
	for i < min(len(old.Schema), len(now.Schema)) && old.Schema[i].Equal(now.Schema[i]) {
		i++
	}
	return fmt.Sprintf("it would have %s in place of %s", spell(now, i), spell(old, i))
}
