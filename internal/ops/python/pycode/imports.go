package pycode

import (
	"regexp"
	"strings"
	"sync"

	"github.com/reprise-flow/reprise/internal/lazy"
)

// reference is a module that a statement may import.
type reference struct {
	// level counts the dots in front of a relative import.
	level int
	parts []string
}

type grammar struct{ inert, statement func() *regexp.Regexp }

var patterns = sync.OnceValue(func() grammar {
	return grammar{
		// inert matches what cannot hold an import: comments, strings, and line ends escaped by a backslash.
		inert: lazy.Regexp(`(?s)#[^\n]*|"""(?:\\.|.)*?"""|'''(?:\\.|.)*?'''|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'|\\\n`),
		statement: lazy.Regexp(
			`(?m)(?:^|[;:])[ \t]*(?:from\b([. \t]*)([\pL\pN\pM_.]*)[ \t]*)?\bimport\b[ \t]*(\([^)]*|[^;\n]*)`),
	}
})

// imports lists what the import statements of a module name, wherever they stand. Each name after `from m import` may
// be a module inside m.
func imports(text string) (found []reference) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(text)
	for _, m := range patterns().statement().FindAllStringSubmatch(patterns().inert().ReplaceAllString(text, " "), -1) {
		for item := range strings.SplitSeq(strings.TrimPrefix(m[3], "("), ",") {
			if words := strings.Fields(item); len(words) > 0 {
				parts := strings.FieldsFunc(m[2]+"."+words[0], func(c rune) bool { return c == '.' || c == '*' })
				found = append(found, reference{strings.Count(m[1], "."), parts})
			}
		}
	}
	return found
}
