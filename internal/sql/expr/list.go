package expr

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/reprise-flow/reprise/internal/vec"
)

var listFunctions = withAliases(withListAggregates(map[string]function{
	"list_value":        define(packList, anyArg("x").or(nil).repeated()),
	"list_extract":      define(extract, anyArg("x"), anyArg("index")),
	"struct_extract":    define(extractField, anyArg("x"), textArg("name").constant()),
	"list_slice":        define(slice, anyArg("x"), intArg("first"), intArg("last")),
	"contains":          define(contains, anyArg("x"), anyArg("part")),
	"list_contains":     define(contains, listArg("list"), anyArg("x")),
	"list_position":     define(finding(vec.Int, totalRowwise(positionInList).withNulls()), listArg("list"), anyArg("x")),
	"array_length":      define(length, listArg("list")),
	"list_concat":       define(concatValues, listArg("list").repeated()),
	"list_append":       define(appendToList, listArg("list"), anyArg("x")),
	"flatten":           define(flatten, listArg("lists")),
	"array_to_string":   gives(vec.Text, rowwise(joinElements), listArg("list").as(vec.List(vec.Text)), textArg("separator")),
	"list_sort":         define(sortList, listArg("list"), textArg("order").constant().or(textLiteral("asc")), textArg("nulls").constant().or(textLiteral("nulls last"))),
	"list_reverse_sort": ofList(func(list *term) *term { return sorted(list, Order{Descending: true}) }),
	"list_reverse":      ofList(reversed),
	"list_distinct":     ofList(distinctElements),
	"list_unique":       ofList(func(list *term) *term { return apply(vec.Int, rowwise(countElements), distinctElements(list)) }),
	"range":             intSeries(false),
	"generate_series":   intSeries(true),
	"list_prepend":      define(prependToList, anyArg("x"), listArg("list")),
	"array_push_front":  define(func(args []*term) (*term, error) { return prependToList([]*term{args[1], args[0]}) }, listArg("list"), anyArg("x")),
}), map[string]string{
	"array_extract": "list_extract", "list_element": "list_extract", "array_slice": "list_slice", "list_has": "list_contains",
	"array_contains": "list_contains", "array_position": "list_position", "array_concat": "list_concat", "array_sort": "list_sort",
	"array_distinct": "list_distinct", "list_pack": "list_value", "array_append": "list_append", "array_push_back": "list_append",
	"list_cat": "list_concat", "array_cat": "list_concat", "array_prepend": "list_prepend", "array_has": "list_contains",
	"list_indexof": "list_position", "array_indexof": "list_position", "array_reverse": "list_reverse",
	"array_reverse_sort": "list_reverse_sort", "array_unique": "list_unique", "list_aggr": "list_aggregate",
	"array_aggregate": "list_aggregate", "array_aggr": "list_aggregate", "aggregate": "list_aggregate",
})

// listArg is a parameter that takes a list. For NULL and [], it leaves the type of the elements open.
func listArg(name string) param {
	return param{name: name, take: func(t *term, name string) (*term, error) {
		if t.adapts && t.isNull() {
			t = null(vec.List(vec.Int))
			t.adapts = true
		}
		if !isList(t) {
			return nil, fmt.Errorf("%s must be a list, not %s", name, t.typ)
		}
		return t, nil
	}}
}

func ofList(bind func(list *term) *term) function {
	return define(func(args []*term) (*term, error) { return bind(args[0]), nil }, listArg("list"))
}

func sequence(t *term) (*term, error) {
	t = adapt(t, vec.Text)
	if !isList(t) && t.typ != vec.Text {
		return nil, fmt.Errorf("expected a list or text, not %s", t.typ)
	}
	return t, nil
}

