package machine

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/builtin"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/workflow"
)

// Regions 0 and 1 sort a and b, and region 2 reads both.
const twoSorts = `
name: flow
operators:
  a: {type: range, count: 9, save: true}
  x: {type: sort, input: a, by: i}
  b: {type: range, count: 8}
  y: {type: sort, input: b, by: i}
  u: {type: union, inputs: [x, y]}`

var here, there = &pb.Member{Id: "here", Name: "here", Cores: 2}, &pb.Member{Id: "there", Name: "there", Cores: 1}

// blueprintOf plans a workflow for which nothing is saved.
func blueprintOf(t *testing.T, text string) *blueprint.Blueprint {
	t.Helper()
	options := workflow.Options{Registry: ops.NewRegistry(builtin.Definitions()...), Memory: &source.Recent{}, Now: time.Now()}
	compiled, err := workflow.Compile(t.Context(), &pb.Document{Text: []byte(text)}, options)
	if err != nil {
		t.Fatal(err)
	}
	home := func(key string) string { return path.Join(compiled.Name, key) }
	steps := len(compiled.Steps)
	b := &blueprint.Blueprint{
		Plan: compiled, Reasons: make([]string, steps), Timings: make([]time.Duration, steps), Locate: blueprint.NewLocator("run", home),
	}
	key := func(port region.Port) string { return b.PlanPort(port).Key }
	skeleton := region.NewSkeleton(blueprint.Shape(compiled, blueprint.Storage{Key: key, Home: home}), nil)
	b.Schedule = region.NewSchedule(skeleton, region.Options{
		Workers: int(here.Cores), Locate: func(port region.Port) string { return b.Locate(key(port)) },
	})
	return b
}

// script plays the actor's part: it feeds a machine, answers its commits, and keeps its effects as text.
type script struct {
	*Machine
	b          *blueprint.Blueprint
	log        []string
	commitFail map[string]error
	// While storage is slow, the Answers to commits wait.
	slow    bool
	answers []Event
	// orders holds each region's latest.
	orders map[int]*pb.StartRegion
}

func newScript(b *blueprint.Blueprint) *script {
	m, first := New(Config{Self: here})
	s := &script{Machine: m, b: b, orders: map[int]*pb.StartRegion{}}
	s.note(first)
	s.send(Admitted{})
	return s
}

func (s *script) send(events ...Event) {
	for _, event := range events {
		s.note(s.Handle(event))
	}
}

func (s *script) answer() {
	answers := s.answers
	s.answers = nil
	s.send(answers...)
}

func (s *script) note(effects []Effect) {
	for _, effect := range effects {
		switch e := effect.(type) {
		case MakePlan:
			s.log = append(s.log, "plan")
		case CutOff:
			s.log = append(s.log, "compare")
		case AbortPlan:
			s.log = append(s.log, "abort")
		case StartRegion:
			s.log = append(s.log, fmt.Sprint("start ", e.Order.Ref.Region))
			s.orders[int(e.Order.Ref.Region)] = e.Order
		case Restarting:
			s.log = append(s.log, "restart")
		case StopRegion:
			s.log = append(s.log, fmt.Sprint("stop ", e.Ref.Region))
		case Commit:
			id := s.b.Plan.Steps[e.Port.Step].ID
			s.log = append(s.log, "commit "+id)
			s.answers = append(s.answers, Committed{Port: e.Port, Listed: true, Err: s.commitFail[id]})
			if !s.slow {
				s.answer()
			}
		case Discard:
			i := slices.IndexFunc(s.b.Plan.Steps, func(step *plan.Step) bool { return step.Ports[0].Key == path.Base(path.Dir(e.Location)) })
			s.log = append(s.log, "discard "+s.b.Plan.Steps[i].ID)
		case Finish:
			s.log = append(s.log, strings.ToLower(strings.TrimPrefix(s.state.String(), "RUN_STATE_")))
		}
	}
}

// work returns all that a region's workers say when nothing goes wrong.
func (s *script) work(id int) (events []Event) {
	for _, task := range s.orders[id].Steps {
		for range task.Places {
			events = append(events, Progress{&pb.StepProgress{Ref: s.ref(id), Step: task.Step, Rows: []int64{1}, Bytes: []int64{1}, Done: true}})
			if task.Outputs[0].Location != "" {
				events = append(events, PortWritten{&pb.PortWritten{Ref: s.ref(id), Step: task.Step, Whole: true}})
			}
		}
	}
	return append(events, s.ended(id)...)
}

