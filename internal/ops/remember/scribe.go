package remember

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/observe"
	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// leastPause is the least time between two entries. If one takes long to make, the pause is pauseFactor times that.
	leastPause  = 50 * time.Millisecond
	pauseFactor = 3
	// largeEntry is the size from which outcomes go into another entry, so that each fits in a request.
	largeEntry = 4 << 20
	// deskPatience is how long the desk may take to store an entry.
	deskPatience = time.Minute
)

// scribe sends outcomes to the desk in the background, as the entries of one journal.
type scribe struct {
	memo *Memo
	id   string
	// due holds a signal while there are outcomes to send. stop ends the background, which then closes stopped.
	due, stop, stopped chan struct{}
	closing            sync.Once

	mutex sync.Mutex
	// next holds the outcomes that have not been sent.
	next []*pb.CallsEntry

	// Only one goroutine at a time uses these. After a failure nothing more is sent, since each entry builds on the one before.
	history observe.History
	begun   bool
	failure error
}

func newScribe(m *Memo) *scribe {
	s := &scribe{memo: m, id: rand.Text(), due: make(chan struct{}, 1), stop: make(chan struct{}), stopped: make(chan struct{})}
	go s.run()
	return s
}

func (s *scribe) add(records []byte, rows int64, took time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.next) == 0 || len(s.next[len(s.next)-1].Outcomes) > largeEntry {
		s.next = append(s.next, &pb.CallsEntry{})
	}
	last := s.next[len(s.next)-1]
	last.Outcomes = append(last.Outcomes, records...)
	last.Rows += rows
	last.Nanos += int64(took)
	select {
	case s.due <- struct{}{}:
	default:
	}
}

func (s *scribe) run() {
	defer close(s.stopped)
	for {
		select {
		case <-s.due:
		case <-s.stop:
			return
		}
		began := time.Now()
		if s.memo.Costly() {
			s.flush(&pb.CallsRecord{}, false)
		}
		select {
		case <-time.After(max(leastPause, pauseFactor*time.Since(began))):
		case <-s.stop:
			return
		}
	}
}

// flush sends the outcomes so far, the last of them in a given request. The snapshot comes after them, and so has all that they
// depend on.
func (s *scribe) flush(last *pb.CallsRecord, unfit bool) {
	s.mutex.Lock()
	entries := s.next
	s.next = nil
	s.mutex.Unlock()
	if entries == nil {
		entries = []*pb.CallsEntry{{}}
	}
	entries[0].Seen, entries[0].Withdrawn = s.history.Next(s.memo.env.Recorder.Snapshot())
	entries[0].Unfit = unfit
	s.begun = true
	for _, entry := range entries[:len(entries)-1] {
		s.send(&pb.CallsRecord{Entry: entry})
	}
	last.Entry = entries[len(entries)-1]
	s.send(last)
}

func (s *scribe) send(record *pb.CallsRecord) {
	if s.failure != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), deskPatience)
	defer cancel()
	record.Writer = s.id
	_, s.failure = s.memo.ask(ctx, &pb.CallsRequest{Kind: &pb.CallsRequest_Record{Record: record}})
}

// close sends the last entry. Finished says that the step has had all of its rows.
func (s *scribe) close(finished, unfit bool) error {
	s.closing.Do(func() {
		close(s.stop)
		<-s.stopped
		record := &pb.CallsRecord{Last: true, Finished: finished}
		if s.begun || unfit || s.next != nil && s.memo.Costly() {
			s.flush(record, unfit)
		} else {
			s.send(record)
		}
	})
	return s.failure
}
