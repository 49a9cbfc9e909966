package expr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// These functions exist only over windows. Nth is the value at a given position in the frame. It implements lag, lead,
// first_value and last_value too.
const (
	RowNumber   Aggregate = "row_number"
	Rank        Aggregate = "rank"
	DenseRank   Aggregate = "dense_rank"
	PercentRank Aggregate = "percent_rank"
	CumeDist    Aggregate = "cume_dist"
	Ntile       Aggregate = "ntile"
	Nth         Aggregate = "nth_value"
)

// WindowCall is one function to compute for each row.
type WindowCall struct {
	Call
	Frame Frame
	// N is the number of Ntile's buckets, or Nth's place: 1 is the frame's first row, and -1 its last.
	N int64
	// Count takes the place of N where that is no constant. For lag and lead it then counts from the current row, in a
	// Direction of -1 or 1, and the frame is the partition.
	Count     *Bound
	Direction int64
	// IgnoreNulls says that Nth counts only the rows in which Arg is not null.
	IgnoreNulls bool
}

// Mark marks the columns that the call reads.
func (c WindowCall) Mark(used vec.Columns) {
	c.Call.Mark(used)
	if c.Count != nil {
		c.Count.Mark(used)
	}
}

// windowing collects the calls in one expression of a window operator.
type windowing struct {
	order []SortKey
	calls []WindowCall
	// results has the result of each call, by its canonical text.
	results map[string]*term
}

// BindWindow checks an expression over window functions and a row's own columns, for rows in some order. The result
// reads a batch that has the scope's columns, and then a column for each call.
func BindWindow(n *Node, s Scope, order []SortKey) (*Bound, []WindowCall, error) {
	b := binder{Scope: s, window: &windowing{order: order, results: map[string]*term{}}}
	bound, err := b.finish(b.bind(n))
	return bound, b.window.calls, err
}

type windowFunction struct {
	computes Aggregate
	// usage shows the arguments, of which there are from fewest to most.
	usage        string
	fewest, most int
	// direction is 1 for a function that counts rows forwards, and -1 for one that counts backwards.
	direction int64
}

var windowFunctions = withAliases(map[string]windowFunction{
	"row_number":   {computes: RowNumber},
	"rank":         {computes: Rank},
	"dense_rank":   {computes: DenseRank},
	"percent_rank": {computes: PercentRank},
	"cume_dist":    {computes: CumeDist},
	"ntile":        {Ntile, "buckets", 1, 1, 0},
	"lag":          {Nth, "x, offset, default", 1, 3, -1},
	"lead":         {Nth, "x, offset, default", 1, 3, 1},
	"first_value":  {Nth, "x", 1, 1, 1},
	"last_value":   {Nth, "x", 1, 1, -1},
	"nth_value":    {Nth, "x, n", 2, 2, 1},
}, map[string]string{"rank_dense": "dense_rank"})

// isWindowCall reports whether a call belongs to windowCall, either to be bound or to be refused with an error.
func (b *binder) isWindowCall(n *Node) bool {
	_, own := windowFunctions[n.text]
	_, aggregate := aggregates[n.text]
	c := n.clausesOrNone()
	return own || aggregate && (b.window != nil || c.over != nil || c.ignoreNulls)
}

func (b *binder) windowCall(n *Node) *term {
	w := b.window
	text := n.String()
	switch {
	case w == nil:
		b.reportIn(n, errors.New("a window function belongs in the columns of a window operator"))
		return nil
	case b.inAggregate:
		b.reportIn(n, errors.New("a window function cannot be inside another; give the inner one a column of its own, before this one"))
		return nil
	case w.results[text] != nil:
		return w.results[text]
	}
	frame, ok := b.frame(n)
	call := WindowCall{Frame: frame, IgnoreNulls: n.clausesOrNone().ignoreNulls}
	finish := b.completeWindowCall(n, &call)
	if !ok || finish == nil {
		return nil
	}
	w.results[text] = finish(&term{typ: call.Type, op: column(len(b.Schema) + len(w.calls))})
	w.calls = append(w.calls, call)
	return w.results[text]
}

