package ops

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Settings is a pointer to a struct whose fields are an operator type's settings.
//
// Each field has a tag such as `setting:"where"` or `setting:"where,required"`, and is part of the key. The tag
// `setting:"-"` marks a field that is no setting, and that must not affect the rows.
// One with a tag such as `setting:"refresh,unkeyed"` is a setting that is left out of the key, and must not affect them either.
// The tag `released:"keyed"` says that the first release had it in the key.
// With `setting:"on_error,added"`, a plain value is left out while it is the default, so that keys from before the setting still match.
// The tag `doc:"…"` describes the setting for the reference, and `oneof:"a,b"` lists all that a string may be.
// A field is a string, bool, int64, float64, vec.Type or one of the types in this file; or a pointer to one, which is
// nil when the setting is absent; or a slice of them, which also takes a lone value. A slice of Entry is a mapping.
// Files and mappings stand alone or as a mapping's values, and not behind a pointer or in a slice. See Check.
type Settings interface {
	// Bind checks the settings and returns the operator's steps in order. After reporting a problem it should still
	// return steps if it knows their schemas, so that the operators below are checked too; those steps never run.
	Bind(b *Binder) []Step
}

// StructOf returns the pointer to the struct that holds some settings. That is the settings themselves, unless they wrap
// those of the public package operator.
func StructOf(settings any) any {
	if wrapper, ok := settings.(interface{ Struct() any }); ok {
		return wrapper.Struct()
	}
	return settings
}

// Line stands for a line of the workflow or of a file that it includes, or is 0 for the operator's own. It is never part of a key.
type Line int

// Column is the name of an input column.
type Column struct {
	Name string
	Line Line
}

// Upstream is another operator's port, written NAME or NAME.PORT, that an operator reads besides those of its Arity. The key holds
// that port's key, and not its name.
type Upstream Column

// Expr is a parsed expression.
type Expr struct {
	Tree *expr.Node
	Line Line
}

// SortKey is a parsed `expression [asc|desc] [nulls first|last]`.
type SortKey struct {
	expr.Order
	Line Line
}

// GroupKey is an input column, an expression, or `name: expression`.
type GroupKey struct {
	// Name is the one that was given, if the key is Named, and else the key as it was written.
	Name  string
	Named bool
	// Tree is nil for a column. Unparsed says why a text is no expression, if that is so.
	Tree     *expr.Node
	Unparsed error
	Line     Line
}

// Resolve reports whether the key is a column. One that a schema has is never read as an expression, however odd its name, so
// Resolve drops its Tree. Bind calls it, before the settings go into the operator's key.
func (k *GroupKey) Resolve(schema *vec.Finder) (isColumn bool) {
	if k.Tree != nil && !k.Named && (k.Tree.Column() == k.Name || len(schema.Alike(k.Name)) > 0) {
		k.Tree = nil
	}
	return k.Tree == nil
}

// Entry is one `name: value` of a mapping. A mapping keeps its order, and its names are distinct.
type Entry[T any] struct {
	Name  string
	Value T
	Line  Line
}

// entryOf is an Entry of any type of value.
type entryOf interface{ valueType() reflect.Type }

func (Entry[T]) valueType() reflect.Type { return reflect.TypeFor[T]() }

// Declared is a mapping from names of columns to their types, or the word auto.
type Declared []Entry[vec.Type]

// AutoColumns is the word auto. No mapping is like it, since none has an unknown type.
var AutoColumns = Declared{{Name: "auto"}}

// Auto reports whether the columns are left for a run to tell.
func (d Declared) Auto() bool { return slices.Equal(d, AutoColumns) }

// ColumnPairs is a mapping between column names. It also takes a list, in which a name stands for both sides.
type ColumnPairs []Entry[string]

// Cell is a scalar exactly as it was written.
type Cell struct {
	Text string
	Null bool
	Line Line
}

// Files is a file, a folder, a glob, a URL or a list of them. The key holds the files' contents and order, and not their paths.
type Files struct {
	Patterns []string
	Line     Line
	// List is filled in before Bind, and is never empty there. The runtime verifies it after the step's last read.
	List []source.File
	// Skipped names the further files whose folders a filter rules out, by the columns SkippedBy. They have no hash, and are not read.
	Skipped   []source.File
	SkippedBy vec.Schema
}

// Target is a file, or a folder of partitions, that the operator writes.
type Target struct {
	// Name is the path as written, with the folder of an included file before it. Path is absolute.
	Name, Path string
	Line       Line
}

// Path is a path as it was written, with each ${name} filled in. The key holds that text, and nothing of the file.
type Path struct {
	Name string
	Line Line
}

// Secret is a text that may hold a password, with each ${name} filled in. No recipe or message holds any of it.
type Secret struct{ Text string }

// ForeignSQL is a statement that another program runs. Params has the values of the parameters that it mentions, which are
// in the key with it.
type ForeignSQL struct {
	Text   string
	Params []Entry[expr.Constant]
}

// String spells the statement and its values.
func (f ForeignSQL) String() string {
	spelled := strconv.Quote(f.Text)
	for _, p := range f.Params {
		spelled += fmt.Sprintf(", $%s = %s", p.Name, p.Value)
	}
	return spelled
}

// Code is a program's text inside the workflow.
type Code struct {
	Text string
	// File is the workflow's absolute path, and Line the text's first line there. They are zero unless the text has the
	// same lines in the file, and are not in the key.
	File string
	Line Line
}

// Value is any YAML: nil, a Scalar, a []Value or a []Entry[Value].
type Value struct{ Is any }

// Scalar is a single value, with the type that it would give a parameter as its default.
type Scalar struct {
	Type vec.Type
	// Text spells it as a cast to text does.
	Text string
}
