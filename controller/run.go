package controller

import (
	"context"
	"log/slog"
	"sync"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/controller/calldesk"
	"github.com/reprise-flow/reprise/controller/lookup"
	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/controller/record"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// DefaultBatchRows is the most rows in a batch, unless a request says otherwise.
const DefaultBatchRows = 8192

// Cluster is what a controller knows of the nodes.
type Cluster interface {
	lookup.Cluster
	// Host returns the actor that spawns a member's workers.
	Host(m *pb.Member) *actor.PID
	// Answers asks the member's address whether that very start of a node is still there.
	Answers(ctx context.Context, m *pb.Member) bool
}

// Config is what a node gives its controllers.
type Config struct {
	System    *actor.System
	Warehouse *warehouse.Warehouse
	Catalog   *catalog.Catalog
	Registry  *ops.Registry
	Rewrites  []plan.Rewrite
	Cluster   Cluster
	Log       *slog.Logger
	// Sealer is nil unless the node shares its catalog with others, which can then take over its runs.
	Sealer Sealer
	// Budget is the node's memory, and Stashes the part in which runs keep what planning has made.
	Budget, Stashes *spill.Budget
}

// Lookup returns the part of the configuration that planning needs.
func (c Config) Lookup() lookup.Config {
	return lookup.Config{Warehouse: c.Warehouse, Catalog: c.Catalog, Registry: c.Registry, Rewrites: c.Rewrites, Cluster: c.Cluster}
}

// Owner hears what becomes of the runs that it has started. Its methods must not wait for a run.
type Owner interface {
	// RegionRestarted is called each time a region starts again.
	RegionRestarted()
	// RunHeld is called once a run that was told to Hold can be handed over.
	RunHeld(r *Run)
	// RunEnded is called once for each run, before anyone who follows it learns of its end.
	RunEnded(r *Run, end End)
}

// End is how a run has ended.
type End struct {
	Report *pb.Report
	// Recorded says that the catalog has all of the report, or that nobody can ask for it.
	Recorded bool
	// Lease still pins the run's required outputs, and is the owner's to release. It is nil if the run was never planned.
	Lease *catalog.Lease
}

// Run is how the world outside the actors sees a live run. It is safe for concurrent use. A slow follower misses reports
// and never holds the run back.
type Run struct {
	id       string
	system   *actor.System
	pid      *actor.PID
	keeper   catalog.Keeper
	warnings record.Warnings
	done     chan struct{}
	// Desk serves the calls that the run makes to users' code.
	Desk *calldesk.Desk
	Succession

	mutex  sync.Mutex
	latest *pb.Report
	// changed is closed, and replaced, when a report is published.
	changed chan struct{}
	// plans has the first plan, and one for each update.
	plans []*plan.Plan
}

// Start spawns the controller of a run. The run plans at once, but starts no region before Admit.
func Start(config Config, request lookup.Request, owner Owner, succession Succession) *Run {
	if succession.Tenure != nil {
		config.Catalog = succession.Tenure.Catalog()
	}
	planning := config.Lookup()
	r := &Run{id: request.Run, system: config.System, keeper: planning.Keeper(), changed: make(chan struct{}), done: make(chan struct{})}
	r.Succession = succession
	r.latest = succession.Before
	planning.Catalog = config.Catalog.With(r.Relief(true))
	request.Stash = spill.NewStash(config.Stashes, request.Memory)
	request.Stash.Dir = planning.Warehouse.TempDir()
	planner := lookup.NewPlanner(planning, request)
	r.Desk = calldesk.New(calldesk.Config{Config: planning, Budget: config.Budget, Relief: r.Relief(true), Warn: r.warnings.Add}, planner, r.NewestPlan)
	r.pid = config.System.Spawn(&controller{
		Config: config, run: r, owner: owner, planner: planner, recorder: record.New(planner, &r.warnings, r.Relief),
		replies: map[machine.RequestID]chan<- reply{}, version: succession.Before.GetVersion(),
	})
	return r
}

// ID returns the run's id.
func (r *Run) ID() string { return r.id }

// Done is closed once the run's last report is published.
func (r *Run) Done() <-chan struct{} { return r.done }

// Admit lets the run start its regions.
func (r *Run) Admit() { r.system.Send(r.pid, machine.Admitted{}) }

// Hold asks the run to come to rest where another node can go on with it. See Owner.RunHeld.
func (r *Run) Hold() { r.system.Send(r.pid, machine.Hold{}) }

// Cancel asks the run to end, as cancelled or, given a cause, as failed. It does not wait.
func (r *Run) Cancel(cause *pb.Failure) { r.system.Send(r.pid, &pb.CancelRun{Failure: cause}) }

// MemberLeft tells the run that membership has given up on a node.
func (r *Run) MemberLeft(id string) { r.system.Send(r.pid, memberLeft{id}) }

// Relief returns what makes room on a full disk for one of the run's writes. See record.Warnings.Relief.
func (r *Run) Relief(essential bool) disk.Relief { return r.warnings.Relief(r.keeper, essential) }

func (r *Run) addPlan(plan *plan.Plan) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.plans = append(r.plans, plan)
}

// setNewestPlan adds the first revision, or replaces the newest: planning again may give a reader more columns.
func (r *Run) setNewestPlan(plan *plan.Plan) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.plans = append(r.plans[:max(len(r.plans)-1, 0)], plan)
}

// Plan returns a revision of the compiled plan. The first is 0.
func (r *Run) Plan(revision int32) *plan.Plan {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.plans[revision]
}

// NewestPlan is nil until the run has been planned.
func (r *Run) NewestPlan() *plan.Plan {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.plans) == 0 {
		return nil
	}
	return r.plans[len(r.plans)-1]
}

// Next waits for a report later than the version seen. Once the run has ended it returns the last at once. A report is
// never changed. The error is ErrMoved if the run has passed to another node.
func (r *Run) Next(ctx context.Context, seen int64) (*pb.Report, error) {
	for {
		r.mutex.Lock()
		latest, changed := r.latest, r.changed
		r.mutex.Unlock()
		if r.Tenure.Lost() {
			return nil, ErrMoved
		}
		if latest != nil && (latest.Version > seen || latest.State != pb.RunState_RUN_STATE_RUNNING) {
			return latest, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (r *Run) publish(report *pb.Report) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	close(r.changed)
	r.latest = report
	r.changed = make(chan struct{})
}
