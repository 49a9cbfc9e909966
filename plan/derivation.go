package plan

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file describes a port's rows as a function of the rows of some ports above it. Where the function and those rows are
// as they were for a saved result, early cut-off reuses the result, whatever has changed further up or in other columns.

// derivationFormat changes whenever a shape is spelled differently.
const derivationFormat = "1"

// Derivation says how the stored columns of a port are made from some ports above it.
type Derivation struct {
	// Shape stands for all that the steps in between do to those columns. It holds no operator's name and no key.
	Shape  string
	Inputs []DerivationInput
	// Steps are those in between, with the port's own.
	Steps []int
}

// DerivationInput is a port that a Derivation starts from.
type DerivationInput struct {
	Output
	// Place tells where it lies above the derived port. It outlasts a new name, and a `derive` or `select` that is put in between.
	Place string
	// Columns are those that are used, in the order of their names.
	Columns vec.Schema
}

// Derivation goes up from a port until it comes to those for which isInput holds. It never passes a source or users' code,
// whose ports are inputs in any case. It is not ok if the rows depend on anything else, as those of a volatile step do.
func (p *Plan) Derivation(of Output, isInput func(at Output, place string) bool) (_ Derivation, ok bool) {
	root := p.Steps[of.Step]
	if len(root.Links) == 0 || root.isUnpredictable() {
		return Derivation{}, false
	}
	d := &deriver{Plan: p, isInput: isInput, seen: map[Output]bool{}, wanted: map[int][]vec.Columns{}, shapes: map[Output]string{}}
	d.climb(of.Step)
	d.wanted[of.Step][of.Port] = slices.Clone(root.Columns(of.Port))
	d.between = slices.Sorted(maps.Keys(d.wanted))
	used := d.pruneColumns()
	for _, index := range d.between {
		if !d.describe(index, used[index]) {
			return Derivation{}, false
		}
	}
	// A twin is an execution of its own, and so must not take the other's result.
	shape := append(root.Ports[of.Port].Recipe.only(KindTwin), Ingredient{Kind: KindVersion, Name: "derivation", Value: derivationFormat},
		Ingredient{Kind: KindInput, Name: spellColumns(root.Stored(of.Port)), Value: d.shapes[of]})
	return Derivation{Shape: shape.Key(), Inputs: d.inputs, Steps: d.between}, true
}

// isUnpredictable reports whether a step may give other rows in each run, in a way that its formulas do not show.
func (s *Step) isUnpredictable() bool {
	return s.Volatile == s.Operator && (s.MarkedVolatile || s.Formulas == nil)
}

type deriver struct {
	*Plan
	inputs []DerivationInput
	// between lists the steps in between, in ascending order.
	between []int
	isInput func(Output, string) bool
	seen    map[Output]bool
	// passed counts the ports that were met, but for those of steps with formulas. formulas counts these since the last other.
	passed, formulas int
	// wanted has, for each step in between, the columns of its outputs that the derived port depends on.
	wanted map[int][]vec.Columns
	shapes map[Output]string
}

// climb finds the steps in between and the inputs, depth first.
func (d *deriver) climb(index int) {
	step := d.Steps[index]
	d.wanted[index] = step.NoColumns()
	for _, at := range d.originsOf(step) {
		if d.seen[at] {
			continue
		}
		d.seen[at] = true
		above := d.Steps[at.Step]
		d.formulas++
		if above.Formulas == nil {
			d.passed++
			d.formulas = 0
		}
		place := fmt.Sprint(d.passed, ".", d.formulas)
		if len(above.Links) == 0 || above.Observed || above.isUnpredictable() || d.isInput(at, place) {
			d.shapes[at] = strconv.Itoa(len(d.inputs))
			d.inputs = append(d.inputs, DerivationInput{Output: at, Place: place})
		} else if d.wanted[at.Step] == nil {
			d.climb(at.Step)
		}
	}
}

