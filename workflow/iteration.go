package workflow

import (
	"context"
	"fmt"
	"maps"
	"strconv"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// iterationName is the parameter that counts the rounds of an operator's innermost loop.
const iterationName = "iteration"

func iterationParam(round int64) *param {
	value := vec.New(vec.Int, 1)
	value.Ints[0] = round
	return &param{text: strconv.FormatInt(round, 10), constant: expr.Constant{Value: value}}
}

func withIteration(constants map[string]expr.Constant, round int64) map[string]expr.Constant {
	constants = maps.Clone(constants)
	constants[iterationName] = iterationParam(round).constant
	return constants
}

// decodeIn reads an operator's settings again, with another value of $iteration. The parser holds any problems.
func (c *compiler) decodeIn(d *declared, round int64) (*parser, *declared) {
	p, again := new(*d.in), *d
	p.problems, p.expanded, p.operator = &problems{}, new(int), ""
	p.iteration = iterationParam(round)
	again.settings = d.definition.New()
	p.decodeFields(fieldsOf(again.settings), d.keys, &again)
	for i, files := range settingsOfType[ops.Files](&again) {
		files.List = settingsOfType[ops.Files](d)[i].List
	}
	return p, &again
}

// markIterating tells a setting that is $iteration from one that is 1, which the first round's recipe spells alike.
func (c *compiler) markIterating(d *declared, identity string, first *settingsRecipe) {
	p, again := c.decodeIn(d, 2)
	if p.problems.count > 0 {
		return
	}
	second := describeSettings(again, identity, first.params).recipe
	for i := range min(len(first.recipe), len(second)) {
		if in := &first.recipe[i]; in.Value == "1" && second[i].Value == "2" {
			in.Value = "$" + iterationName
		} else if in.Value != second[i].Value {
			in.Value += ", then " + second[i].Value
		}
	}
}

// rebinder returns what reads and binds an operator's settings again, with another value of $iteration.
func (c *compiler) rebinder(d *declared, first ops.Binder) func(round int64) ([]ops.Step, error) {
	constants := c.constantsOf(d)
	return func(round int64) ([]ops.Step, error) {
		p, again := c.decodeIn(d, round)
		binder := quiet(first)
		binder.SetScope(withIteration(constants, round), c.options.Now)
		binder.Context = context.Background()
		binder.Report = func(_ ops.Line, problem error) { p.problems.add(0, "", problem) }
		var steps []ops.Step
		if p.problems.count == 0 {
			steps = again.settings.Bind(binder)
		}
		if err := p.problems.err(); err != nil {
			return nil, fmt.Errorf("%s", err.Error()) // the run has begun, so this is no failure of the kind INVALID
		}
		return steps, nil
	}
}
