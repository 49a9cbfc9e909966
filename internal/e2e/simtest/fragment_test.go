package simtest

import (
	"fmt"
	"slices"
	"time"

	pb "github.com/reprise-flow/reprise/proto"
)

// rowsPerWorker is how many rows each worker gives at each port: one when it is halfway, and one at its end.
const rowsPerWorker = 2

// regionStart stands in for the streams among the fragments of one start of a region.
type regionStart struct {
	// workers has the numbers of each member's workers in each step.
	workers   map[string][][]int
	fragments []*fragment
	// passed holds, for each step, the members that have finished it and told the others. waiting holds those that need all to have.
	passed  []map[string]bool
	waiting [][]func()
	broken  bool
}

func newRegionStart(order *pb.StartRegion) *regionStart {
	s := &regionStart{workers: map[string][][]int{}, waiting: make([][]func(), len(order.Steps))}
	for _, m := range order.Members {
		s.workers[m.Id] = make([][]int, len(order.Steps))
	}
	for i, task := range order.Steps {
		s.passed = append(s.passed, map[string]bool{})
		for number, place := range task.Places {
			own := s.workers[order.Members[place].Id]
			own[i] = append(own[i], number)
		}
	}
	return s
}

func (s *regionStart) pass(step int, member string) {
	s.passed[step][member] = true
	s.await(step)
}

// await calls some functions, and those that wait already, once all members have passed a step.
func (s *regionStart) await(step int, then ...func()) {
	s.waiting[step] = append(s.waiting[step], then...)
	for len(s.passed[step]) == len(s.workers) && len(s.waiting[step]) > 0 {
		pop(&s.waiting[step])()
	}
}

// breakStreams lets most fragments notice that a peer is gone. The others wait until they are told to stop.
func (s *regionStart) breakStreams() {
	if s.broken {
		return
	}
	s.broken = true
	for _, f := range s.fragments {
		if w := f.node.world; w.chance(0.8) {
			f.node.after(w.upTo(w.delay), func() { f.fail(&pb.RegionFailed{Lost: true}, "a data stream broke") })
		}
	}
}

// fragment stands in for a region's workers on one node. They take the steps in turn.
type fragment struct {
	node   *node
	hosted *hosted
	order  *pb.StartRegion
	start  *regionStart

	stopping, paused bool
	// held is what the workers will do when the pause is over.
	held []func()
}

func (f *fragment) begin() {
	f.start.fragments = append(f.start.fragments, f)
	f.node.world.check.begun(f)
	f.run(0)
}

// then has the workers do something after up to some time, unless they have been stopped. A pause delays it.
func (f *fragment) then(longest time.Duration, do func()) {
	f.node.after(f.node.world.upTo(longest), func() {
		switch {
		case f.stopping:
		case f.paused:
			f.held = append(f.held, do)
		default:
			do()
		}
	})
}

// connected does something once data can pass between this node and the others.
func (f *fragment) connected(do func()) {
	if f.node.deaf || f.node.mute {
		f.then(2*time.Second, func() { f.connected(do) })
	} else {
		do()
	}
}

// run goes on with a step, or past the last one ends the fragment. Either may have to wait for the other nodes.
func (f *fragment) run(step int) {
	w := f.node.world
	next := f.end
	if step < len(f.order.Steps) {
		next = func() { f.work(step) }
		if !slices.ContainsFunc(f.order.Steps[step].Inputs, crossesNodes) {
			next()
			return
		}
	}
	f.start.await(step-1, func() { f.then(w.delay, func() { f.connected(next) }) })
}

func crossesNodes(in *pb.InputTask) bool {
	return in.Location == "" && in.Partitioning != pb.Partitioning_PARTITIONING_ONE_TO_ONE
}

func (f *fragment) work(step int) {
	half := f.node.world.work / 2
	task, workers := f.order.Steps[step], f.start.workers[f.node.Id][step]
	f.then(half, func() {
		for range workers {
			f.progress(task, false)
		}
		f.then(half, func() {
			for _, number := range workers {
				f.progress(task, true)
				f.save(task, number)
			}
			f.connected(func() {
				f.start.pass(step, f.node.Id)
				f.run(step + 1)
			})
		})
	})
}

func (f *fragment) progress(task *pb.StepTask, done bool) {
	one := slices.Repeat([]int64{1}, len(task.Outputs))
	f.tell(&pb.NewsItem{Event: &pb.NewsItem_Progress{Progress: &pb.StepProgress{Ref: f.order.Ref, Step: task.Step, Rows: one, Bytes: one, Done: done}}})
}

// save writes a worker's share of each of its step's stored ports.
func (f *fragment) save(task *pb.StepTask, worker int) {
	for i, out := range task.Outputs {
		if out.Location == "" {
			continue
		}
		written := &pb.PortWritten{Ref: f.order.Ref, Step: task.Step, Output: int32(i), Whole: true, Part: &pb.Part{Name: fmt.Sprint("part-", worker)}}
		if w := f.node.world; out.Optional && w.chance(w.commitFailures/float64(len(task.Places))) {
			w.meet("dropped copy", f.node.Member)
			written.Whole, written.Part = false, nil
		} else {
			w.check.write(f, out.Location, written.Part)
		}
		f.tell(&pb.NewsItem{Event: &pb.NewsItem_Written{Written: written}})
	}
}

func (f *fragment) tell(item *pb.NewsItem) { f.node.host.report(f.hosted.outbox.Tell(item)) }

func (f *fragment) steer(order *pb.Steer) {
	if f.stopping {
		return
	}
	f.paused = order.Paused
	for !f.paused && len(f.held) > 0 {
		f.then(0, pop(&f.held))
	}
	f.tell(&pb.NewsItem{Event: &pb.NewsItem_Steered{Steered: &pb.Steered{Ref: f.order.Ref, Member: f.node.Id, Number: order.Number}}})
}

func (f *fragment) abandon() {
	f.fail(&pb.RegionFailed{Lost: true}, "it lost touch with the controller")
}

func (f *fragment) fail(failure *pb.RegionFailed, why string) {
	if f.stopping {
		return
	}
	failure.Ref = f.order.Ref
	failure.Failure = &pb.Failure{Message: why}
	f.tell(&pb.NewsItem{Event: &pb.NewsItem_Failed{Failed: failure}})
	f.stop()
}

func (f *fragment) stop() {
	if !f.stopping {
		f.start.breakStreams()
		f.end()
	}
}

func (f *fragment) end() {
	f.stopping = true
	f.node.after(f.node.world.upTo(f.node.world.work/10), func() { f.node.host.ended(f.hosted) })
}