// pruneColumns works out wanted and the inputs' columns. It returns, for each step, the columns that it uses of its inputs.
func (d *deriver) pruneColumns() map[int][]vec.Columns {
	used := map[int][]vec.Columns{}
	ofInputs := map[Output]vec.Columns{}
	for _, in := range d.inputs {
		ofInputs[in.Output] = d.Steps[in.Step].Outputs[in.Port].Schema.None()
	}
	for _, index := range slices.Backward(d.between) {
		step := d.Steps[index]
		used[index] = d.UsedColumns(step, d.wanted[index])
		for input, at := range d.originsOf(step) {
			if columns, isInput := ofInputs[at]; isInput {
				columns.Add(used[index][input])
			} else {
				d.wanted[at.Step][at.Port].Add(used[index][input])
			}
		}
	}
	for i, in := range d.inputs {
		d.inputs[i].Columns = d.Steps[in.Step].Outputs[in.Port].Schema.Pick(ofInputs[in.Output].Indexes())
		slices.SortFunc(d.inputs[i].Columns, func(a, b vec.Field) int { return strings.Compare(a.Name, b.Name) })
	}
	return used
}

// describe sets the shapes of a step's ports, from those above. It reports false if a wanted column is volatile.
func (d *deriver) describe(index int, used []vec.Columns) bool {
	step := d.Steps[index]
	work, ok := d.work(index)
	if !ok {
		return false
	}
	origins := d.originsOf(step)
	for output, out := range step.Outputs {
		at := Output{index, output}
		if d.shapes[at] != "" { // it is an input, though the step's other port is not
			continue
		}
		if len(work) == 0 {
			d.shapes[at] = d.shapes[origins[0]]
			continue
		}
		shape := append(slices.Clip(work), Ingredient{Kind: KindPort, Name: out.Port, Value: fmt.Sprint(out.Ordered)})
		for input, link := range step.Links {
			table := d.Table(link)
			reads := fmt.Sprint(table.Ordered, spellColumns(table.Schema.Pick(used[input].Indexes())))
			shape = append(shape, Ingredient{Kind: KindInput, Name: reads, Value: d.shapes[origins[input]]})
		}
		d.shapes[at] = shape.Key()
	}
	return true
}

// work describes what a step does for its wanted columns. It is empty if the step only hands those on.
func (d *deriver) work(index int) (work Recipe, ok bool) {
	step, wanted := d.Steps[index], d.wanted[index]
	n := d.Logical.Nodes[step.Node]
	if index == len(d.Steps)-1 || d.Steps[index+1].Node != step.Node {
		work = d.renamings(n, step.Outputs[0].Schema, wanted[0])
	}
	if step.Formulas == nil {
		if step.Draws {
			work = append(work, Ingredient{Kind: KindSetting, Name: "draws above", Value: strconv.Itoa(n.Binder.Draws)})
		}
		work = append(work, Ingredient{Kind: KindRewrite, Name: step.Phase, Value: fmt.Sprint(step.Hints)})
		return slices.Concat(work, step.Settings, n.Recipe), true
	}
	for _, f := range step.Formulas(wanted[0]) {
		if f.Value.Tree.Volatile() != "" {
			return nil, false
		}
		work = append(work, Ingredient{Kind: KindSetting, Name: f.Name, Value: f.Value.Tree.String()})
		for _, name := range f.Value.Tree.Params() {
			work = append(work, Ingredient{Kind: KindParam, Name: name, Value: n.Binder.Param(name)})
		}
	}
	if len(work) == 0 {
		return nil, true
	}
	return slices.Concat(work, step.Settings.only(KindVersion), step.Settings.only(KindRevision), step.Settings.only(KindFile)), true
}

// renamings lists the wanted columns of a node that are copies of a column with another name, or of one of a later input.
func (d *deriver) renamings(n Node, schema vec.Schema, wanted vec.Columns) (list Recipe) {
	for input, copies := range n.Copies {
		from := d.Logical.Table(n.Inputs[input]).Schema
		for column, origin := range copies {
			if wanted[column] && origin >= 0 && (input > 0 || from[origin].Name != schema[column].Name) {
				list = append(list, Ingredient{Kind: KindRewrite, Name: schema[column].Name, Value: fmt.Sprint(input, " ", from[origin].Name)})
			}
		}
	}
	return list
}

func spellColumns(schema vec.Schema) string {
	var text strings.Builder
	for _, f := range schema {
		fmt.Fprintf(&text, "%q %s %s,", f.Name, f.Type, f.Singles)
	}
	return text.String()
}
