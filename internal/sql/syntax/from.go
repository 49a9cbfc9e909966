package syntax

import (
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/expr"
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
		if j.Natural || j.Kind == "cross" {
			j.Right = p.table()
		} else {
			j.Right = p.joined()
			p.joinCondition(j)
		}
		left = p.reshaped(j)
	}
}

func (p *parser) joinKind() (kind string) {
	p.refuse("number each side's rows with row_number(), and join on that", "positional", "join")
	if p.Accept("asof") {
		switch p.joinKind() {
		case "inner":
			return "asof"
		case "left":
			return "asof_left"
		}
		p.Failf("ASOF is supported only as ASOF JOIN and ASOF LEFT JOIN")
	}
	switch kind = p.Key(0); kind {
	case "join":
		kind = "inner"
	case "left", "right", "full":
		p.Skip()
		p.Accept("outer")
	case "inner", "cross", "semi", "anti":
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
		if p.Key(0) == "describe" || p.Key(0) == "summarize" {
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
	if p.Key(0) != "(" && (p.Key(1) == "=" || p.Key(1) == ":=") {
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

// reshaped reads any PIVOT and UNPIVOT clauses after a table, in the form of the SQL standard.
func (p *parser) reshaped(t Table) Table {
	p.refuse(sampleAdvice, "tablesample")
	at := p.At()
	switch {
	case p.Accept("pivot", "("):
		t = p.pivotClause(t, at)
	case p.Accept("unpivot"):
		t = p.unpivotClause(t, at)
	default:
		return t
	}
	defer p.descend()()
	return p.reshaped(p.aliased(t))
}

// pivot reads what follows the PIVOT that begins a query.
func (p *parser) pivot(at expr.Position) *Pivot {
	v := &Pivot{At: at, Input: p.joined()}
	if p.Accept("on") {
		v.On = listOf(p, p.pivotKey)
	}
	if p.Accept("using") {
		v.Using = listOf(p, p.item)
	}
	p.pivotGroups(v)
	return v
}

func (p *parser) pivotClause(input Table, at expr.Position) *Pivot {
	v := &Pivot{At: at, Input: input, Using: listOf(p, p.item)}
	p.Expect("for")
	for more := true; more; more = p.Key(0) != ")" && p.Key(0) != "group" && !p.AtEnd(0) {
		v.On = append(v.On, p.pivotKey())
	}
	p.pivotGroups(v)
	p.Expect(")")
	return v
}

func (p *parser) pivotGroups(v *Pivot) {
	if p.Accept("group", "by") {
		v.GroupBy = listOf(p, p.Expression)
	}
}

func (p *parser) pivotKey() PivotKey {
	key := PivotKey{Value: p.Term()}
	if p.Accept("in") {
		if p.Key(0) != "(" || p.atQuery(1) {
			p.Failf("PIVOT with the values of a query or an enum is not supported; list them, or leave IN out")
		}
		key.Values = bracketedList(p, p.item)
	}
	return key
}

// unpivot reads what follows the UNPIVOT that begins a query.
func (p *parser) unpivot(at expr.Position) *Unpivot {
	u := &Unpivot{At: at, Input: p.joined(), Name: "name", Value: "value"}
	p.Expect("on")
	u.Columns = listOf(p, p.item)
	if p.Accept("into", "name") {
		u.Name = p.Name("a column's name")
		if !p.Accept("values") {
			p.Expect("value")
		}
		u.Value = p.valueColumn()
	}
	return u
}

func (p *parser) unpivotClause(input Table, at expr.Position) *Unpivot {
	u := &Unpivot{At: at, Input: input, KeepNulls: !p.Accept("exclude", "nulls") && p.Accept("include", "nulls")}
	p.Expect("(")
	u.Value = p.valueColumn()
	p.Expect("for")
	u.Name = p.Name("a column's name")
	p.Expect("in")
	u.Columns = bracketedList(p, p.item)
	p.Expect(")")
	return u
}

func (p *parser) valueColumn() string {
	if p.Key(0) == "(" || p.Key(1) == "," {
		p.Failf("UNPIVOT into several value columns is not supported; use UNION ALL")
	}
	return p.Name("a column's name")
}
