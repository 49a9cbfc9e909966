package queries

import (
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops/sqlquery"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/workflow"
)

// Query is a sql operator, a script's statement or a CTE, as it is written.
type Query struct {
	// Name is the one that reports and commands use.
	Name string
	// In names the query that a CTE stands in. It is "" for any other.
	In   string
	Text string
	// Reads holds the operators and CTEs that the text names as tables, each as NAME or NAME.PORT.
	Reads []string
}

// Outline returns a workflow's queries, each after its CTEs. The parameters' values may be part of the paths of their files.
func Outline(w *workflow.Workflow, set map[string]string) (all []Query) {
	operators := w.Outline().Operators
	if !slices.ContainsFunc(operators, isSQL) {
		return nil
	}
	document := w.WithCode(set)
	files := map[string]string{}
	for _, a := range document.Attachments {
		files[string(a.Path)] = string(a.Content)
	}
	names := workflow.Operators(document)
	cut := min(len(operators), len(names))
	r := reader{operators: names[:cut], ctes: names[cut:]}
	for _, o := range operators {
		if !isSQL(o) {
			continue
		}
		text := ""
		for _, setting := range o.Settings {
			switch setting[0] {
			case "query":
				text = setting[1]
			case "file":
				text = files[source.Absolute(o.Dir, setting[1])]
			}
		}
		all = append(all, r.read(o, text)...)
	}
	return all
}

func isSQL(o workflow.OutlinedOperator) bool { return o.Type == sqlquery.SQL.Type }

// Has reports whether a name is that of one of a workflow's queries or CTEs.
func Has(w *workflow.Workflow, name string) bool {
	operators := w.Outline().Operators
	if i := slices.IndexFunc(operators, func(o workflow.OutlinedOperator) bool { return o.Name == name }); i >= 0 {
		return isSQL(operators[i])
	}
	return slices.Contains(workflow.Operators(w.WithCode(nil)), name)
}

// reader reads a workflow's queries in order. ctes has the names of the CTEs that it has yet to come to.
type reader struct{ operators, ctes []string }

// read returns a query's CTEs, and then the query.
func (r *reader) read(o workflow.OutlinedOperator, text string) []Query {
	name := o.Name
	statement, err := syntax.Parse(text)
	if err != nil || len(statement.CTEs) > len(r.ctes) {
		return []Query{{Name: name, Text: text}}
	}
	ends := closingBrackets(text)
	var all []Query
	var spans [][2]expr.Position
	for i, cte := range statement.CTEs {
		end := ends(cte.Query.At)
		spans = append(spans, [2]expr.Position{cte.Name.At, end})
		all = append(all, Query{Name: r.ctes[i], In: name, Text: text[cte.Name.At-1 : end-1]})
	}
	r.ctes = r.ctes[len(all):]
	all = append(all, Query{Name: name, Text: text})
	for _, table := range statement.Tables {
		// A CTE comes before any that is around it, so the first that holds a place is the innermost.
		reader := slices.IndexFunc(spans, func(span [2]expr.Position) bool { return span[0] <= table.At && table.At < span[1] })
		if reader < 0 {
			reader = len(spans)
		}
		read := o.Tables[table.Text]
		if o.Tables == nil {
			read = r.operatorNamed(table.Text)
		}
		for i, cte := range statement.CTEs {
			isVisible := spans[i][1] <= table.At || cte.Recursive && i == reader
			if isVisible && strings.EqualFold(cte.Name.Text, table.Text) {
				read = all[i].Name
			}
		}
		if q := &all[reader]; read != "" && read != q.Name && !slices.Contains(q.Reads, read) {
			q.Reads = append(q.Reads, read)
		}
	}
	return all
}

// operatorNamed returns the operator or port that a table's name stands for, or "".
func (r *reader) operatorNamed(table string) string {
	name, _, _ := strings.Cut(table, ".")
	if slices.Contains(r.operators, name) {
		return table
	}
	if i := slices.IndexFunc(r.operators, func(operator string) bool { return strings.EqualFold(operator, name) }); i >= 0 {
		return r.operators[i] + table[len(name):]
	}
	return ""
}

// closingBrackets returns a function that gives the position after the innermost pair of round brackets around a place.
func closingBrackets(text string) func(expr.Position) expr.Position {
	var open []expr.Position
	var pairs [][2]expr.Position
	for p := expr.NewParser(text, &expr.Grammar{}); !p.AtEnd(0); p.Skip() {
		if p.Key(0) == "(" {
			open = append(open, p.At())
		} else if last := len(open) - 1; p.Key(0) == ")" && last >= 0 {
			pairs = append(pairs, [2]expr.Position{open[last], p.At() + 1})
			open = open[:last]
		}
	}
	return func(at expr.Position) expr.Position {
		for _, pair := range pairs {
			if pair[0] < at && at < pair[1] {
				return pair[1]
			}
		}
		return expr.Position(len(text) + 1)
	}
}
