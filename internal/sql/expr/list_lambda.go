package expr

import (
	"errors"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// lambdaFunction is a function that takes a list, a lambda and perhaps more.
type lambdaFunction struct {
	usage string
	// params counts the lambda's parameters, without the optional index.
	params, mostArgs int
	// bind gets the arguments other than the lambda as own.
	bind func(l *lambda, own, captures []*term) (*term, error)
}

// lambdaFunctions is filled in by init, since its functions bind expressions, which looks functions up in it.
var lambdaFunctions map[string]lambdaFunction

func init() {
	lambdaFunctions = withAliases(map[string]lambdaFunction{
		"list_transform": {"list, lambda x[, index]: value", 1, 2, transformList},
		"list_filter":    {"list, lambda x[, index]: condition", 1, 2, filterList},
		"list_reduce":    {"list, lambda total, x[, index]: value[, initial]", 2, 3, reduceList},
	}, map[string]string{
		"array_transform": "list_transform", "list_apply": "list_transform", "array_apply": "list_transform", "apply": "list_transform",
		"array_filter": "list_filter", "filter": "list_filter", "array_reduce": "list_reduce", "reduce": "list_reduce",
	})
}

func (t *term) elementField() vec.Field { return vec.Field{Type: t.typ.Element(), Singles: t.singles} }

// overElements computes the body for each element of some compact lists.
func (c *closure) overElements(lists *vec.Vector, captures []*vec.Vector) (*vec.Vector, error) {
	elements := lists.Children[0]
	owners, indexes := make([]int32, elements.Len), vec.New(vec.Int, elements.Len)
	for row := range lists.Len {
		for i := range lists.Length(row) {
			owners[lists.Offsets[row]+i] = int32(row)
			indexes.Ints[lists.Offsets[row]+i] = int64(i + 1)
		}
	}
	return c.collect([]*vec.Vector{elements, indexes}, captures, owners, lists.Len)
}

// collect returns all results of closure.each, for a call on so many rows. Text and nested values may be far larger than
// the elements that they come from, so their size is limited.
func (c *closure) collect(params, captures []*vec.Vector, owners []int32, rows int) (*vec.Vector, error) {
	out := vec.New(c.Type(), 0)
	weight := 0
	return out, c.each(params, captures, owners, func(v *vec.Vector) error {
		if v.Type.Varies() {
			weight += v.Weight()
		}
		switch {
		case rows > 1 && weight > pieceBytes:
			return ErrTooHeavy
		case weight > maxValue:
			return errTooLong
		}
		out.Append(v)
		return nil
	})
}

func transformList(l *lambda, own, captures []*term) (*term, error) {
	c, err := l.bind([]vec.Field{own[0].elementField()}, captures, func(t *term) (*term, error) {
		if t.typ.Depth() >= vec.MaxDepth {
			return nil, vec.ErrTooDeep
		}
		return t, nil
	})
	if err != nil {
		return nil, err
	}
	typ := vec.List(c.Type())
	t := c.term(typ, own, captures, func(own, captures []*vec.Vector) (*vec.Vector, error) {
		lists := compact(own[0])
		values, err := c.overElements(lists, captures)
		return &vec.Vector{Type: typ, Len: lists.Len, Nulls: lists.Nulls, Offsets: lists.Offsets, Children: []*vec.Vector{values}}, err
	})
	t.singles = c.root.singles
	return t.failingOnlyIf(c.CanFail() || c.Type().Varies()), nil
}

func filterList(l *lambda, own, captures []*term) (*term, error) {
	c, err := l.bind([]vec.Field{own[0].elementField()}, captures, condition)
	if err != nil {
		return nil, err
	}
	t := c.term(own[0].typ, own, captures, func(own, captures []*vec.Vector) (*vec.Vector, error) {
		lists := compact(own[0])
		kept, err := c.overElements(lists, captures)
		if err != nil {
			return nil, err
		}
		return assemble(&vec.Vector{Type: lists.Type, Len: lists.Len, Nulls: lists.Nulls}, lists.Children, func(refs []vec.Ref, i int) []vec.Ref {
			for e := lists.Offsets[i]; e < lists.Offsets[i+1]; e++ {
				if kept.Bools[e] && !kept.IsNull(e) {
					refs = append(refs, vec.Ref{Row: int32(e)})
				}
			}
			return refs
		}), nil
	})
	t.singles = own[0].singles
	return t.failingOnlyIf(c.CanFail()), nil
}

// reduceList binds list_reduce. As in DuckDB, the total has the elements' type, in common with the initial value if
// there is one, and each value of the body is cast to that.
func reduceList(l *lambda, own, captures []*term) (*term, error) {
	total := own[0].elementField()
	if len(own) > 1 {
		both := []*term{{typ: own[0].elementOr(own[1].typ), op: column(0)}, own[1]}
		typ, _, err := unify(both)
		if err != nil {
			return nil, err
		}
		total = vec.Field{Type: typ}
		own = []*term{implicitly(own[0], vec.List(typ)), both[1]}
	}
	c, err := l.bind([]vec.Field{{Type: total.Type}, total}, captures, func(t *term) (*term, error) { return caster{}.cast(t, total.Type) })
	if err != nil {
		return nil, err
	}
	return c.term(total.Type, own, captures, c.reduce), nil
}

// reduce goes through all lists in step: each round takes the next element of those that have one.
func (c *closure) reduce(own, captures []*vec.Vector) (totals *vec.Vector, err error) {
	lists := own[0]
	open := slices.DeleteFunc(vec.Sequence(nil, lists.Len), func(row int32) bool { return lists.IsNull(int(row)) })
	elementsAt := func(place int) *vec.Vector {
		at := make([]int32, len(open))
		for i, row := range open {
			at[i] = int32(lists.Offsets[row] + place)
		}
		return lists.Children[0].Gather(at)
	}
	taken := 0
	switch {
	case len(own) > 1:
		totals = own[1].Gather(open)
	case slices.ContainsFunc(open, func(row int32) bool { return lists.Length(int(row)) == 0 }):
		return nil, errors.New("an empty list cannot be reduced without an initial value")
	default:
		totals = elementsAt(0)
		taken = 1
	}
	// results starts with a null, which is what a null list gives. places has each list's row in it.
	results, places := vec.AllNull(c.Type(), 1), make([]int32, lists.Len)
	for ; len(open) > 0; taken++ {
		var done, going []int32
		for i, row := range open {
			if lists.Length(int(row)) == taken {
				places[row] = int32(results.Len + len(done))
				done = append(done, int32(i))
			} else {
				open[len(going)] = row
				going = append(going, int32(i))
			}
		}
		open = open[:len(going)]
		if done != nil {
			results.Append(totals.Gather(done))
			totals = totals.Gather(going)
		}
		indexes := &vec.Vector{Type: vec.Int, Len: len(open), Ints: slices.Repeat([]int64{int64(taken + 1)}, len(open))}
		if totals, err = c.collect([]*vec.Vector{totals, elementsAt(taken), indexes}, captures, open, lists.Len); err != nil {
			return nil, err
		}
	}
	return results.Gather(places), nil
}
