package observe

import (
	"cmp"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/files/source"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how observations from one Python environment are checked against another. Each path in the first is
// replaced by its counterpart, and keeps its value. So they hold only if the interpreter and the packages are the same.

// Translate returns what some code would have observed in the view's environment, with its secrets concealed.
func (v *View) Translate(observations []*pb.Observation) (translated []*pb.Observation) {
	for _, o := range v.translated(observations) {
		translated = append(translated, o)
	}
	return translated
}

// translated yields what Translate returns, each with the index of the observation that it comes from.
func (v *View) translated(observations []*pb.Observation) iter.Seq2[int, *pb.Observation] {
	return func(yield func(int, *pb.Observation) bool) {
		t := v.newTranslator(observations)
		for i, original := range observations {
			for _, o := range t.translate(original) {
				if !yield(i, o) {
					return
				}
			}
		}
	}
}

// move is a folder of an installation as it was, and as it is here.
type move struct {
	kind     Kind
	from, to string
}

type translator struct {
	*View
	// home is the workflow's folder as it was.
	home string
	// moves has the innermost folders first. It is nil if the observations must hold as they are.
	moves       []move
	interpreter move
}

func (v *View) newTranslator(observations []*pb.Observation) *translator {
	t := &translator{View: v, home: v.real}
	before := map[Kind]bool{}
	var moves []move
	for _, o := range observations {
		switch s := subjectOf(o); s.Kind {
		case Home:
			t.home = s.Name
		case Interpreter:
			t.interpreter.from = o.Value
		case Venv, Base, UserBase:
			before[s.Kind] = true
			moves = append(moves, move{kind: s.Kind, from: s.Name})
		}
	}
	if moves == nil {
		return t
	}
	interpreter, now := v.installation()
	if now == nil || before[Venv] != (now[Venv] != "") || v.within(now[Venv]) == "." {
		return t
	}
	for i, m := range moves {
		moves[i].to = v.within(now[m.kind])
		if m.kind == Base && source.Resolve(v.absolute(m.from)) == source.Resolve(now[Base]) {
			moves[i].to = m.from // it is only spelled differently
		}
		if m.kind != UserBase && moves[i].to != m.from && strings.Contains(os.Getenv("PYTHONPATH"), m.from) {
			return t // the code would still import from there
		}
	}
	slices.SortFunc(moves, func(a, b move) int { return cmp.Compare(len(b.from), len(a.from)) })
	t.moves = moves
	t.interpreter.to = v.within(interpreter)
	return t
}

// translate returns one observation, or two for a path that the code may have spelled out.
func (t *translator) translate(o *pb.Observation) []*pb.Observation {
	o = t.code.conceal(o)
	s := subjectOf(o)
	if s.Kind != Interpreter && t.moves == nil || o.Unsettled {
		return []*pb.Observation{o}
	}
	here := proto.CloneOf(o)
	switch {
	case s.Kind == Interpreter:
		here.Name = []byte(t.code.Python)
		here.Value = cmp.Or(strings.ToValidUTF8(t.interpreter.to, "?"), o.Value)
	case s.Kind == Variable:
		here.Value = t.activated(s.Name, o.Value)
	case s.Kind == Program && s.Name == t.interpreter.from:
		here.Name = []byte(t.interpreter.to)
	case kinds[s.Kind].onDisk && !o.Written, s.Kind == Base, s.Kind == UserBase:
		name, by := t.moved(s.Name)
		here.Name = []byte(name)
		if s.Kind == Program && by == Venv && filepath.Base(name) == venvFile {
			here.Value = t.look(subjectOf(here)).value // all that matters in it is covered by Venv and Base
		}
		ofPython := slices.Contains(fixedKinds, s.Kind) && s.Kind != Module || sitePattern().MatchString(filepath.ToSlash(s.Name))
		if name != s.Name && !ofPython && t.look(s).value != absent {
			return []*pb.Observation{o, here}
		}
	}
	return []*pb.Observation{here}
}

// moved returns a path's counterpart, and the kind of the folder that it lies in.
func (t *translator) moved(path string) (string, Kind) {
	for _, m := range t.moves {
		if inside, ok := below(path, m.from); ok {
			return filepath.Join(m.to, inside), m.kind
		}
	}
	return path, ""
}

// activated returns a variable's present value if that differs from an earlier one only by which venv was activated.
func (t *translator) activated(name, before string) string {
	i := slices.IndexFunc(t.moves, func(m move) bool { return m.kind == Venv })
	if i < 0 || !slices.Contains([]string{"PATH", "VIRTUAL_ENV", "VIRTUAL_ENV_PROMPT"}, name) {
		return before
	}
	from, to := source.Absolute(t.home, t.moves[i].from), t.absolute(t.moves[i].to)
	if name == "VIRTUAL_ENV_PROMPT" {
		from, to = filepath.Base(from), filepath.Base(to)
	}
	if digest(name, strings.ReplaceAll(os.Getenv(name), to, from)) == before {
		return t.variable(name).value
	}
	return before
}

// OtherEnvironment reports whether an earlier execution had another interpreter, packages or variables than a later one,
// and could hold where those still are.
func OtherEnvironment(earlier, later []*pb.Observation) bool {
	if slices.ContainsFunc(earlier, (*pb.Observation).GetUnsettled) {
		return false
	}
	a, b := environmentOf(earlier), environmentOf(later)
	return slices.ContainsFunc(slices.Collect(maps.Keys(a)), func(s Subject) bool {
		value, both := b[s]
		return both && value != a[s]
	})
}

func environmentOf(observations []*pb.Observation) map[Subject]string {
	values := map[Subject]string{}
	for _, o := range observations {
		switch s := subjectOf(o); {
		case s.Kind == Interpreter:
			values[Subject{Kind: s.Kind}] = o.Value
		case s.Kind == Base || s.Kind == UserBase:
			values[Subject{Kind: s.Kind}] = s.Name
		case slices.Contains(fixedKinds, s.Kind):
			values[s] = o.Value
		}
	}
	return values
}
