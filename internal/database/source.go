package database

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Source is a table or a query to read.
type Source struct {
	db *Database
	// from is what follows FROM, and query is the query itself, or "" for a table.
	from, query string
	args        []*vec.Vector
	// Ordered says that the query has an ORDER BY.
	Ordered bool
}

// Table returns the source that is a table or a view, named TABLE or SCHEMA.TABLE.
func (d *Database) Table(table string) (*Source, error) {
	n, err := d.engine.syntax().parseName(table)
	return &Source{db: d, from: n.quoted + " AS q"}, err
}

// Parameter is a value for a query: one or a list of them, each in a vector of one row.
type Parameter struct {
	Values []*vec.Vector
	IsList bool
}

// Query returns the source that is one SELECT in the database's own SQL. Each $name in it becomes a placeholder.
func (d *Database) Query(query string, parameter func(name string) (Parameter, error)) (*Source, error) {
	s := &Source{db: d}
	var text strings.Builder
	previous, ended := "", false
	for query != "" {
		token, blank := d.engine.syntax().cut(query)
		query = query[len(token):]
		switch {
		case blank:
			text.WriteString(token)
			continue
		case token == ";":
			ended = true
		case ended:
			return nil, errors.New("query must be one SELECT, and has more after a semicolon")
		case strings.HasPrefix(token, "${"):
			return nil, fmt.Errorf("write $%s for %s; a parameter is a value, and never part of the SQL", strings.Trim(token, "${}"), token)
		case isParameter(token):
			placeholders, err := s.bind(token[1:], parameter, previous == "(")
			if err != nil {
				return nil, err
			}
			text.WriteString(placeholders)
		default:
			s.Ordered = s.Ordered || strings.EqualFold(previous, "order") && strings.EqualFold(token, "by")
			text.WriteString(token)
		}
		previous = token
	}
	if previous == "" {
		return nil, errors.New("query is empty")
	}
	s.query = text.String()
	s.from = "(" + s.query + "\n) AS q" // the query may end in a comment
	return s, nil
}

// cut returns the first token of some SQL, and whether that is space or a comment.
func (s *syntax) cut(sql string) (token string, blank bool) {
	found := s.token().FindStringSubmatch(sql)
	token = found[0]
	if s.dollarQuotes && len(token) > 1 && token[0] == '$' && strings.HasSuffix(token, "$") {
		if inner, _, closed := strings.Cut(sql[len(token):], token); closed {
			return token + inner + token, false
		}
	}
	return token, found[1] != ""
}

func isParameter(token string) bool {
	return len(token) > 1 && token[0] == '$' && !unicode.IsDigit(rune(token[1])) && !strings.HasSuffix(token, "$")
}

// bind adds a parameter to the arguments, and returns its SQL. A list gets brackets, unless it has them.
func (s *Source) bind(name string, parameter func(name string) (Parameter, error), bracketed bool) (string, error) {
	p, err := parameter(name)
	if err != nil {
		return "", err
	} else if len(p.Values) == 0 {
		return "", fmt.Errorf("parameter %s is an empty list, which SQL does not have", name)
	}
	var placeholders []string
	for _, value := range p.Values {
		s.args = append(s.args, value)
		placeholders = append(placeholders, s.db.engine.syntax().placeholder(len(s.args), value.Type))
	}
	if p.IsList && !bracketed {
		return "(" + strings.Join(placeholders, ", ") + ")", nil
	}
	return strings.Join(placeholders, ", "), nil
}

// selecting returns a statement that gives some expressions over the source's rows.
func (s *Source) selecting(expressions []string, ending string) statement {
	return statement{"SELECT " + strings.Join(expressions, ", ") + " FROM " + s.from + ending, s.args}
}

// reference returns the SQL for one of the source's columns.
func (s *Source) reference(c Column) string { return "q." + s.db.engine.syntax().quote(c.Name) }
