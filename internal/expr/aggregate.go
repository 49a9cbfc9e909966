package expr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

var aggregates = []string{"avg", "count", "max", "min", "sum"}

// Call is one aggregate to compute for each group.
type Call struct {
	// Func is count, sum, avg, min or max.
	Func     string
	Distinct bool
	// Arg is over the input's rows. It is nil for count(*).
	Arg  *Bound
	Type vec.Type
}

// Aggregation binds the expressions of one aggregate operator, and collects the calls in them.
type Aggregation struct {
	Calls []Call

	scope   Scope
	groupBy []int
	// texts has the canonical text of each call.
	texts []string
}

// NewAggregation starts an aggregation of the scope's rows, grouped by the columns with the given indexes.
func NewAggregation(s Scope, groupBy []int) *Aggregation {
	return &Aggregation{scope: s, groupBy: groupBy}
}

// Bind checks an expression over aggregates and group columns, and adds to Calls those that are new. The result
// reads a batch that has the group columns, in their order, and then a column for each call.
func (a *Aggregation) Bind(n *Node) (*Bound, error) {
	b := binder{Scope: a.scope, groups: a}
	return b.finish(b.bind(n))
}

func (b *binder) aggregate(n *Node) *term {
	switch {
	case b.inAggregate:
		b.reportIn(n, errors.New("an aggregate cannot be inside another"))
		return nil
	case b.groups == nil:
		b.reportIn(n, errors.New("an aggregate belongs in the columns of an aggregate operator"))
		return nil
	case len(n.args) != 1 && (n.text != "count" || len(n.args) > 1):
		b.reportIn(n, fmt.Errorf("%s takes one argument", n.text))
		return nil
	}
	a, text := b.groups, n.String()
	i := slices.Index(a.texts, text)
	if i < 0 {
		call := Call{Func: n.text, Distinct: n.distinct, Type: vec.Int}
		for _, arg := range b.overRows(n.args, true) {
			if arg == nil {
				return nil
			}
			if err := call.take(arg); err != nil {
				b.reportIn(n, err)
				return nil
			}
		}
		i, a.Calls, a.texts = len(a.Calls), append(a.Calls, call), append(a.texts, text)
	}
	return &term{typ: a.Calls[i].Type, op: column(len(a.groupBy) + i)}
}

// overRows binds expressions over the input's rows, even where the binder is over groups.
func (b *binder) overRows(nodes []*Node, inAggregate bool) []*term {
	groups, before := b.groups, b.inAggregate
	b.groups, b.inAggregate = nil, inAggregate
	terms := make([]*term, len(nodes))
	for i, n := range nodes {
		terms[i] = b.bind(n)
	}
	b.groups, b.inAggregate = groups, before
	return terms
}

// take sets the call's argument, and the type that follows from it.
func (c *Call) take(arg *term) error {
	if c.Func == "sum" && arg.typ == vec.Boolean {
		arg = convert(arg, vec.Int)
	}
	switch {
	case arg.failure != nil:
		return arg.failure
	case c.Func == "count":
	case c.Func == "min" || c.Func == "max":
		c.Type = arg.typ
	case !arg.typ.Numeric():
		return fmt.Errorf("%s takes a number, not %s", c.Func, arg.typ)
	case c.Func == "avg":
		c.Type = vec.Double
	case arg.typ.Kind == vec.KindDecimal:
		c.Type = vec.Decimal(vec.MaxDigits, int(arg.typ.Scale))
	default:
		c.Type = arg.typ
	}
	c.Arg = newBound(arg)
	return nil
}
