package testkit

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// Service stands for a paid API on loopback. It answers GET /?q=TEXT with a number that it has never given before.
type Service struct {
	URL string
	// ended is closed when the test has.
	ended <-chan struct{}

	mutex sync.Mutex
	// before, unless it is nil, is called for each request and says whether it succeeds.
	before     func(question string, answered int) bool
	answered   []string
	times      []time.Time
	serial     int
	open, most int
}

// NewService starts a service for the time of a test.
func NewService(t testing.TB) *Service {
	s := &Service{ended: t.Context().Done()}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Before has a function decide whether each request succeeds, given how many have since the last Take. It may block.
// A request that it still holds when the test ends fails, so that a test which has failed does not hang.
func (s *Service) Before(decide func(question string, answered int) bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.before = decide
}

func (s *Service) serve(w http.ResponseWriter, r *http.Request) {
	question := r.URL.Query().Get("q")
	s.mutex.Lock()
	s.open++
	s.most = max(s.most, s.open)
	s.times = append(s.times, time.Now())
	before, answered := s.before, len(s.answered)
	s.mutex.Unlock()
	succeeds := before == nil || s.await(func() bool { return before(question, answered) })
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.open--
	if !succeeds {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	s.serial++
	s.answered = append(s.answered, question)
	fmt.Fprint(w, s.serial)
}

// await returns a decision, or false if the test ends first.
func (s *Service) await(decide func() bool) bool {
	decided := make(chan bool, 1)
	go func() { decided <- decide() }()
	select {
	case succeeds := <-decided:
		return succeeds
	case <-s.ended:
		return false
	}
}

// Take returns the questions that were answered since it was last called, sorted.
func (s *Service) Take() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	answered := s.answered
	s.answered = nil
	slices.Sort(answered)
	return answered
}

// MostAtOnce returns the most requests that were under way together.
func (s *Service) MostAtOnce() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.most
}

// Times returns when each request came.
func (s *Service) Times() []time.Time {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.times)
}
