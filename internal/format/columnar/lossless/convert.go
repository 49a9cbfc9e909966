package lossless

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Goal is the type that some values must end in. The zero value leaves them in their own.
type Goal struct {
	Type vec.Type
	// Cuts allows a timestamp, time or interval to be truncated to microseconds, which is otherwise an error.
	Cuts bool
}

// Member returns the goal of a struct's field, or of a list's elements, whose name is empty.
func (g Goal) Member(name string) Goal {
	fields := g.Type.Fields()
	if i := fields.Index(name); i >= 0 {
		return Goal{fields[i].Type, g.Cuts}
	}
	return Goal{Cuts: g.Cuts}
}

// Room returns the type in which to read decimals of type t. That is the goal's if it only has more digits before the
// point, so that naming such a type mends a file whose values have more digits than it says.
func (g Goal) Room(t vec.Type) vec.Type {
	if g.Type.Kind == vec.KindDecimal && g.Type.Scale == t.Scale && g.Type.Precision > t.Precision {
		return g.Type
	}
	return t
}

// Convert returns the same values in another type, and may share memory with v. Only text and decimals are rounded, and
// only to the nearest double. A struct's field that v lacks is null.
func Convert(v *vec.Vector, to vec.Type) (*vec.Vector, error) {
	from := v.Type
	switch {
	case from == to:
		return v, nil
	case !from.Known():
		return vec.AllNull(to, v.Len), nil
	case !Converts(from, to):
		return nil, fmt.Errorf("%s cannot be read as %s", Settled(from), to)
	case from.Nested():
		return convertMembers(v, to)
	case from == vec.Bytes:
		return Text(v)
	case to == vec.Bytes:
		out := *v
		out.Type = to
		return &out, nil
	case from == vec.Text:
		return parse(v, to)
	}
	out, err := expr.Cast(v, to)
	wide, ok := Widest(from, to)
	if err != nil || to == vec.Text || to == vec.Double && from != vec.Int || to != vec.Double && ok && wide == to {
		return out, err
	}
	return out, unchanged(v, out)
}

// CanFail reports whether Convert may refuse some value, for types that it Converts between.
func CanFail(from, to vec.Type) bool {
	wide, ok := Widest(from, to)
	switch {
	case from == to || !from.Known():
		return false
	case from.Nested():
		members := to.Fields()
		return slices.ContainsFunc(from.Fields(), func(f vec.Field) bool { return CanFail(f.Type, members[members.Index(f.Name)].Type) })
	case to == vec.Text:
		return from == vec.Bytes
	case to == vec.Double:
		return from == vec.Int || from == vec.Text
	}
	return !ok || wide != to
}

func convertMembers(v *vec.Vector, to vec.Type) (_ *vec.Vector, err error) {
	out := &vec.Vector{Type: to, Len: v.Len, Nulls: v.Nulls, Offsets: v.Offsets}
	own := v.Type.Fields()
	for _, f := range to.Fields() {
		var member *vec.Vector
		switch i := own.Index(f.Name); {
		case i < 0:
			member = vec.AllNull(f.Type, v.Len)
		case to.Kind == vec.KindList:
			member, err = Convert(v.Children[0], f.Type)
		default:
			member, err = Convert(v.Field(i), f.Type)
		}
		if err != nil {
			return nil, err
		}
		out.Children = append(out.Children, member)
	}
	return out, nil
}

func parse(v *vec.Vector, to vec.Type) (*vec.Vector, error) {
	out := vec.New(to, 0)
	for i := range v.Len {
		if v.IsNull(i) {
			out.AppendNull()
		} else if err := out.AppendParsed(v.At(i)); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// unchanged checks that a cast can be undone.
func unchanged(v, cast *vec.Vector) error {
	back, err := expr.Cast(cast, v.Type)
	for i := range v.Len {
		kept := err == nil && vec.CompareKeys(v, i, back, i) == 0
		if err != nil { // some row overflows on the way back
			row, err := expr.Cast(cast.Slice(i, i+1), v.Type)
			kept = err == nil && vec.CompareKeys(v, i, row, 0) == 0
		}
		if !kept {
			return fmt.Errorf("%s would change as %s", v.String(i), cast.Type)
		}
	}
	return nil
}

// Fields checks that some fields can form a struct. Its error is the rest of a sentence that begins with a column's
// name.
func Fields(fields vec.Schema) error {
	names := fields.Names()
	slices.Sort(names)
	switch {
	case len(names) == 0:
		return errors.New("has a struct without fields, which no type holds")
	case len(slices.Compact(names)) < len(fields):
		return errors.New("has a struct with two fields of one name")
	}
	return nil
}
