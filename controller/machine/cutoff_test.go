package machine

import (
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/controller/blueprint"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

func TestNoRegionStartsWhileRowsAreCompared(t *testing.T) {
	const x, union = 1, 4
	const begun = "plan, compare, start 0, start 1, commit a, commit x, compare, commit y, "
	same := func(s *script) Event {
		adopted := blueprint.Adoption{Result: region.Result{Port: region.Port{Step: union}, Location: "saved", Rows: 17}}
		return CutOffDone{Blueprint: s.b.Adopting([]blueprint.Adoption{adopted}, nil, s.current.cutOffProgress().Waiting)}
	}
	for want, play := range map[string]func(*script){
		begun + "start 2, commit u, completed": func(s *script) {
			s.send(CutOffDone{Blueprint: s.b})
			s.finishRegions(2)
		},
		begun + "completed": func(s *script) {
			effects := s.Handle(same(s))
			if s.note(effects); slices.ContainsFunc(effects, func(e Effect) bool { _, is := e.(Record); return is }) {
				t.Error("the run's end would be shown before it is recorded")
			}
			report := s.Report()
			if u := report.Steps[union]; !u.Skipped || !u.Spared || u.Outputs[0].Location != "saved" || u.Outputs[0].Rows != 17 {
				t.Errorf("the union is %v", u)
			}
			if len(report.Levels) != 2 || !slices.Equal(report.Levels[0].Regions[0].Steps, []string{"u"}) {
				t.Errorf("the levels are %v", report.Levels)
			}
		},
		begun + "answered, cancelled": func(s *script) {
			s.send(Cancel{})
			s.log = append(s.log, "answered")
			s.send(CutOffDone{Blueprint: s.b})
		},
		begun + "resumed, start 2": func(s *script) {
			s.send(Pause{}, CutOffDone{Blueprint: s.b})
			s.log = append(s.log, "resumed")
			s.send(Resume{})
		},
		begun + "answered, start 2": func(s *script) {
			s.send(Update{Plan: blueprintOf(t, twoSorts).Plan})
			if len(s.deferred) != 1 {
				t.Error("the update did not wait")
			}
			s.log = append(s.log, "answered")
			if s.send(CutOffDone{Blueprint: s.b}); len(s.deferred)+len(s.requests) > 0 || s.state != pb.RunState_RUN_STATE_RUNNING {
				t.Error("the update was not taken up")
			}
		},
	} {
		b := blueprintOf(t, twoSorts)
		b.CutOff = blueprint.CutOff{Sparable: map[int]bool{union: true}, Awaited: map[region.Port]bool{{Step: x}: true}}
		s := newScript(b)
		s.send(Planned{Blueprint: b}, CutOffDone{Blueprint: b})
		s.finishRegions(0, 1)
		play(s)
		if got := strings.Join(s.log, ", "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
