package python

import (
	"errors"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/python/untyped"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds `adds: auto` and `returns: auto`. The operator then has two steps. The first calls the function as if one column
// were declared, which holds each row with its own names and types. So its result and its remembered calls need no columns to be known.
// The second is planned once they have been learned from that result, and puts the rows in them.

// untypedColumn is the last column of the first step. bridge/untyped.py has its name too.
var untypedColumn = vec.Field{Name: "#given", Type: vec.Bytes}

func (s *settings) isAuto() bool { return s.Adds.Auto() || s.Returns.Auto() }

// bindAuto returns the operator's steps, given the one that calls the function.
func (c *call) bindAuto(b *ops.Binder, calling ops.Step) []ops.Step {
	calling.Phase = "calls"
	calling.Learn = c.learn
	if b.Learned == nil {
		return []ops.Step{calling}
	}
	kept := c.output[:len(c.output)-1]
	output := joined(kept, b.Learned)
	unpacking := ops.Step{
		Inputs:  []ops.Input{{Port: "in", From: ops.PreviousStep}},
		Outputs: ops.Gives(ops.Table{Schema: output, Ordered: calling.Outputs[0].Ordered}),
		Flow:    ops.OneToOne,
		Start:   unpack(b.Learned, output),
	}
	if c.failed != nil {
		unpacking.Inputs = append(unpacking.Inputs, ops.Input{Port: "failed", From: ops.PreviousStep, Output: failedPort})
		unpacking.Outputs = append(unpacking.Outputs, ops.Output{Port: "failed", Table: calling.Outputs[failedPort].Table})
	}
	return []ops.Step{calling, unpacking}
}

func (c *call) learn(next func() (*vec.Vector, error)) (vec.Schema, error) {
	columns, err := untyped.Learn(next)
	if err == nil && len(columns) == 0 && c.Adds == nil {
		err = errors.New("the function gave no column, so `returns: auto` has none to go by; declare them")
	}
	return columns, err
}

// unpack returns the Start of the second step. It passes the rows that were set aside on as they are.
func unpack(learned, output vec.Schema) func(ops.Env) ops.Factory {
	var places []int
	for _, f := range learned {
		places = append(places, output.Index(f.Name))
	}
	return func(ops.Env) ops.Factory {
		return func(host ops.Host) ops.Processor {
			unpacker := untyped.NewUnpacker(learned)
			return ops.Each(func(input int, rows *vec.Batch) error {
				if input == failedPort {
					host.Emit(failedPort, rows)
					return nil
				}
				last := len(rows.Cols) - 1
				given, err := unpacker.Unpack(rows.Cols[last])
				if err != nil {
					return err
				}
				cols := slices.Concat(rows.Cols[:last], make([]*vec.Vector, len(output)-last))
				for i, place := range places {
					cols[place] = given.Cols[i]
				}
				host.Emit(0, &vec.Batch{Cols: cols, Rows: given.Rows, Span: rows.Span})
				return nil
			})
		}
	}
}
