package pycode

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/lazy"
)

var codingLine = lazy.Regexp(`^(?:[ \t\f]*(?:#[^\n]*)?\r?\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)`)

// decode returns a file's text as Python reads it. It is not ok for an encoding that it does not know.
func decode(content []byte) (text string, ok bool) {
	text, marked := strings.CutPrefix(string(content), "\ufeff")
	encoding := "utf-8"
	if found := codingLine().FindStringSubmatch(text); found != nil {
		encoding = strings.ReplaceAll(strings.ToLower(found[1]), "_", "-")
	}
	switch {
	case encoding == "utf-8", encoding == "utf8" && !marked:
		return text, true
	case marked:
		return "", false
	case encoding == "ascii" || encoding == "us-ascii":
		return text, isASCII(text)
	case slices.Contains([]string{"latin-1", "latin1", "iso-8859-1"}, encoding):
		runes := make([]rune, len(content))
		for i, b := range content {
			runes[i] = rune(b)
		}
		return string(runes), true
	}
	return "", false
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c >= utf8.RuneSelf })
}
