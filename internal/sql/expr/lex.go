package expr

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/vec"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenSymbol
	tokenQuoted
	tokenString
	tokenNumber
	tokenParam
)

type token struct {
	kind tokenKind
	// text is a name or a value, without its quotes.
	text string
	// key is a word in lower case or a symbol in its one spelling. Other tokens have none.
	key        string
	start, end int
}

// reserved words name a column only in double quotes.
var reserved = map[string]bool{
	"and": true, "or": true, "not": true, "is": true, "in": true, "between": true, "like": true, "ilike": true,
	"case": true, "when": true, "then": true, "else": true, "end": true, "as": true, "distinct": true,
	"true": true, "false": true, "null": true, "current_date": true, "current_timestamp": true,
}

// symbols lists each symbol before any that is a prefix of it, so that the first match is the longest.
var symbols = strings.Fields("->> -> <> != !~ <= >= == || // ** :: := = < > + - * / % ^ ~ ( ) [ ] { } , : . ;")

// respelled has the one spelling of each symbol that has two.
var respelled = map[string]string{"!=": "<>", "==": "=", "**": "^"}

// mistakes are spellings from other languages, each with advice on what to write instead.
var mistakes = []struct{ prefix, advice string }{
	{"&&", "SQL writes && as AND"},
	{"${", "in an expression, write a parameter as $name, not ${name}"},
	{"‘", "this is a curly quote; type ' in its place"},
	{"’", "this is a curly quote; type ' in its place"},
	{"“", `this is a curly quote; type " for a name, or ' for text`},
	{"`", `quote a name with double quotes, as in "Unit Price"`},
}

var numberPattern = lazy.Regexp(`^(\d+(_\d+)*(\.(\d+(_\d+)*)?)?|\.\d+(_\d+)*)([eE][-+]?\d+)?`)

var otherBase = lazy.Regexp(`^0([xX][[:xdigit:]]|[bB][01])`)

// Position is a place in a statement's text: the count of the bytes before it, plus one. Zero is no place.
type Position int

// Error is a problem at a Position.
type Error struct {
	At  Position
	Err error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

func syntaxError(source string, at int, problem error) error {
	return fmt.Errorf("at character %d: %w", utf8.RuneCountInString(source[:at])+1, &Error{Position(at + 1), problem})
}

// lex returns the tokens of source, the last of which is a tokenEnd.
func lex(source string) ([]token, error) {
	if !utf8.ValidString(source) {
		return nil, errors.New("the expression is not valid UTF-8")
	}
	var tokens []token
	for at, brackets := 0, 0; ; {
		rest, err := skipBlanks(source[at:])
		at = len(source) - len(rest)
		if err != nil {
			return nil, syntaxError(source, at, err)
		}
		if rest == "" {
			return append(tokens, token{start: at, end: at}), nil
		}
		t, size, err := scan(rest)
		brackets += vec.Bit(t.key == "(") - vec.Bit(t.key == ")")
		if brackets > maxDepth {
			err = errTooDeep
		}
		if err != nil {
			return nil, syntaxError(source, at, err)
		}
		t.start = at
		t.end = at + size
		tokens = append(tokens, t)
		at = t.end
	}
}

// skipBlanks cuts spaces and comments off the front of s.
func skipBlanks(s string) (string, error) {
	for {
		s = strings.TrimLeftFunc(s, unicode.IsSpace)
		switch {
		case strings.HasPrefix(s, "--"):
			s = strings.TrimLeftFunc(s, func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(s, "/*"):
			i := 2
			for open := 1; open > 0; i++ {
				if i+2 > len(s) {
					return s, errors.New("this comment has no closing */")
				}
				if change := vec.Bit(s[i:i+2] == "/*") - vec.Bit(s[i:i+2] == "*/"); change != 0 {
					open = open + change
					i = i + 1
				}
			}
			s = s[i:]
		default:
			return s, nil
		}
	}
}

// scan reads the token at the front of s, and returns how many bytes it takes.
func scan(s string) (token, int, error) {
	for _, m := range mistakes {
		if strings.HasPrefix(s, m.prefix) {
			return token{}, 0, errors.New(m.advice)
		}
	}
	if word := leadingWord(s); word != "" {
		return token{kind: tokenWord, text: word, key: strings.ToLower(word)}, len(word), nil
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(s, symbol) && (symbol != "." || !numberPattern().MatchString(s)) {
			return token{kind: tokenSymbol, key: cmp.Or(respelled[symbol], symbol)}, len(symbol), nil
		}
	}
	switch s[0] {
	case '\'':
		return scanQuoted(s, tokenString)
	case '"':
		return scanQuoted(s, tokenQuoted)
	case '!':
		return token{}, 0, errors.New("SQL writes ! as NOT")
	case '&', '|':
		return token{}, 0, errors.New("bitwise operators are not supported; for conditions, SQL writes & as AND, and | as OR")
	case '@':
		return token{}, 0, errors.New("operators with @ are not supported; use abs, starts_with or list_contains, and write a parameter as $name")
	case '?':
		return token{}, 0, errors.New("? is not supported; write a parameter as $name")
	case '$':
		name := leadingWord(s[1:])
		if name == "" {
			return token{}, 0, errors.New("expected a parameter's name after $")
		}
		return token{kind: tokenParam, text: name}, 1 + len(name), nil
	}
	digits := numberPattern().FindString(s)
	if digits == "" {
		r, _ := utf8.DecodeRuneInString(s)
		return token{}, 0, fmt.Errorf("unexpected %q; text goes in single quotes, and a name with such a character in double quotes", r)
	}
	if otherBase().MatchString(s) {
		return token{}, 0, errors.New("hexadecimal and binary numbers are not supported; write the number in decimal")
	}
	if word := leadingWord(s[len(digits):]); word != "" {
		return token{}, 0, fmt.Errorf("%.40s is not a number; a name that starts with a digit goes in double quotes", digits+word)
	}
	return token{kind: tokenNumber, text: strings.ToLower(strings.ReplaceAll(digits, "_", ""))}, len(digits), nil
}

func leadingWord(s string) string {
	for i, r := range s {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r) && !unicode.IsMark(r)) {
			return s[:i]
		}
	}
	return s
}

// scanQuoted reads up to the quote that closes the one at s[0]. A doubled quote stands for itself.
func scanQuoted(s string, kind tokenKind) (token, int, error) {
	mark := s[:1]
	for i := 1; i < len(s); i++ {
		if s[i] != s[0] {
			continue
		}
		if !strings.HasPrefix(s[i+1:], mark) {
			if kind == tokenQuoted && i == 1 {
				return token{}, 0, errors.New(`"" is an empty name; empty text is ''`)
			}
			return token{kind: kind, text: strings.ReplaceAll(s[1:i], mark+mark, mark)}, i + 1, nil
		}
		i++
	}
	return token{}, 0, fmt.Errorf("this %s is never closed", mark)
}
