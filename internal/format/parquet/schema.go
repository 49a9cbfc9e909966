package parquet

import (
	"cmp"
	"fmt"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	arrowformat "github.com/reprise-flow/reprise/internal/format/arrow"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

// mostGroups bounds how many nested groups of a schema are followed. Each list or map takes two.
const mostGroups = 100 * vec.MaxDepth

// levels is a definition and a repetition level: how many fields on a path from the root are optional or repeated, and
// how many are repeated.
type levels struct{ defined, repeated int }

// node is a list, a struct or a leaf.
type node struct {
	// levels are those at which its value is not null.
	levels
	// name is empty for a list's element.
	name    string
	typ     vec.Type
	members []*node
	leaf    *leaf
}

// timeTyped returns the node's type for columnar.Field.TimeTyped.
func (n *node) timeTyped() vec.Type {
	if n.leaf != nil {
		return cmp.Or(n.leaf.timeTyped, n.typ)
	}
	fields := n.typ.Fields()
	for i, member := range n.members {
		fields[i].Type = member.timeTyped()
	}
	return n.typ.WithFields(fields)
}

// leaf is a column as Parquet stores it.
type leaf struct {
	levels
	reading
	element *format.SchemaElement
	// index is its place among the leaves, and field that of its top-level field in the outline.
	index, field int
	// origin is its Arrow field, or the zero value if the footer does not tell.
	origin arrowformat.Leaf
	// calendar and infinity are for dates and timestamps.
	calendar calendar
	infinity int64
}

func isLeaf(e *format.SchemaElement) bool { return e.Type.Valid && e.NumChildren.V == 0 }

// schemaWalk turns the footer's schema, which is a tree in preorder, into nodes.
type schemaWalk struct {
	*footer
	next, depth int
	// described gathers the problems of the current top-level field.
	described columnar.Field
	damage    error
	// origins and numpyTypes are what the writer says of the leaves and of the columns, if anything.
	origins    []arrowformat.Leaf
	numpyTypes map[string]string
}

func (f *footer) listFields() error {
	w := schemaWalk{footer: f, next: 1, origins: f.arrowLeaves(), numpyTypes: f.pandasTypes()}
	for range f.Schema[0].NumChildren.V {
		w.described = columnar.Field{}
		root := w.field(levels{})
		if w.damage != nil {
			return w.damage
		}
		if root.typ.Depth() > vec.MaxDepth {
			w.refuse(fmt.Errorf("is nested more than %d levels deep", vec.MaxDepth))
		}
		if w.described.Unsupported == "" {
			w.described.Type = root.typ
			w.described.Singles = root.singles()
			w.described.SetTimeTyped(root.timeTyped())
		}
		f.outline.Fields = append(f.outline.Fields, w.described)
		f.roots = append(f.roots, root)
	}
	if w.next != len(f.Schema) {
		return columnar.Damaged("its schema has fields that belong to no column")
	}
	return nil
}

// refuse marks the current top-level field as unsupported, unless err is nil. The first reason is kept.
func (w *schemaWalk) refuse(err error) {
	if err != nil {
		w.described.Unsupported = cmp.Or(w.described.Unsupported, err.Error())
	}
}

// field reads the next element and all below it. A repeated one is a list that is never null.
func (w *schemaWalk) field(above levels) *node {
	if w.next == len(w.Schema) || w.depth > mostGroups {
		w.damage = columnar.Damaged("its schema is cut short or endless")
		return &node{}
	}
	e := &w.Schema[w.next]
	at := above
	w.next++
	if w.depth == 0 {
		w.described.Name = e.Name
	}
	switch e.RepetitionType.V {
	case format.Optional:
		at.defined++
	case format.Repeated:
		element := w.value(e, levels{at.defined + 1, at.repeated + 1})
		return listOf(e.Name, above, element)
	}
	return w.value(e, at)
}

func listOf(name string, at levels, element *node) *node {
	element.name = ""
	return &node{levels: at, name: name, typ: vec.List(element.typ), members: []*node{element}}
}

func (w *schemaWalk) value(e *format.SchemaElement, at levels) *node {
	n := &node{levels: at, name: e.Name}
	if isLeaf(e) {
		n.leaf = w.addLeaf(e, at)
		n.typ = n.leaf.typ
		return n
	}
	first := w.next
	var fields vec.Schema
	w.depth++
	for i := int32(0); i < e.NumChildren.V && w.damage == nil; i++ {
		member := w.field(at)
		n.members = append(n.members, member)
		fields = append(fields, vec.Field{Name: member.name, Type: member.typ})
	}
	w.depth--
	w.refuse(lossless.Fields(fields))
	if len(fields) == 0 || w.damage != nil {
		return n
	}
	n.typ = vec.Struct(fields)
	if len(fields) == 1 && w.Schema[first].RepetitionType.V == format.Repeated {
		return w.collection(n, e, w.Schema[first:])
	}
	return n
}

// addLeaf reads a leaf by its annotation, and then by what the writer's metadata adds to that.
func (w *schemaWalk) addLeaf(e *format.SchemaElement, at levels) *leaf {
	r, err := interpret(e)
	w.refuse(err)
	w.described.Undeclared = cmp.Or(w.described.Undeclared, r.undeclared)
	l := &leaf{levels: at, reading: r, element: e, index: len(w.leaves), field: len(w.roots)}
	w.leaves = append(w.leaves, l)
	if w.origins != nil && w.origins[l.index].Column == w.described.Name {
		l.origin = w.origins[l.index]
	}
	duration, err := durationOf(l, w.numpyTypes[w.described.Name])
	w.refuse(err)
	if duration != nil {
		l.reading = durationReading(duration)
		w.described.Revision = "durations"
	}
	if l.temporal() {
		l.calendar = w.calendarOf(l)
		l.infinity = w.infinityOf(l)
		l.decode = l.decodeTimes
	}
	return l
}

// collection returns what a group with one repeated field stands for: a list or map if it is annotated so.
// below is the schema from that field on.
func (w *schemaWalk) collection(group *node, e *format.SchemaElement, below []format.SchemaElement) *node {
	element := group.members[0].members[0]
	annotated := func(t deprecated.ConvertedType) bool { return e.ConvertedType.Valid && e.ConvertedType.V == t }
	_, isList := e.LogicalType.Value.(*format.ListType)
	_, isMap := e.LogicalType.Value.(*format.MapType)
	switch {
	case isList || annotated(deprecated.List):
		// In the older forms of two levels, the repeated field is itself the element.
		wraps := element.typ.Kind == vec.KindStruct && len(element.members) == 1 && below[1].RepetitionType.V != format.Repeated &&
			below[0].Name != "array" && below[0].Name != e.Name+"_tuple"
		if wraps {
			element = element.members[0]
		}
	case isMap || annotated(deprecated.Map) || annotated(deprecated.MapKeyValue):
		if pair := element.members; element.typ.Kind == vec.KindStruct && len(pair) == 2 {
			pair[0].name, pair[1].name = "key", "value"
			element.typ = vec.Struct(vec.Schema{{Name: "key", Type: pair[0].typ}, {Name: "value", Type: pair[1].typ}})
		} else if element.typ.Kind == vec.KindStruct && len(pair) == 1 { // a set
			element = pair[0]
			w.described.Revision = "maps without values"
		}
	default:
		return group
	}
	return listOf(group.name, group.levels, element)
}
