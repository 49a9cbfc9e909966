package expr

import (
	"strings"
	"unicode/utf8"
)

// String returns the expression as canonical SQL, which Parse reads as the same tree. It is part of cache keys.
func (n *Node) String() string {
	var p printer
	p.node(n, levelOr)
	return p.String()
}

// brief shortens text for a message.
func brief(text string) string {
	const most = 80
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return string([]rune(text)[:most]) + "…"
}

func quote(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

func identifier(name string) string {
	if leadingWord(name) == name && !reserved[strings.ToLower(name)] {
		return name
	}
	return quote(name, `"`)
}

type printer struct{ strings.Builder }

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

// after writes some text and then a node.
func (p *printer) after(text string, n *Node, level int) {
	p.write(text)
	p.node(n, level)
}

func (p *printer) join(nodes []*Node, separator string, level int) {
	for i, n := range nodes {
		if i > 0 {
			p.write(separator)
		}
		p.node(n, level)
	}
}

// node writes n, in brackets if it binds less tightly than level.
func (p *printer) node(n *Node, level int) {
	switch own := n.level(); {
	case own < level:
		p.after("(", n, levelOr)
		p.write(")")
	case own == levelOperand:
		p.operand(n)
	default:
		p.operator(n, own)
	}
}

func (p *printer) operator(n *Node, level int) {
	not := ""
	if n.negated {
		not = " not"
	}
	switch n.form {
	case formSign:
		p.after(n.text, n.args[0], levelOperand)
	case formNot:
		p.after("not ", n.args[0], level)
	case formLambda:
		p.lambda(n)
	case formArithmetic:
		p.node(n.args[0], level)
		p.after(" "+n.text+" ", n.args[1], level+1)
	case formIs:
		p.node(n.args[0], levelConcat)
		p.write(" is", not, " ", n.text)
		if len(n.args) > 1 {
			p.after(" ", n.args[1], levelConcat)
		}
	case formIn:
		p.node(n.args[0], levelConcat)
		p.write(not, " in (")
		p.join(n.args[1:], ", ", levelOr)
		p.write(")")
	case formBetween:
		p.node(n.args[0], levelConcat)
		p.write(not, " between ")
		p.join(n.args[1:], " and ", levelConcat)
	case formLike:
		p.node(n.args[0], levelConcat)
		p.write(not, " ", n.text, " ")
		p.join(n.args[1:], " escape ", levelConcat)
	case formCompare:
		p.join(n.args, " "+n.text+" ", levelConcat)
	default:
		p.join(n.args, " "+n.text+" ", level+1)
	}
}

func (p *printer) operand(n *Node) {
	switch n.form {
	case formColumn:
		p.write(identifier(n.text))
	case formField:
		p.field(n)
	case formStruct:
		p.fields(n)
	case formExtension:
		p.write(n.text, "(")
		p.join(n.args, ", ", levelOr)
		p.write(")")
	case formParam:
		p.write("$", n.text)
	case formString:
		p.write(quote(n.text, "'"))
	case formCase, formCaseOf:
		p.choice(n)
	case formCast:
		if n.text == "cast" && n.args[0].form == formString && temporal(n.to) {
			p.after(n.to.String()+" ", n.args[0], levelOr)
		} else {
			p.after(n.text+"(", n.args[0], levelOr)
			p.write(" as ", n.to.String(), ")")
		}
	case formCall:
		p.call(n)
	case formInterval:
		if count := n.args[0]; count.form == formNumber || count.form == formString {
			p.after("interval ", count, levelOr)
		} else {
			p.after("interval (", count, levelOr)
			p.write(")")
		}
		if n.text != "" {
			p.write(" ", n.text)
		}
	default:
		p.write(n.text)
	}
}

func (p *printer) field(n *Node) {
	if holder := n.args[0]; holder.form == formColumn || holder.form == formField || holder.form == formCall {
		p.operand(holder)
	} else {
		p.after("(", holder, levelOr)
		p.write(")")
	}
	p.write(".", identifier(n.text))
}

func (p *printer) fields(n *Node) {
	opening := "{"
	for args := n.args; len(args) > 0; args, opening = args[2:], ", " {
		p.write(opening)
		p.join(args[:2], ": ", levelOr)
	}
	p.write("}")
}

func (p *printer) choice(n *Node) {
	args := n.args
	p.write("case")
	if n.form == formCaseOf {
		p.after(" ", args[0], levelOr)
		args = args[1:]
	}
	for ; len(args) > 1; args = args[2:] {
		p.after(" when ", args[0], levelOr)
		p.after(" then ", args[1], levelOr)
	}
	if args[0].form != formKeyword || args[0].text != "null" {
		p.after(" else ", args[0], levelOr)
	}
	p.write(" end")
}
