package expr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/expr/wide"
	"github.com/reprise-flow/reprise/internal/vec"
)

// rearranged returns a term that reorders or drops the elements of each list in the first argument. change gets
// references to one row's elements, and returns those of the result. It may work in place.
func rearranged(change func(r *row, elements []vec.Ref) []vec.Ref, args ...*term) *term {
	return apply(args[0].typ, &kernel{compute: func(out *vec.Vector, args []*vec.Vector) (*vec.Vector, error) {
		r := &row{args: args}
		return assemble(out, args[0].Children, func(refs []vec.Ref, i int) []vec.Ref {
			r.i = i
			all := appendElements(refs, 0, args[0], r.at(0))
			return append(all[:len(refs)], change(r, all[len(refs):])...)
		}), nil
	}}, args...)
}

func reversed(list *term) *term {
	return rearranged(func(_ *row, elements []vec.Ref) []vec.Ref {
		slices.Reverse(elements)
		return elements
	}, list)
}

func sortList(args []*term) (*term, error) {
	order := strings.ToLower(args[1].value.String(0))
	nulls := strings.ToLower(args[2].value.String(0))
	if order != "asc" && order != "desc" || nulls != "nulls first" && nulls != "nulls last" {
		return nil, fmt.Errorf("order must be 'asc' or 'desc', and nulls 'nulls first' or 'nulls last', not %.20q and %.20q", order, nulls)
	}
	return sorted(args[0], Order{Descending: order == "desc", NullsFirst: nulls == "nulls first"}), nil
}

func sorted(list *term, o Order) *term {
	return rearranged(func(r *row, elements []vec.Ref) []vec.Ref {
		sortElements(r.args[0].Children[0], elements, o)
		return elements
	}, list)
}

// sortElements keeps equal elements in their order.
func sortElements(values *vec.Vector, elements []vec.Ref, o Order) {
	slices.SortFunc(elements, func(a, b vec.Ref) int {
		order := vec.CompareKeys(values, int(a.Row), values, int(b.Row))
		turned := o.Descending
		if values.IsNull(int(a.Row)) || values.IsNull(int(b.Row)) {
			turned = o.NullsFirst
		}
		return cmp.Or(order*(1-2*vec.Bit(turned)), cmp.Compare(a.Row, b.Row))
	})
}

func distinctElements(list *term) *term {
	return rearranged(func(r *row, elements []vec.Ref) []vec.Ref {
		values := r.args[0].Children[0]
		elements = presentElements(r, elements)
		sortElements(values, elements, Order{})
		elements = slices.CompactFunc(elements, func(a, b vec.Ref) bool { return vec.CompareKeys(values, int(a.Row), values, int(b.Row)) == 0 })
		slices.SortFunc(elements, func(a, b vec.Ref) int { return cmp.Compare(a.Row, b.Row) })
		return elements
	}, list)
}

func presentElements(r *row, elements []vec.Ref) []vec.Ref {
	return slices.DeleteFunc(elements, func(e vec.Ref) bool { return r.args[0].Children[0].IsNull(int(e.Row)) })
}

func appendToList(args []*term) (*term, error)  { return withElement(args[0], args[1], 1) }
func prependToList(args []*term) (*term, error) { return withElement(args[1], args[0], 0) }

// withElement puts x before a list if side is 0, and after it if side is 1.
func withElement(list, x *term, side int) (*term, error) {
	single, err := packList([]*term{adaptOperand(x, list.elementOr(x.typ))})
	if err != nil {
		return nil, err
	}
	return joinLists(slices.Insert([]*term{list}, side, single), true)
}

// elementOr returns the type of a list's elements, or open if the list is an untyped literal.
func (t *term) elementOr(open vec.Type) vec.Type {
	if t.adapts {
		return open
	}
	return t.typ.Element()
}

func flatten(args []*term) (*term, error) {
	typ := args[0].elementOr(args[0].typ)
	if typ.Kind != vec.KindList {
		return nil, fmt.Errorf("expected a list of lists, not %s", args[0].typ)
	}
	return apply(typ, &kernel{compute: func(out *vec.Vector, args []*vec.Vector) (*vec.Vector, error) {
		outer := args[0]
		inner := args[0].Children[0]
		return assemble(out, inner.Children, func(refs []vec.Ref, i int) []vec.Ref {
			for e := outer.Offsets[i]; e < outer.Offsets[i+1]; e++ {
				refs = appendElements(refs, 0, inner, e)
			}
			return refs
		}), nil
	}}, convert(args[0], vec.List(typ))), nil
}

// values calls visit with each element of the first argument that is not null, and reports whether there was any.
func (r *row) values(visit func(elements *vec.Vector, e int)) (found bool) {
	list := r.args[0]
	for e := list.Offsets[r.at(0)]; e < list.Offsets[r.at(0)+1]; e++ {
		if !list.Children[0].IsNull(e) {
			visit(list.Children[0], e)
			found = true
		}
	}
	return found
}

func joinElements(r *row) error {
	var separator []byte
	if !r.values(func(texts *vec.Vector, e int) {
		if !r.tooLong() {
			r.out.Bytes = append(append(r.out.Bytes, separator...), texts.At(e)...)
			separator = r.text(1)
		}
	}) && r.args[0].Length(r.at(0)) > 0 {
		return r.setNull()
	}
	return nil
}

func sumList(args []*term) (*term, error) {
	typ := args[0].typ.Element()
	if !typ.Numeric() {
		return nil, fmt.Errorf("expected a list of numbers, not %s", args[0].typ)
	}
	if typ.Kind == vec.KindDecimal {
		typ = vec.Decimal(vec.MaxDigits, int(typ.Scale))
	}
	return apply(typ, rowwise(func(r *row) error {
		sum := vec.Wide{}
		fits := true
		if !r.values(func(numbers *vec.Vector, e int) {
			if typ == vec.Double {
				r.out.Floats[r.i] += numbers.Floats[e]
			} else if fits {
				sum, fits = wide.Add(sum, numbers.Unscaled(e))
			}
		}) {
			return r.setNull()
		}
		if typ != vec.Double && (!fits || !store(r.out, r.i, sum)) {
			return fmt.Errorf("overflow: the sum of %s is out of range for %s", r.show(0), typ)
		}
		return nil
	}), args...), nil
}
