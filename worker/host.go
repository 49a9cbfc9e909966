package worker

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/warehouse"
	"github.com/reprise-flow/reprise/worker/outbox"
	"github.com/reprise-flow/reprise/workflow"
)

// Config is what a node gives its workers.
type Config struct {
	System    *actor.System
	Warehouse *warehouse.Warehouse
	Registry  *ops.Registry
	Self      *pb.Member
	Log       *slog.Logger
	// Hashes remembers the fingerprints of the files that this node reads for others.
	Hashes source.Memory
	// Budget is the memory that all runs share.
	Budget *spill.Budget
	// Plans gives a revision of the compiled plan of a run whose controller is on this node.
	Plans func(run string, revision int32) *plan.Plan
	// Standing returns an error if the other nodes have taken over such a run, or given up on it.
	Standing func(ctx context.Context, run string) error
	// Desk passes a request about calls to the node that controls its run.
	Desk func(ctx context.Context, controller *pb.Member, request *pb.CallsRequest) (*pb.CallsReply, error)
	// Relief returns what makes room on a full disk for a run's write. A write is essential unless it is for a copy
	// that is cheap to do without.
	Relief func(run string, essential bool) disk.Relief
	// Shelf is nil unless the node keeps spares.
	Shelf *Shelf
	// Exchange is nil on a node that is alone.
	Exchange *Exchange
}

// MemberLeft tells a host to stop what it runs for a member's controllers.
type MemberLeft struct{ Member *pb.Member }

// AskIdle asks a host whether all of its fragments have ended, and their controllers know. Reply must have room.
type AskIdle struct{ Reply chan<- bool }

// Host is the actor through which a node's workers are spawned. It does no I/O, so it always answers.
type Host struct {
	Config
	hosted         map[attemptID]*hosted
	byFragment     map[string]*hosted
	past           outbox.Past[pastID]
	heartbeatTimer *time.Timer
}

// pastID identifies an attempt for longer than its controller may live.
type pastID struct {
	attemptID
	controller string
}

// attemptID identifies one attempt at one region. A run numbers the attempts of all of its regions together.
type attemptID struct {
	run     string
	attempt int32
}

func idOf(ref *pb.RegionRef) attemptID { return attemptID{ref.GetRun(), ref.GetAttempt()} }

// hosted is this node's share of one attempt at a region. For a remote controller it is kept until its lease runs out,
// also after the fragment has ended, since its last news may have to be repeated.
type hosted struct {
	ref                  *pb.RegionRef
	fragment, controller *actor.PID
	remote               bool
	// plan gives the newest plan that the fragment has been told of, and revision is its number.
	plan     compiler
	revision int32
	// digest is that of its job. A run that learns columns has several plans under one number.
	digest []byte
	budget *spill.Budget
	outbox *outbox.Outbox
}

// compiler returns a plan. The first call may compile it and take long, so the fragment calls it and not the host.
type compiler func() (*plan.Plan, error)

type (
	heartbeat struct{}
	// news is an item that a fragment wants the controller to be told.
	news struct {
		ref  *pb.RegionRef
		item *pb.NewsItem
	}
	// fragmentEnded is what the host sends itself on a fragment's Terminated. That overtakes the fragment's last news,
	// whereas this is queued behind it.
	fragmentEnded struct{ *hosted }
)

// NewHost returns a host.
func NewHost(c Config) *Host {
	return &Host{Config: c, hosted: map[attemptID]*hosted{}, byFragment: map[string]*hosted{}}
}

// Receive implements actor.Actor.
func (h *Host) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *pb.StartRegion:
		h.start(ctx, m)
	case *pb.StopRegion:
		h.stop(ctx, m)
	case *pb.Steer:
		if r := h.hosted[idOf(m.Ref)]; r != nil && r.outbox.Takes(m) {
			r.plan = h.planOf(r, m.Revision, m.Job)
			r.revision = m.Revision
			if m.Job != nil {
				r.digest = m.Job.Digest
			}
			ctx.Send(r.fragment, steerOrder{m, r.plan})
		}
	case *pb.Lease:
		if r := h.hosted[idOf(m.Ref)]; r != nil {
			r.outbox.Renew(m, time.Now())
		}
	case news:
		if r := h.hosted[idOf(m.ref)]; r != nil {
			ctx.Send(r.controller, r.outbox.Tell(m.item))
		}
	case *actor.Terminated:
		if r := h.byFragment[m.Who.Id]; r != nil {
			delete(h.byFragment, m.Who.Id)
			h.Shelf.occupy(-1)
			ctx.Send(ctx.Self(), fragmentEnded{r})
		}
	case fragmentEnded:
		h.ended(ctx, m.hosted)
	case MemberLeft:
		for _, r := range h.hosted {
			if r.controller.Address == actor.At(m.Member, "").Address {
				h.abandon(ctx, r)
			}
		}
	case AskIdle:
		m.Reply <- h.isIdle()
	case heartbeat:
		h.heartbeat(ctx)
	case *actor.Stopping:
		if h.heartbeatTimer != nil {
			h.heartbeatTimer.Stop()
		}
	}
}

