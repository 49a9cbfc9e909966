package workflow

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/lazy"
)

var syntaxError = lazy.Regexp(`^yaml: (?:line (\d+): )?`)

// root returns the text's one document, or nil after a problem.
func (p *parser) root() *yaml.Node {
	text := p.document.GetText()
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(respell(text))); ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			if root == nil {
				p.errorInText(1, "the workflow is empty; it needs `operators`")
			}
			return root
		case err != nil:
			p.syntax(err)
			return nil
		case len(next.Content) == 0 || isNull(next.Content[0]):
		case root != nil:
			p.errorInText(next.Line, "a second YAML document begins here; a file holds one workflow")
			return nil
		default:
			root = next.Content[0]
			p.shiftLines(root)
		}
	}
}

var jsonString = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)

// respell writes the strings of a JSON text in escapes that YAML shares. YAML's reader refuses JSON's \/ and surrogate
// pairs, and takes some characters for line ends. Every line stays where it is.
func respell(text []byte) []byte {
	plain := bytes.TrimPrefix(text, []byte("\uFEFF"))
	if !json.Valid(plain) || !utf8.Valid(plain) {
		return text
	}
	return jsonString().ReplaceAllFunc(plain, func(quoted []byte) []byte {
		var value string
		_ = json.Unmarshal(quoted, &value) // the whole text is valid
		return strconv.AppendQuoteToASCII(nil, value)
	})
}

// strays are what text picks up from web pages, chats and editors, and YAML's own errors do not name.
var strays = []struct {
	pattern func() *regexp.Regexp
	advice  string
}{
	{lazy.Regexp("(?m)^```"), "take out the Markdown fence"},
	{lazy.Regexp(`(?m)^ *\t+ *[\w-]`), "indent with spaces, not tabs"},
	{lazy.Regexp(`(?m)(^ *|:)\x{a0}`), "replace the no-break space with a plain one"},
	{lazy.Regexp(`(?m)^\s*//`), "a comment begins with #"},
}

func (p *parser) syntax(err error) {
	text := p.document.GetText()
	lineAt := func(offset int) int { return 1 + bytes.Count(text[:offset], []byte{'\n'}) }
	if strings.Contains(err.Error(), "UTF-8") {
		p.errorInText(lineAt(max(bytes.IndexRune(text, utf8.RuneError), 0)), "not valid UTF-8; save the file in that encoding")
		return
	}
	for _, stray := range strays {
		if at := stray.pattern().FindIndex(text); at != nil {
			p.errorInText(lineAt(at[1]), "not valid YAML: %s", stray.advice)
			return
		}
	}
	line, message := 0, err.Error()
	if m := syntaxError().FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = message[len(m[0]):]
	}
	if line == 0 && !strings.Contains(message, "anchor") && !strings.Contains(message, "control characters") {
		line = 1 // the library leaves out the first line's number
	}
	p.errorInText(line, "not valid YAML: %s; check the indentation from here on, and put '…' around a value that begins with "+
		`a quote, %%, @ or *, that holds ": ", or that holds ${…} or ? inside {…} or […]`, message)
}

// errorInText is errorf for a line of this file's own text, or 0 for the whole file.
func (p *parser) errorInText(line int, format string, args ...any) {
	p.errorf(p.firstLine+line, format, args...)
}
