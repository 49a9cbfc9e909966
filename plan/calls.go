package plan

import (
	"cmp"
	"fmt"
	"strings"
)

// callsFormat changes whenever a remembered call could be misread.
const callsFormat = "1"

// Remembers reports whether the outcomes of a step's calls are kept row by row.
//
// With one worker, a function may carry state from row to row. In a loop or marked volatile, it is meant to answer anew.
func (s *Step) Remembers() bool {
	switch {
	case s.Calls == nil, s.MarkedVolatile, s.Loop != 0:
		return false
	case s.Calls.Remember != nil:
		return *s.Calls.Remember
	}
	return s.Workers != 1 || s.Calls.Concurrency > 1
}

// CallsKey returns the key that a step's calls are remembered under. Unlike a port's key it holds nothing of the input but the
// names and types of the columns that the code is given.
func (p *Plan) CallsKey(s *Step) string {
	in := p.Table(s.Links[0]).Schema
	return append(Recipe{
		{Kind: KindVersion, Name: "calls", Value: callsFormat},
		{Kind: KindSetting, Name: "identity", Value: cmp.Or(s.Calls.Identity, s.Settings.Canonical())},
		{Kind: KindInput, Name: fmt.Sprint(s.Calls.Shares), Value: spell(in, in.Marked(s.Calls.Given))},
	}, s.Ports[0].Recipe.only(KindTwin)...).Key()
}

// MayRecall reports whether the remembered calls with a key, which were last used under a name, may be those of a step.
func (p *Plan) MayRecall(s *Step, key, name string) bool {
	return s.Remembers() && (key == p.CallsKey(s) || s.Calls.Salted && strings.HasPrefix(name, s.Operator+"."))
}
