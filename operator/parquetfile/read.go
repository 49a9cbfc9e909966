package parquetfile

import (
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// Read defines read_parquet.
var Read = operator.Definition{
	Type: "read_parquet", Version: 1, Arity: operator.NoInput, Outputs: operator.Out,
	New: func() operator.Settings { return &readSettings{} },
}

type readSettings struct {
	Path    operator.Files    `setting:"path,required"`
	Columns []operator.Column `setting:"columns"`
}

func (s *readSettings) Bind(b *operator.Binder) []operator.Step {
	files, ok := outlineFiles(b, s.Path)
	if !ok {
		return nil
	}
	columns := s.choose(b, match(files))
	if len(columns) == 0 {
		return nil
	}
	t := newTable(files, columns)
	return []operator.Step{{
		Outputs:    operator.Gives(operator.Table{Schema: t.schema, Ordered: true}),
		MaxWorkers: max(1, len(t.groups)),
		Start:      t.start,
	}}
}

// choose returns the columns that the operator gives, and reports those among them that cannot be read.
func (s *readSettings) choose(b *operator.Binder, all []*column) []*column {
	if len(s.Columns) == 0 {
		if len(all) == 0 {
			b.Errorf(s.Path.Line, "%s has no columns", s.Path.List[0].Name)
		}
		for _, c := range all {
			b.Check(s.Path.Line, c.problem)
		}
		return all
	}
	var chosen []*column
	schema := schemaOf(all)
	taken := schema.None()
	for _, name := range s.Columns {
		i, ok := b.Column(schema, name)
		switch {
		case !ok:
		case taken[i]:
			b.Errorf(name.Line, "column %q is listed twice", schema[i].Name)
		default:
			b.Check(name.Line, all[i].problem)
			chosen, taken[i] = append(chosen, all[i]), true
		}
	}
	return chosen
}

func schemaOf(columns []*column) vec.Schema {
	schema := make(vec.Schema, len(columns))
	for i, c := range columns {
		schema[i].Name = c.name
		switch {
		case c.problem != nil:
		case c.typ.Known():
			schema[i].Type = c.typ
		default:
			schema[i].Type = vec.Int // null in every file
		}
	}
	return schema
}
