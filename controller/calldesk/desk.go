package calldesk

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/time/rate"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/controller/lookup"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// Config is what a run gives its desk.
type Config struct {
	lookup.Config
	// Budget is the memory in which outcomes are kept.
	Budget *spill.Budget
	Relief disk.Relief
	// Warn adds a warning to the run's reports.
	Warn func(text string)
}

// Desk serves one run. It is safe for concurrent use, once the run has been planned.
type Desk struct {
	Config
	planner *lookup.Planner
	request lookup.Request
	// plan returns the run's newest plan.
	plan func() *plan.Plan

	mutex sync.Mutex
	books map[bookID]*book
	// continued is the newest blueprint's.
	continued blueprint.Executions
	// admitted counts the calls that limits have let through, and rates has a limiter for each step with a rate.
	admitted int64
	rates    map[int32]*rate.Limiter
}

type bookID struct {
	step, attempt int32
	key           string
}

// New returns the desk of the run that a planner plans. It must be closed.
func New(config Config, planner *lookup.Planner, newest func() *plan.Plan) *Desk {
	d := &Desk{Config: config, planner: planner, request: planner.Request(), plan: newest, books: map[bookID]*book{}, rates: map[int32]*rate.Limiter{}}
	if d.request.Memory > 0 {
		d.Budget = d.Budget.Within(d.request.Memory)
	}
	return d
}

// Serve answers a step's request.
func (d *Desk) Serve(ctx context.Context, request *pb.CallsRequest) (*pb.CallsReply, error) {
	step := d.plan().Steps[request.Step]
	switch m := request.Kind.(type) {
	case *pb.CallsRequest_Admit:
		return d.admit(ctx, request.Step, step, m.Admit)
	case *pb.CallsRequest_Open:
		return d.open(ctx, request, step)
	}
	b := d.bookOf(request, step)
	switch m := request.Kind.(type) {
	case *pb.CallsRequest_Claim:
		records, err := b.claims.claim(ctx, m.Claim)
		return &pb.CallsReply{Records: records, NeedsAllRows: b.mustCount()}, err
	case *pb.CallsRequest_Share:
		return &pb.CallsReply{}, b.claims.share(m.Share)
	case *pb.CallsRequest_Record:
		if m.Record.Entry != nil {
			m.Record.Entry.Run, m.Record.Entry.Node = d.request.Run, request.Node
		}
		b.record(m.Record)
		return &pb.CallsReply{}, nil
	}
	return nil, errors.New("a request about calls is of an unknown kind")
}

func (d *Desk) open(ctx context.Context, request *pb.CallsRequest, step *plan.Step) (*pb.CallsReply, error) {
	reply := &pb.CallsReply{Limited: d.limits(step)}
	if request.Key == "" {
		reply.NeedsAllRows = d.continues(request.Step) != nil // an update has turned remembering off
		return reply, nil
	}
	b := d.bookOf(request, step)
	if err := b.open(ctx); err != nil {
		return nil, err
	}
	if reply.NeedsAllRows = b.continues != nil && b.continues.CallsMark != b.heldMark; b.unfit {
		return reply, nil
	}
	reply.Remembers = true
	reply.Inherited = b.inherited
	reply.Remembered = b.recalled
	// A run that may be stopped for its calls must get further each time.
	reply.Always = d.request.MaxCalls != nil
	return reply, nil
}

// bookOf returns the book that a request is about. A new attempt reads the warehouse again, which has all that earlier ones kept.
func (d *Desk) bookOf(request *pb.CallsRequest, step *plan.Step) *book {
	id := bookID{request.Step, request.Attempt, request.Key}
	if len(request.Salt) > 0 {
		id.key = fmt.Sprintf("%x", sha256.Sum256(append([]byte(request.Key), request.Salt...)))
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.books[id] == nil {
		for other, b := range d.books {
			if other.step == id.step && other.attempt < id.attempt {
				b.close()
			}
		}
		d.books[id] = d.newBook(step, id.key)
		d.books[id].continues = d.continued[int(id.step)]
	}
	return d.books[id]
}

// Close frees the desk's memory and temporary files.
func (d *Desk) Close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, b := range d.books {
		b.close()
	}
}
