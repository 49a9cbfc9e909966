package pycode

import (
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/lazy"
)

// This file holds the tokenizer's string literals.

// stringPrefixes gives one spelling for each prefix. A t-string is Python 3.14's template.
var stringPrefixes = map[string]string{
	"": "", "r": "r", "u": "u", "b": "b", "br": "br", "rb": "br", "f": "f", "fr": "fr", "rf": "fr", "t": "t", "tr": "tr", "rt": "tr",
}

var namedCharacter = lazy.Regexp(`^\\N\{[-\w ]+\}`)

// bodyLength returns how far it is to a string's closing quotes, or -1. Before Python 3.12, f-strings end there too.
func bodyLength(text, quotes string) int {
	for i := 0; i < len(text) && (text[i] != '\n' || len(quotes) == 3); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.HasPrefix(text[i:], quotes) {
			return i
		}
	}
	return -1
}

func (l *lexer) stringLiteral(prefix string) token {
	quotes := l.rest[:1]
	if l.at(strings.Repeat(quotes, 3)) {
		quotes = l.rest[:3]
	}
	l.take(len(quotes))
	if strings.ContainsAny(prefix, "ft") {
		return l.formatted(prefix, quotes)
	}
	length := bodyLength(l.rest, quotes)
	if length < 0 {
		l.giveUp()
		return token{}
	}
	body := l.take(length)
	l.take(len(quotes))
	kind := textValue
	if strings.Contains(prefix, "b") {
		kind = bytesValue
	}
	value, known := body, true
	if !strings.Contains(prefix, "r") {
		value, known = unescape(body, kind)
	}
	// An annotation that is kept as text shows the prefix u.
	if !known || prefix == "u" || kind == bytesValue && !isASCII(body) {
		return token{kind: literal, text: prefix + "~" + strconv.Quote(body)}
	}
	return token{kind: kind, text: value}
}

// unescape returns a string's value. It is not ok for an escape that Go lacks, such as a character's name.
func unescape(body string, kind tokenKind) (_ string, ok bool) {
	var value []byte
	for {
		before, after, escaped := strings.Cut(body, `\`)
		value = append(value, before...)
		switch {
		case !escaped:
			return string(value), true
		case after[0] == '\n':
			body = after[1:]
			continue
		case kind == bytesValue && (after[0] == 'u' || after[0] == 'U'):
			return "", false
		}
		c, _, tail, err := strconv.UnquoteChar(body[len(before):], after[0]) // which lets either quote be escaped
		if err != nil {
			return "", false
		}
		if body = tail; kind == bytesValue {
			value = append(value, byte(c))
		} else {
			value = append(value, string(c)...)
		}
	}
}

// fString reads one f-string or t-string by the rules of Python 3.12, which allow all that the earlier ones did.
type fString struct {
	*lexer
	quotes string
	raw    bool
	// spelled is the string without its fields' layout. It is of no use if verbatim is set: if the code can see a field's text,
	// or if some versions would refuse it.
	spelled  strings.Builder
	verbatim bool
}

func (l *lexer) formatted(prefix, quotes string) token {
	start := l.rest
	f := &fString{lexer: l, quotes: quotes, raw: strings.Contains(prefix, "r"), verbatim: strings.Contains(prefix, "t")}
	f.text(false)
	body := start[:len(start)-len(l.rest)]
	l.take(len(quotes))
	if f.verbatim || bodyLength(start, quotes) != len(body) {
		return token{kind: literal, text: prefix + "~" + strconv.Quote(quotes+body)}
	}
	return token{kind: literal, text: prefix + strconv.Quote(f.spelled.String())}
}

// text reads up to the closing quotes or, in a field's format, up to the field's closing brace.
func (f *fString) text(inFormat bool) {
	for !f.unsure {
		n := 1
		switch {
		case f.at(f.quotes) && !inFormat, f.at("}") && inFormat:
			return
		case !inFormat && (f.at("{{") || f.at("}}")), f.at(`\\`):
			n = 2
		case f.rest == "", f.at(f.quotes), f.at("}"), f.at("{{"), f.at("\n") && (inFormat || len(f.quotes) == 1):
			f.giveUp()
		case f.at("{"):
			f.field()
			continue
		case f.at(`\N{`) && !f.raw:
			if n = len(namedCharacter().FindString(f.rest)); n == 0 {
				f.giveUp()
			}
		case !f.raw && !inFormat && (f.at(`\"`) || f.at(`\'`)):
			f.take(1)
		case f.at(`\`) && !f.at(`\{`) && !f.at(`\}`):
			n = 2
		}
		f.spelled.WriteString(f.take(n))
	}
}

func (f *fString) field() {
	f.take(1)
	start := f.rest
	tokens := f.sequence(true, func() bool { return f.at("}") || f.at(":") || f.at("!") && !f.at("!=") })
	expression := start[:len(start)-len(f.rest)]
	if len(tokens) == 0 || tokens[len(tokens)-1].is("=") || strings.ContainsAny(expression, "\\#\n") {
		f.verbatim = true
	}
	f.spelled.WriteString("{\x00") // no source has a zero byte, so no plain text looks like a field
	spell(&f.spelled, tokens)
	f.spelled.WriteString("\x00")
	if f.nested++; f.nested > deepest {
		f.giveUp()
	}
	f.text(true)
	f.nested--
	f.spelled.WriteString(f.take(1))
}