func (h *Host) isIdle() bool {
	for _, r := range h.hosted {
		if r.fragment != nil || r.outbox.AwaitsLease(time.Now()) {
			return false
		}
	}
	return true
}

// admit returns the record of an attempt, and makes one if this is the first message about it.
func (h *Host) admit(ctx actor.Context, ref *pb.RegionRef) (r *hosted, fresh bool) {
	r = h.hosted[idOf(ref)]
	if r != nil || ref == nil || ctx.Sender() == nil {
		return r, false
	}
	r = &hosted{ref: ref, controller: ctx.Sender(), remote: ctx.Sender().Address != ctx.Self().Address}
	r.outbox = outbox.New(ref, h.Self.Id, r.remote, time.Now())
	h.hosted[idOf(ref)] = r
	if r.remote {
		h.scheduleHeartbeat(ctx.Self())
	}
	return r, true
}

func (h *Host) start(ctx actor.Context, order *pb.StartRegion) {
	if h.past.Has(pastID{idOf(order.Ref), ctx.Sender().GetAddress()}) {
		return
	}
	r, fresh := h.admit(ctx, order.Ref)
	if !fresh {
		return
	}
	r.plan = h.planOf(r, order.Revision, order.Job)
	r.revision = order.Revision
	r.digest = order.Job.GetDigest()
	r.budget = h.budgetOf(order)
	r.fragment = h.System.SpawnChild(ctx, &fragment{Config: h.Config, host: ctx.Self(), budget: r.budget, compile: r.plan, order: order})
	h.byFragment[r.fragment.Id] = r
	h.Shelf.occupy(1)
	if r.remote {
		ctx.Send(r.controller, r.outbox.Alive())
	}
}

// planOf returns a revision of a run's plan. A local controller has compiled it already. For a remote one it is
// compiled from the job, once for all of the run's regions on this node.
func (h *Host) planOf(r *hosted, revision int32, job *pb.Job) compiler {
	run := r.ref.Run
	if !r.remote {
		return func() (*plan.Plan, error) { return h.Plans(run, revision), nil }
	}
	if job == nil && r.revision == revision {
		return r.plan
	}
	for id, other := range h.hosted {
		if id.run == run && other.controller.Equal(r.controller) && other.plan != nil && other.revision == revision && bytes.Equal(other.digest, job.GetDigest()) {
			return other.plan
		}
	}
	return sync.OnceValues(func() (*plan.Plan, error) { return workflow.CompileJob(context.Background(), job, h.Registry) })
}

// budgetOf returns the budget that a run's regions share on this node.
func (h *Host) budgetOf(order *pb.StartRegion) *spill.Budget {
	if order.Memory == 0 {
		return h.Budget
	}
	for id, other := range h.hosted {
		if id.run == order.Ref.Run && other.budget != nil {
			return other.budget
		}
	}
	return h.Budget.Within(order.Memory)
}

func (h *Host) stop(ctx actor.Context, m *pb.StopRegion) {
	if h.hosted[idOf(m.Ref)] == nil && ctx.Sender().GetAddress() == ctx.Self().Address {
		return // it has ended, and its controller has been told
	}
	r, fresh := h.admit(ctx, m.Ref)
	switch {
	case fresh: // the order to start was lost
		h.ended(ctx, r)
	case r != nil && r.fragment != nil:
		ctx.Send(r.fragment, m)
	}
}

func (h *Host) ended(ctx actor.Context, r *hosted) {
	ctx.Send(r.controller, r.outbox.End())
	r.fragment = nil
	if !r.remote {
		delete(h.hosted, idOf(r.ref))
	}
}

// abandon stops a fragment whose controller seems gone. If the controller is alive after all, it tries the region
// again.
func (h *Host) abandon(ctx actor.Context, r *hosted) {
	if r.fragment != nil {
		ctx.Send(r.fragment, lost{errors.New("it lost touch with the run's controller")})
	}
}

func (h *Host) scheduleHeartbeat(self *actor.PID) {
	if h.heartbeatTimer == nil {
		h.heartbeatTimer = time.AfterFunc(outbox.BeatEvery, func() { h.System.Send(self, heartbeat{}) })
	}
}

// heartbeat repeats the news for remote controllers, stops the fragments whose leases have expired, and forgets those
// that have also ended.
func (h *Host) heartbeat(ctx actor.Context) {
	h.heartbeatTimer = nil
	for id, r := range h.hosted {
		if !r.remote {
			continue
		}
		switch duty := r.outbox.Beat(time.Now()); {
		case duty.Forget:
			delete(h.hosted, id)
			h.past.Add(pastID{id, r.controller.Address}, time.Now())
			continue
		case duty.Abandon:
			h.abandon(ctx, r)
		case duty.Send != nil:
			ctx.Send(r.controller, duty.Send)
		}
		h.scheduleHeartbeat(ctx.Self())
	}
}
