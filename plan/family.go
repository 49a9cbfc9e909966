package plan

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// familyFormat changes whenever a saved slice could be misread, as after a change to the partial results of an aggregate.
const familyFormat = "1"

// Families returns a function that gives the families of a port with slices. A family is the key of all that some of a port's
// columns depend on but those slices. Unlike a port's key it follows the steps as they run, since another plan would divide
// the rows in another way. Of the ports above it holds only the columns in use, so a new file may bring others.
//
// A port that stores only some of its columns has two families. That of all columns lasts when an edit needs fewer, and that
// of the stored ones lasts when a new file brings another.
func (p *Plan) Families() func(Output) []string {
	f := families{Plan: p, known: map[string]string{}}
	return func(at Output) []string {
		step := p.Steps[at.Step]
		return slices.Compact([]string{f.of(at, step.Outputs[at.Port].Schema.All()), f.of(at, step.Columns(at.Port))})
	}
}

// FamiliesServed returns the families under which a port's result is listed: its own, and that of just the columns which are
// needed below. The port may store further columns because they come free, which ends when a new file brings another.
func (p *Plan) FamiliesServed(at Output) []string {
	served := p.Families()(at)
	if needed := p.Steps[at.Step].Ports[at.Port].needed; needed != nil {
		served = append(served, families{Plan: p, known: map[string]string{}}.of(at, needed))
	}
	slices.Sort(served)
	return slices.Compact(served)
}

type families struct {
	*Plan
	known map[string]string
}

// of returns the family of some of a port's columns.
func (f families) of(at Output, columns vec.Columns) string {
	asked := fmt.Sprint(at, columns.Indexes())
	if f.known[asked] != "" {
		return f.known[asked]
	}
	step := f.Steps[at.Step]
	out := step.Outputs[at.Port]
	recipe := append(f.workOf(step), Ingredient{Kind: KindPort, Name: step.Phase, Value: out.Port + spell(out.Schema, columns)})
	wanted := step.NoColumns()
	wanted[at.Port] = columns
	for input, used := range f.UsedColumns(step, wanted) {
		link := step.Links[input]
		from := Ingredient{Kind: KindInput, Name: "whole", Value: f.Origin(link).Key}
		switch {
		case input >= step.SlicedInputs():
		case f.SlicesOf(link) != nil:
			from = Ingredient{Kind: KindInput, Name: "family", Value: f.of(Output{f.Links[link].From, f.Links[link].Output}, used)}
		default:
			from = Ingredient{Kind: KindInput, Name: "slice", Value: spell(f.Table(link).Schema, used)}
		}
		recipe = append(recipe, from)
	}
	f.known[asked] = recipe.Key()
	return f.known[asked]
}

// workOf describes what a step does, without its inputs and without what its slices' keys hold.
func (p *Plan) workOf(step *Step) Recipe {
	recipe := Recipe{
		{Kind: KindVersion, Name: "family", Value: familyFormat},
		{Kind: KindRewrite, Name: "hints", Value: fmt.Sprint(step.Hints)},
	}
	for _, i := range step.Settings {
		if len(step.Slices) == 0 || i.Kind != KindFile && i.Kind != KindFolders && i.Kind != KindRevision {
			recipe = append(recipe, i)
		}
	}
	return append(recipe, p.Logical.Nodes[step.Node].Recipe...)
}

// spell describes some columns of a schema, with all that binding can see of them.
func spell(schema vec.Schema, columns vec.Columns) string {
	schema = schema.Pick(columns.Indexes())
	text, _ := json.Marshal(schema) // cannot fail: manifests hold schemas in the same way
	for _, f := range schema {
		text = fmt.Appendf(text, "%q", f.Singles)
	}
	return string(text)
}
