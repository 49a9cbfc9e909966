package partition

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Question asks which of a reader's files may hold rows that pass any of some filters.
type Question struct {
	// Dir is the workflow's folder. Of the Files only the names and paths are used.
	Dir   string
	Files []source.File
	// Types is the reader's setting of that name.
	Types   []ops.Entry[vec.Type]
	Filters []Filter
}

// Filter is a condition, with the parameters and the time that it sees.
type Filter struct {
	Where *expr.Node
	Scope expr.Scope
}

// Choose answers from the folders' names alone. It marks the files that must be read, which are at least one, and returns
// the columns that it went by. Those are nil if every file must be read.
//
// It has to assume that these columns come from the folders, with these types. Folders.Bind checks that against the files.
func Choose(q Question) (needed []bool, by vec.Schema) {
	values, schema := find(q.Dir, q.Files).table(q.Types)
	needed = make([]bool, len(q.Files))
	used := schema.None()
	for _, filter := range q.Filters {
		filter.Scope.Schema = schema
		condition := onFolders(filter.Where, filter.Scope)
		if condition == nil {
			return nil, nil
		}
		passing, err := condition.Select(values, nil)
		if err != nil {
			return nil, nil // the filter meets that error itself, if a row leads to it
		}
		condition.Mark(used)
		for _, file := range passing {
			needed[file] = true
		}
	}
	if !slices.Contains(needed, false) {
		return nil, nil
	}
	if !slices.Contains(needed, true) {
		needed[0] = true // to tell the columns
	}
	return needed, schema.Pick(used.Indexes())
}

// table returns a row for each file, and a column for each key that gives every file a value.
func (f *Folders) table(types []ops.Entry[vec.Type]) (values *vec.Batch, schema vec.Schema) {
	values = &vec.Batch{Rows: len(f.files)}
	for _, k := range f.keys {
		field := vec.Field{Name: k.name, Type: infer(k.values)}
		if i := slices.IndexFunc(types, func(e ops.Entry[vec.Type]) bool { return e.Name == k.name }); i >= 0 {
			field.Type = types[i].Value
		}
		if column := k.column(field.Type, len(f.files)); column != nil {
			values.Cols = append(values.Cols, column)
			schema = append(schema, field)
		}
	}
	return values, schema
}

// column returns the key's value for each of so many files, or nil if one has none of that type.
func (k *key) column(t vec.Type, files int) *vec.Vector {
	column := vec.New(t, 0)
	for file := range files {
		text, inFolder := k.values[file]
		if !inFolder {
			return nil
		} else if isNull(text, t) {
			column.AppendNull()
		} else if column.AppendParsed([]byte(text)) != nil {
			return nil
		}
	}
	return column
}

// onFolders returns what a filter's condition implies about the scope's columns alone, or nil if that is nothing.
func onFolders(filter *expr.Node, scope expr.Scope) *expr.Bound {
	usable := func(part *expr.Node) bool {
		// The clock is volatile too, but the scope fixes it for the run.
		if part.Find(func(n *expr.Node) bool { return n.Function() == "random" }) != nil || len(part.Columns(scope.Schema)) == 0 {
			return false
		}
		_, err := expr.BindCondition(part, scope)
		return err == nil
	}
	var parts []*expr.Node
	for _, part := range filter.Conjuncts() {
		if usable(part) {
			parts = append(parts, part)
		} else if weaker := part.Implied(usable); weaker != nil {
			parts = append(parts, weaker)
		}
	}
	if parts == nil {
		return nil
	}
	condition, _ := expr.BindCondition(expr.And(parts), scope) // each part binds
	return condition
}

// confirms reports whether a reader gives a column just as Choose assumed: from the folders alone, with the same values.
func (f *Folders) confirms(assumed vec.Field, t Table) bool {
	k := f.key(assumed.Name)
	column := slices.IndexFunc(t.Schema, func(given vec.Field) bool { return given.Name == assumed.Name && given.Type == assumed.Type })
	if k == nil || column < 0 {
		return false
	}
	plain := k.column(assumed.Type, len(f.files))
	for file := range f.files {
		if file < len(f.path.List) && t.Holds(column, file) {
			return false
		}
		value, err := t.parse(column, k.values[file])
		if err != nil || value.IsNull(0) != plain.IsNull(file) || value.String(0) != plain.String(file) {
			return false
		}
	}
	return true
}