// completeWindowCall fills in the rest of a call whose frame is set. It returns a finish function, as aggregateCall
// does.
func (b *binder) completeWindowCall(n *Node, call *WindowCall) (finish func(*term) *term) {
	c := n.clausesOrNone()
	name := n.text
	if (name == "first" || name == "last") && !c.ofAggregate() {
		name += "_value"
	}
	f, own := windowFunctions[name]
	switch {
	case call.IgnoreNulls && f.computes != Nth:
		b.reportIn(n, errors.New("only lag, lead, first_value, last_value and nth_value take IGNORE NULLS"))
	case !own:
		call.Call, finish = b.aggregateCall(n)
		return finish
	case c.ofAggregate():
		b.reportIn(n, errors.New("only an aggregate takes DISTINCT, ORDER BY or FILTER"))
	case len(n.args) < f.fewest || len(n.args) > f.most:
		b.reportIn(n, fmt.Errorf("wrong number of arguments; write %s(%s)", n.text, f.usage))
	case f.computes == Nth:
		return b.nth(n, f.direction, call)
	default:
		return b.ranking(n, f.computes, call)
	}
	return nil
}

func unchanged(t *term) *term { return t }

func (b *binder) ranking(n *Node, computes Aggregate, call *WindowCall) (finish func(*term) *term) {
	call.Func = computes
	call.Type = vec.Int
	if computes == PercentRank || computes == CumeDist {
		call.Type = vec.Double
	}
	if computes == Ntile && !b.count(n, n.args[0], "the number of buckets", 1, call) {
		return nil
	}
	return unchanged
}

// count sets a call's N if an argument is a constant, which must be at least some number, and otherwise its Count. It
// returns false if it has reported a problem.
func (b *binder) count(n, arg *Node, role string, least int64, call *WindowCall) (ok bool) {
	t := b.overRows([]*Node{arg}, true)[0]
	switch {
	case t == nil:
		return false
	case t.isValue():
		call.N, ok = b.wholeNumber(n, arg, role, least)
		return ok
	}
	t, err := require(t, vec.Int, role)
	if err == nil {
		call.Count, err = newBound(t), t.failure
	}
	b.reportIn(n, err)
	return err == nil
}

func (b *binder) nth(n *Node, direction int64, call *WindowCall) (finish func(*term) *term) {
	shifts := n.text == "lag" || n.text == "lead"
	least := int64(1)
	if shifts {
		least = -farthest
	}
	call.N = 1
	ok := len(n.args) < 2 || b.count(n, n.args[1], "its second argument", least, call)
	args := b.overRows(n.args, true)
	if !ok || slices.Contains(args, nil) {
		return nil
	}
	call.Func = Nth
	call.N *= direction
	if shifts {
		call.aim()
	}
	own := args[0]
	origin := own.field()
	d := &draftCall{Call: Call{Type: args[0].typ}, args: args, finish: unchanged}
	if err := errors.Join(args[0].failure, d.withDefault(call.IgnoreNulls)); err != nil {
		b.reportIn(n, err)
		return nil
	}
	call.Arg = newBound(d.args[0])
	call.Type = d.Type
	if call.Count != nil && len(args) > 2 {
		d.finish = beyondOwnRow(call.Count.root, own, d.finish)
	}
	return func(t *term) *term { return passedOn(d.finish(t), origin) }
}

// beyondOwnRow keeps the default of lag or lead from the rows whose offset is null, which get null, and from those whose
// offset is 0, which get their own value even if nulls are ignored.
func beyondOwnRow(offset, own *term, finish func(*term) *term) func(*term) *term {
	return func(found *term) *term {
		stays, _ := compare("=", offset, integer(vec.Int, 0)) // which takes any ints
		return apply(own.typ, firstTrue{}, isNull(offset), null(own.typ), stays, own, finish(found))
	}
}

// aim sets the frame of lag or lead so that position N in it is N rows away from the current row.
func (c *WindowCall) aim() {
	switch {
	case c.Count != nil:
		c.Frame = Frame{}
		c.Direction = c.N
	case c.N < 0:
		c.Frame = Frame{End: rowsEdge(-1)}
	case c.N > 0:
		c.Frame = Frame{Start: rowsEdge(1)}
	default:
		c.Frame = Frame{rowsEdge(0), rowsEdge(0)}
		c.N = 1
		c.IgnoreNulls = false
	}
}

// withDefault makes a third argument, if there is one, the result wherever no row is found.
func (d *draftCall) withDefault(ignoreNulls bool) (err error) {
	if len(d.args) < 3 {
		return nil
	}
	if _, err := (caster{}).cast(d.args[2], d.Type); err != nil {
		return err
	}
	otherwise := implicitly(d.args[2], d.Type)
	if !ignoreNulls {
		err = bindBoxed(d)
	}
	value := d.finish
	d.finish = func(found *term) *term {
		missing, _ := is(found, "null") // which takes any type
		return apply(otherwise.typ, firstTrue{}, missing, otherwise, value(found))
	}
	return err
}
