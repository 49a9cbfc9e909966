package actor

import (
	"log/slog"
	"testing"
)

type receiver func(Context)

func (r receiver) Receive(ctx Context) { r(ctx) }

// By default the library restarts a panicking actor with empty state, and tells no one.
func TestPanicStopsAndTells(t *testing.T) {
	for _, root := range []bool{true, false} {
		s, events := NewSystem(slog.New(slog.DiscardHandler)), make(chan string, 9)
		faulty := receiver(func(ctx Context) {
			switch ctx.Message().(type) {
			case *Started:
				events <- "started"
			case string:
				panic("fault")
			}
		})
		watcher := s.Spawn(receiver(func(ctx Context) {
			switch ctx.Message().(type) {
			case *Started:
				var pid *PID
				if root {
					pid = s.Spawn(faulty)
					ctx.Watch(pid)
				} else {
					pid = s.SpawnChild(ctx, faulty)
				}
				ctx.Send(pid, "fail")
			case *Terminated:
				events <- "terminated"
			}
		}))
		if got := <-events + " " + <-events; got != "started terminated" {
			t.Errorf("root %t: %s", root, got)
		}
		if err := s.Stop(watcher); err != nil {
			t.Error(err)
		}
		s.Close()
	}
}
