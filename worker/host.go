package worker

import (
	"github.com/reprise-flow/reprise/actor"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/workflow"
)

// Host is the actor through which a node's workers are spawned.
type Host struct {
	system    *actor.System
	warehouse *storage.Warehouse
	plans     func(run string) *workflow.Plan
	crews     map[string]hosted // by the crew's actor id
}

type hosted struct {
	ref              *pb.RegionRef
	crew, controller *actor.PID
}

// NewHost returns a host. The function plans gives the compiled plan of a live run.
func NewHost(system *actor.System, warehouse *storage.Warehouse, plans func(run string) *workflow.Plan) *Host {
	return &Host{system: system, warehouse: warehouse, plans: plans, crews: map[string]hosted{}}
}

// Receive implements actor.Actor.
func (h *Host) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *pb.StartRegion:
		c := &crew{system: h.system, warehouse: h.warehouse, plan: h.plans(m.Ref.Run), order: m, controller: ctx.Sender()}
		pid := h.system.SpawnChild(ctx, c)
		h.crews[pid.Id] = hosted{m.Ref, pid, ctx.Sender()}
	case *pb.StopRegion:
		for _, r := range h.crews {
			if r.ref.Run == m.Ref.Run && r.ref.Attempt == m.Ref.Attempt && r.ref.Region == m.Ref.Region {
				ctx.Send(r.crew, m)
			}
		}
	case *actor.Terminated:
		if r, ok := h.crews[m.Who.Id]; ok {
			delete(h.crews, m.Who.Id)
			ctx.Send(r.controller, &pb.RegionEnded{Ref: r.ref})
		}
	}
}
