package expr

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// unsupportedSyntax recognises SQL that is lacking here, from the tokens around the place at which parsing failed. A
// pattern is matched against what parser.trail gives.
var unsupportedSyntax = []syntaxAdvice{
	{`• collate `, "COLLATE is not supported; text compares by bytes, so use lower or strip_accents"},
	{`• (glob|regexp|rlike) |~ • (~|\*) `, "this way of matching is not supported; use LIKE, ILIKE or regexp_matches"},
	{`is (not )?• unknown `, "this test is not supported; use IS NULL or IS NOT NULL"},
	{`• (div|mod) `, "DIV and MOD are not supported as operators; use // and %"},
	{`• xor `, "XOR is not supported; for two conditions use <>"},
	{`• overlaps `, "OVERLAPS is not supported; compare the ends"},
	{`< • < |> • > |(^|[(,=<>] )• ~ `, "bitwise operators are not supported"},
	{`between symmetric •`, "BETWEEN SYMMETRIC is not supported; use least and greatest for the ends"},
	{`\w • := |\w = • > `, "named arguments are not supported; give them in order"},
	{`(^| )map • \{ `, "maps are not supported; use a struct, or a list of structs"},
	{`(^| )[ebx] • ' `, "a letter before a text literal is not supported; use chr for a special character, and unhex for bytes"},
	{`\[ [^\]]*: ([^\]]* )?• : `, "a step in a slice is not supported"},
	{`overlay \( .* • placing `, "OVERLAY is not supported; use left, substring and ||"},
}

// onlyInStatements recognises what a statement may hold, and an expression on its own may not.
var onlyInStatements = []syntaxAdvice{
	{`(^|\( )(select|with|from) (.* )?•`, "a query is not supported in an expression; use the sql operator"},
	{`• as `, "AS is not supported here; a column's name is its key in `columns`, as in {total: a + b}"},
	{`(^|[(,.] )• \* `, "* is not supported, except in count(*); name each column"},
	{`over • \w`, "named windows are not supported; use the window operator's settings partition_by and order_by"},
	{`(^| )array \[ (.* )?• [,\]] `, "ARRAY[…] is not supported; write a list as [a, b]"},
}

type syntaxAdvice struct{ pattern, message string }

// trailTokens is how far back a trail goes.
const trailTokens = 40

// trail spells the last tokens that were read, then •, and then the next two. Each has a space after it. A text literal is
// spelled ', and any other value or quoted name _.
func (p *parser) trail() string {
	var text strings.Builder
	next := len(p.all) - len(p.tokens)
	for i := max(next-trailTokens, 0); i < min(next+2, len(p.all)); i++ {
		if i == next {
			text.WriteString("• ")
		}
		switch t := p.all[i]; t.kind {
		case tokenWord, tokenSymbol, tokenEnd:
			text.WriteString(t.key + " ")
		case tokenString:
			text.WriteString("' ")
		default:
			text.WriteString("_ ")
		}
	}
	return text.String()
}

// unsupported returns an error if the parser is stuck on SQL that it lacks, and else nil.
func (p *parser) unsupported() error {
	trail := p.trail()
	known := unsupportedSyntax
	if p.grammar == nil {
		known = slices.Concat(onlyInStatements, known)
	}
	for _, syntax := range known {
		if regexp.MustCompile(syntax.pattern).MatchString(trail) {
			return errors.New(syntax.message)
		}
	}
	return nil
}
