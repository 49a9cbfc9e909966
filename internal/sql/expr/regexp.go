package expr

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/expr/quickregexp"
	"github.com/reprise-flow/reprise/internal/vec"
)

var regexpFunctions = withAliases(map[string]function{
	"regexp_matches":     search{typ: vec.Boolean, row: matches}.function(),
	"regexp_full_match":  search{typ: vec.Boolean, row: matches, whole: true}.function(),
	"regexp_extract":     search{typ: vec.Text, row: extractFirst}.function(intArg("group").or(integer(vec.Int, 0))),
	"regexp_extract_all": search{typ: vec.List(vec.Text), row: extractAll}.function(intArg("group").or(integer(vec.Int, 0))),
	"regexp_replace":     search{typ: vec.Text, row: substitute, replaces: true}.function(textArg("replacement")),
	"string_split_regex": search{typ: vec.List(vec.Text), row: splitAtMatches}.function(),
}, map[string]string{"regexp_split_to_array": "string_split_regex", "str_split_regex": "string_split_regex"})

// search is a function of a text, a regular expression, perhaps more, and flags.
type search struct {
	typ vec.Type
	row func(*row, matcher) error
	// whole anchors the pattern at both ends, and replaces allows the flag g.
	whole, replaces bool
}

type matcher struct {
	*quickregexp.Regexp
	global bool
}

func (s search) function(more ...param) function {
	params := append([]param{textArg("s"), textArg("pattern")}, more...)
	return define(s.bind, append(params, textArg("flags").constant().or(textLiteral("")))...)
}

func (s search) bind(args []*term) (*term, error) {
	flags := args[len(args)-1].value.String(0)
	mode := syntax.Perl
	for _, flag := range flags {
		switch {
		case flag == 'i':
			mode |= syntax.FoldCase
		case flag == 'c':
			mode &^= syntax.FoldCase
		case flag == 's':
			mode |= syntax.DotNL
		case flag == 'm', flag == 'n', flag == 'p':
			mode &^= syntax.DotNL
		case flag == 'l':
			mode |= syntax.Literal
		case flag != 'g' || !s.replaces:
			return nil, fmt.Errorf("unknown flag %q; the flags are c, i, l, m, n, p, s and, for regexp_replace, g", flag)
		}
	}
	build := compiled[matcher]
	if s.typ == vec.Boolean {
		build = compiledTotal[matcher]
	}
	return build(s.typ, args, 1, func(pattern string) (m matcher, err error) {
		tree, err := syntax.Parse(pattern, mode)
		if err != nil {
			return m, fmt.Errorf("the pattern %s is not valid: %s", quote(brief(pattern), "'"), brief(err.Error()))
		}
		pattern = tree.String()
		if s.whole {
			pattern = `\A(?:` + pattern + `)\z`
		}
		m.Regexp, err = quickregexp.Compile(pattern)
		m.global = strings.Contains(flags, "g")
		return m, err
	}, s.row)
}

// find returns up to so many matches in the row's text, or all for -1, one after the other.
func (m matcher) find(r *row, most int) []int {
	r.positions = m.Find(r.text(0), most, r.positions)
	return r.positions
}

func matches(r *row, m matcher) error { return r.setBool(len(m.find(r, 1)) > 0) }

func (m matcher) checkGroup(group int64) error {
	if group < 0 || group > int64(m.Groups()) {
		return fmt.Errorf("there is no group %d in a pattern with %d", group, m.Groups())
	}
	return nil
}

// captured returns a group of a match, and whether the group took part in it.
func captured(s []byte, match []int, group int64) ([]byte, bool) {
	if len(match) == 0 || match[2*group] < 0 {
		return nil, false
	}
	return s[match[2*group]:match[2*group+1]], true
}

func extractFirst(r *row, m matcher) error {
	if err := m.checkGroup(r.int(2)); err != nil {
		return err
	}
	text, _ := captured(r.text(0), m.find(r, 1), r.int(2))
	return r.write(text)
}

func extractAll(r *row, m matcher) error {
	if err := m.checkGroup(r.int(2)); err != nil {
		return err
	}
	for match := range slices.Chunk(m.find(r, -1), m.Width()) {
		if text, ok := captured(r.text(0), match, r.int(2)); ok {
			r.out.Children[0].AppendBytes(text)
		} else {
			r.out.Children[0].AppendNull()
		}
	}
	return nil
}

func splitAtMatches(r *row, m matcher) error {
	s := r.text(0)
	done := 0
	for match := range slices.Chunk(m.find(r, -1), m.Width()) {
		if match[1] > 0 && match[0] < len(s) {
			r.out.Children[0].AppendBytes(s[done:match[0]])
			done = match[1]
		}
	}
	r.out.Children[0].AppendBytes(s[done:])
	return nil
}

func substitute(r *row, m matcher) error {
	s := r.text(0)
	done := 0
	most := 1
	if m.global {
		most = -1
	}
	for match := range slices.Chunk(m.find(r, most), m.Width()) {
		r.out.Bytes = append(r.out.Bytes, s[done:match[0]]...)
		done = match[1]
		if err := m.expand(r, match); err != nil {
			return err
		}
	}
	return r.write(s[done:])
}

// expand writes the replacement for a match.
func (m matcher) expand(r *row, match []int) error {
	for rest := r.text(2); len(rest) > 0; rest = rest[1:] {
		piece := rest[:1]
		if rest[0] == '\\' {
			rest = rest[1:]
			if len(rest) == 0 || rest[0] != '\\' && int(rest[0]-'0') > min(m.Groups(), 9) {
				return fmt.Errorf(`in the replacement %s, \ must come before \ or a group's digit, from 0 to %d`, r.show(2), min(m.Groups(), 9))
			}
			if rest[0] != '\\' {
				piece, _ = captured(r.text(0), match, int64(rest[0]-'0'))
			}
		}
		r.out.Bytes = append(r.out.Bytes, piece...)
		if r.tooLong() {
			return errTooLong
		}
	}
	return nil
}
