package quickregexp

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"
)

const (
	// mostInstructions bounds the time that prepare takes, which is quadratic.
	mostInstructions = 300
	// A text may take so many steps for each byte, and so deep a recursion.
	stepsPerByte, mostDepth = 24, 500
)

// Regexp is a compiled expression. Many goroutines may use it at once.
type Regexp struct {
	sure *regexp.Regexp
	// quick returns nil if the expression is too large. It does its work on first use.
	quick func() *program
}

type program struct {
	instructions []instruction
	start        uint32
	first        *byteSet
	anchored     bool
}

// Compile is regexp.Compile.
func Compile(pattern string) (*Regexp, error) {
	sure, err := regexp.Compile(pattern)
	return &Regexp{sure, sync.OnceValue(func() *program { return compile(pattern) })}, err
}

func compile(pattern string) *program {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil || len(prog.Inst) > mostInstructions {
		return nil
	}
	p := &program{instructions: prepare(prog), start: uint32(prog.Start), anchored: prog.StartCond()&syntax.EmptyBeginText != 0}
	p.first = firstBytes(p.instructions, p.start)
	return p
}

// Groups returns the number of groups in brackets.
func (re *Regexp) Groups() int { return re.sure.NumSubexp() }

// Width returns how many positions describe one match: the start and the end of the whole, and then of each group.
func (re *Regexp) Width() int { return 2 * (re.Groups() + 1) }

// Find gives what FindAllSubmatchIndex does, but one match after the other in a single slice. It reuses scratch.
func (re *Regexp) Find(s []byte, most int, scratch []int) []int {
	if p := re.quick(); p != nil {
		m := matcher{program: p, text: s, steps: stepsPerByte * (len(s) + 8)}
		if found := m.findAll(most, re.Width(), scratch[:0]); m.steps >= 0 {
			return found
		}
	}
	return slices.Concat(re.sure.FindAllSubmatchIndex(s, most)...)
}

// matcher searches one text. Once steps is negative, it has given up and its results mean nothing.
type matcher struct {
	*program
	text []byte
	// bounds are those of the match that is being tried.
	bounds []int
	steps  int
}

func (m *matcher) findAll(most, width int, found []int) []int {
	for from, lastEnd := 0, -1; from <= len(m.text) && len(found) != most*width; {
		found = slices.Grow(found, width)
		m.bounds = found[len(found) : len(found)+width]
		if !m.find(from) {
			break
		}
		end := m.bounds[1]
		if end > from || m.bounds[0] != lastEnd { // an empty match straight after another does not count
			found = found[:len(found)+width]
		}
		if end > from {
			from = end
		} else {
			_, size := utf8.DecodeRune(m.text[from:])
			from += max(size, 1)
		}
		lastEnd = end
	}
	return found
}

// find looks for the first match that begins at a position or later.
func (m *matcher) find(from int) bool {
	for i := range m.bounds {
		m.bounds[i] = -1
	}
	last := len(m.text)
	if m.anchored {
		last = 0
	}
	for at := from; at <= last && m.steps >= 0; at++ {
		if m.first.begins(m.text, at) && m.isBoundary(at) && m.run(m.start, at, 0) {
			m.bounds[0] = at
			return true
		}
	}
	return false
}

func (m *matcher) isBoundary(at int) bool { return at == len(m.text) || utf8.RuneStart(m.text[at]) }

// run reports whether the text matches from a position and an instruction on. If it does not, bounds is as it was.
func (m *matcher) run(pc uint32, at, depth int) bool {
	if depth > mostDepth {
		m.steps = -1
	}
	for s := m.text; m.steps >= 0; m.steps-- {
		i := &m.instructions[pc]
		pc = i.Out
		switch i.Op {
		case syntax.InstMatch:
			m.bounds[1] = at
			return true
		case syntax.InstFail:
			return false
		case syntax.InstNop:
		case syntax.InstCapture:
			before := m.bounds[i.Arg]
			m.bounds[i.Arg] = at
			if m.run(pc, at, depth+1) {
				return true
			}
			m.bounds[i.Arg] = before
			return false
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(i.Arg)&^m.context(at) != 0 {
				return false
			}
		case syntax.InstAlt:
			if i.loops != nil {
				return m.repeat(i, at, depth)
			}
			switch first, second := i.first.begins(s, at), i.second.begins(s, at); {
			case first && !second:
			case first && m.run(pc, at, depth+1):
				return true
			default:
				pc = i.Arg
			}
		default:
			if at == len(s) || !i.takes[s[at]] {
				return false
			}
			size := 1
			if s[at] >= utf8.RuneSelf {
				if size = m.take(&i.Inst, at); size == 0 {
					return false
				}
			}
			at += size
		}
	}
	return false
}

// take returns the size of the character at a position, or 0 if the instruction does not take it.
func (m *matcher) take(i *syntax.Inst, at int) int {
	if r, size := utf8.DecodeRune(m.text[at:]); i.MatchRune(r) {
		return size
	}
	return 0
}

// repeat is run for a loop. It takes all the characters that it can, and gives them back until the rest matches.
func (m *matcher) repeat(i *instruction, from, depth int) bool {
	s, takes, at := m.text, i.takes, from
	for at < len(s) && takes[s[at]] {
		if s[at] < utf8.RuneSelf {
			at++
		} else if size := m.take(i.loops, at); size > 0 {
			at += size
		} else {
			break
		}
	}
	for m.steps -= at - from + 1; at >= from && m.steps >= 0; at-- {
		if i.second.begins(s, at) && m.isBoundary(at) && m.run(i.Arg, at, depth+1) {
			return true
		}
	}
	return false
}

// context returns the assertions that hold at a position. They tell only ASCII characters apart, so bytes will do.
func (m *matcher) context(at int) syntax.EmptyOp {
	before, after := rune(-1), rune(-1)
	if at > 0 {
		before = rune(m.text[at-1])
	}
	if at < len(m.text) {
		after = rune(m.text[at])
	}
	return syntax.EmptyOpContext(before, after)
}
