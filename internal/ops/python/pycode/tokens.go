package pycode

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/lazy"
)

// This file holds a tokenizer for Python 3.9 and later. It drops comments and layout, and gives up on whatever it is not sure of.

type tokenKind uint8

const (
	// word is a name or a keyword.
	word tokenKind = iota
	operator
	// literal is a number, or a string that is known only by its spelling.
	literal
	// textValue and bytesValue are strings whose value is known.
	textValue
	bytesValue
	// group is a pair of brackets with what lies between them. Its text is the opening one.
	group
)

type token struct {
	kind   tokenKind
	text   string
	inside []token
}

// is reports whether the token is one of some keywords or operators.
func (t token) is(texts ...string) bool {
	return t.kind <= operator && slices.Contains(texts, t.text)
}

// line is a logical line, and how many blocks it lies in.
type line struct {
	depth  int
	tokens []token
}

// deepest is how far brackets and blocks may nest. Python's own limit for blocks is 100.
const deepest = 90

var (
	closers   = map[string]string{"(": ")", "[": "]", "{": "}"}
	operators = strings.Fields(`**= //= >>= <<= ... != %= &= ** *= += -= -> // /= := << <= <> == >= >> @= ^= |=
		% & * + , - . / : ; < = > @ ^ | ~`)
	numberPattern = lazy.Regexp(`^(?i:0[xob][0-9a-f_]+|([0-9][0-9_]*)?(\.(?:[0-9][0-9_]*)?)?(e[-+]?[0-9][0-9_]*)?(j)?)`)
)

// lexer consumes a text. Once it is unsure it has no text left, so that all its loops end.
type lexer struct {
	rest   string
	unsure bool
	nested int
}

func newLexer(text string) *lexer {
	l := &lexer{rest: strings.ReplaceAll(text, "\r\n", "\n")}
	if !utf8.ValidString(text) || strings.ContainsAny(l.rest, "\r\x00") {
		l.giveUp()
	}
	return l
}

func (l *lexer) giveUp() {
	l.unsure = true
	l.rest = ""
}

func (l *lexer) take(n int) string {
	n = min(n, len(l.rest))
	taken := l.rest[:n]
	l.rest = l.rest[n:]
	return taken
}

func (l *lexer) at(prefix string) bool { return strings.HasPrefix(l.rest, prefix) }

func (l *lexer) accept(prefix string) (found bool) {
	l.rest, found = strings.CutPrefix(l.rest, prefix)
	return found
}

// lines returns all logical lines.
func (l *lexer) lines() (all []line) {
	indents := []string{""}
	for l.rest != "" {
		indent := l.take(len(l.rest) - len(strings.TrimLeft(l.rest, " \t\f")))
		if l.at(`\`) {
			l.giveUp() // versions differ in how such a line is indented
		}
		tokens := l.sequence(false, func() bool { return l.rest == "" || l.accept("\n") })
		if len(tokens) == 0 {
			continue
		}
		// Where each block's indent extends the last, the width of a tab does not matter.
		if known := slices.Index(indents, indent); known >= 0 {
			indents = indents[:known+1]
		} else if strings.HasPrefix(indent, indents[len(indents)-1]) && !strings.Contains(indent, "\f") && len(indents) < deepest {
			indents = append(indents, indent)
		} else {
			l.giveUp()
		}
		all = append(all, line{len(indents) - 1, tokens})
	}
	return all
}

// sequence returns the tokens up to where ends holds.
func (l *lexer) sequence(inBrackets bool, ends func() bool) (tokens []token) {
	if l.nested++; l.nested > deepest {
		l.giveUp()
	}
	for l.skipSpace(inBrackets); !l.unsure && !ends(); l.skipSpace(inBrackets) {
		next := l.token()
		if last := len(tokens) - 1; last >= 0 && tokens[last].kind == next.kind && (next.kind == textValue || next.kind == bytesValue) {
			tokens[last].text += next.text
		} else {
			tokens = append(tokens, next)
		}
	}
	l.nested--
	return tokens
}

func (l *lexer) skipSpace(inBrackets bool) {
	for {
		switch {
		case l.accept(" "), l.accept("\t"), inBrackets && l.accept("\n"):
		case l.accept("\\\n"):
			if after := strings.TrimLeft(l.rest, " \t"); after == "" || after[0] == '\n' || after[0] == '#' {
				l.giveUp()
			}
		case l.at("#"):
			comment, _, _ := strings.Cut(l.rest, "\n")
			l.take(len(comment))
		default:
			return
		}
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// wordLength counts all that is not ASCII as letters. Python refuses those that are not, wherever they stand.
func wordLength(text string) (n int) {
	for n < len(text) && (text[n] >= utf8.RuneSelf || text[n] == '_' || isDigit(text[n]) || 'a' <= text[n]|' ' && text[n]|' ' <= 'z') {
		n++
	}
	return n
}

func (l *lexer) token() token {
	if digits := strings.TrimPrefix(l.rest, "."); digits != "" && isDigit(digits[0]) {
		return l.number()
	}
	name := l.take(wordLength(l.rest))
	if l.at(`"`) || l.at("'") {
		if prefix, ok := stringPrefixes[strings.ToLower(name)]; ok {
			return l.stringLiteral(prefix)
		}
	}
	if name != "" {
		return token{kind: word, text: name}
	}
	if closer := closers[l.rest[:min(1, len(l.rest))]]; closer != "" {
		opener := l.take(1)
		return token{kind: group, text: opener, inside: l.sequence(true, func() bool { return l.accept(closer) })}
	}
	if i := slices.IndexFunc(operators, l.at); i >= 0 {
		return token{kind: operator, text: l.take(len(operators[i]))}
	}
	l.giveUp()
	return token{}
}

// number spells a number as formatters do: in lower case, with a digit on both sides of the point, and without a plus sign.
func (l *lexer) number() token {
	parts := numberPattern().FindStringSubmatch(l.rest)
	text := l.take(len(parts[0]))
	if wordLength(l.rest) > 0 {
		l.giveUp()
	}
	if whole, fraction := parts[1], parts[2]; fraction == "." {
		text = whole + ".0" + parts[3] + parts[4]
	} else if whole == "" && fraction != "" {
		text = "0" + text
	}
	return token{kind: literal, text: strings.ReplaceAll(strings.ToLower(text), "+", "")}
}

// spell writes tokens in a way that no other sequence shares.
func spell(to *strings.Builder, tokens []token) {
	for i, t := range tokens {
		if i > 0 {
			to.WriteByte(' ')
		}
		switch t.kind {
		case textValue:
			to.WriteString(strconv.Quote(t.text))
		case bytesValue:
			to.WriteString("b" + strconv.Quote(t.text))
		case group:
			to.WriteString(t.text)
			spell(to, t.inside)
			to.WriteString(closers[t.text])
		default:
			to.WriteString(t.text)
		}
	}
}
