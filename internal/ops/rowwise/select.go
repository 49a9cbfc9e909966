package rowwise

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Select picks, drops, reorders and renames columns.
var Select = ops.Definition{
	Type: "select", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Picks, drops, reorders and renames columns.",
	New:     func() ops.Settings { return &selectSettings{} },
}

type selectSettings struct {
	Columns []ops.Column        `setting:"columns" doc:"The columns to keep, in their new order."`
	Drop    []ops.Column        `setting:"drop" doc:"In place of those to keep, the columns to leave out."`
	Rename  []ops.Entry[string] `setting:"rename" doc:"Old names and their new ones. It is applied last."`
}

func (s *selectSettings) Bind(b *ops.Binder) []ops.Step {
	in := b.Inputs[0]
	picked, ok := s.pick(b, in.Schema)
	if !ok {
		return nil
	}
	schema, ok := s.name(b, in.Schema, picked)
	if !ok {
		return nil
	}
	return picking(b, picked, schema)
}

// Unchanged is the settings of a step that passes its input on. It stands for an operator whose work a rewrite has moved elsewhere.
type Unchanged struct{}

// Bind implements ops.Settings.
func (Unchanged) Bind(b *ops.Binder) []ops.Step {
	return picking(b, ops.Unmoved(b.Inputs[0].Schema), b.Inputs[0].Schema)
}

// picking returns the step that gives some of its input's columns under the names of a schema.
func picking(b *ops.Binder, picked []int, schema vec.Schema) []ops.Step {
	in := b.Inputs[0]
	b.Properties = ops.Properties{RowWise: true, KeepsRows: true, Copies: [][]int{picked}}
	return []ops.Step{{
		Inputs: ops.In(), Outputs: ops.Gives(ops.Table{Schema: schema, Ordered: in.Ordered}),
		Flow: ops.OneToOne, Update: ops.Replaced, Origins: picked, Faults: ops.Passes, Slicing: ops.RowByRow,
		Uses: func(wanted []vec.Columns) []vec.Columns {
			used := in.Schema.None()
			for i, column := range picked {
				used[column] = wanted[0][i]
			}
			return []vec.Columns{used}
		},
		Formulas: func(vec.Columns) []ops.Entry[ops.Expr] { return nil },
		PushPredicate: func(below vec.StatsPredicate) vec.StatsPredicate {
			return func(extents []vec.Extent) bool {
				kept := make([]vec.Extent, len(picked))
				for i, column := range picked {
					kept[i] = extents[column]
				}
				return below.Passes(kept)
			}
		},
		Start: func(ops.Env) ops.Factory {
			return func(host ops.Host) ops.Processor {
				return ops.Each(func(_ int, batch *vec.Batch) error {
					faults := batch.FaultsMoved(func(column int) int { return slices.Index(picked, column) })
					host.Emit(0, &vec.Batch{Cols: batch.Pick(picked), Rows: batch.Rows, Span: batch.Span, Faults: faults})
					return nil
				})
			}
		},
	}}
}

func (s *selectSettings) pick(b *ops.Binder, in vec.Schema) (picked []int, ok bool) {
	switch {
	case s.Columns != nil && s.Drop != nil:
		b.Errorf(b.Lines["drop"], "select takes `columns` or `drop`, not both")
		return nil, false
	case s.Columns == nil && s.Drop == nil && s.Rename == nil:
		b.Errorf(0, "select needs `columns`, `drop` or `rename`")
		return nil, false
	case s.Columns != nil:
		picked, ok = b.Columns(in, s.Columns)
	default:
		var dropped []int
		dropped, ok = b.Columns(in, s.Drop)
		for column, gone := range in.Marked(dropped) {
			if !gone {
				picked = append(picked, column)
			}
		}
	}
	if ok && len(picked) == 0 {
		b.Errorf(0, "no column is left")
		return nil, false
	}
	return picked, ok
}

func (s *selectSettings) name(b *ops.Binder, in vec.Schema, picked []int) (vec.Schema, bool) {
	kept := in.Pick(picked)
	var old []ops.Column
	for _, r := range s.Rename {
		old = append(old, ops.Column{Name: r.Name, Line: r.Line})
	}
	renamed, ok := b.Columns(kept, old)
	if !ok {
		return nil, false
	}
	for i, column := range renamed {
		kept[column].Name = s.Rename[i].Value
	}
	names := kept.Finder()
	for i, f := range kept {
		if names.Index(f.Name) != i {
			b.Errorf(b.Lines["rename"], "two columns would be named %q", f.Name)
			return nil, false
		}
	}
	return kept, true
}
