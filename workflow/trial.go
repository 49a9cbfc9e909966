package workflow

import (
	"errors"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/algebra"
)

// This file binds operators on trial, only to learn what they give.

// trial is the outcome for one of the workflow's own operators. Both fields are nil while it is under way.
type trial struct {
	ports []*algebra.Operator
	err   error
}

// onTrial does some work with a compiler whose problems are not the workflow's, and returns the first of them.
func (x *expander) onTrial(work func(c *compiler)) error {
	p, c := *x.parser, *x.compiler
	p.problems = &problems{file: x.problems.file, included: x.problems.included}
	c.parser = &p
	work(&c)
	x.changed = c.changed
	x.recalled = c.recalled
	if p.problems.count > 0 {
		return errors.New(p.problems.list[0].Message)
	}
	return nil
}

// bindOnTrial returns the last step of an operator that reads some others.
func (x *expander) bindOnTrial(d *declared, inputs []*algebra.Operator) (last ops.Step, err error) {
	err = x.onTrial(func(c *compiler) {
		binder := quiet(*c.newBinder(x.ctx, d))
		for _, in := range inputs {
			binder.Inputs = append(binder.Inputs, ops.Table{Schema: in.Schema, Ordered: in.Ordered})
		}
		params := c.constantsOf(d)
		if _, taken := params[iterationName]; !taken && d.in.script == nil {
			params = withIteration(params, 1)
		}
		binder.SetScope(params, c.options.Now)
		if _, ok := c.fingerprint(x.ctx, d); !ok {
			return
		}
		if steps := c.boundSteps(d, binder); len(steps) > 0 {
			last = steps[len(steps)-1]
		}
	})
	return last, err
}

func (x *expander) bindPart(o *algebra.Operator, part *declared) error {
	last, err := x.bindOnTrial(part, o.Inputs)
	switch {
	case err != nil:
		return err
	case learns(last):
		return errUnlearned{o}
	}
	o.Schema, o.Ordered = last.Outputs[0].Schema, last.Outputs[0].Ordered
	return nil
}

// tableOf returns the port that a reference names, whose operator is known.
func (x *expander) tableOf(ref reference) (algebra.Table, error) {
	_, port, _ := strings.Cut(ref.text, ".")
	if err := x.onTrial(func(c *compiler) { c.resolvePort(&ref, port) }); err != nil {
		return algebra.Table{}, err
	}
	t := x.try(ref.from)
	switch {
	case t.err != nil:
		return algebra.Table{}, t.err
	case t.ports == nil:
		return algebra.Table{}, errors.New(ref.from.name + " is its own input, through a query")
	case ref.output >= len(t.ports):
		return algebra.Table{}, errors.New(ref.from.name + " has that port only with `on_error: set_aside`")
	}
	return algebra.Whole(t.ports[ref.output]), nil
}

func (x *expander) try(d *declared) *trial {
	if t := x.tried[d]; t != nil {
		return t
	}
	t := &trial{}
	x.tried[d] = t
	if d.query == nil {
		t.ports, t.err = x.tryPorts(d)
	} else if e := x.expansionOf(d); e.done {
		o := x.show(e, d.name)
		t.ports, t.err = []*algebra.Operator{o}, e.err
	}
	return t
}

func (x *expander) tryPorts(d *declared) (ports []*algebra.Operator, _ error) {
	if d.broken {
		return nil, errAbove
	}
	var inputs []*algebra.Operator
	for _, ref := range slices.Clone(d.inputs) {
		if ref.from = x.byName[ref.operator()]; ref.from == nil {
			return nil, x.reportLater(d)
		}
		in, err := x.tableOf(ref)
		if _, waits := errors.AsType[errUnlearned](err); waits {
			return nil, errUnlearned{portOf(d, 0)}
		} else if err != nil {
			return nil, err
		}
		inputs = append(inputs, in.Operator)
	}
	last, err := x.bindOnTrial(d, inputs)
	switch {
	case err != nil || last.Outputs == nil:
		return nil, x.reportLater(d)
	case learns(last):
		return nil, errUnlearned{portOf(d, 0)}
	}
	for i, out := range last.Outputs {
		port := portOf(d, i)
		port.Schema, port.Ordered = out.Schema, out.Ordered
		ports = append(ports, port)
	}
	return ports, nil
}

// reportLater makes sure that compiling comes to an operator that has a problem, though no part of a query reads it.
func (x *expander) reportLater(d *declared) error {
	if x.options.Until != nil {
		x.alsoKept = append(x.alsoKept, d.name)
	}
	return errAbove
}

func portOf(d *declared, output int) *algebra.Operator {
	return &algebra.Operator{Name: d.name + "." + d.definition.Outputs[output]}
}
