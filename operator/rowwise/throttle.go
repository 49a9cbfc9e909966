package rowwise

import (
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// Throttle passes rows on at no more than a given rate, over all of its workers.
var Throttle = operator.Definition{
	Type: "throttle", Version: 1, Arity: operator.OneInput, Outputs: operator.Out,
	Summary: "Passes rows on at no more than a given rate.",
	New:     func() operator.Settings { return &throttleSettings{} },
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

func (s *throttleSettings) Bind(b *operator.Binder) []operator.Step {
	if s.RowsPerSecond < slowestRate {
		b.Errorf(b.Lines["rows_per_second"], "rows_per_second must be at least %f", slowestRate)
	}
	in := b.Inputs[0]
	return []operator.Step{{
		Inputs: operator.In(), Outputs: operator.Gives(in), Uses: passing(in.Schema, nil), Together: true,
		Start: func(env operator.Env) operator.Factory {
			shared := &pace{rate: s.RowsPerSecond}
			piece := int(max(1, min(s.RowsPerSecond*pieceTime.Seconds(), float64(env.BatchRows))))
			return func(host operator.Host) operator.Processor { return &throttle{host: host, pace: shared, piece: piece} }
		},
	}}
}

// pace hands out time to a step's workers.
type pace struct {
	rate  float64
	mutex sync.Mutex
	free  time.Time
}

// book returns when some rows may pass. Time left unused for longer than a piece is lost, so a pause earns no burst,
// while a timer that fires late costs nothing.
func (p *pace) book(rows int) time.Time {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if now := time.Now(); now.Sub(p.free) > pieceTime {
		p.free = now
	}
	p.free = p.free.Add(time.Duration(float64(rows) / p.rate * float64(time.Second)))
	return p.free
}

type throttle struct {
	operator.Base
	host  operator.Host
	pace  *pace
	piece int
	timer *time.Timer

	batch *vec.Batch
	part  int
	due   time.Time // of the part, or zero if it has not been booked
}

func (t *throttle) Push(_ int, batch *vec.Batch) (operator.State, error) {
	if batch.Rows == 0 {
		t.host.Emit(0, batch)
		return operator.Ready, nil
	}
	t.batch, t.part = batch, 0
	return operator.More, nil
}

func (t *throttle) Resume() (operator.State, error) {
	from := t.part * t.piece
	to := min(from+t.piece, t.batch.Rows)
	if t.due.IsZero() {
		t.due = t.pace.book(to - from)
	}
	if wait := time.Until(t.due); wait > 0 {
		t.Close()
		t.timer = time.AfterFunc(wait, t.host.Wake)
		return operator.Waiting, nil
	}
	out, last := t.batch.Slice(from, to), to == t.batch.Rows
	out.Span = t.batch.Span.Part(t.part, last)
	t.host.Emit(0, out)
	if t.part, t.due = t.part+1, (time.Time{}); last {
		return operator.Ready, nil
	}
	return operator.More, nil
}

func (t *throttle) Close() {
	if t.timer != nil {
		t.timer.Stop()
	}
}
