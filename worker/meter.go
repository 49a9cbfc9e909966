package worker

import "time"

// meter adds up the time that a worker spends working, or waiting for something other than input and credit.
type meter struct {
	busy    time.Duration
	since   time.Time
	running bool
}

func (m *meter) begin() {
	if !m.running {
		m.since = time.Now()
	}
}

// end stops the clock, unless the processor is now waiting.
func (m *meter) end(waiting bool) {
	now := time.Now()
	m.busy, m.since, m.running = m.busy+now.Sub(m.since), now, waiting
}

// take returns the busy time since it was last called.
func (m *meter) take() time.Duration {
	busy := m.busy
	m.busy = 0
	return busy
}
