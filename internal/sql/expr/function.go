package expr

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/internal/vec"
)

// function is a scalar function. Most apply a kernel, which gets constant folding, nulls and dictionaries for free.
type function struct {
	params []param
	// volatile says that the result can differ between runs.
	volatile bool
	// clock is the result type of a function that returns the time at which the run started. Such a function has no
	// bind.
	clock vec.Type
	// bind builds the term, from arguments that params have checked and converted. It is nil for a function that takes
	// an interval, which binder.call handles itself.
	bind func(args []*term) (*term, error)
}

var functions = merged(generalFunctions, textFunctions, regexpFunctions, encodingFunctions, mathFunctions,
	datePartFunctions(), timeFunctions, intervalFunctions(), listFunctions, jsonFunctions)

func merged(families ...map[string]function) map[string]function {
	all := map[string]function{}
	for _, family := range families {
		maps.Copy(all, family)
	}
	return all
}

func define(bind func(args []*term) (*term, error), params ...param) function {
	return function{params: params, bind: bind}
}

// gives defines a function that is one operation with a fixed type.
func gives(typ vec.Type, op operation, params ...param) function {
	return define(func(args []*term) (*term, error) { return apply(typ, op, args...), nil }, params...)
}

// swelling marks a function, such as repeat, whose result's size depends on an argument's value. See term.swells.
func swelling(f function) function {
	return define(func(args []*term) (*term, error) {
		t, err := f.bind(args)
		if err == nil {
			t.swells = t.value == nil
		}
		return t, err
	}, f.params...)
}

func (b *binder) call(n *Node) *term {
	if b.misplacesLambda(n) {
		return nil
	}
	if b.isWindowCall(n) {
		return b.windowCall(n)
	}
	if _, ok := aggregates[n.text]; ok {
		return b.aggregate(n)
	}
	if f, ok := lambdaFunctions[n.text]; ok {
		return b.lambdaCall(n, f)
	}
	if series := b.asTimeSeries(n); series != nil {
		return b.bind(series)
	}
	f, ok := functions[n.text]
	if !ok {
		b.report(unknownFunction(n.text))
		if unsupportedFunctions.Find("function", n.text) != nil {
			return nil // its arguments may be names that are no columns
		}
		// It may be a misspelt aggregate, so its columns need not be grouped.
		b.overRows(n.args, b.inAggregate)
		return nil
	}
	if n.clauses == nil && len(n.args) == len(f.params) {
		switch n.text {
		case "date_add":
			return b.bind(&Node{form: formArithmetic, text: "+", args: n.args})
		case "time_bucket":
			return b.timeBucket(n)
		}
	}
	return b.build(n, n.args, func(args []*term) (*term, error) {
		if n.clauses != nil {
			return nil, errors.New("only an aggregate takes DISTINCT, ORDER BY or FILTER, and only a window function a frame or IGNORE NULLS")
		}
		args, err := takeArguments(n.text, f.params, args)
		switch {
		case err != nil:
			return nil, err
		case f.clock.Known():
			return convert(integer(vec.TimestampTZ, b.Now.UnixMicro()), f.clock), nil
		}
		return f.bind(args)
	})
}

func functionNames() []string {
	return slices.Concat(slices.Sorted(maps.Keys(functions)), slices.Sorted(maps.Keys(aggregates)),
		slices.Sorted(maps.Keys(windowFunctions)), slices.Sorted(maps.Keys(lambdaFunctions)))
}

func unknownFunction(name string) error {
	return cmp.Or(unsupportedFunctions.Find("function", name), suggest.Unknown("function", name, functionNames()))
}

// CheckFunction returns an error if there is no function of some name.
func CheckFunction(name string) error {
	if slices.Contains(functionNames(), name) {
		return nil
	}
	return unknownFunction(name)
}
