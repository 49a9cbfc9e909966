package syntax

import (
	"strings"
)

func (p *parser) from() Table {
	left := p.joined()
	for at := p.At(); p.Accept(",") && !p.atListEnd() && p.Key(0) != "select"; at = p.At() {
		left = &Join{At: at, Kind: "cross", Left: left, Right: p.joined()}
	}
	return left
}

// joined reads a table and all joins that follow it.
func (p *parser) joined() Table {
	defer p.descend()()
	left := p.table()
	for {
		j := &Join{At: p.At(), Left: left}
		j.Natural = p.Accept("natural")
		if j.Kind = p.joinKind(); j.Kind == "" {
			if j.Natural {
				p.Expected("JOIN")
			}
			return left
		}
		if j.Natural || j.Kind == "cross" || j.Kind == "positional" {
			j.Right = p.table()
		} else {
			j.Right = p.joined()
			p.joinCondition(j)
		}
		left = p.reshaped(j)
	}
}

func (p *parser) joinKind() (kind string) {
	if p.Accept("asof") {
		switch kind = p.joinKind(); kind {
		case "inner":
			return "asof"
		case "left", "right", "full":
			return "asof_" + kind
		}
		p.Failf("ASOF is supported only as an inner, left, right or full join")
	}
	switch kind = p.Key(0); kind {
	case "join":
		kind = "inner"
	case "left", "right", "full":
		p.Skip()
		p.Accept("outer")
	case "inner", "cross", "semi", "anti", "positional":
		p.Skip()
	default:
		return ""
	}
	p.Expect("join")
	return kind
}

func (p *parser) joinCondition(j *Join) {
	switch {
	case p.Accept("on"):
		j.On = p.Expression()
	case p.Key(1) == "(" && p.Accept("using"):
		j.Using = p.columnNames()
	default:
		p.Expected("ON or USING")
	}
}

func (p *parser) table() Table {
	if p.AtName(0) && p.Key(1) == ":" {
		name := p.name("a name")
		p.Skip()
		return p.reshaped(&Aliased{Table: p.bareTable(), Alias: name})
	}
	return p.reshaped(p.aliased(p.bareTable()))
}

func (p *parser) bareTable() Table {
	p.Accept("lateral")
	if len(p.statement.Tables)+len(p.statement.Functions) >= maxTables {
		p.Failf("a query may name at most %d tables", maxTables)
	}
	switch at := p.At(); {
	case p.Key(0) == "(" && p.atQuery(1):
		return p.bracketed()
	case p.Key(0) == "values" && p.Key(1) == "(":
		return &Query{At: at, Body: p.primary()}
	case p.Accept("("):
		if p.Key(0) == "summarize" {
			p.refuseStatement()
		}
		inner := p.joined()
		p.Expect(")")
		return inner
	case p.AtName(0) && p.Key(1) == "(":
		return p.function()
	}
	return p.named()
}

func (p *parser) named() *Named {
	t := &Named{Quoted: p.AtText()}
	if !t.Quoted && !p.AtName(0) {
		p.Expected("a table")
	}
	t.Name = p.name("a table")
	for !t.Quoted && p.Accept(".") {
		t.Text += "." + p.Name("a name")
	}
	p.statement.Tables = append(p.statement.Tables, t)
	return t
}

func (p *parser) function() *Function {
	f := &Function{Name: p.name("a function")}
	f.Name.Text = strings.ToLower(f.Name.Text)
	var args []Item
	if !p.Accept("(", ")") {
		args = bracketedList(p, p.argument)
	}
	for _, arg := range args {
		if arg.Alias == "" {
			f.Args = append(f.Args, arg.Value)
		} else {
			f.Options = append(f.Options, arg)
		}
	}
	f.Ordinality = p.Accept("with", "ordinality")
	p.statement.Functions = append(p.statement.Functions, f)
	return f
}

func (p *parser) argument() (arg Item) {
	if p.Key(0) != "(" && (p.Key(1) == "=" || p.Key(1) == ":=" || p.Key(1) == ":") {
		arg.Alias = strings.ToLower(p.Name("an option's name"))
		p.Skip()
		p.Accept(">")
	}
	arg.Value = p.Expression()
	return arg
}

func (p *parser) aliased(t Table) Table {
	alias := p.alias()
	if alias.Text == "" {
		return t
	}
	return &Aliased{Table: t, Alias: alias, Columns: p.columnNames()}
}

var sampleMethods = wordSet("reservoir bernoulli system")

// sample reads what follows USING SAMPLE or TABLESAMPLE. The method makes no difference.
func (p *parser) sample(input Table) *Sample {
	s := &Sample{At: p.At(), Input: input}
	methodFirst := sampleMethods[p.Key(0)]
	if methodFirst {
		p.Skip()
	}
	bracket := p.Accept("(")
	if size := p.Factor(); p.Accept("%") || p.Accept("percent") {
		s.Percent = size
	} else {
		s.Count = size
		p.Accept("rows")
	}
	if bracket {
		p.Expect(")")
	}
	if !methodFirst && sampleMethods[p.Key(1)] && p.Accept("(") {
		p.Skip()
		if p.Accept(",") {
			s.Seed = p.Factor()
		}
		p.Expect(")")
	}
	if p.Accept("repeatable") {
		s.Seed = p.Factor()
	}
	return s
}
