package expr

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a statement's binder looks into syntax trees, and makes new ones.

// ColumnNamed returns the expression that reads a column.
func ColumnNamed(name string, at Position) *Node { return &Node{form: formColumn, text: name, at: at} }

// ParameterNamed returns the expression that reads a parameter.
func ParameterNamed(name string, at Position) *Node {
	return &Node{form: formParam, text: name, at: at}
}

// TextOf returns a text literal.
func TextOf(value string) *Node { return &Node{form: formString, text: value} }

// CallOf returns a call of a function.
func CallOf(function string, args ...*Node) *Node {
	return &Node{form: formCall, text: function, args: args}
}

// CastOf returns a cast.
func CastOf(n *Node, to vec.Type) *Node {
	return &Node{form: formCast, text: "cast", args: []*Node{n}, to: to, at: n.at}
}

// FieldOf returns the expression that reads a struct's field.
func FieldOf(n *Node, name string) *Node {
	return &Node{form: formField, text: name, args: []*Node{n}, at: n.at}
}

// Or returns the condition that one of some conditions holds, or nil if there is none.
func Or(conditions []*Node) *Node { return listOf("or", conditions) }

// Extend returns a node that stands for something which expressions know nothing of, and which must be replaced before
// Bind. Equal texts and operands must mean equal values.
func Extend(text string, extension any, at Position, operands ...*Node) *Node {
	return &Node{form: formExtension, text: text, extension: extension, args: operands, at: at}
}

// Fill parses a template that is part of the program, and puts some expressions in the places of $a, $b and so on.
func Fill(template string, args ...*Node) *Node {
	n, err := Parse(template)
	if err != nil {
		panic(fmt.Sprintf("template %s: %v", template, err))
	}
	filled := n.Rewrite(func(n *Node) *Node {
		if n.form == formParam {
			return args[n.text[0]-'a']
		}
		return nil
	})
	if len(args) > 0 && filled.at == 0 {
		return filled.Placed(args[0].at)
	}
	return filled
}

// At returns where a node of a statement is, or 0.
func (n *Node) At() Position { return n.at }

// Placed returns the node at another position.
func (n *Node) Placed(at Position) *Node {
	placed := *n
	placed.at = at
	return &placed
}

// Args returns the operands or arguments.
func (n *Node) Args() []*Node { return n.args }

// Children returns all expressions directly below the node, those of a call's clauses too.
func (n *Node) Children() []*Node { return append(slices.Clip(n.args), n.clauses.nodes()...) }

// Extension returns what a node from Extend stands for, and else nil.
func (n *Node) Extension() any { return n.extension }

func (n *Node) textIf(f form) string {
	if n.form != f {
		return ""
	}
	return n.text
}

// Column returns the name of a column, and "" for any other node. Function, Number, Comparison and Keyword do the
// same for their forms.
func (n *Node) Column() string { return n.textIf(formColumn) }

// IsQuoted reports whether the node is a column in double quotes.
func (n *Node) IsQuoted() bool { return n.quoted }

// Function returns the name of a call, in lower case.
func (n *Node) Function() string { return n.textIf(formCall) }

// Number returns the digits of a literal.
func (n *Node) Number() string { return n.textIf(formNumber) }

// Comparison returns an operator such as <=.
func (n *Node) Comparison() string { return n.textIf(formCompare) }

// IsNotDistinctFrom reports whether the node is that operator.
func (n *Node) IsNotDistinctFrom() bool { return n.form == formIs && len(n.args) == 2 && n.negated }

// Keyword returns true, false, null, current_date or current_timestamp.
func (n *Node) Keyword() string { return n.textIf(formKeyword) }

// Text returns the value of a text literal.
func (n *Node) Text() (value string, ok bool) { return n.textIf(formString), n.form == formString }

// Negated returns the operand of NOT, or nil.
func (n *Node) Negated() *Node {
	if n.form != formNot {
		return nil
	}
	return n.args[0]
}

// InList reports whether the node is `x [not] in (…)`, whose first operand is x.
func (n *Node) InList() (is, negated bool) { return n.form == formIn, n.negated }

// Disjuncts returns the operands of a top-level OR in their order, or else the whole condition.
func (n *Node) Disjuncts() []*Node { return n.operands("or") }

// Path returns the names in `a.b.c`, or nil if the node is anything else.
func (n *Node) Path() []string {
	if n.form == formColumn {
		return []string{n.text}
	}
	if n.form == formField {
		if path := n.args[0].Path(); path != nil {
			return append(path, n.text)
		}
	}
	return nil
}

// IsAggregate reports whether the node is a call of an aggregate function without OVER.
func (n *Node) IsAggregate() bool {
	_, known := aggregates[n.Function()]
	return known && n.clausesOrNone().over == nil
}

// Window returns that of a call with OVER, or nil.
func (n *Node) Window() *Window {
	if over := n.clausesOrNone().over; over != nil {
		return &over.Window
	}
	return nil
}

