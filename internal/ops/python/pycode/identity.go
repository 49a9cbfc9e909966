package pycode

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Form is a program without its comments and layout. Programs with one form behave alike, unless they read their own text.
type Form struct {
	// Code is that of the `code` block, or "", and Files has that of each file, with the file's place.
	Code  string
	Files []string
}

// Place returns a file's path from the code's own folder, so that the folder can be moved. It decides which import finds the file.
func (p *Program) Place(f File) string {
	place, _ := filepath.Rel(p.Roots[0], f.Path) // both are absolute
	return filepath.ToSlash(place)
}

// Form returns the program's form. It keeps the bytes of a file that it is unsure of, and those of all files if one asks for
// source text or line numbers.
func (p *Program) Form() Form { return p.forms().normal }

// Identity returns a hash of the program's Form.
func (p *Program) Identity() string { return p.forms().normal.hash() }

// TextHash returns a hash of the program with its comments and layout.
func (p *Program) TextHash() string { return p.forms().exact.hash() }

func (f Form) hash() string {
	sum := sha256.New()
	for _, part := range append([]string{f.Code}, f.Files...) {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// introspection holds the names by which code asks for its own text, or where in that something stands. What a library asks
// for is observed as the code runs.
var introspection = strings.Fields(`getsource findsource getcomments linecache
	getlineno f_lineno tb_lineno co_firstlineno co_lines co_positions co_lnotab co_linetable`)

type forms struct{ normal, exact Form }

func newForms(p *Program, code string) func() forms {
	return sync.OnceValue(func() (all forms) {
		introspects := false
		both := func(original, text string, decoded bool) (normal, exact string) {
			exact = "\x00" + original // no normal form begins so
			l := newLexer(text)
			normal = normalize(l)
			if l.unsure || !decoded {
				normal = exact
			}
			introspects = introspects || slices.ContainsFunc(introspection, func(name string) bool { return strings.Contains(normal, name) })
			return normal, exact
		}
		if code != "" {
			all.normal.Code, all.exact.Code = both(code, code, true)
		}
		for _, f := range p.Files {
			text, decoded := decode(f.Content)
			normal, exact := both(string(f.Content), text, decoded)
			all.normal.Files = append(all.normal.Files, p.Place(f)+"\x00"+normal)
			all.exact.Files = append(all.exact.Files, p.Place(f)+"\x00"+exact)
		}
		if introspects {
			all.normal = all.exact
		}
		return all
	})
}

// normalize returns a lexer's text with one statement to a line, a tab for each block, and a space between tokens.
func normalize(l *lexer) string {
	var text strings.Builder
	lines := l.lines()
	for i, logical := range lines {
		split := []line{logical}
		if i+1 == len(lines) || lines[i+1].depth <= logical.depth {
			split = statements(logical)
		}
		for _, statement := range split {
			text.WriteString(strings.Repeat("\t", statement.depth))
			spell(&text, tidy(statement.tokens))
			text.WriteByte('\n')
		}
	}
	return text.String()
}