func (s *script) ref(id int) *pb.RegionRef { return s.orders[id].Ref }

func (s *script) finishRegions(ids ...int) {
	for _, id := range ids {
		s.send(s.work(id)...)
	}
}

func (s *script) ended(id int) (events []Event) {
	for _, member := range s.orders[id].Members {
		events = append(events, FragmentEnded{&pb.RegionEnded{Ref: s.ref(id), Member: member.Id}})
	}
	return events
}

func (s *script) broken(id int) Event {
	return FragmentFailed{&pb.RegionFailed{Ref: s.ref(id), Failure: &pb.Failure{Message: "a stream broke"}, Lost: true}}
}

func (s *script) failed(id int, damaged string) Event {
	return FragmentFailed{&pb.RegionFailed{Ref: s.ref(id), Failure: &pb.Failure{Message: "fault"}, DamagedLocation: damaged}}
}

func TestScripts(t *testing.T) {
	b := blueprintOf(t, twoSorts)
	cancel := Cancel{}
	const begun, sorted = "plan, start 0, start 1, ", "plan, start 0, start 1, commit a, commit x, commit y, start 2, "
	finishAll := func(s *script) {
		s.send(Planned{Blueprint: b})
		s.finishRegions(0, 1, 2)
	}
	for want, play := range map[string]func(*script){
		sorted + "commit u, completed": finishAll,
		begun + "commit a, commit x, stop 0, stop 1, answered, discard y, cancelled": func(s *script) {
			s.slow = true
			s.send(Planned{Blueprint: b})
			s.finishRegions(0)
			s.send(cancel, s.ended(1)[0])
			s.log = append(s.log, "answered")
			s.answer()
		},
		begun + "stop 1, restart, discard y, start 1": func(s *script) { // a node cannot use the warehouse
			s.send(MembersChanged{[]*pb.Member{here, there}})
			s.send(Planned{Blueprint: b})
			s.send(append([]Event{FragmentFailed{&pb.RegionFailed{Ref: s.ref(1), Failure: &pb.Failure{Message: "no route"}, Lost: true, UnfitMember: there.Id}}}, s.ended(1)...)...)
			if members := s.orders[1].Members; len(members) != 1 {
				t.Errorf("the second order went to %v", members)
			}
		},
		"plan, cancelled": func(s *script) { // in the queue
			s.admitted = false
			s.send(Planned{Blueprint: b}, cancel)
		},
		begun + "commit y, commit a, stop 0, restart, discard x, start 0, commit x, start 2, commit u, completed": func(s *script) {
			s.send(MembersChanged{[]*pb.Member{here, there}})
			s.send(Planned{Blueprint: b})
			s.finishRegions(1)
			first := s.work(0)
			s.send(first[:6]...) // a's three workers finish
			s.send(s.broken(0), s.ended(0)[0], FragmentLost{s.ref(0), there, "gone"})
			s.send(first...)
			if again := s.orders[0]; len(again.Members) != 1 || again.Steps[0].Outputs[0].Location != "" || !strings.HasSuffix(again.Steps[1].Outputs[0].Location, "/run.r1") {
				t.Errorf("the second order is %v", again)
			}
			s.finishRegions(0, 2)
		},
		begun + "stop 0, stop 0, stop 1, discard a, discard x, discard y, failed": func(s *script) { // an error breaks streams too
			s.send(MembersChanged{[]*pb.Member{here, there}})
			s.send(Planned{Blueprint: b})
			s.send(slices.Concat([]Event{s.broken(0), s.failed(0, "")}, s.ended(0), s.ended(1))...)
		},
		"plan, failed":           func(s *script) { s.send(Planned{Err: errors.New("bad")}) },
		"plan, abort, cancelled": func(s *script) { s.send(cancel, Planned{Blueprint: b}) },
		begun + "stop 0, stop 1, commit a, commit x, discard y, cancelled": func(s *script) {
			s.send(Planned{Blueprint: b}, cancel, cancel)
			s.send(s.failed(1, ""), s.ended(1)[0])
			s.send(s.work(0)...)
		},
		begun + "stop 1, discard a, discard x, discard y, failed": func(s *script) { // workers vanish without a word
			s.send(Planned{Blueprint: b})
			s.send(slices.Concat(s.ended(0), s.ended(0), s.ended(1))...)
		},
		sorted + "commit u, discard a, completed": func(s *script) {
			s.commitFail = map[string]error{"a": errors.New("full")}
			finishAll(s)
		},
		begun + "commit a, commit x, stop 0, stop 1, commit y, discard x, failed": func(s *script) {
			s.commitFail = map[string]error{"x": errors.New("full")}
			s.send(Planned{Blueprint: b})
			s.finishRegions(0, 1)
		},
		sorted + "stop 2, discard u, plan, start 0, start 1": func(s *script) { // what the first attempt still says is ignored
			s.send(Planned{Blueprint: b})
			s.finishRegions(0, 1)
			late := s.work(0)
			s.send(s.failed(2, b.Schedule.Reads[2]), s.ended(2)[0])
			s.send(slices.Concat(late, []Event{Planned{Blueprint: b}}, late)...)
		},
	} {
		s := newScript(b)
		play(s)
		if strings.Join(s.log, ", ") != want {
			t.Errorf("got  %s\nwant %s", strings.Join(s.log, ", "), want)
		}
	}
}