// Over returns a call with another Window. If it has no frame, it takes that of base, which may be nil.
func (n *Node) Over(w Window, base *Node) *Node {
	call, c, over := *n, *n.clauses, *n.clauses.over
	if over.unit == "" && base != nil {
		over = *base.clauses.over
	}
	over.Window = w
	c.over = &over
	call.clauses = &c
	return &call
}

// InWindowOperator returns a call with OVER as the window operator takes it, where an empty OVER means the whole partition.
func (n *Node) InWindowOperator() *Node {
	call := n.Over(Window{}, nil)
	if call.clauses.over.unit == "" {
		call.clauses.over = nil
	}
	return call
}

// Filtered returns the expression with each of its aggregates restricted to the rows for which a condition is true.
func (n *Node) Filtered(condition *Node) *Node {
	return n.Rewrite(func(n *Node) *Node {
		if !n.IsAggregate() {
			return nil
		}
		call, c := *n, *n.clausesOrNone()
		if c.filter == nil {
			c.filter = condition
		} else {
			c.filter = And([]*Node{condition, c.filter})
		}
		call.clauses = &c
		return &call
	})
}

// Visit calls visit for the node and, wherever that returns true, for its children.
func (n *Node) Visit(visit func(*Node) bool) {
	if visit(n) {
		for _, child := range n.Children() {
			child.Visit(visit)
		}
	}
}

// Find returns the first node of the tree for which wanted is true, or nil.
func (n *Node) Find(wanted func(*Node) bool) (found *Node) {
	n.Visit(func(n *Node) bool {
		if found == nil && wanted(n) {
			found = n
		}
		return found == nil
	})
	return found
}

// Rewrite returns what replace gives for the node. If that is nil, it rewrites the node's children.
func (n *Node) Rewrite(replace func(*Node) *Node) *Node {
	if other := replace(n); other != nil {
		return other
	}
	return n.Map(func(child *Node) *Node { return child.Rewrite(replace) })
}

// Map returns the node with each child replaced.
func (n *Node) Map(change func(*Node) *Node) *Node {
	if n.args == nil && n.clauses == nil {
		return n
	}
	mapped := *n
	mapped.args = mapNodes(n.args, change)
	if n.form == formList {
		mapped.args = listOf(n.text, mapped.args).args
	}
	if n.clauses != nil {
		mapped.clauses = n.clauses.mapped(change)
	}
	return &mapped
}

func (c clauses) mapped(change func(*Node) *Node) *clauses {
	c.order = mapOrder(c.order, change)
	if c.filter != nil {
		c.filter = change(c.filter)
	}
	if c.over != nil {
		over := *c.over
		over.Partition = mapNodes(over.Partition, change)
		over.Order = mapOrder(over.Order, change)
		for i, end := range over.ends {
			if end.offset != nil {
				over.ends[i].offset = change(end.offset)
			}
		}
		c.over = &over
	}
	return &c
}

func mapNodes(nodes []*Node, change func(*Node) *Node) (mapped []*Node) {
	for _, n := range nodes {
		mapped = append(mapped, change(n))
	}
	return mapped
}

func mapOrder(keys []Order, change func(*Node) *Node) (mapped []Order) {
	for _, key := range keys {
		key.Tree = change(key.Tree)
		mapped = append(mapped, key)
	}
	return mapped
}

// Equal reports whether two trees have the same canonical text.
func (n *Node) Equal(other *Node) bool {
	if n.form != other.form || n.text != other.text || n.negated != other.negated || n.to != other.to {
		return false
	}
	if n.clauses != nil || other.clauses != nil {
		return n.String() == other.String()
	}
	return slices.EqualFunc(n.args, other.args, (*Node).Equal)
}

// LambdaOf returns a lambda.
func LambdaOf(params []string, body *Node) *Node {
	n := &Node{form: formLambda}
	for _, name := range params {
		n.args = append(n.args, TextOf(name))
	}
	n.args = append(n.args, body)
	return n
}

// StructOf returns the struct of some values.
func StructOf(names []string, values []*Node) *Node {
	n := &Node{form: formStruct}
	for i, name := range names {
		n.args = append(n.args, TextOf(name), values[i])
	}
	return n
}

// Pick returns the expression that gives the option whose place, from 0, is the value of index.
func Pick(index *Node, options []*Node) *Node {
	n := &Node{form: formCaseOf, args: []*Node{index}, at: options[0].at}
	for i, option := range options[:len(options)-1] {
		n.args = append(n.args, IntOf(int64(i)), option)
	}
	n.args = append(n.args, options[len(options)-1])
	return n
}

// IntOf returns an int literal.
func IntOf(value int64) *Node { return Fill(strconv.FormatInt(value, 10)) }

// IsDistinct reports whether a call has DISTINCT.
func (n *Node) IsDistinct() bool { return n.clausesOrNone().distinct }

// Calling returns a call of another function, with the same arguments and clauses.
func (n *Node) Calling(function string) *Node {
	call := *n
	call.text = function
	return &call
}
