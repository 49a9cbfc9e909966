package pycode

import (
	"path/filepath"
	"slices"
	"strings"
)

// Prelude returns the import statements that are the first things a program does, as far as they import no local module. Running them
// ahead leaves an interpreter just as the program would. Code is that of the `code` block, or "".
//
// It ends at any other statement, which might set a variable that a package reads as it loads.
func (p *Program) Prelude(code string) []string {
	switch {
	case p.Module != "": // the packages around the file run first
		return nil
	case code != "":
		return p.leadingImports(code, nil)
	case len(p.Files) > 0:
		return p.preludeOf(p.Files[0], nil)
	}
	return nil
}

// preludeOf takes the paths of the files that are being imported.
func (p *Program) preludeOf(f File, importing []string) []string {
	text, decoded := decode(f.Content)
	if !decoded || slices.Contains(importing, f.Path) {
		return nil
	}
	return p.leadingImports(text, append(importing, f.Path))
}

func (p *Program) leadingImports(text string, importing []string) (found []string) {
	l := newLexer(text)
	lines := l.lines()
	if l.unsure && len(lines) > 0 {
		lines = lines[:len(lines)-1] // the others still count, so that a slip further down does not cost the prelude
	}
	for _, logical := range lines {
		tokens := logical.tokens
		if len(tokens) == 1 && tokens[0].kind == textValue {
			continue // a docstring
		}
		if !tokens[0].is("import", "from") || slices.ContainsFunc(tokens, func(t token) bool { return t.is(";") }) {
			break
		}
		for _, statement := range singleImports(tokens) {
			if len(statement) < 2 || statement[1].kind != word {
				return found // a relative import
			}
			if first, local := p.local(statement[1].text); local {
				return append(found, p.preludeOf(first, importing)...)
			}
			var spelled strings.Builder
			spell(&spelled, statement)
			found = append(found, spelled.String())
		}
	}
	return found
}

// singleImports divides `import a, b` into a statement for each module.
func singleImports(tokens []token) (statements [][]token) {
	if tokens[0].is("from") {
		return [][]token{tokens}
	}
	for _, t := range tokens {
		if t.is("import", ",") {
			statements = append(statements, []token{tokens[0]})
		} else {
			statements[len(statements)-1] = append(statements[len(statements)-1], t)
		}
	}
	return statements
}

// local reports whether the program has a top-level module or package, and returns the file that importing it runs, if any.
func (p *Program) local(name string) (first File, found bool) {
	for _, root := range p.Roots {
		place := filepath.Join(root, name)
		for _, path := range [...]string{filepath.Join(place, "__init__.py"), place + ".py"} {
			if i := slices.IndexFunc(p.Files, func(f File) bool { return f.Path == path }); i >= 0 {
				return p.Files[i], true
			}
		}
		found = found || slices.ContainsFunc(p.Files, func(f File) bool { return strings.HasPrefix(f.Path, place+string(filepath.Separator)) })
	}
	return File{}, found
}
