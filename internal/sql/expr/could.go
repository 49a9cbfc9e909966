package expr

import "github.com/reprise-flow/reprise/internal/vec"

// Could reports whether a condition could be true, or could fail, for any row whose columns lie within the extents, and
// so serves as a statistics predicate.
// When in doubt, it says that it could. The receiver must come from BindCondition.
func (b *Bound) Could(extents []vec.Extent) bool { return b.forecast()(extents).yes }

// outlook says whether a condition could be true for any of some rows, and whether it could be false for any. If
// neither, it is null for all of them.
type outlook struct{ yes, no bool }

var doubt = outlook{true, true}

func (o outlook) not() outlook { return outlook{o.no, o.yes} }

// forecast gives a condition's outlook for a group of rows, from the statistics of their columns.
type forecast func(extents []vec.Extent) outlook

func (o outlook) always([]vec.Extent) outlook { return o }

func (f forecast) not() forecast {
	return func(extents []vec.Extent) outlook { return f(extents).not() }
}

// longDisjunction is how many operands of an OR are consulted once one of them could be true.
const longDisjunction = 32

// joined returns the forecast of the OR of some conditions if or is true, and otherwise that of their AND.
func joined(or bool, parts ...forecast) forecast {
	return func(extents []vec.Extent) outlook {
		some, all := outlook{}, doubt
		for i, part := range parts {
			if or && i >= longDisjunction && some.yes && all.no {
				return doubt // the rest could only show that it is true for every row, which is seldom so
			}
			o := part(extents)
			some = outlook{some.yes || o.yes, some.no || o.no}
			all = outlook{all.yes && o.yes, all.no && o.no}
		}
		if or {
			return outlook{some.yes, all.no}
		}
		return outlook{all.yes, some.no}
	}
}

// forecaster makes forecasts from the syntax tree, since a bound term no longer shows which comparison it came from. A
// nil forecast from one of its methods means that the statistics tell nothing.
type forecaster struct{ Scope }

func (f forecaster) bind(n *Node) *term {
	b := binder{Scope: f.Scope}
	return b.bind(n)
}

// beforeFailure forecasts a whole condition by what is computed before any part of it that can fail.
func (f forecaster) beforeFailure(n *Node) forecast {
	if !f.bind(n).canFail {
		return f.condition(n)
	}
	if n.form != formList || n.text != "and" {
		return doubt.always
	}
	var parts []forecast
	for _, arg := range n.args {
		parts = append(parts, f.beforeFailure(arg))
		if f.bind(arg).canFail {
			break
		}
	}
	return joined(false, parts...)
}

func (f forecaster) condition(n *Node) forecast {
	n = f.withListItems(n)
	var made forecast
	switch n.form {
	case formList:
		if n.text != "||" {
			parts := make([]forecast, len(n.args))
			for i, arg := range n.args {
				parts[i] = f.condition(arg)
			}
			made = joined(n.text == "or", parts...)
		}
	case formNot:
		made = f.condition(n.args[0]).not()
	case formIs:
		made = f.is(n)
	case formCompare:
		made = f.comparison(relations[n.text], n.args[0], n.args[1])
	case formBetween:
		made = joined(false, f.comparison(greater|equal, n.args[0], n.args[1]), f.comparison(less|equal, n.args[0], n.args[2]))
	case formIn:
		made = f.in(n.args[0], n.args[1:])
	case formLike:
		made = f.like(n)
	case formColumn:
		made = f.rising(n).against(equal, boolean(true))
	default:
		made = f.constant(n)
	}
	switch {
	case made == nil:
		return doubt.always
	case n.negated:
		return made.not()
	}
	return made
}

func (f forecaster) constant(n *Node) forecast { return settled(condition(f.bind(n))) }

// settled returns the forecast of a bound condition: its value if it is a constant, and otherwise doubt.
func settled(t *term, err error) forecast {
	switch {
	case err != nil || t.value == nil:
		return doubt.always
	case t.isNull():
		return outlook{}.always
	}
	return outlook{t.value.Bools[0], !t.value.Bools[0]}.always
}

func (f forecaster) is(n *Node) forecast {
	switch n.text {
	case "null":
		if c, ok := f.bind(n.args[0]).op.(column); ok {
			return func(extents []vec.Extent) outlook { return outlook{!extents[c].NoNulls, !extents[c].OnlyNulls} }
		}
	case "true", "false":
		inner := f.condition(n.args[0])
		if n.text == "false" {
			inner = inner.not()
		}
		return func(extents []vec.Extent) outlook { return outlook{inner(extents).yes, true} }
	}
	return nil
}
