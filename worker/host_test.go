package worker

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-flow/reprise/actor"
	pb "github.com/reprise-flow/reprise/proto"
)

// fromRemote is the context of a message from a controller on another node. It cannot spawn.
type fromRemote struct {
	actor.Context
	message any
}

func (c fromRemote) Message() any       { return c.message }
func (fromRemote) Sender() *actor.PID   { return &actor.PID{Address: "there"} }
func (fromRemote) Self() *actor.PID     { return &actor.PID{Address: "here"} }
func (fromRemote) Send(*actor.PID, any) {}

func TestAVeryLateOrderStartsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := NewHost(Config{Self: &pb.Member{Id: "here"}})
		h.heartbeatTimer = time.NewTimer(time.Hour) // the test gives the beats
		ref := &pb.RegionRef{Run: "run"}
		h.Receive(fromRemote{message: &pb.StopRegion{Ref: ref}})
		time.Sleep(time.Minute)
		h.Receive(fromRemote{message: heartbeat{}})
		if len(h.hosted) > 0 {
			t.Fatal("the attempt is kept after its lease")
		}
		h.Receive(fromRemote{message: &pb.StartRegion{Ref: ref}})
		if len(h.hosted) > 0 {
			t.Error("the attempt was started")
		}
	})
}
