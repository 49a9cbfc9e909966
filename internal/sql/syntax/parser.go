package syntax

import (
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// These limits bound the stack of everything that walks a query, and the size of its plan.
const (
	maxDepth        = 200
	maxTables       = 1000
	maxGroupingSets = 256
)

// reserved words are a name only in double quotes, or after AS. Package expr has those of expressions.
var reserved = wordSet(`select from where group having qualify window order limit offset fetch union intersect except
	with on using join inner left right full cross natural asof semi anti positional lateral pivot unpivot tablesample
	into for all any some asc desc table to create collate array returning`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

type parser struct {
	expr.Parser
	text  string
	depth int
	// statement collects what the query that is being read names.
	statement *Statement
}

func newParser(text string) *parser {
	p := &parser{text: text}
	p.Parser = expr.NewParser(text, &expr.Grammar{
		Reserved: reserved,
		AtQuery:  func(ahead int) bool { return p.Key(ahead) == "(" && p.atQuery(ahead+1) },
		Query: func(use expr.Use, comparison string) any {
			return &Subquery{Query: p.bracketed(), Use: use, Comparison: comparison}
		},
		Star: func(table *expr.Node) any { return p.star(table) },
	})
	return p
}

// Parse reads one query.
func Parse(text string) (*Statement, error) {
	p := newParser(text)
	s := p.wholeQuery()
	for p.Accept(";") {
	}
	if !p.AtEnd(0) {
		p.Expected("the end of the query")
	}
	return s, p.Err()
}

func (p *parser) wholeQuery() *Statement {
	return p.statementOf(p.query)
}

// statementOf reads a query in some way, and notes what it names.
func (p *parser) statementOf(read func() *Query) *Statement {
	p.statement = &Statement{}
	from := p.At()
	p.statement.Query = read()
	if p.Err() == nil {
		p.statement.Text = p.text[from-1 : p.After()-1]
	}
	return p.statement
}

var (
	queryOpeners   = wordSet("select with from pivot unpivot table")
	queryFollowers = wordSet("union intersect except order limit offset fetch )")
)

// atQuery reports whether a query begins so many tokens ahead. One in brackets could also begin an expression or a join,
// which only what follows the brackets tells.
func (p *parser) atQuery(ahead int) bool {
	first := ahead
	for p.Key(first) == "(" {
		first++
	}
	if !queryOpeners[p.Key(first)] && (p.Key(first) != "values" || p.Key(first+1) != "(") && (p.Key(first) != "describe" || !queryOpeners[p.Key(first+1)] && !p.AtName(first+1)) {
		return false
	}
	for at, open, least := first, first-ahead, first-ahead; least > 0 && !p.AtEnd(at); at++ {
		switch p.Key(at) {
		case "(":
			open++
		case ")":
			open--
		}
		if open < least {
			least = open
			if !queryFollowers[p.Key(at+1)] {
				return false
			}
		}
	}
	return true
}

// descend counts a level of nesting, until the function that it returns is called.
func (p *parser) descend() func() {
	p.depth++
	if p.depth > maxDepth {
		p.Failf("the query is nested more than %d levels deep", maxDepth)
	}
	return func() { p.depth-- }
}

// refuse fails if some words come next.
func (p *parser) refuse(advice string, keys ...string) {
	for i, key := range keys {
		if p.Key(i) != key {
			return
		}
	}
	if advice != "" {
		advice = "; " + advice
	}
	p.Failf("%s is not supported%s", strings.ToUpper(strings.Join(keys, " ")), advice)
}

func (p *parser) name(what string) Name {
	at := p.At()
	return Name{Text: p.Name(what), At: at}
}

// listOf reads one or more items with commas between them. A comma may follow the last, if it is clear what comes next.
func listOf[T any](p *parser, item func() T) (items []T) {
	for more := true; more; more = p.Accept(",") && !p.atListEnd() {
		items = append(items, item())
	}
	return items
}

var listEnds = wordSet(") ; from where group having qualify window order limit offset union intersect except")

func (p *parser) atListEnd() bool { return p.AtEnd(0) || listEnds[p.Key(0)] }

func bracketedList[T any](p *parser, item func() T) []T {
	p.Expect("(")
	items := listOf(p, item)
	if !p.Accept(")") {
		p.Expected("a comma or )")
	}
	return items
}

// oneOrBracketed reads a list in brackets, or else one item.
func oneOrBracketed[T any](p *parser, item func() T) []T {
	if p.Key(0) == "(" {
		return bracketedList(p, item)
	}
	return []T{item()}
}

func (p *parser) columnNames() []Name {
	if p.Key(0) != "(" {
		return nil
	}
	return bracketedList(p, func() Name { return p.name("a column's name") })
}

// alias reads a name after AS, or one that is not reserved. It returns no text if neither is next.
func (p *parser) alias() Name {
	if p.Accept("as") || p.AtName(0) {
		return p.name("a name")
	}
	return Name{}
}