// extract is x[index].
func extract(args []*term) (*term, error) {
	if args[0].typ.Kind == vec.KindStruct {
		name, err := textArg("a field's name").constant().accept(args[1])
		if err != nil {
			return nil, err
		}
		return extractField([]*term{args[0], name})
	}
	x, err := sequence(args[0])
	index, notInt := require(args[1], vec.Int, "an index")
	if err != nil || notInt != nil {
		return nil, cmp.Or(err, notInt)
	}
	if isList(x) {
		return element(x, index), nil
	}
	return apply(vec.Text, totalRowwise(substring), x, index, integer(vec.Int, 1)), nil
}

func extractField(args []*term) (*term, error) { return fieldOf(args[0], args[1].value.String(0)) }

// fromEnd converts a position among n items, which counts from the end if it is negative, to one that counts from 1.
func fromEnd(place, n int64) int64 { return place + (n+1)*int64(vec.Bit(place < 0)) }

func element(list, index *term) *term {
	return apply(list.typ.Element(), &kernel{total: true, compute: func(out *vec.Vector, args []*vec.Vector) (*vec.Vector, error) {
		lists := args[0]
		refs := make([]vec.Ref, out.Len)
		for r := (row{args: args}); r.i < out.Len; r.i++ {
			n := int64(lists.Length(r.at(0)))
			if place := fromEnd(r.int(1), n); 1 <= place && place <= n && !out.IsNull(r.i) {
				refs[r.i] = vec.Ref{Part: 1, Row: int32(lists.Offsets[r.at(0)] + int(place) - 1)}
			}
		}
		return vec.Interleave(out.Type, []*vec.Vector{vec.AllNull(out.Type, 1), lists.Children[0]}, refs), nil
	}}, list, index)
}

// stretch returns the part [from, to) of n items that the second and third arguments name.
func (r *row) stretch(n int64) (from, to int64) {
	from = min(max(fromEnd(r.int(1), n), 1)-1, n)
	return from, min(max(fromEnd(r.int(2), n), from), n)
}

func slice(args []*term) (_ *term, err error) {
	if args[0], err = sequence(args[0]); err != nil {
		return nil, err
	}
	if isList(args[0]) {
		return rearranged(func(r *row, elements []vec.Ref) []vec.Ref {
			from, to := r.stretch(int64(len(elements)))
			return elements[from:to]
		}, args...), nil
	}
	return apply(vec.Text, rowwise(func(r *row) error {
		from, to := r.stretch(countCharacters(r.text(0)))
		return r.write(characters(r.text(0), from, to))
	}), args...), nil
}

func contains(args []*term) (*term, error) {
	if isList(args[0]) {
		return finding(vec.Boolean, totalRowwise(func(r *row) error { return r.setBool(r.find() > 0) }))(args)
	}
	s, err := sequence(args[0])
	part, notText := require(args[1], vec.Text, "a part of text")
	if err != nil || notText != nil {
		return nil, cmp.Or(err, notText)
	}
	return apply(vec.Boolean, comparing(bytes.Contains), s, part), nil
}

// finding binds a function that searches a list for a value. It converts both to a common type, as row.find needs.
func finding(typ vec.Type, k *kernel) func([]*term) (*term, error) {
	return func(args []*term) (*term, error) {
		list := adapt(args[0], vec.List(args[1].typ))
		if comparedAsSingles(&term{typ: list.typ.Element(), singles: list.singles}, args[1]) {
			return apply(typ, k, toSingle(list), toSingle(args[1])), nil
		}
		x := adaptOperand(args[1], list.typ.Element())
		common, err := comparedAs(&term{typ: list.typ.Element()}, x)
		if err != nil {
			return nil, err
		}
		return apply(typ, k, convert(list, vec.List(common)), convert(x, common)), nil
	}
}

// find returns the place of the second argument in the first, or 0.
func (r *row) find() int64 {
	list := r.args[0]
	i := r.at(0)
	for e := range list.Length(i) {
		if vec.CompareKeys(list.Children[0], list.Offsets[i]+e, r.args[1], r.at(1)) == 0 {
			return int64(e + 1)
		}
	}
	return 0
}

func positionInList(r *row) error {
	if place := r.find(); place > 0 && !r.isNull(0) {
		return r.setInt(place)
	}
	return r.setNull()
}
