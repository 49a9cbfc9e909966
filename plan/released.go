package plan

import (
	"cmp"
	"slices"
	"strconv"
)

// This file holds the keys that the first release gave to ports. It keyed Python code by its bytes, and by some settings that
// do not affect the rows. Its results may have been paid for, so they still serve the ports at and below such code.

// NoteReleased gives the ports of a step that has just been appended their released form, if that is another. Twins counts the
// observed steps that have each released recipe.
func (p *Plan) NoteReleased(step *Step, twins map[string]int) {
	if len(step.ObservedSteps) == 0 || step.Volatile != "" {
		return
	}
	released := step.asReleased()
	recipe := p.recipeWith(released, func(in Port) string { return cmp.Or(in.Released, &in).Key })
	if step.Observed {
		recipe = recipe.ApartFromTwins(twins)
	}
	released.SetPorts(recipe, false)
	for i, port := range released.Ports {
		if port.Key != step.Ports[i].Key {
			step.Ports[i].Released = &port
		}
	}
}

// ApartFromTwins numbers the recipe of an observed step if an earlier one has it too. Each is an execution of its own, and
// the two may give different rows. Twins counts the recipes so far.
func (r Recipe) ApartFromTwins(twins map[string]int) Recipe {
	key := r.Key()
	if twins[key]++; twins[key] == 1 {
		return r
	}
	return append(r, Ingredient{Kind: KindTwin, Value: strconv.Itoa(twins[key])})
}

// asReleased returns a copy of the step with the settings that the first release keyed.
func (s *Step) asReleased() *Step {
	released := *s
	if s.Released != nil {
		released.Settings = s.Released
	}
	return &released
}

// ReleasedKeyOver is KeyOver for the released key.
func (p *Plan) ReleasedKeyOver(at Output, keyOf func(Port) string) string {
	return p.keyOver(p.Steps[at.Step].asReleased(), at.Port, keyOf)
}

// Comparable returns the recipe to compare with one from an earlier run: the port's own or, if the earlier one is from the
// first release, the released one.
func (p Port) Comparable(earlier Recipe) Recipe {
	if p.Released == nil {
		return p.Recipe
	}
	hasRetries := slices.ContainsFunc(earlier, func(i Ingredient) bool { return i.Kind == KindSetting && i.Name == "retries" })
	if hasRetries || slices.Equal(earlier, p.Released.Recipe) {
		return p.Released.Recipe
	}
	return p.Recipe
}
