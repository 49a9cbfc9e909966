package ops

import "github.com/reprise-flow/reprise/internal/vec"

// The sides of a join, which are its inputs.
const (
	Left = iota
	Right
)

// Pairing is what a join does, with its columns known by their places.
type Pairing struct {
	// Kind is that of the join's settings.
	Kind string
	// Keys has, by side, the columns that must be equal.
	Keys [][2]int
	// Pair has the columns of a pair of rows. The condition reads those, and they are the output unless the join gives left rows alone.
	Pair vec.Schema
	// Origins has, by side, where each of them comes from, or Made. One that both sides have is a key that an outer join
	// takes from either. Its origins are the key's number plus the count of that side's columns.
	Origins [][2]int
}

// GivesPairs is false for a join that gives left rows alone.
func (p *Pairing) GivesPairs() bool { return p.Kind != "semi" && p.Kind != "anti" }

// IsInner reports whether the join gives its pairs and nothing else.
func (p *Pairing) IsInner() bool { return p.Kind == "inner" || p.Kind == "cross" }

// KeepsUnmatched reports whether the join gives the rows of a side that have no match.
func (p *Pairing) KeepsUnmatched(side int) bool {
	if side == Left {
		return p.Kind == "left" || p.Kind == "full" || p.Kind == "anti"
	}
	return p.Kind == "right" || p.Kind == "full"
}

// Interchangeable reports whether two columns that are equal as keys hold the very same values, so that either can stand
// for the other.
func Interchangeable(a, b vec.Field) bool {
	return a.Type == b.Type && a.Type.EqualMeansSame()
}
