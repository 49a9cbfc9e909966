package syntax

import "github.com/reprise-flow/reprise/internal/sql/expr"

// reshaped reads any TABLESAMPLE, PIVOT and UNPIVOT clauses after a table.
func (p *parser) reshaped(t Table) Table {
	at := p.At()
	switch {
	case p.Accept("tablesample"):
		return p.sample(t)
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