// Wherever a cancellation or a fault falls, the run ends once, after its regions, and each result is kept or discarded.
func TestEveryHistoryEnds(t *testing.T) {
	b := blueprintOf(t, twoSorts)
	outcomes := map[string]bool{}
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := newScript(b)
		s.send(MembersChanged{[]*pb.Member{here, there}})
		var queues [][]Event
		var stored [3]int
		for read := 0; s.state == pb.RunState_RUN_STATE_RUNNING; {
			for ; read < len(s.log); read++ {
				var id int
				if _, err := fmt.Sscanf(s.log[read], "start %d", &id); err == nil {
					events := s.work(id)
					if steps := s.orders[id].Steps; steps[len(steps)-1].Outputs[0].Location != "" {
						stored[id]++
					}
					faults := []Event{s.failed(id, ""), s.failed(id, b.Schedule.Reads[2]), s.broken(id), s.broken(id), s.broken(id)}
					if fault := random.IntN(12); fault < len(faults) {
						cut := random.IntN(len(events) - len(s.ended(id)) + 1)
						events = slices.Concat(events[:cut], faults[fault:fault+1], s.ended(id))
					}
					queues = append(queues, events)
				} else if s.log[read] == "plan" {
					queues = append(queues, []Event{Planned{Blueprint: b}})
				}
			}
			if len(queues) == 0 {
				t.Fatalf("seed %d hangs after %v", seed, s.log)
			}
			i := random.IntN(len(queues))
			if random.IntN(60) == 0 {
				s.send(Cancel{})
				continue
			}
			s.send(queues[i][0])
			if len(queues[i]) == 1 {
				queues = slices.Delete(queues, i, i+1)
			} else {
				queues[i] = queues[i][1:]
			}
		}
		history := strings.Join(s.log, ", ")
		for id, step := range []string{"x", "y", "u"} {
			if stored[id] != strings.Count(history, "commit "+step)+strings.Count(history, "discard "+step) || len(queues) > 0 {
				t.Fatalf("seed %d: %s", seed, history)
			}
		}
		outcomes[s.log[len(s.log)-1]] = true
	}
	if len(outcomes) != 3 {
		t.Errorf("runs ended as %v", outcomes)
	}
}

// A large cluster needs nothing but events, and the same events give the same orders.
func TestAThousandNodesGetTheSameOrdersEachTime(t *testing.T) {
	members := make([]*pb.Member, 1000)
	for i := range members {
		members[i] = &pb.Member{Id: fmt.Sprint("node", i), Name: fmt.Sprint("node", i), Cores: 1}
	}
	play := func() *script {
		s := newScript(blueprintOf(t, strings.Replace(twoSorts, "count: 9", "count: 9000000", 1)))
		s.send(MembersChanged{members}, Planned{Blueprint: s.b})
		s.finishRegions(1)
		s.send(FragmentLost{Ref: s.ref(0), Member: members[7], Cause: "gone"})
		s.send(s.ended(0)...)
		s.finishRegions(0, 2)
		return s
	}
	first, second := play(), play()
	if report := first.Report(); report.State != pb.RunState_RUN_STATE_COMPLETED || report.Restarts != 1 {
		t.Fatalf("the run is %s after %d restarts: %v", report.State, report.Restarts, first.log)
	}
	if used := first.orders[0].Members; len(used) < 100 || slices.Contains(used, members[7]) {
		t.Errorf("the region started again on %d members, or on the lost one", len(used))
	}
	for id, order := range first.orders {
		if !proto.Equal(order, second.orders[id]) {
			t.Errorf("region %d got different orders", id)
		}
	}
}
