package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// listAggregates has the aggregates that can be taken of a list's elements. Each is the function list_NAME too.
var listAggregates = map[string]function{
	"min":        ofList(leastElement),
	"max":        ofList(greatestElement),
	"sum":        define(sumList, listArg("list")),
	"avg":        define(averageList, listArg("list")),
	"count":      ofList(countValues),
	"first":      ofList(firstElement),
	"last":       ofList(func(list *term) *term { return element(list, integer(vec.Int, -1)) }),
	"any_value":  ofList(func(list *term) *term { return firstElement(withoutNulls(list)) }),
	"bool_and":   ofConditions(leastElement),
	"bool_or":    ofConditions(greatestElement),
	"string_agg": gives(vec.Text, rowwise(joinValues), listArg("list").as(vec.List(vec.Text)), textArg("separator").or(textLiteral(","))),
}

func withListAggregates(functions map[string]function) map[string]function {
	for name, f := range listAggregates {
		functions["list_"+name] = f
	}
	functions["list_aggregate"] = define(aggregateList, listArg("list"), textArg("name").constant(), anyArg("separator").or(nil))
	return functions
}

func aggregateList(args []*term) (*term, error) {
	name := strings.ToLower(args[1].value.String(0))
	f, ok := listAggregates[name]
	if !ok {
		return nil, fmt.Errorf("the aggregate %.40q is not supported for a list; use one of %s, or explode the list",
			name, strings.Join(slices.Sorted(maps.Keys(listAggregates)), ", "))
	}
	list := args[0].field()
	args, err := takeArguments("list_"+name, f.params, slices.Delete(args, 1, 2))
	if err != nil {
		return nil, err
	}
	t, err := f.bind(args)
	if err != nil || !passesElementsOn("list_"+name) {
		return t, err
	}
	return passedOn(t, list), nil
}

// passesElementsOn reports whether the doubles in the result of a function of lists are surely some of the elements.
func passesElementsOn(function string) bool {
	return function != "list_sum" && function != "list_avg" && !strings.Contains(function, "_aggr")
}

func firstElement(list *term) *term    { return element(list, integer(vec.Int, 1)) }
func leastElement(list *term) *term    { return firstElement(sorted(list, Order{})) }
func greatestElement(list *term) *term { return firstElement(sorted(list, Order{Descending: true})) }

func ofConditions(bind func(list *term) *term) function {
	return define(func(args []*term) (*term, error) { return bind(args[0]), nil }, typedArg("list", vec.List(vec.Boolean)))
}

func withoutNulls(list *term) *term { return rearranged(presentElements, list) }

func countValues(list *term) *term {
	return apply(vec.Int, totalRowwise(func(r *row) error {
		r.values(func(*vec.Vector, int) { r.out.Ints[r.i]++ })
		return nil
	}), list)
}

func averageList(args []*term) (*term, error) {
	if args[0].typ.Element() == vec.Int { // whose sum might not be an int
		args[0] = convert(args[0], vec.List(asDecimal(vec.Int)))
	}
	return sharing(args[0], func(list *term) (*term, error) {
		sum, err := sumList([]*term{list})
		if err != nil {
			return nil, err
		}
		return arithmetic("/", sum, countValues(list))
	})
}

// joinValues is joinElements, except that an empty list gives null.
func joinValues(r *row) error {
	if r.args[0].Length(r.at(0)) == 0 {
		return r.setNull()
	}
	return joinElements(r)
}
