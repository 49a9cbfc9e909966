package quickregexp

import (
	"regexp/syntax"
	"unicode/utf8"
)

// byteSet says which bytes can begin something. One beyond ASCII only may: the whole character must still be tested.
type byteSet [256]bool

// instruction is one of regexp's, with what has been worked out about it.
type instruction struct {
	syntax.Inst
	// takes is set for an instruction that takes a character, and for a loop.
	takes *byteSet
	// loops is the instruction that an Alt repeats greedily, if that takes one character and leads straight back.
	loops *syntax.Inst
	// first and second are the bytes with which an Alt's branches can begin, or nil if they can do without any.
	first, second *byteSet
}

func takesCharacter(i *syntax.Inst) bool {
	return i.Op == syntax.InstRune || i.Op == syntax.InstRune1 || i.Op == syntax.InstRuneAny || i.Op == syntax.InstRuneAnyNotNL
}

func prepare(prog *syntax.Prog) []instruction {
	all := make([]instruction, len(prog.Inst))
	for pc, i := range prog.Inst {
		all[pc].Inst = i
		if takesCharacter(&i) {
			all[pc].takes = new(byteSet)
			for b := range all[pc].takes {
				all[pc].takes[b] = b >= utf8.RuneSelf || i.MatchRune(rune(b))
			}
		}
	}
	for pc := range all {
		if i := &all[pc]; i.Op == syntax.InstAlt {
			i.first, i.second = firstBytes(all, i.Out), firstBytes(all, i.Arg)
			if body := &all[i.Out]; takesCharacter(&body.Inst) && int(body.Out) == pc {
				i.loops, i.takes = &body.Inst, body.takes
			}
		}
	}
	return all
}

// firstBytes returns those with which a match from an instruction on can begin, or nil if it may be empty.
func firstBytes(all []instruction, from uint32) *byteSet {
	first, seen := new(byteSet), map[uint32]bool{}
	for todo := []uint32{from}; len(todo) > 0; todo = todo[1:] {
		i := &all[todo[0]]
		switch {
		case seen[todo[0]], i.Op == syntax.InstFail:
		case i.Op == syntax.InstMatch:
			return nil
		case takesCharacter(&i.Inst):
			for b, taken := range i.takes {
				first[b] = first[b] || taken
			}
		case i.Op == syntax.InstAlt:
			todo = append(todo, i.Out, i.Arg)
		default:
			todo = append(todo, i.Out)
		}
		seen[todo[0]] = true
	}
	return first
}

// begins reports whether a match that begins with one of the bytes, or with anything for nil, can begin at a position.
func (set *byteSet) begins(s []byte, at int) bool { return set == nil || at < len(s) && set[s[at]] }
