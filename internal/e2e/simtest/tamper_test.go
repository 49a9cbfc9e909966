package simtest

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

// onEffect returns a change to a scenario, by which the effects of one type are replaced.
func onEffect[E machine.Effect](replace func(E) []machine.Effect) func(*scenario) {
	return func(s *scenario) { s.tamperEffect = onType(replace) }
}

// onEvent is the same for events.
func onEvent[E machine.Event](replace func(E) []machine.Event) func(*scenario) {
	return func(s *scenario) { s.tamperEvent = onType(replace) }
}

func onType[E, T any](replace func(E) []T) func(T) []T {
	return func(value T) []T {
		if e, ok := any(value).(E); ok {
			return replace(e)
		}
		return []T{value}
	}
}

// Each case makes the machine seem to have a flaw, in a run that is paused and then loses a node.
func TestTheCheckerNoticesFlaws(t *testing.T) {
	type effects = []machine.Effect
	type events = []machine.Event
	compiled := compile(t, workflows[1])
	for want, flaw := range map[string]func(*scenario){
		"":                       func(*scenario) {},
		"the run does not end":   onEvent(func(machine.FragmentLost) events { return nil }),
		"without a fatal fault":  onEvent(func(e machine.FragmentLost) events { return events{e, machine.Cancel{}} }),
		"is not counted once":    onEvent(func(e machine.Progress) events { return slices.Repeat(events{e}, 2-vec.Bit(e.Done)) }),
		"is left behind":         onEffect(func(machine.Discard) effects { return nil }),
		"without a claim":        onEffect(func(machine.Claim) effects { return nil }),
		"are not answered":       onEffect(func(machine.Answer) effects { return nil }),
		"is being committed":     onEffect(func(e machine.Commit) effects { return effects{e, machine.Discard{Location: e.Location}} }),
		"ends before its worker": onEffect(func(machine.StopRegion) effects { return effects{machine.Finish{}} }),
		"while rows move": onEffect(func(e machine.SteerRegion) effects {
			return effects{machine.SteerRegion{Order: &pb.Steer{Ref: e.Order.Ref, Number: e.Order.Number}}}
		}),
		"of 4 parts": onEffect(func(e machine.Commit) effects {
			e.Parts = e.Parts[1:]
			return effects{e}
		}),
		"a part of another attempt": onEffect(func(e machine.Commit) effects {
			e.Parts = append([]*pb.Part{{Name: e.Parts[0].Name}}, e.Parts[1:]...)
			return effects{e}
		}),
		"is given to two attempts": onEffect(func(e machine.StartRegion) effects {
			e.Order = proto.CloneOf(e.Order)
			for _, task := range e.Order.Steps {
				for _, out := range task.Outputs {
					out.Location = strings.TrimSuffix(out.Location, ".r1")
				}
			}
			return effects{e}
		}),
		"is saved twice": onEvent(func(e machine.Committed) events { // the machine takes the port for unfinished
			if compiled.Steps[e.Port.Step].ID == "facts" {
				e.Err = errors.New("not saved")
			}
			return events{e}
		}),
	} {
		found := false
		for seed := uint64(0); seed < 20 && !found; seed++ {
			s := calm(compiled, 4)
			s.seed = seed
			s.faults = []fault{{time.Second + time.Duration(seed)*200*time.Millisecond, "death"}, {1500 * time.Millisecond, "pause"}}
			flaw(&s)
			found = slices.ContainsFunc(simulate(s, io.Discard).check.broken, func(broken string) bool { return strings.Contains(broken, want) })
		}
		if found != (want != "") {
			t.Errorf("found %q: %v", want, found)
		}
	}
}
