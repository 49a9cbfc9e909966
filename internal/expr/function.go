package expr

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/internal/vec"
)

// function is a scalar function. To add one, add a row to functions whose bind checks the arguments with require and
// applies a kernel, which gets constant folding, nulls and dictionaries for free.
type function struct {
	// usage shows the arguments, of which there are from fewest to most.
	usage        string
	fewest, most int
	// volatile says that the result can differ between runs.
	volatile bool
	bind     func(s Scope, args []*term) (*term, error)
}

var functions = map[string]function{
	"coalesce":          {usage: "coalesce(x, …)", fewest: 1, most: math.MaxInt, bind: coalesce},
	"round":             {usage: "round(x) or round(x, digits)", fewest: 1, most: 2, bind: round},
	"now":               {usage: "now()", volatile: true, bind: clock(vec.TimestampTZ)},
	"current_timestamp": {volatile: true, bind: clock(vec.TimestampTZ)},
	"current_date":      {volatile: true, bind: clock(vec.Date)},
}

func clock(t vec.Type) func(Scope, []*term) (*term, error) {
	return func(s Scope, _ []*term) (*term, error) {
		return convert(integer(vec.TimestampTZ, s.Now.UnixMicro()), t), nil
	}
}

func (b *binder) call(n *Node) *term {
	if b.isWindowCall(n) {
		return b.windowCall(n)
	}
	if _, ok := aggregates[n.text]; ok {
		return b.aggregate(n)
	}
	f, ok := functions[n.text]
	if !ok {
		b.report(suggest.Unknown("function", n.text, slices.Concat(slices.Sorted(maps.Keys(functions)), slices.Sorted(maps.Keys(aggregates)), slices.Sorted(maps.Keys(windowFunctions)))))
		// It may be a misspelt aggregate, so its columns need not be grouped.
		b.overRows(n.args, b.inAggregate)
		return nil
	}
	return b.build(n, n.args, func(args []*term) (*term, error) {
		switch {
		case n.clauses != nil:
			return nil, errors.New("only an aggregate takes DISTINCT, ORDER BY or FILTER, and only a window function a frame or IGNORE NULLS")
		case len(args) < f.fewest || len(args) > f.most:
			return nil, fmt.Errorf("wrong number of arguments; write %s", f.usage)
		}
		return f.bind(b.Scope, args)
	})
}
