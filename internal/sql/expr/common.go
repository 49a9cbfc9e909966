package expr

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file finds common sub-expressions: parts that are written alike and read the same columns. It wraps each in a
// recall, which memo.go evaluates.

// Together returns expressions that give the same as these, and compute the parts that they have in common once, if they
// are evaluated in turn with one Memo. Nil ones stay nil. If assigned is not nil, it has the column that each one's
// result is put in before the next is evaluated.
func Together(all []*Bound, assigned []int) []*Bound {
	c := newCommonParts()
	parts := make([]*part, len(all))
	for i, b := range all {
		if b != nil {
			parts[i] = c.identify(b.root)
			c.count(parts[i], true)
		}
		if assigned != nil {
			c.assignments[column(assigned[i])]++
		}
	}
	together := make([]*Bound, len(all))
	for i, b := range all {
		if b != nil {
			runs, recalls := parts[i].withRecalls()
			one := *b
			one.runs = func() (*term, bool) { return runs, recalls }
			together[i] = &one
		}
	}
	return together
}

// commonParts numbers the parts of some expressions, so that equal ones get one number.
type commonParts struct {
	numbers map[identity]int
	syntax  map[*Node]int
	uses    map[int]*uses
	// assignments counts how often each column has been replaced so far.
	assignments map[column]int
}

// identity describes a node of syntax or a term. The operands are the numbers of its parts, as text.
type identity struct {
	form     form
	text     string
	negated  bool
	typ      vec.Type
	operands string
}

// part is one term at one place in an expression.
type part struct {
	*term
	number   int
	operands []*part
	random   bool
	// uses is nil unless the part is worth computing once.
	uses *uses
}

// uses is what the equal parts have in common.
type uses struct {
	count int
	// everyRow says that one of them is computed for all rows of a batch.
	everyRow bool
}

func newCommonParts() *commonParts {
	return &commonParts{numbers: map[identity]int{}, syntax: map[*Node]int{}, uses: map[int]*uses{}, assignments: map[column]int{}}
}

// numberOf returns a positive number.
func (c *commonParts) numberOf(id identity) int {
	if c.numbers[id] == 0 {
		c.numbers[id] = len(c.numbers) + 1
	}
	return c.numbers[id]
}

// syntaxNumber gives equal syntax trees one number, and nil 0.
func (c *commonParts) syntaxNumber(n *Node) int {
	if n != nil && c.syntax[n] == 0 {
		var operands []int
		for _, arg := range n.args {
			operands = append(operands, c.syntaxNumber(arg))
		}
		c.syntax[n] = c.numberOf(identity{n.form, n.text, n.negated, n.to, fmt.Sprint(operands)})
	}
	return c.syntax[n]
}

// identify numbers a term by its syntax and by the columns below it, since a name may stand for other values in a later
// expression. Only the numbers of terms that have syntax tell whether they are equal.
func (c *commonParts) identify(t *term) *part {
	p := &part{term: t}
	_, p.random = t.op.(random)
	operands := []int{c.syntaxNumber(t.source)}
	if read, ok := t.op.(column); ok {
		operands = append(operands, int(read), c.assignments[read])
	}
	for _, arg := range t.args {
		operand := c.identify(arg)
		p.operands = append(p.operands, operand)
		p.random = p.random || operand.random
		operands = append(operands, operand.number)
	}
	p.number = c.numberOf(identity{text: "term", typ: t.typ, operands: fmt.Sprint(operands)})
	if !p.random && t.worthRecalling() {
		if c.uses[p.number] == nil {
			c.uses[p.number] = &uses{}
		}
		p.uses = c.uses[p.number]
	}
	return p
}

// worthRecalling is false for what takes no longer to compute than to look up: a single operator on columns and constants,
// and a condition that picks its rows without making a vector.
func (t *term) worthRecalling() bool {
	if _, picks := t.op.(picker); picks || t.source == nil || len(t.args) == 0 {
		return false
	}
	isOperator := slices.Contains([]form{formSign, formArithmetic, formCompare, formIs, formNot}, t.source.form)
	return !isOperator || slices.ContainsFunc(t.args, func(arg *term) bool { return len(arg.args) > 0 })
}

// count notes a use of a part and, unless that is recalled, of the parts within it.
func (c *commonParts) count(p *part, everyRow bool) {
	if u := p.uses; u != nil {
		u.count++
		u.everyRow = u.everyRow || everyRow
		if u.count > 1 {
			return
		}
	}
	for i, operand := range p.operands {
		c.count(operand, everyRow && (i == 0 || !narrows(p.op)))
	}
}

// narrows reports whether an operation computes the arguments after its first only for some of its rows.
func narrows(op operation) bool {
	switch op.(type) {
	case connective, firstTrue, firstValue, byNumber:
		return true
	}
	return false
}

// withRecalls returns a copy of the part's term in which each part that has several uses is recalled, and whether there is any.
func (p *part) withRecalls() (_ *term, recalls bool) {
	t := *p.term
	t.args = make([]*term, len(p.operands))
	if _, ok := t.op.(*kernel); ok {
		t.dictionaries = new(dictionaryCache)
	}
	for i, operand := range p.operands {
		var within bool
		t.args[i], within = operand.withRecalls()
		recalls = recalls || within
	}
	if p.uses == nil || p.uses.count < 2 {
		return &t, recalls
	}
	return &term{typ: t.typ, op: recall{p.number, p.uses.everyRow}, args: []*term{&t}}, true
}
