package vec

import (
	"fmt"
	"slices"
	"unique"
)

// Kind is a logical type without its parameters.
type Kind uint8

// The kinds. KindUnknown marks a column whose type could not be worked out; it never reaches a running step.
const (
	KindUnknown Kind = iota
	KindBoolean
	KindInt
	KindDouble
	KindDecimal
	KindText
	KindBytes
	KindDate        // days since 1970-01-01
	KindTimestamp   // microseconds since 1970-01-01 00:00, with no zone
	KindTimestampTZ // microseconds since 1970-01-01 00:00 UTC
	KindList
	KindStruct
	KindTime     // microseconds since midnight, up to and including 24:00
	KindInterval // a Period, packed into a Wide
)

// Decimals of up to NarrowDigits are held in 64 bits, and the rest, up to MaxDigits, in 128.
const (
	NarrowDigits = 18
	MaxDigits    = 38
)

// MaxDepth is the greatest Depth of a column's type. Arrow's readers stop at 64.
const MaxDepth = 50

// ErrTooDeep says that a type or a value is nested beyond MaxDepth.
var ErrTooDeep = fmt.Errorf("lists and structs are nested more than %d levels deep", MaxDepth)

// Type is a column's logical type. Types are comparable with ==.
type Type struct {
	Kind             Kind
	Precision, Scale uint8
	// first is the head of the linked list of a nested type's members. They are interned, which keeps types comparable.
	first unique.Handle[member]
}

// member is a list's element or a struct's field.
type member struct {
	Field
	next unique.Handle[member]
	// depth and width are those of a type made of this member and the ones after it. They are stored because a type may
	// contain another many times over, so computing them by a walk could take exponential time.
	depth, width int
}

func (t Type) prepend(f Field) Type {
	m := member{Field: Field{Name: f.Name, Type: f.Type}, next: t.first, depth: 1 + f.Type.Depth(), width: f.Type.width()}
	if t.first != (unique.Handle[member]{}) {
		m.depth = max(m.depth, t.Depth())
		m.width = min(m.width+t.width(), MaxColumns+1)
	}
	return Type{Kind: t.Kind, first: unique.Make(m)}
}

// The types that have no parameters.
var (
	Boolean     = Type{Kind: KindBoolean}
	Int         = Type{Kind: KindInt}
	Double      = Type{Kind: KindDouble}
	Text        = Type{Kind: KindText}
	Bytes       = Type{Kind: KindBytes}
	Date        = Type{Kind: KindDate}
	Timestamp   = Type{Kind: KindTimestamp}
	TimestampTZ = Type{Kind: KindTimestampTZ}
	Time        = Type{Kind: KindTime}
	Interval    = Type{Kind: KindInterval}
)

// Decimal returns decimal(precision, scale), for 0 <= scale <= precision <= MaxDigits.
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: uint8(precision), Scale: uint8(scale)}
}

// List returns the type of lists of an element type.
func List(element Type) Type { return Type{Kind: KindList}.prepend(Field{Type: element}) }

// Struct returns the type of structs with these fields, of which there is at least one.
func Struct(fields Schema) Type {
	t := Type{Kind: KindStruct}
	for _, f := range slices.Backward(fields) {
		t = t.prepend(f)
	}
	return t
}

// Nested reports whether the type is a list or a struct.
func (t Type) Nested() bool { return t.Kind == KindList || t.Kind == KindStruct }

// Holds reports whether the type is of a kind, or has a member of that kind at any depth.
func (t Type) Holds(kind Kind) bool {
	return t.Kind == kind || slices.ContainsFunc(t.Fields(), func(f Field) bool { return f.Type.Holds(kind) })
}

// EqualMeansSame reports whether values that are equal as keys are sure to be the very same. Doubles are not, since -0 equals
// 0, and nor are intervals, since a day equals 24 hours.
func (t Type) EqualMeansSame() bool { return t != Double && t != Interval && !t.Nested() }

// Element returns the type of a list's elements.
func (t Type) Element() Type { return t.first.Value().Type }

// Fields returns a struct's fields, a list's element as one field without a name, and nil for any other type.
func (t Type) Fields() (fields Schema) {
	for at := t.first; at != (unique.Handle[member]{}); at = at.Value().next {
		fields = append(fields, at.Value().Field)
	}
	return fields
}

// WithFields returns a nested type of the same kind with other Fields.
func (t Type) WithFields(fields Schema) Type {
	if t.Kind == KindList {
		return List(fields[0].Type)
	}
	return Struct(fields)
}

// Depth counts the lists and structs that lie inside one another in the type.
func (t Type) Depth() int {
	if !t.Nested() {
		return 0
	}
	return t.first.Value().depth
}

// width counts the scalar values in the type, at any depth. It stops counting at MaxColumns+1.
func (t Type) width() int {
	if !t.Nested() {
		return 1
	}
	return t.first.Value().width
}

// Layout says which of a Vector's slices holds its values.
type Layout uint8

// The layouts.
const (
	LayoutBools Layout = iota
	LayoutInts
	LayoutFloats
	LayoutWides
	LayoutBytes
	LayoutList
	LayoutStruct
)

// Layout returns where vectors of this type keep their values.
func (t Type) Layout() Layout {
	switch t.Kind {
	case KindBoolean:
		return LayoutBools
	case KindDouble:
		return LayoutFloats
	case KindText, KindBytes:
		return LayoutBytes
	case KindInterval:
		return LayoutWides
	case KindList:
		return LayoutList
	case KindStruct:
		return LayoutStruct
	case KindDecimal:
		if t.Precision > NarrowDigits {
			return LayoutWides
		}
		return LayoutInts
	default:
		return LayoutInts
	}
}

// Known reports whether the type has been worked out.
func (t Type) Known() bool { return t.Kind != KindUnknown }

// Numeric reports whether the type is int, double or a decimal.
func (t Type) Numeric() bool {
	return t.Kind == KindInt || t.Kind == KindDouble || t.Kind == KindDecimal
}
