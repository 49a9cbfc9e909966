package worker

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
)

// idleTime is how long a node must have run no region before spares are started. It outlasts the gap between two regions of a run,
// which they would slow down.
const idleTime = 100 * time.Millisecond

// mostSpares is how many a node keeps for all operators together. The oldest go first.
func mostSpares() int { return max(8, 2*runtime.GOMAXPROCS(0)) }

// Shelf keeps a node's ops.Spares from one run to the next. The zero value is empty, and must be closed. A nil shelf keeps none.
type Shelf struct {
	mutex sync.Mutex
	// places has the oldest first.
	places []*place
	// regions counts those that are running, and timer is nil unless none is.
	regions int
	timer   *time.Timer
	closed  bool
}

// place holds a spare, or else what will start one.
type place struct {
	owner owner
	spare ops.Spare
	start func() ops.Spare
}

// owner is an operator of the workflow in a folder.
type owner struct{ dir, operator string }

// occupy counts a region that begins (1) or ends (-1).
func (s *Shelf) occupy(change int) {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stopTimer()
	if s.regions += change; s.regions == 0 && !s.closed {
		s.timer = time.AfterFunc(idleTime, s.fill)
	}
}

func (s *Shelf) stopTimer() {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
}

// fill starts the spares that were ordered.
func (s *Shelf) fill() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.regions > 0 {
		return
	}
	s.dropFirst(max(len(s.places)-mostSpares(), 0))
	s.places = slices.DeleteFunc(s.places, func(p *place) bool {
		if p.spare == nil {
			p.spare, p.start = p.start(), nil
		}
		return p.spare == nil
	})
}

func (s *Shelf) dropFirst(count int) {
	for _, p := range s.places[:count] {
		if p.spare != nil {
			p.spare.Close()
		}
	}
	s.places = slices.Delete(s.places, 0, count)
}

// Close ends all spares.
func (s *Shelf) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.closed = true
	s.stopTimer()
	s.dropFirst(len(s.places))
}

// of returns one operator's part of the shelf.
func (s *Shelf) of(dir, operator string) ops.Spares {
	if s == nil {
		return nil
	}
	return ownSpares{s, owner{dir, operator}}
}

type ownSpares struct {
	*Shelf
	owner owner
}

// Take also withdraws the operator's orders, which are for what it was before.
func (s ownSpares) Take() ops.Spare {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.places = slices.DeleteFunc(s.places, func(p *place) bool { return p.owner == s.owner && p.spare == nil })
	i := slices.IndexFunc(s.places, func(p *place) bool { return p.owner == s.owner })
	if i < 0 {
		return nil
	}
	taken := s.places[i].spare
	s.places = slices.Delete(s.places, i, i+1)
	return taken
}

func (s ownSpares) Order(most int, start func() ops.Spare) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, p := range s.places {
		if p.owner == s.owner {
			most--
		}
	}
	if most > 0 && !s.closed {
		s.places = append(s.places, &place{owner: s.owner, start: start})
	}
}
