package expr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// A lambda's body is bound as an expression of its own, over a table that has a row for each element of the lists. Its
// columns are the parameters and the captures: the values that the body takes from the lists' rows. The captures are
// arguments of the call's term, so all that asks what a term reads finds them there.

// lambda is the syntax of a lambda, ready to be bound.
type lambda struct {
	scope  Scope
	params []string
	// body has a column in place of each aggregate or window function.
	body *Node
	// names are the columns of body. For each, sources has a parameter's index or, after those, a capture's.
	names    []string
	sources  []int
	captures []*Node
}

// misplacesLambda reports a lambda among a call's arguments where none belongs, and whether there is one.
func (b *binder) misplacesLambda(n *Node) bool {
	_, takesOne := lambdaFunctions[n.text]
	for i, arg := range n.args {
		if arg.form == formLambda && (i != 1 || !takesOne) {
			b.report(cmp.Or(unsupportedFunctions.Find("function", n.text), fmt.Errorf("%s takes no lambda as argument %d", n.text, i+1)))
			return true
		}
	}
	return false
}

// lambdaCall binds a call to a function whose second argument is a lambda.
func (b *binder) lambdaCall(n *Node, f lambdaFunction) *term {
	l := &lambda{scope: b.Scope}
	if len(n.args) >= 2 {
		l.params, l.body = n.args[1].Lambda()
	}
	if l.body == nil || len(n.args) > f.mostArgs || n.clauses != nil || len(l.params) < f.params || len(l.params) > f.params+1 {
		b.reportIn(n, fmt.Errorf("wrong arguments; write %s(%s)", n.text, f.usage))
		return nil
	}
	if err := l.capture(b); err != nil {
		b.reportIn(n, err)
		return nil
	}
	own := slices.Delete(slices.Clone(n.args), 1, 2)
	return b.build(n, slices.Concat(own, l.captures), func(args []*term) (_ *term, err error) {
		if args[0], err = listArg("list").accept(args[0]); err != nil {
			return nil, err
		}
		return f.bind(l, args[:len(own):len(own)], args[len(own):])
	})
}

// capture finds the body's columns.
func (l *lambda) capture(b *binder) error {
	for i, param := range l.params {
		if parameterIndex(l.params[:i], param) >= 0 {
			return fmt.Errorf("the lambda has two parameters named %s", identifier(param))
		}
	}
	calls := map[string]*Node{}
	var err error
	if l.body, err = withoutAggregates(b, l.body, l.params, calls); err != nil {
		return err
	}
	for _, name := range l.body.freeNames() {
		if slices.Contains(l.names, name) {
			continue
		}
		source := parameterIndex(l.params, name)
		if source < 0 {
			source = len(l.params) + len(l.captures)
			capture := calls[name]
			if capture == nil {
				capture = &Node{form: formColumn, text: name}
			}
			l.captures = append(l.captures, capture)
		}
		l.names = append(l.names, name)
		l.sources = append(l.sources, source)
	}
	return nil
}

// withoutAggregates replaces each aggregate or window function with a column, and puts the call in calls under that
// column's name. params are those of the lambdas around n.
func withoutAggregates(b *binder, n *Node, params []string, calls map[string]*Node) (_ *Node, err error) {
	if _, aggregate := aggregates[n.text]; n.form == formCall && (aggregate || b.isWindowCall(n)) {
		if slices.ContainsFunc(n.freeNames(), func(name string) bool { return parameterIndex(params, name) >= 0 }) {
			return nil, errors.New("an aggregate or window function cannot read a lambda's parameter")
		}
		name := n.String()
		for b.Schema.Index(name) >= 0 {
			name += "_"
		}
		calls[name] = n
		return &Node{form: formColumn, text: name}, nil
	}
	inner, _ := n.Lambda()
	params = slices.Concat(params, inner)
	replaced := *n
	replaced.args = make([]*Node, len(n.args))
	for i, arg := range n.args {
		if replaced.args[i], err = withoutAggregates(b, arg, params, calls); err != nil {
			return nil, err
		}
	}
	return &replaced, nil
}

// closure is a lambda that has been bound.
type closure struct {
	*Bound
	params  int
	sources []int
}

// bind binds the body, for parameters that have the fields of values and then an int, which is the index. finish
// converts the body's value to what the function needs.
func (l *lambda) bind(values []vec.Field, captures []*term, finish func(*term) (*term, error)) (*closure, error) {
	fields := append(slices.Clip(values), vec.Field{Type: vec.Int})[:len(l.params)]
	for _, capture := range captures {
		fields = append(fields, capture.field())
	}
	inner := binder{Scope: l.scope}
	inner.Schema = vec.Schema(fields).Pick(l.sources)
	for i, name := range l.names {
		inner.Schema[i].Name = name
	}
	t := inner.bind(l.body)
	if t != nil {
		var err error
		t, err = finish(t)
		inner.report(err)
	}
	bound, err := inner.finish(t)
	return &closure{bound, len(l.params), l.sources}, err
}

// term makes the term of a call, whose arguments are its own and then the captures.
func (c *closure) term(typ vec.Type, own, captures []*term, compute func(own, captures []*vec.Vector) (*vec.Vector, error)) *term {
	args := slices.Concat(own, captures)
	if c.random { // an argument that keeps the call from being folded, moved or shared
		args = append(args, &term{typ: vec.Double, op: random{}})
	}
	t := apply(typ, combine(func(args []*vec.Vector) (*vec.Vector, error) {
		return compute(args[:len(own)], args[len(own):][:len(captures)])
	}), args...)
	t.swells = c.swells && t.value == nil
	return revised(t, c.revisions)
}

// errRefused stands in for an error of take, which InPieces must not retry even if it is ErrTooHeavy.
var errRefused = errors.New("the results were refused")

// each computes the body for some elements, and passes the results to take in pieces. params has a row for each element,
// and owners says which row of the captures belongs to it. A capture is copied for each element, so a piece has only
// as many as keep those copies small.
func (c *closure) each(params, captures []*vec.Vector, owners []int32, take func(*vec.Vector) error) error {
	captured := &vec.Batch{Cols: captures}
	pieces := vec.Stretches(len(owners), pooledRows)
	if slices.ContainsFunc(captures, func(v *vec.Vector) bool { return v.Type.Varies() }) {
		weights := make([]int, len(owners))
		captured.Weigh(weights, owners)
		pieces = vec.Cuts(weights, pooledRows)
	}
	for from, to := range pieces {
		all := slices.Concat((&vec.Batch{Cols: params[:c.params]}).Slice(from, to).Cols, captured.Gather(owners[from:to]).Cols)
		table := &vec.Batch{Rows: to - from, Span: vec.Whole()}
		for _, source := range c.sources {
			table.Cols = append(table.Cols, all[source])
		}
		var refusal error
		if err := InPieces(table, func(piece *vec.Batch) error {
			v, err := c.Eval(piece)
			if err != nil {
				return err
			}
			if refusal = take(v); refusal != nil {
				return errRefused
			}
			return nil
		}); err != nil {
			return cmp.Or(refusal, err)
		}
	}
	return nil
}
