package pycode

import (
	"slices"
	"strings"
)

// This file undoes what formatters do beyond spacing: trailing commas, brackets that only let a line be broken, and statements
// that share a line. Each rule keeps the syntax tree, and never makes code that Python refuses look like code that it takes.

var (
	keywords = strings.Fields(`and as assert async await break class continue def del elif else except finally for from global if
		import in is lambda nonlocal not or pass raise return try while with yield`)
	blockKeywords = strings.Fields("async class def elif else except finally for if try while with")
	assignments   = strings.Fields("= += -= *= /= //= %= @= &= |= ^= >>= <<= **=")
	// binding holds what may mean something else, or be refused, on the other side of a bracket.
	binding = append(strings.Fields(", ; : := as for from import lambda yield"), assignments...)
)

func index(tokens []token, texts ...string) int {
	return slices.IndexFunc(tokens, func(t token) bool { return t.is(texts...) })
}

func has(tokens []token, texts ...string) bool { return index(tokens, texts...) >= 0 }

// statements gives each statement of a line a line of its own.
func statements(l line) (all []line) {
	rest, depth := l.tokens, l.depth
	if colon := index(rest, ":"); rest[0].is(blockKeywords...) && colon > 0 && colon < len(rest)-1 && !has(rest[:colon], "lambda", ";") {
		all = append(all, line{depth, rest[:colon+1]})
		rest = rest[colon+1:]
		depth++
	}
	for len(rest) > 0 {
		end := index(rest, ";")
		if end < 0 {
			end = len(rest)
		}
		if end == 0 || rest[0].is(blockKeywords...) || rest[0].is("@") || rest[0].is("match", "case") && has(rest[:end], ":") {
			return []line{l}
		}
		all = append(all, line{depth, rest[:end]})
		rest = rest[min(end+1, len(rest)):]
	}
	return all
}

// tidy returns a statement without the commas and brackets that it does not need.
func tidy(statement []token) []token {
	tokens := tidyGroups(statement, false)
	for i := len(tokens) - 1; i > 0; i-- {
		if tokens[i].kind == group && tokens[i].text == "(" && onlyBreaksLine(tokens[:i], tokens[i].inside, tokens[i+1:]) {
			tokens = slices.Concat(tokens[:i], tokens[i].inside, tokens[i+1:])
		}
	}
	return tokens
}

func tidyGroups(tokens []token, inBrackets bool) (tidied []token) {
	for i, t := range tokens {
		if t.kind == group {
			t.inside = tidyGroups(t.inside, true)
			if hasIdleComma(tokens[:i], t, inBrackets) {
				t.inside = t.inside[:len(t.inside)-1]
			}
		}
		if inBrackets && t.kind == group && t.text == "(" && isWholeItem(tokens[:i], t.inside, tokens[i+1:]) {
			tidied = append(tidied, t.inside...)
		} else {
			tidied = append(tidied, t)
		}
	}
	return tidied
}

// hasIdleComma reports whether a group ends in a comma that changes nothing. After a single item, one may make a tuple.
func hasIdleComma(before []token, g token, inBrackets bool) bool {
	last := len(g.inside) - 1
	if last < 1 || !g.inside[last].is(",") || g.inside[last-1].is(",") || has(g.inside, "for") {
		return false
	}
	if g.text == "{" || has(g.inside[:last], ",") && !has(g.inside, "lambda") || has(g.inside, "as") && len(before) > 0 && before[len(before)-1].is("with") {
		return true
	}
	if len(before) == 0 {
		return g.text == "["
	}
	previous := before[len(before)-1]
	followsOperand := previous.is("...") || previous.kind != operator && !previous.is(keywords...)
	if g.text == "[" {
		return !followsOperand
	}
	mayBeKeyword := !inBrackets && len(before) == 1 && previous.is("match", "case")
	return followsOperand && !mayBeKeyword || previous.is("import")
}

// isPlain reports whether some tokens are an expression with nothing of binding but what is allowed.
func isPlain(tokens []token, allowed ...string) bool {
	return len(tokens) > 0 && !tokens[0].is("*", "**") &&
		!slices.ContainsFunc(tokens, func(t token) bool { return t.is(binding...) && !t.is(allowed...) })
}

// isWholeItem reports whether round brackets hold just a keyword argument's or a key's value, or an item that is a conditional.
func isWholeItem(before, inside, after []token) bool {
	if !isPlain(inside) || len(after) > 0 && !after[0].is(",") {
		return false
	}
	if len(before) > 0 && before[len(before)-1].is("=", ":") {
		return true
	}
	return has(inside, "else") && (len(before) == 0 || before[len(before)-1].is(","))
}

// onlyBreaksLine reports whether a statement is the same without a pair of round brackets that no others enclose.
func onlyBreaksLine(before, inside, after []token) bool {
	if len(before) > 1 && before[0].is("async") {
		before = before[1:]
	}
	first, previous := before[0], before[len(before)-1]
	ends, endsHeader := len(after) == 0, len(after) == 1 && after[0].is(":")
	switch {
	case first.is("if", "elif", "while"):
		return len(before) == 1 && endsHeader && isPlain(inside, ":=")
	case first.is("for") && len(before) == 1:
		return len(after) > 0 && after[0].is("in") && isPlain(inside, ",") && !has(inside, "in")
	case first.is("for"):
		return index(before, "in") == len(before)-1 && endsHeader && isPlain(inside, ",")
	case first.is("with"):
		return len(before) == 1 && endsHeader && has(inside, "as") && isPlain(inside, ",", "as")
	case first.is("class"):
		return len(before) == 2 && endsHeader && len(inside) == 0
	case first.is("from"):
		return previous.is("import") && ends && isPlain(inside, ",", "as")
	case first.is("assert"):
		return previous.is("assert", ",") && (ends || after[0].is(",")) && isPlain(inside)
	case first.is("type"):
		return previous.is("=") && ends && isPlain(inside)
	}
	return ends && (previous.is("return") || previous.is(assignments...)) && isPlain(inside, ",") && !has(before, "lambda")
}
