package worker

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// fragment is the part of a region that runs on one node: the parent actor of its workers there. It ends when they have
// ended, and its streams to and from the region's other fragments too, so that no stream is cut off.
type fragment struct {
	Config
	host    *actor.PID
	budget  *spill.Budget
	compile compiler
	order   *pb.StartRegion

	// These are set before any worker starts, and only read afterwards.
	self   *actor.PID
	plan   *plan.Plan
	stages []*stage
	// channels holds those with an end on this node, by id. ids counts the ids that have been set aside for links.
	channels map[int32]channel
	ids      int32
	// slowdown multiplies the time between a worker's reports of progress.
	slowdown time.Duration
	// peers has an element for each of the order's members, and nil for this one.
	peers   []*peer
	context context.Context
	// peersOfStep has each step's ops.Env.Peers.
	peersOfStep map[int32]*ops.Peers

	// paused is true while the latest order is to pause.
	paused atomic.Bool
	// revised is true once an order has named another plan than the one that the region started with.
	revised atomic.Bool

	cancel context.CancelFunc
	// opened holds the stored inputs, which are closed after all workers have stopped.
	opened []*warehouse.Result
	// alive holds the workers that have not stopped, by the ids of their actors.
	alive map[string]*workerStatus
	// streams counts the streams to and from peers that have not ended.
	streams  int
	stopping bool
	steering steeringState
}

type (
	// failed is a worker's last message after an error.
	failed struct {
		stage *stage
		err   error
	}
	// lost says that the attempt cannot go on although no step has failed, as when a stream to another node breaks.
	lost struct{ err error }
	// workerGone is what the fragment sends itself on a worker's Terminated. That overtakes the worker's last messages,
	// whereas this is queued behind them.
	workerGone struct{ id string }
	// streamDone says that a stream to or from a peer has ended as it should.
	streamDone struct{}
)

func (f *fragment) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		f.start(ctx)
	case failed:
		f.fail(ctx, m)
	case lost:
		if !f.stopping {
			f.stop(ctx)
			f.report(&pb.RegionFailed{Failure: pb.FailureOf(f.withNode(m.err)), Lost: true})
		}
	case *pb.StopRegion:
		f.stop(ctx)
	case steerOrder:
		if err := f.steer(ctx, m); err != nil {
			f.giveUp(ctx, err)
		}
	case obeyed:
		f.alive[m.self.Id].obeyed = m.number
	case arrived:
		f.alive[m.self.Id].arrived = true
	case *actor.Terminated:
		ctx.Send(f.self, workerGone{m.Who.Id})
	case workerGone:
		delete(f.alive, m.id)
		if len(f.alive) == 0 && !f.stopping {
			f.sayBye()
		}
	case streamDone:
		f.streams--
	case *actor.Stopping:
		if !f.stopping && len(f.alive)+f.streams > 0 {
			f.stopping = true
			f.report(&pb.RegionFailed{Failure: pb.FailureOf(f.withNode(errors.New("its workers were shut down"))), Lost: true})
		}
		f.cancel()
		return
	case *actor.Stopped:
		for _, result := range f.opened {
			result.Close()
		}
		return
	default:
		return
	}
	if !f.stopping {
		f.acknowledge(ctx)
	}
	if len(f.alive) == 0 && (f.streams == 0 || f.stopping) {
		ctx.Stop(f.self)
	}
}

func (f *fragment) start(ctx actor.Context) {
	f.self = ctx.Self()
	f.alive = map[string]*workerStatus{}
	f.context, f.cancel = context.WithCancel(context.Background())
	f.peers = make([]*peer, len(f.order.Members))
	for i, member := range f.order.Members {
		if member.Id != f.Self.Id {
			f.peers[i] = newPeer(member, f.order.Ref)
			f.streams += 2 // one each way
		}
	}
	var err error
	if f.plan, err = f.compile(); err != nil {
		f.giveUp(ctx, err)
		return
	}
	if problem := f.wire(); problem != nil {
		f.fail(ctx, *problem)
		return
	}
	for _, s := range f.stages {
		for _, w := range s.local {
			w.self = f.System.SpawnChild(ctx, w)
			f.alive[w.self.Id] = &workerStatus{worker: w}
		}
	}
	for _, pid := range ctx.Children() {
		ctx.Send(pid, begin{})
	}
	if f.streams > 0 {
		f.openStreams()
	}
}

// openStreams accepts the peers' streams, and starts one to each of them.
func (f *fragment) openStreams() {
	f.Exchange.open(f)
	for _, p := range f.peers {
		if p == nil {
			continue
		}
		go func() {
			err := p.run(f.context, f.Exchange)
			if err != nil {
				err = fmt.Errorf("sending to node %s: %w", p.member.Name, err)
			}
			f.streamEnded(err)
		}()
	}
}

func (f *fragment) streamEnded(err error) {
	if err != nil {
		f.System.Send(f.self, lost{fmt.Errorf("a data stream broke: %w", err)})
	} else {
		f.System.Send(f.self, streamDone{})
	}
}

// sayBye ends the streams to the peers, after all that is queued for them.
func (f *fragment) sayBye() {
	for _, p := range f.peers {
		if p != nil {
			p.post(bye{})
		}
	}
}

// send posts a message to a worker of the region, on whichever node it is.
func (f *fragment) send(to *worker, message any) {
	if p := f.peers[to.place]; p != nil {
		p.post(message)
	} else {
		f.System.Send(to.self, message)
	}
}

// tell passes an item to the controller, by way of the host.
func (f *fragment) tell(item *pb.NewsItem) { f.System.Send(f.host, news{f.order.Ref, item}) }

// print passes what a step's code printed to the node's log and to the run's.
func (f *fragment) print(s *stage, lines []string) {
	printed := &pb.Printed{Ref: f.order.Ref, Step: s.task.Step}
	if f.Exchange != nil {
		printed.Node = f.Self.Name
	}
	for _, line := range lines {
		printed.Lines = append(printed.Lines, pb.Clean(line))
		f.Log.Info("operator printed", "run", f.order.Ref.Run, "operator", s.step.Operator, "text", line)
	}
	f.tell(&pb.NewsItem{Event: &pb.NewsItem_Printed{Printed: printed}})
}

func (f *fragment) stop(ctx actor.Context) {
	f.stopping = true
	for _, pid := range ctx.Children() {
		ctx.Stop(pid)
	}
	f.cancel()
}
