package rowwise

import (
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Throttle passes rows on at no more than a given rate, over all of its workers.
var Throttle = ops.Definition{
	Type: "throttle", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Passes rows on at no more than a given rate.",
	New:     func() ops.Settings { return &throttleSettings{} },
}

type throttleSettings struct {
	RowsPerSecond float64 `setting:"rows_per_second,required" doc:"The rate, over all of its workers."`
}

const (
	// slowestRate keeps the wait for one row within a time.Duration.
	slowestRate = 1e-6
	// pieceTime is how long the rows of one emitted batch stand for, so that they flow evenly.
	pieceTime = 20 * time.Millisecond
)

func (s *throttleSettings) Bind(b *ops.Binder) []ops.Step {
	if s.RowsPerSecond < slowestRate {
		b.Errorf(b.Lines["rows_per_second"], "rows_per_second must be at least %f", slowestRate)
	}
	in := b.Inputs[0]
	return []ops.Step{{
		Inputs: ops.In(), Outputs: ops.Gives(in), Uses: passing(in.Schema, nil), Together: true,
		Flow: ops.OneToOne, Update: ops.Tuned, Tuning: s.RowsPerSecond, Faults: ops.Passes, Slicing: ops.RowByRow,
		Start: func(env ops.Env) ops.Factory {
			shared := &pace{}
			return func(host ops.Host) ops.Processor { return &throttle{host: host, env: env, pace: shared} }
		},
	}}
}

// pace hands out time to a step's workers.
type pace struct {
	mutex sync.Mutex
	rate  float64
	free  time.Time
}

// book returns when some rows may pass. Time left unused for longer than a piece is lost, so a pause earns no burst,
// while a timer that fires late costs nothing. A new rate voids all that was booked.
func (p *pace) book(rows int, rate float64) time.Time {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if now := time.Now(); now.Sub(p.free) > pieceTime || rate != p.rate {
		p.free = now
		p.rate = rate
	}
	p.free = p.free.Add(time.Duration(float64(rows) / rate * float64(time.Second)))
	return p.free
}

type throttle struct {
	ops.Base
	host  ops.Host
	env   ops.Env
	pace  *pace
	timer *time.Timer

	// The batch's next part has the rows [from, to), and is due then. It was booked at rate, which is else 0.
	batch          *vec.Batch
	part, from, to int
	due            time.Time
	rate           float64
}

func (t *throttle) Push(_ int, batch *vec.Batch) (ops.State, error) {
	if batch.Rows == 0 {
		t.host.Emit(0, batch)
		return ops.Ready, nil
	}
	t.batch = batch
	t.part = 0
	t.from = 0
	return ops.More, nil
}

func (t *throttle) Resume() (ops.State, error) {
	if rate := t.env.Tuning(); rate != t.rate {
		t.to = min(t.from+int(max(1, min(rate*pieceTime.Seconds(), float64(t.env.BatchRows)))), t.batch.Rows)
		t.due = t.pace.book(t.to-t.from, rate)
		t.rate = rate
	}
	if wait := time.Until(t.due); wait > 0 {
		t.Close()
		t.timer = time.AfterFunc(wait, t.host.Wake)
		return ops.Waiting, nil
	}
	out := t.batch.Slice(t.from, t.to)
	last := t.to == t.batch.Rows
	out.Span = t.batch.Span.Part(t.part, last)
	t.host.Emit(0, out)
	t.part = t.part + 1
	t.from = t.to
	t.rate = 0
	if last {
		return ops.Ready, nil
	}
	return ops.More, nil
}

func (t *throttle) Close() {
	if t.timer != nil {
		t.timer.Stop()
	}
}
