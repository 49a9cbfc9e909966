package expr

import (
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

var duckDBTypes = map[vec.Type]string{vec.Text: "VARCHAR", vec.Int: "INTEGER"}

// Title returns the name of a query's column that has no alias. For calls, casts, arithmetic and comparisons it is DuckDB's.
func (n *Node) Title() string {
	switch {
	case n.form == formArithmetic, n.form == formCompare, n.form == formList:
		operator := strings.Replace(strings.ToUpper(n.text), "<>", "!=", 1)
		return "(" + titles(n.args, " "+operator+" ") + ")"
	case n.form == formKeyword && n.text == "null":
		return "NULL"
	case n.form == formExtension:
		return n.text
	case n.form == formCast:
		to, ok := duckDBTypes[n.to]
		if !ok {
			to = strings.ToUpper(n.to.String())
		}
		return strings.ToUpper(n.text) + "(" + n.args[0].Title() + " AS " + to + ")"
	case n.form != formCall:
	case n.text == "count" && n.args == nil && n.clauses == nil:
		return "count_star()"
	case n.clauses == nil:
		return n.text + "(" + titles(n.args, ", ") + ")"
	case n.clauses.distinct && len(n.clauses.nodes()) == 0 && n.clauses.over == nil:
		return n.text + "(DISTINCT " + titles(n.args, ", ") + ")"
	}
	return n.String()
}

func titles(nodes []*Node, separator string) string {
	all := make([]string, len(nodes))
	for i, n := range nodes {
		all[i] = n.Title()
	}
	return strings.Join(all, separator)
}

// Cause returns the text of a problem without the expression in front of it, for a message that marks the expression's place.
func (n *Node) Cause(problem error) string {
	return strings.TrimPrefix(problem.Error(), brief(n.String())+": ")
}
