package syntax

import (
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/suggest"
)

// Verb says what a script's command does.
type Verb uint8

// The verbs.
const (
	Show Verb = iota // a bare query
	CreateView
	CreateTable
	Drop
	Copy
	SetVariable
)

// Command is one statement of a script.
type Command struct {
	Verb Verb
	At   expr.Position
	// Name is that of the view, table or variable.
	Name      Name
	Statement *Statement
	// Value is a variable's value, or the path that COPY writes. Options are those of COPY.
	Value   *expr.Node
	Options []Item
	// Replaces is OR REPLACE, and Lenient is IF NOT EXISTS or IF EXISTS.
	Replaces, Lenient bool
}

// ParseScript reads statements with semicolons between them. It leaves out those that cannot change a result.
func ParseScript(text string) (commands []Command, err error) {
	p := newParser(text)
	for !p.AtEnd(0) {
		if p.Accept(";") || p.skipHarmless() {
			continue
		}
		commands = append(commands, p.command())
		if !p.AtEnd(0) && !p.Accept(";") {
			p.Expected("the next clause, or a semicolon")
		}
	}
	return commands, p.Err()
}

var (
	harmlessVerbs    = wordSet("install load begin commit checkpoint analyze")
	harmlessSettings = wordSet(`threads memory_limit max_memory temp_directory enable_progress_bar disable_progress_bar
		preserve_insertion_order enable_object_cache`)
)

// skipHarmless passes over a statement that only tunes DuckDB, and reports whether one was next.
func (p *parser) skipHarmless() bool {
	if (p.Key(2) == "=" || p.Key(2) == "to") && p.Accept("set", "timezone") {
		p.Skip()
		if zone, _ := p.Factor().Text(); !strings.EqualFold(zone, "UTC") {
			p.Failf("a time zone other than UTC is not supported; write AT TIME ZONE where one is needed")
		}
		return true
	}
	if !harmlessVerbs[p.Key(0)] && (p.Key(0) != "set" && p.Key(0) != "pragma" || !harmlessSettings[p.Key(1)]) {
		return false
	}
	for !p.AtEnd(0) && p.Key(0) != ";" {
		if queryOpeners[p.Key(0)] && p.Key(0) != "from" || p.Key(0) == "create" || p.Key(0) == "copy" {
			p.Expected("a semicolon")
		}
		p.Skip()
	}
	return true
}

func (p *parser) command() Command {
	c := Command{At: p.At()}
	switch {
	case p.Accept("create"):
		p.create(&c)
	case p.Accept("drop", "view"), p.Accept("drop", "table"):
		c.Verb = Drop
		c.Lenient = p.Accept("if", "exists")
		c.Name = p.name("a name")
	case p.Accept("copy"):
		p.copy(&c)
	case p.Accept("set", "variable"):
		c.Verb = SetVariable
		c.Name = p.name("a variable's name")
		if !p.Accept("to") {
			p.Expect("=")
		}
		c.Statement = p.statementOf(func() *Query {
			c.Value = p.Expression()
			return nil
		})
	default:
		c.Statement = p.wholeQuery()
	}
	return c
}

func (p *parser) create(c *Command) {
	c.Replaces = p.Accept("or", "replace")
	_ = p.Accept("temp") || p.Accept("temporary")
	switch {
	case p.Accept("view"):
		c.Verb = CreateView
	case p.Accept("table"):
		c.Verb = CreateTable
	default:
		p.Failf("CREATE %s is not supported; a script can create views and tables", strings.ToUpper(p.Key(0)))
	}
	c.Lenient = p.Accept("if", "not", "exists")
	c.Name = p.name("a name")
	if p.Key(0) == "." {
		p.Failf("schemas are not supported; give the %s a plain name", [...]string{CreateView: "view", CreateTable: "table"}[c.Verb])
	}
	if p.Key(0) == "(" && p.Key(2) != "," && p.Key(2) != ")" {
		p.Failf("CREATE TABLE with a list of columns and types is not supported; write CREATE TABLE name AS, and a query or VALUES")
	}
	columns := p.columnNames()
	p.Expect("as")
	c.Statement = p.wholeQuery()
	if columns != nil {
		renamed := &Aliased{Table: c.Statement.Query, Alias: c.Name, Columns: columns}
		c.Statement.Query = &Query{At: c.At, Body: selectAll(renamed, c.At)}
	}
}

func (p *parser) copy(c *Command) {
	c.Verb = Copy
	c.Statement = p.statementOf(func() *Query {
		if p.Key(0) == "(" {
			return p.bracketed()
		}
		return &Query{At: c.At, Body: selectAll(p.named(), c.At)}
	})
	if p.Key(0) == "from" {
		p.Failf("COPY … FROM is not supported; write CREATE TABLE name AS FROM 'file'")
	}
	p.Expect("to")
	c.Value = p.Factor()
	if p.Accept("with") || p.Key(0) == "(" {
		c.Options = bracketedList(p, p.copyOption)
	}
}

// copyOption reads a name and its value, which is true if it is left out.
func (p *parser) copyOption() Item {
	at := p.At()
	option := Item{Alias: strings.ToLower(p.Name("an option's name")), Value: expr.Fill("true")}
	p.Accept("=")
	if option.Alias == "partition_by" && p.Key(0) == "(" {
		option.Value = expr.CallOf("list_value", bracketedList(p, p.Expression)...)
	} else if p.Key(0) != "," && p.Key(0) != ")" {
		option.Value = p.Expression()
	}
	option.Value = option.Value.Placed(at)
	return option
}

var unsupportedStatements = suggest.Unsupported{
	{Names: "insert update delete merge truncate alter", Advice: "tables do not change here; create a new one from the old, as with UNION ALL or WHERE"},
	{Names: "explain", Advice: "use reprise plan --explain"},
	{Names: "set reset pragma", Advice: "it could change an answer; SET VARIABLE gives a parameter its default"},
	{Names: "attach detach use export import call prepare execute rollback vacuum show comment drop"},
	{Names: "summarize", Advice: "use DESCRIBE for the types, and min(COLUMNS(*)) and its like, or see the columns' profiles in reprise ui"},
}

// refuseStatement fails if a statement is next that scripts cannot have.
func (p *parser) refuseStatement() {
	if err := unsupportedStatements.Find("statement", strings.ToUpper(p.Key(0))); err != nil {
		p.Failf("%w", err)
	}
}
