package expr

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/vec"
)

// sources returns, for each member of the nested type to, the index of the member of from that fills it, or -1. Fields
// are matched by name: exactly, or else without regard to case.
func sources(from, to vec.Type) []int {
	given, wanted := from.Fields(), to.Fields()
	found := make([]int, len(wanted))
	for i, f := range wanted {
		found[i] = given.Index(f.Name)
		if found[i] >= 0 {
			continue
		}
		if j, err := given.Find(f.Name); err == nil && wanted.Index(given[j].Name) < 0 {
			found[i] = j
		}
	}
	return found
}

func membersCastable(from, to vec.Type) bool {
	given := from.Fields()
	wanted := to.Fields()
	found := sources(from, to)
	for i, j := range found {
		if j >= 0 && !castable(given[j].Type, wanted[i].Type) {
			return false
		}
	}
	return slices.Max(found) >= 0
}

func commonNested(a, b vec.Type) (_ vec.Type, ok bool) {
	fields := a.Fields()
	others := b.Fields()
	found := sources(b, a)
	for i, j := range found {
		if j < 0 {
			continue
		}
		fields[i].Type, ok = CommonType(fields[i].Type, others[j].Type)
		if !ok {
			return vec.Type{}, false
		}
	}
	for j, f := range others {
		if !slices.Contains(found, j) {
			fields = append(fields, f)
		}
	}
	common := a.WithFields(fields)
	// Names that differ only in case may match differently against the merged fields, so check that both casts still
	// work.
	return common, castable(a, common) && castable(b, common)
}

func (c caster) convertNested(t *term, to vec.Type) *term {
	switch {
	case t.typ == vec.Text:
		return c.convert(apply(withTextLeaves(to), &kernel{total: c.lenient, compute: c.parseNested(to)}, t), to)
	case t.adapts:
		return nullsList(to, t.value.Length(0))
	}
	given := t.typ.Fields()
	wanted := to.Fields()
	found := sources(t.typ, to)
	members := make([]*term, len(wanted))
	var ofMembers revisions
	membersCanFail := false
	for i, j := range found {
		members[i] = null(wanted[i].Type)
		if j >= 0 {
			members[i] = c.convert(&term{typ: given[j].Type, op: column(0)}, wanted[i].Type)
		}
		ofMembers |= members[i].revisions
		membersCanFail = membersCanFail || members[i].canFail
	}
	return revised(apply(to, combine(func(args []*vec.Vector) (_ *vec.Vector, err error) {
		v := args[0]
		out := &vec.Vector{Type: to, Len: v.Len, Nulls: v.Nulls, Children: make([]*vec.Vector, len(members))}
		if to.Kind == vec.KindList {
			v = compact(v)
			out.Offsets = v.Offsets
			out.Children[0], err = members[0].over(v.Children[0])
			return out, err
		}
		for i, member := range members {
			if out.Children[i], err = member.over(v.Field(max(found[i], 0))); err != nil {
				return nil, err
			}
		}
		return out, nil
	}), t).failingOnlyIf(membersCanFail), ofMembers)
}

func withTextLeaves(t vec.Type) vec.Type {
	if !t.Nested() {
		return vec.Text
	}
	fields := t.Fields()
	for i, f := range fields {
		fields[i].Type = withTextLeaves(f.Type)
	}
	return t.WithFields(fields)
}

// parseNested reads text as lists and structs, and leaves the values in them as text.
func (c caster) parseNested(to vec.Type) func(*vec.Vector, []*vec.Vector) (*vec.Vector, error) {
	leaf := func(v *vec.Vector, text []byte) bool {
		v.AppendBytes(text)
		return utf8.Valid(text)
	}
	return func(shape *vec.Vector, args []*vec.Vector) (*vec.Vector, error) {
		out := vec.New(shape.Type, 0)
		for i := range shape.Len {
			// A failed parse leaves its vector unusable. A lenient cast goes on after one, so it parses each row into a
			// vector of its own.
			into := out
			if c.lenient {
				into = vec.New(shape.Type, 0)
			}
			switch parsed := !shape.IsNull(i) && into.AppendNested(args[0].At(i), leaf); {
			case parsed && c.lenient:
				out.Append(into)
			case shape.IsNull(i) || c.lenient:
				out.AppendNull()
			case !parsed:
				return nil, fmt.Errorf("cannot cast %s to %s", show(args[0], i), to)
			}
		}
		return out, nil
	}
}
