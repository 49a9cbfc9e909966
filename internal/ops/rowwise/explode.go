package rowwise

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Explode gives a row for each element of a list.
var Explode = ops.Definition{
	Type: "explode", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Gives one row for each element of a list, in order. A list that is empty or null gives none.",
	New:     func() ops.Settings { return &explodeSettings{} },
}

type explodeSettings struct {
	Column ops.Column `setting:"column,required" doc:"The list, which is replaced by its element."`
}

func (s *explodeSettings) Bind(b *ops.Binder) []ops.Step {
	out := b.Inputs[0]
	column, ok := b.Column(out.Schema, s.Column)
	if !ok {
		return nil
	}
	list, element := out.Schema[column], vec.Type{}
	if list.Type.Kind == vec.KindList {
		element = list.Type.Element()
	} else if list.Type.Known() {
		b.Errorf(s.Column.Line, "column %q is %s, not a list; string_split makes a list of text", list.Name, list.Type)
	}
	out.Schema = slices.Clone(out.Schema)
	out.Schema[column].Type = element
	return []ops.Step{{
		Inputs: ops.In(), Outputs: ops.Gives(out), Flow: ops.OneToMany, Faults: ops.Passes, Slicing: ops.RowByRow,
		Uses: func(wanted []vec.Columns) []vec.Columns {
			used := slices.Clone(wanted[0])
			used[column] = true
			return []vec.Columns{used}
		},
		Start: ops.Sequential(func(t *ops.Task) error {
			return t.Read(func(batch *vec.Batch) error { return explode(t, batch, column) })
		}),
	}}
}

func explode(t *ops.Task, batch *vec.Batch, column int) error {
	lists, rest := batch.Cols[column], batch.Keep(t.Wanted[0])
	rest.Cols[column] = nil
	weights, size := rest.Weights(), 0
	var rows, elements []int32
	gather := func(part int, last bool) *vec.Batch {
		out := rest.Gather(rows)
		out.Cols[column] = lists.Children[0].Gather(elements)
		out.Span = batch.Span.Part(part, last)
		rows = rows[:0]
		elements = elements[:0]
		return out
	}
	part := 0
	for row := range batch.Rows {
		for e := lists.Offsets[row]; e < lists.Offsets[row+1] && !lists.IsNull(row); e++ {
			if len(rows) == t.BatchRows || size >= vec.BatchBytes {
				if err := t.Send(0, gather(part, false)); err != nil {
					return err
				}
				part = part + 1
				size = 0
			}
			rows = append(rows, int32(row))
			elements = append(elements, int32(e))
			size = size + weights[row]
		}
	}
	t.Emit(0, gather(part, true))
	return nil
}
