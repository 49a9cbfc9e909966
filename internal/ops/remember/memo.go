package remember

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// leastPerRow is the time below which calling for a row again costs hardly more than remembering it.
	leastPerRow = 10 * time.Microsecond
	// leastInAll is the time that calls must take together to be worth a file and an entry in the catalog.
	leastInAll = 50 * time.Millisecond
	// Rows are no longer looked up once so many were quick, and quickFactor times as many as are remembered.
	quickRows   = 16 << 10
	quickFactor = 10
	// LargestCall is the most bytes that one call may give and be remembered.
	LargestCall = 16 << 20
)

// Memo is the calls of one step on one node. Any goroutine may use it.
type Memo struct {
	env    ops.Env
	salt   []byte
	shares bool
	// Limited says that each call must be admitted first.
	Limited bool
	// scribe is nil if the step's calls are not remembered.
	scribe *scribe
	// always says that even quick calls are, and proven that earlier runs have found them worth it.
	always, proven bool

	mutex sync.Mutex
	// spent is the time of the calls that are worth keeping, and kept counts those and the earlier ones. quick counts the others.
	spent       time.Duration
	kept, quick int64
}

// Open asks the desk about a step, which reads its remembered calls. That should wait for the first rows, since a step above may
// write a file that they depend on. See pb.CallsRequest.Salt for salt. See Leave for its end.
func Open(ctx context.Context, env ops.Env, step *ops.Calls, salt []byte) (*Memo, error) {
	m := &Memo{env: env, salt: salt, shares: step.Shares}
	reply, err := m.ask(ctx, &pb.CallsRequest{Kind: &pb.CallsRequest_Open{Open: &pb.Nothing{}}})
	if err != nil {
		return nil, err
	}
	m.Limited = reply.Limited
	if reply.Remembers {
		env.Recorder.Inherit(reply.Inherited)
		m.kept = reply.Remembered
		m.proven = reply.Remembered > 0
		// If the others were not remembered, --retry could not call only for the rows that were set aside.
		m.always = reply.Always || step.Remember != nil || step.SetsAside
		m.scribe = newScribe(m)
	}
	return m, nil
}

func (m *Memo) ask(ctx context.Context, request *pb.CallsRequest) (*pb.CallsReply, error) {
	request.Salt = m.salt
	reply, err := m.env.Desk(ctx, request)
	if reply.GetNeedsAllRows() {
		return nil, ops.ErrNeedsAllRows
	}
	return reply, err
}

// Admit returns how long a call for some rows must wait, or a Refusal if it may not be made.
func Admit(ctx context.Context, env ops.Env, rows int) (time.Duration, error) {
	reply, err := env.Desk(ctx, &pb.CallsRequest{Kind: &pb.CallsRequest_Admit{Admit: int64(rows)}})
	if reply.GetRefusal() != "" {
		return 0, Refusal(reply.Refusal)
	}
	return time.Duration(reply.GetWaitNanos()), err
}

// Refusal is the error of a call that the run's limits do not allow.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Remembers reports whether the step's calls may be remembered at all.
func (m *Memo) Remembers() bool { return m.scribe != nil }

func (m *Memo) isPrecious() bool { return m.always || m.env.Recorder.UsedNetwork() }

// Costly reports whether the calls have proved worth remembering, and so worth waiting for when the step stops.
func (m *Memo) Costly() bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.Remembers() && (m.proven || m.spent >= leastInAll || m.isPrecious())
}

func (m *Memo) looks() bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.Remembers() && (m.shares || m.quick < max(quickRows, quickFactor*m.kept) || m.isPrecious())
}

// Keep takes the outcomes of calls that took some time. It does nothing for a nil lookup.
func (l *Lookup) Keep(c Call, took time.Duration) error {
	if l == nil || len(c.Rows) == 0 {
		return nil
	}
	m, rows := l.memo, int64(len(c.Rows))
	worth := took >= leastPerRow*time.Duration(rows) || m.isPrecious()
	m.mutex.Lock()
	if worth {
		m.spent += took
		m.kept += rows
	} else {
		m.quick += rows
	}
	m.mutex.Unlock()
	if !worth && !m.shares {
		return nil
	}
	records := l.encode(c)
	if worth {
		m.scribe.add(records, rows, took)
	}
	return m.share(&pb.CallsShare{Outcomes: records})
}

// Release gives up the claim to call for some rows. It does nothing for a nil lookup.
func (l *Lookup) Release(rows []int32) error {
	if l == nil || len(rows) == 0 {
		return nil
	}
	return l.memo.share(&pb.CallsShare{Released: l.keysOf(rows)})
}

func (m *Memo) share(share *pb.CallsShare) error {
	if !m.shares {
		return nil
	}
	_, err := m.ask(m.env.Context, &pb.CallsRequest{Kind: &pb.CallsRequest_Share{Share: share}})
	return err
}

// Finish is called once the code has ended after the node's last row. It fails with ops.ErrStartAgain if the new calls have
// overwritten a file of the remembered ones. The desk then knows that this code's calls cannot be remembered.
func (m *Memo) Finish() error {
	if !m.Remembers() {
		return nil
	}
	file := m.env.Recorder.Overwritten()
	if err := m.scribe.close(true, file != ""); err != nil || file == "" {
		return err
	}
	return fmt.Errorf("its calls share the file %s, so none can be remembered, and %w", file, ops.ErrStartAgain)
}

// Leave is called whenever none of the step's workers on the node is running any more, and stores the calls that are not stored yet.
// If all of those have finished, others may have yet to begin, so it waits until the step has stopped. It does nothing for nil, or after Finish.
func (m *Memo) Leave(allFinished bool) {
	if m == nil || !m.Remembers() {
		return
	}
	store := func() { _ = m.scribe.close(false, false) } // the step is stopping, and has nobody to tell
	if allFinished {
		context.AfterFunc(m.env.Context, store)
	} else {
		store()
	}
}
