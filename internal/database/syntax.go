package database

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/vec"
)

// syntax is how one engine's SQL is spelled.
type syntax struct {
	// quoteMark surrounds names.
	quoteMark string
	// longestName is the most bytes of a name, where the database would cut a longer one short. It is 0 otherwise.
	longestName int
	// token matches one token at the start of some SQL. See tokens.
	token func() *regexp.Regexp
	// dollarQuotes says that $tag$ begins a text, which ends at the next $tag$.
	dollarQuotes bool
	// dropsInnerOrder says that ORDER BY has no effect in a subquery.
	dropsInnerOrder bool
	// placeholder returns the SQL for a statement's nth argument, counted from 1.
	placeholder func(n int, t vec.Type) string
	// temporaryOption follows the name of a temporary table that is being made.
	temporaryOption string
}

// tokens returns a pattern for a token, given those for an engine's own quoted texts and comments. Its first group is a
// comment or space.
func tokens(quoted, comment string) func() *regexp.Regexp {
	const word = `[\pL\pN_][\pL\pN_$]*`
	return lazy.Regexp(`(?s)^(?:(\s+|/\*.*?\*/|` + comment + `)|` + quoted + `|` + word + `|\$\{\w*\}|\$[\pL\pN_]*\$?|.)`)
}

func (s *syntax) quote(name string) string {
	return s.quoteMark + strings.ReplaceAll(name, s.quoteMark, s.quoteMark+s.quoteMark) + s.quoteMark
}

func (s *syntax) quoteAll(names []string) []string {
	return mapped(names, s.quote)
}

// temporaryTable returns the statement that makes an empty table with some columns of another.
func (s *syntax) temporaryTable(name string, columns []string, like string) string {
	return fmt.Sprintf("CREATE TEMPORARY TABLE %s%s AS SELECT %s FROM %s LIMIT 0", name, s.temporaryOption, strings.Join(columns, ", "), like)
}

// checkName refuses a name that the database would take for another.
func (s *syntax) checkName(name string) error {
	switch {
	case name == "" || strings.ContainsRune(name, 0):
		return fmt.Errorf("%q cannot be a name in a database", name)
	case s.longestName > 0 && len(name) > s.longestName:
		return fmt.Errorf("the name %q has more than %d bytes, and the database would cut it short", name, s.longestName)
	}
	return nil
}

// name is that of a table. Its schema may be "".
type name struct {
	schema, table string
	// quoted is both, for SQL.
	quoted string
}

const namePart = `("(?:[^"]|"")+"|[^."][^.]*)`

var tableName = lazy.Regexp(`^(?:` + namePart + `\.)?` + namePart + `$`)

// parseName reads TABLE or SCHEMA.TABLE, in which a part with a dot is in double quotes.
func (s *syntax) parseName(text string) (name, error) {
	found := tableName().FindStringSubmatch(text)
	if found == nil {
		return name{}, fmt.Errorf("%q is not TABLE or SCHEMA.TABLE; a name that has a dot goes in double quotes", text)
	}
	parts := mapped(found[1:], func(part string) string {
		if strings.HasPrefix(part, `"`) {
			return strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
		}
		return part
	})
	n := s.name(parts[0], parts[1])
	if n.schema != "" {
		if err := s.checkName(n.schema); err != nil {
			return n, err
		}
	}
	return n, s.checkName(n.table)
}

func (s *syntax) name(schema, table string) name {
	n := name{schema: schema, table: table, quoted: s.quote(table)}
	if schema != "" {
		n.quoted = s.quote(schema) + "." + n.quoted
	}
	return n
}

func mapped[From, To any](items []From, f func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// list joins names with a separator, each in a pattern in which %[1]s stands for it.
func list(names []string, pattern, separator string) string {
	return strings.Join(mapped(names, func(name string) string { return fmt.Sprintf(pattern, name) }), separator)
}
