package syntax

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/expr"
)

func (p *parser) bracketed() *Query {
	p.Expect("(")
	q := p.query()
	p.Expect(")")
	return q
}

func (p *parser) query() *Query {
	defer p.descend()()
	q := &Query{At: p.At()}
	if p.Accept("with") {
		recursive := p.Accept("recursive")
		q.With = listOf(p, func() *CTE { return p.cte(recursive) })
		if p.AtName(0) && (p.Key(1) == "as" || p.Key(1) == "(") && p.Key(0) != "values" {
			p.Expected("a comma between two CTEs")
		}
	}
	q.Body = p.setOperation(p.intersection, "union", "except")
	if p.Accept("order", "by") {
		if p.Accept("all") || p.Key(1) != "." && p.Accept("*") {
			q.OrderBy = []expr.Order{p.Direction()}
		} else {
			q.OrderBy = listOf(p, p.Order)
		}
	}
	p.limits(q)
	return q
}

func (p *parser) cte(recursive bool) *CTE {
	if p.Key(0) == "select" {
		p.Failf("the last CTE must have no comma after it")
	}
	cte := &CTE{Name: p.name("a CTE's name"), Recursive: recursive}
	cte.Columns = p.columnNames()
	p.refuse("", "using", "key")
	p.Expect("as")
	_ = p.Accept("materialized") || p.Accept("not", "materialized")
	cte.Query = p.bracketed()
	p.statement.CTEs = append(p.statement.CTEs, cte)
	return cte
}

func (p *parser) limits(q *Query) {
	for {
		switch {
		case q.Limit == nil && p.Accept("limit", "all"):
		case q.Limit == nil && p.Accept("limit"):
			q.Limit = p.count()
		case q.Offset == nil && p.Accept("offset"):
			q.Offset = p.count()
			_ = p.Accept("rows") || p.Accept("row")
		case q.Limit == nil && (p.Accept("fetch", "first") || p.Accept("fetch", "next")):
			q.Limit = expr.Fill("1")
			if !p.Accept("rows") && !p.Accept("row") {
				q.Limit = p.count()
				_ = p.Accept("rows") || p.Accept("row")
			}
			p.refuse("use QUALIFY with rank()", "with", "ties")
			p.Expect("only")
		default:
			return
		}
	}
}

func (p *parser) count() *expr.Node {
	if p.Key(1) == "percent" || p.Key(1) == "%" && (p.AtEnd(2) || listEnds[p.Key(2)]) {
		p.Failf("LIMIT with a percentage is not supported")
	}
	return p.Expression()
}

func (p *parser) intersection() Body { return p.setOperation(p.primary, "intersect") }

// setOperation reads operands with some operators between them, from left to right.
func (p *parser) setOperation(operand func() Body, operators ...string) Body {
	left := operand()
	var last *SetOperation
	for slices.Contains(operators, p.Key(0)) {
		s := &SetOperation{At: p.At(), Operator: p.Key(0)}
		p.Skip()
		s.All = !p.Accept("distinct") && p.Accept("all")
		s.ByName = s.Operator == "union" && p.Accept("by", "name")
		if last == nil || s.Operator != "union" || last.Operator != "union" || s.All != last.All || s.ByName != last.ByName {
			defer p.descend()()
			s.Operands = []Body{left}
			left, last = s, s
		}
		last.Operands = append(last.Operands, operand())
		if len(last.Operands) > maxTables {
			p.Failf("a UNION may have at most %d queries", maxTables)
		}
	}
	return left
}

func (p *parser) primary() Body {
	at := p.At()
	switch {
	case p.Key(0) == "(":
		return p.bracketed()
	case p.Accept("values"):
		return &Values{At: at, Rows: listOf(p, func() []*expr.Node { return bracketedList(p, p.Expression) })}
	case p.Accept("table"):
		return selectAll(p.named(), at)
	case p.Accept("pivot"):
		return selectAll(p.pivot(at), at)
	case p.Accept("unpivot"):
		return selectAll(p.unpivot(at), at)
	case p.Accept("describe"):
		if p.atQuery(0) {
			return selectAll(&Describe{At: at, Input: p.query()}, at)
		}
		return selectAll(&Describe{At: at, Input: p.bareTable()}, at)
	case p.Key(0) == "select" || p.Key(0) == "from":
		return p.selection()
	}
	p.refuseStatement()
	p.Expected("SELECT")
	return &Select{}
}

func selectAll(from Table, at expr.Position) *Select {
	return &Select{At: at, From: from, Items: []Item{{Value: expr.Extend("*", &Star{}, at)}}}
}

func (p *parser) selection() *Select {
	s := selectAll(nil, p.At())
	if p.Accept("from") {
		s.From = p.from()
	}
	if p.Accept("select") {
		s.Distinct = !p.Accept("all") && p.Accept("distinct")
		if s.Distinct && p.Accept("on") {
			s.DistinctOn = bracketedList(p, p.Expression)
		}
		s.Items = listOf(p, p.item)
		p.refuse("use CREATE TABLE … AS", "into")
	}
	if s.From == nil && p.Accept("from") {
		s.From = p.from()
	}
	if p.Accept("where") {
		s.Where = p.Expression()
	}
	if s.GroupByAll = p.Accept("group", "by", "all"); !s.GroupByAll && p.Accept("group", "by") {
		s.GroupBy = p.groupBy()
	}
	if p.Accept("having") {
		s.Having = p.Expression()
	}
	p.windows(s)
	if p.Accept("qualify") {
		s.Qualify = p.Expression()
	}
	p.windows(s)
	if s.From != nil && p.Accept("using", "sample") {
		s.From = p.sample(s.From)
	}
	return s
}

func (p *parser) windows(s *Select) {
	if s.Windows == nil && p.Accept("window") {
		s.Windows = listOf(p, func() Item {
			name := p.Name("a window's name")
			p.Expect("as")
			return Item{Value: p.Window(), Alias: name}
		})
	}
}

func (p *parser) item() Item {
	if p.AtName(0) && p.Key(1) == ":" {
		name := p.Name("a name")
		p.Skip()
		return Item{Value: p.Expression(), Alias: name}
	}
	return Item{Value: p.Expression(), Alias: p.alias().Text}
}

func (p *parser) star(table *expr.Node) *Star {
	s := &Star{Table: table}
	if p.Accept("exclude") || p.Key(1) == "(" && !p.atQuery(2) && p.Accept("except") {
		s.Exclude = oneOrBracketed(p, p.Factor)
	}
	renamed := func() Item {
		value := p.Expression()
		p.Expect("as")
		return Item{Value: value, Alias: p.Name("a column's name")}
	}
	if p.Accept("replace") {
		s.Replace = oneOrBracketed(p, renamed)
	}
	if p.Accept("rename") {
		s.Rename = oneOrBracketed(p, renamed)
	}
	return s
}
