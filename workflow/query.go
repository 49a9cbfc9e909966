package workflow

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/sqlquery"
	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/resolve"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
)

// query is the parsed SQL of a sql operator.
type query struct {
	*syntax.Statement
	source *sqlText
	// inScript is nil for an operator of a workflow file.
	inScript *statement
	// tables is nil unless the query is in an included file. It then gives the operator that each table's name stands for, by its
	// full name, which is "" if there is none.
	tables map[string]*reference
	// ctes has the name that each CTE has among the operators.
	ctes map[*syntax.CTE]string
}

// readQueries parses the queries of some operators, and names their CTEs. It returns all names that are then taken.
func (p *parser) readQueries(all []*declared) operatorNames {
	p.parseQueries(all)
	taken := operatorNames{}
	for _, d := range all {
		taken[d.name] = 1
	}
	for _, d := range all {
		if d.query == nil {
			continue
		}
		d.query.ctes = map[*syntax.CTE]string{}
		for _, cte := range d.query.CTEs {
			if name := d.in.prefix + cte.Name.Text; taken[name] == 0 {
				d.query.ctes[cte] = taken.take(name)
			} else {
				d.query.ctes[cte] = taken.take(d.name + ":" + cte.Name.Text)
			}
		}
	}
	return taken
}

// parseQueries parses the queries of those among some operators that this file states.
func (p *parser) parseQueries(all []*declared) {
	inScript := map[string]*statement{}
	if p.script != nil {
		for _, st := range p.script.statements {
			inScript[p.prefix+st.name] = st
		}
	}
	for _, d := range all {
		settings, ok := d.settings.(*sqlquery.Settings)
		if !ok || d.broken || d.in != p {
			continue
		}
		if st := inScript[d.name]; st != nil {
			d.query = &query{Statement: st.Statement, source: p.script.source, inScript: st}
		} else {
			d.query = p.parseQuery(d, settings)
			d.broken = d.query == nil
		}
	}
}

// parseQuery returns nil after a problem.
func (p *parser) parseQuery(d *declared, settings *sqlquery.Settings) *query {
	q := &query{}
	switch {
	case (settings.Query == nil) == (settings.File == nil):
		p.problems.addf(d.line, d.name, "sql needs either `query` or `file`")
		return nil
	case settings.File != nil:
		content, ok := p.read(source.Absolute(p.dir(), settings.File.Name))
		if !ok {
			p.problems.addf(int(settings.File.Line), d.name, "cannot read the file %s", settings.File.Name)
			return nil
		}
		q.source = newSQLText(p.fromTop(settings.File.Name), content)
	default:
		line := cmp.Or(int(settings.Query.Line), int(d.lines["query"])-p.firstLine)
		lines := strings.Split(string(p.document.GetText()), "\n")
		q.source = &sqlText{text: settings.Query.Text, file: p.shown(), lines: lines[min(line-1, len(lines)):], line: line}
	}
	var err error
	q.Statement, err = syntax.Parse(q.source.text)
	if err = cmp.Or(q.source.checkEncoding(), err); err != nil {
		p.problems.keep(q.source.problem(d.name, err))
		return nil
	}
	return q
}

func (p *parser) attachment(path string) (content []byte, ok bool) {
	for _, a := range p.document.GetAttachments() {
		if string(a.Path) == path {
			return a.Content, true
		}
	}
	return nil, false
}

// mayRead reports whether one of a query's tables may be some operator.
func (q *query) mayRead(operator string) bool {
	return slices.ContainsFunc(q.Tables, func(t *syntax.Named) bool {
		ref := cmp.Or(q.tables[t.Text], &reference{text: t.Text})
		return strings.EqualFold(ref.operator(), operator)
	})
}

// paths returns what a query reads, as far as that can be told.
func (q *query) paths(constants expr.Scope) (all []resolve.Read) {
	for _, t := range q.Tables {
		if reader := resolve.ReaderOf(t); reader != nil {
			all = append(all, resolve.Paths(reader, constants)...)
		}
	}
	for _, f := range q.Functions {
		all = append(all, resolve.Paths(f, constants)...)
	}
	return all
}

// yamlOf returns the value of an algebra.Entry as a workflow file would have it. Only expressions can use parameters.
func yamlOf(value any, line int) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: filledTag, Line: line}
	switch value := value.(type) {
	case *expr.Node, expr.Order:
		n.Tag, n.Value = "!!str", fmt.Sprint(value)
	case *algebra.Operator:
		n.Value = value.Name
	case algebra.Mapping:
		n.Kind, n.Tag = yaml.MappingNode, ""
		for _, e := range value {
			if !isAbsent(e.Value) {
				n.Content = append(n.Content, yamlOf(e.Name, line), yamlOf(e.Value, line))
			}
		}
	case []algebra.Mapping:
		return sequenceOf(value, line)
	case []expr.Order:
		return sequenceOf(value, line)
	case []string:
		return sequenceOf(value, line)
	case []any:
		return sequenceOf(value, line)
	default:
		n.Value = fmt.Sprint(value)
	}
	return n
}

func sequenceOf[T any](items []T, line int) *yaml.Node {
	n := &yaml.Node{Kind: yaml.SequenceNode, Line: line}
	for _, item := range items {
		n.Content = append(n.Content, yamlOf(item, line))
	}
	return n
}

func isAbsent(value any) bool {
	v := reflect.ValueOf(value)
	return v.Kind() == reflect.Slice && v.IsNil()
}

// cteNames returns the names that the CTEs of an operator's query have among the operators.
func (d *declared) cteNames() (names []string) {
	if d.query != nil {
		for _, cte := range d.query.CTEs {
			names = append(names, d.query.ctes[cte])
		}
	}
	return names
}

// queryNames returns the names of the sql operators and of their CTEs.
func queryNames(all []*declared) (names []string) {
	for _, d := range all {
		if d.query != nil {
			names = append(append(names, d.name), d.cteNames()...)
		}
	}
	return names
}

// onlyQueries is the registry for what reads queries, and no other operator's settings.
func onlyQueries() *ops.Registry { return ops.NewRegistry(sqlquery.SQL) }
