package expr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Scope is what an expression can refer to.
type Scope struct {
	Schema vec.Schema
	Params map[string]Constant
	// Now is the value of now().
	Now time.Time
}

// ErrUnknownType says that an expression reads a column whose type is unknown because of a problem elsewhere. It is
// returned only if the expression has no problem of its own.
var ErrUnknownType = errors.New("a column's type is unknown")

// Bind checks an expression and prepares it to run. It joins the errors of independent problems.
func Bind(n *Node, s Scope) (*Bound, error) {
	b := binder{Scope: s}
	return b.finish(b.bind(n))
}

// BindCondition is Bind for an expression that must be boolean.
func BindCondition(n *Node, s Scope) (*Bound, error) {
	b := binder{Scope: s}
	t := b.bind(n)
	if t != nil {
		var err error
		t, err = condition(t)
		b.reportIn(n, err)
	}
	bound, err := b.finish(t)
	if err == nil {
		bound.forecast = sync.OnceValue(func() forecast { return forecaster{s}.beforeFailure(n) })
	}
	return bound, err
}

// binder turns nodes into terms. Its methods return nil for a node that has a problem, or has one below it.
type binder struct {
	Scope
	// groups is set where aggregates are allowed, and inAggregate inside the argument of one.
	groups      *Aggregation
	inAggregate bool
	// window is set where window functions are allowed.
	window *windowing
	// revisions collects the revisions of every term bound so far, including the arguments of aggregates.
	revisions revisions
	problems  []error
	reported  map[string]bool
}

func (b *binder) report(problem error) {
	if problem == nil || b.reported[problem.Error()] {
		return
	}
	if b.reported == nil {
		b.reported = map[string]bool{}
	}
	b.reported[problem.Error()] = true
	b.problems = append(b.problems, problem)
}

func (b *binder) reportIn(n *Node, problem error) {
	if problem != nil {
		b.report(fmt.Errorf("%s: %w", brief(n.String()), problem))
	}
}

func (b *binder) finish(t *term) (*Bound, error) {
	if t != nil {
		b.report(t.failure)
	}
	switch {
	case len(b.problems) == 1:
		return nil, b.problems[0]
	case len(b.problems) > 1:
		return nil, errors.Join(b.problems...)
	case t == nil:
		return nil, ErrUnknownType
	}
	bound := newBound(t)
	bound.revisions = b.revisions | t.revisions
	return bound, nil
}

func (b *binder) bind(n *Node) *term {
	n = b.withListItems(n)
	switch n.form {
	case formColumn:
		return b.column(n)
	case formParam:
		return b.param(n.text)
	case formNumber:
		return b.number(n.text)
	case formString:
		return textLiteral(n.text)
	case formKeyword:
		return b.keyword(n)
	case formCall:
		return b.call(n)
	case formField:
		return b.field(n)
	case formInterval:
		return b.build(n, n.args, func(args []*term) (*term, error) { return intervalOf(args[0], n.text) })
	case formSign:
		if n.args[0].form == formNumber {
			return b.number(n.text + n.args[0].text)
		}
	case formArithmetic:
		if moment, span, backwards := splitShift(n); span != nil {
			return b.build(n, []*Node{moment, span.args[0]}, func(args []*term) (*term, error) {
				return shift(args[0], args[1], span.text, backwards)
			})
		}
	}
	return b.build(n, n.args, func(args []*term) (*term, error) {
		t, err := operate(n, args)
		if err == nil && n.negated {
			t = not(t)
		}
		return t, err
	})
}

// build binds the operands of n and, if none has a problem, combines them.
func (b *binder) build(n *Node, operands []*Node, combine func(args []*term) (*term, error)) *term {
	args := make([]*term, len(operands))
	for i, operand := range operands {
		args[i] = b.bind(operand)
	}
	if slices.Contains(args, nil) {
		for _, arg := range args {
			if arg != nil {
				b.report(arg.failure)
			}
		}
		return nil
	}
	var origins []vec.Field
	if n.passesValuesOn() {
		for _, arg := range args {
			origins = append(origins, arg.field())
		}
	}
	t, err := combine(args)
	if err != nil {
		b.reportIn(n, err)
		return nil
	}
	b.revisions |= t.revisions
	if t.source == nil && len(t.args) > 0 {
		t.source = n
	}
	return passedOn(t, origins...)
}

// operate applies the operator of n, without its NOT.
func operate(n *Node, args []*term) (*term, error) {
	switch n.form {
	case formSign:
		return sign(n.text, args[0])
	case formArithmetic:
		return arithmetic(n.text, args[0], args[1])
	case formCompare:
		return compare(n.text, args[0], args[1])
	case formIs:
		if len(args) > 1 {
			return differs(args)
		}
		return is(args[0], n.text)
	case formIn:
		return in(args[0], args[1:])
	case formBetween:
		return between(args[0], args[1], args[2])
	case formLike:
		return like(args, n.text == "ilike")
	case formCase:
		return choose(args)
	case formCaseOf:
		return chooseByValue(args[0], args[1:])
	case formCast:
		return caster{lenient: n.text == "try_cast"}.cast(args[0], n.to)
	case formStruct:
		return packStruct(args)
	case formNot:
		t, err := condition(args[0])
		if err != nil {
			return nil, err
		}
		return not(t), nil
	}
	if n.text == "||" {
		return concat(args)
	}
	return connect(n.text == "or", args)
}

func (b *binder) column(n *Node) *term {
	i, err := b.Schema.Find(n.text)
	if err != nil {
		if n.quoted {
			err = fmt.Errorf("%w (double quotes name a column; text is written %s)", err, quote(brief(n.text), "'"))
		} else {
			err = cmp.Or(unsupportedKeywords.Find("keyword", n.text), err)
		}
		b.report(err)
		return nil
	}
	field := b.Schema[i]
	if b.groups != nil {
		i = slices.Index(b.groups.groupBy, i)
		if i < 0 {
			b.report(fmt.Errorf("column %q must be in group_by, or inside an aggregate such as min(%s)", field.Name, n))
			return nil
		}
	}
	if !field.Type.Known() {
		return nil
	}
	return &term{typ: field.Type, op: column(i), singles: field.Singles}
}

func (b *binder) param(name string) *term {
	c, ok := b.Params[name]
	if !ok {
		b.report(suggest.Unknown("parameter", name, slices.Sorted(maps.Keys(b.Params))))
		return nil
	}
	return literal(c.Value.Plain())
}

func (b *binder) number(text string) *term {
	c, err := NumberConstant(text)
	if err != nil {
		b.report(err)
		return nil
	}
	return literal(c.Value)
}

func (b *binder) keyword(n *Node) *term {
	switch n.text {
	case "null":
		return nullLiteral()
	case "true", "false":
		return boolean(n.text == "true")
	}
	return b.call(n)
}
