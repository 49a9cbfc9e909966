package plan

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/reprise-flow/reprise/internal/ops"
)

// This file holds how a plan is put together, a step at a time.

// Output names an output port of a step.
type Output struct{ Step, Port int }

// Append adds a step and the links into it. Inputs are the ports that its operator reads.
func (p *Plan) Append(step *Step, inputs []Output) {
	index := len(p.Steps)
	step.Links = nil
	step.ObservedSteps = nil
	for i, input := range step.Inputs {
		origin := Output{index + input.From, input.Output}
		if input.From > ops.PreviousStep {
			origin = inputs[input.From]
		}
		step.Links = append(step.Links, len(p.Links))
		p.Links = append(p.Links, Link{From: origin.Step, Output: origin.Port, To: index, Input: i})
		from := p.Steps[origin.Step]
		if step.Volatile == "" {
			step.Volatile, step.Because = from.Volatile, from.Because
		}
		step.ObservedSteps = append(step.ObservedSteps, from.ObservedSteps...)
	}
	slices.Sort(step.ObservedSteps)
	step.ObservedSteps = slices.Compact(step.ObservedSteps)
	if step.Observed && len(step.Outputs) > 0 {
		step.ObservedSteps = append(step.ObservedSteps, index)
	}
	p.Steps = append(p.Steps, step)
}

// RecipeOf returns what the ports of a step that has been appended all depend on: its settings and its inputs' keys.
func (p *Plan) RecipeOf(step *Step) Recipe { return p.recipeOver(step.Settings, p.originsOf(step)) }

func (p *Plan) recipeOver(settings Recipe, inputs []Output) Recipe {
	recipe := slices.Clone(settings)
	for i, in := range inputs {
		origin := p.Steps[in.Step].Ports[in.Port]
		recipe = append(recipe, Ingredient{Kind: KindInput, Name: strconv.Itoa(i), Value: origin.Key, Note: cmp.Or(origin.Alias, origin.Name)})
	}
	return recipe
}

// KeyOver returns the key that a port would have, as the workflow states it, if the ports that its step reads had other keys.
func (p *Plan) KeyOver(at Output, keyOf func(Port) string) string {
	step := *p.Steps[at.Step]
	return p.keyOver(&step, at.Port, keyOf)
}

// keyOver overwrites the step's ports.
func (p *Plan) keyOver(step *Step, output int, keyOf func(Port) string) string {
	step.SetPorts(p.recipeWith(step, keyOf), false)
	return step.Ports[output].Key
}

// recipeWith is RecipeOf with other keys for the inputs.
func (p *Plan) recipeWith(step *Step, keyOf func(Port) string) Recipe {
	recipe := p.RecipeOf(step)
	for i, link := range step.Links {
		recipe[len(step.Settings)+i].Value = keyOf(p.Origin(link))
	}
	return recipe
}

// originsOf returns the port that each of a step's links comes from.
func (p *Plan) originsOf(step *Step) (origins []Output) {
	for _, link := range step.Links {
		origins = append(origins, Output{p.Links[link].From, p.Links[link].Output})
	}
	return origins
}

// SetPorts gives a step's ports their names and keys. Inner says that more steps of its operator follow.
func (s *Step) SetPorts(recipe Recipe, inner bool) {
	s.Ports = nil
	phases := s.KeyPhases
	if phases == nil {
		phases = []string{s.Phase}
	}
	for _, out := range s.Outputs {
		own := append(slices.Clip(recipe), Ingredient{Kind: KindPort, Name: phases[0], Value: out.Port, Note: s.noteOf(out)})
		for _, phase := range phases[1:] {
			input := slices.IndexFunc(own, func(i Ingredient) bool { return i.Kind == KindInput })
			own[input].Value = own.Key()
			own[len(own)-1].Name = phase
		}
		s.addPort(out.Port, own, inner)
	}
}

func (s *Step) addPort(name string, recipe Recipe, inner bool) {
	port := Port{Name: s.ID + "." + name, Recipe: recipe}
	if !inner {
		port.Alias = s.Operator + "." + name
	}
	if s.Volatile == "" {
		port.Key = recipe.Key()
	}
	s.Ports = append(s.Ports, port)
}

// giveSlots gives the ports without a key their slots, but for those that no later run could use: all in a plan with a loop,
// and a volatile step's own if nothing reads them.
func (p *Plan) giveSlots() {
	read := map[Output]bool{}
	for _, l := range p.Links {
		read[Output{l.From, l.Output}] = true
	}
	for i, step := range p.Steps {
		for output, port := range step.Ports {
			if port.Key == "" && len(p.Loops) == 0 && (step.Volatile != step.Operator || read[Output{i, output}]) {
				settings := slices.Concat(port.Recipe.only(KindSetting), port.Recipe.only(KindParam), port.Recipe.only(KindRewrite))
				step.Ports[output].slot = append(settings, Ingredient{Kind: KindPort, Name: "slot", Value: port.Name}).Key()
			}
		}
	}
}

// StepID returns the id of an operator's step.
func StepID(operator, phase string) string {
	if phase == "" {
		return operator
	}
	return operator + "/" + phase
}

// noteOf returns the columns of a source's port, so that a later run can tell why its slices are of no use.
func (s *Step) noteOf(out ops.Output) string {
	if len(s.Slices) == 0 {
		return ""
	}
	text, _ := json.Marshal(out.Schema) // cannot fail: manifests hold schemas in the same way
	return string(text)
}
