package machine

import (
	"time"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// Effect is work that the machine asks of its caller. Only the types in this file are effects.
type Effect interface{ effect() }

// Effects on planning.
type (
	// MakePlan asks for a blueprint. The first time both fields are nil, and later one is set.
	MakePlan struct {
		Damage  *blueprint.Damage
		Learned *Learned
	}
	// AbortPlan asks that the planning under way end soon. Planned must still come.
	AbortPlan struct{}
	// CutOff asks which waiting ports can take saved results, now that the run has come so far. CutOffDone must answer it.
	CutOff struct {
		Blueprint *blueprint.Blueprint
		Progress  blueprint.Progress
	}
)

// Orders, each for all of the fragments of one start of a region.
type (
	// StartRegion spawns a region's workers. Job lets other nodes compile the plan that the order refers to.
	StartRegion struct {
		Order *pb.StartRegion
		Job   *pb.Job
	}
	// SteerRegion pauses, resumes or updates them.
	SteerRegion struct{ Order *pb.Steer }
	// StopRegion stops them where they are.
	StopRegion struct{ Ref *pb.RegionRef }
)

// Effects on the warehouse and the catalog.
type (
	// Claim pins locations that were not known when the run was planned. It must be durable before the order that follows
	// it is sent, or else a sweep could take the new files for leftovers.
	Claim struct{ Locations []string }
	// Commit writes the manifest of a port's result and then its catalog row. The port's region ends only once Committed
	// has answered it.
	Commit struct {
		Blueprint *blueprint.Blueprint
		Port      region.Port
		Location  string
		Parts     []*pb.Part
		// Executions are those of users' code that the rows come from.
		Executions []*pb.Execution
		// Cost is how long the port's step and all of its ancestors took.
		Cost time.Duration
		// Mixed says that the rows may come from the settings before and after an update, so that no key describes them.
		Mixed bool
		// Faulty says that a step has failed on some row, so that the result serves only the limits of this run.
		Faulty bool
	}
	// KeepSlices writes a manifest for the files that a port had closed when its region was lost, and tells the catalog nothing. It must
	// be done before the order that follows it is sent. If it fails, workers find the result damaged, and the run plans again.
	KeepSlices struct {
		Plan     *plan.Plan
		Port     region.Port
		Location string
		Parts    []*pb.Part
	}
	// NoteBases records what a region's results were made from, for early cut-off in later runs.
	NoteBases struct {
		Blueprint *blueprint.Blueprint
		Made      blueprint.Made
	}
	// Discard removes the files at a location that nothing will read.
	Discard struct{ Location string }
	// Forget removes the files of a loop's round that is over, and their claims.
	Forget struct{ Locations []string }
	// Record puts the run's present report in the history, so that even a run that is killed is its workflow's latest.
	// No report of a new blueprint may be shown before that.
	Record struct{}
	// Revise records an accepted update. It comes before any order that names the new plan. The steps in Rekeyed have not
	// begun, so their results will be saved under that plan's keys.
	Revise struct {
		Plan    *plan.Plan
		Rekeyed []int
	}
	// Finish records the end of the run. Only answers follow it. Blueprint is nil if the run was never planned.
	Finish struct {
		Blueprint *blueprint.Blueprint
		Steps     []StepOutcome
	}
)

// Learned is a learning plan that has been carried out.
type Learned struct {
	Blueprint *blueprint.Blueprint
	Steps     []StepOutcome
	Results   []blueprint.Handover
}

// StepOutcome is what a run has learned of a step.
type StepOutcome struct {
	// Measured says that the step ran to the end of its input, so that Busy and Bytes can guide later runs.
	Measured bool
	// Busy is the mean time that its workers spent computing.
	Busy time.Duration
	// Bytes has the size of each port, or 0 if a source left out rows and the true size is unknown.
	Bytes []int64
	// Mixed is as in Commit.
	Mixed bool
	// Execution is, for an observed step, the one that the run made or reused.
	Execution *pb.Execution
}

// Effects that only inform.
type (
	// Answer ends a request. Update is set for an update that was accepted and changed something.
	Answer struct {
		ID     RequestID
		Update *pb.Update
		Err    error
	}
	// Restarting says that a region is about to start again.
	Restarting struct {
		Region int
		Cause  string
	}
)

func (MakePlan) effect()    {}
func (AbortPlan) effect()   {}
func (CutOff) effect()      {}
func (NoteBases) effect()   {}
func (StartRegion) effect() {}
func (SteerRegion) effect() {}
func (StopRegion) effect()  {}
func (Claim) effect()       {}
func (Commit) effect()      {}
func (KeepSlices) effect()  {}
func (Discard) effect()     {}
func (Forget) effect()      {}
func (Record) effect()      {}
func (Revise) effect()      {}
func (Finish) effect()      {}
func (Answer) effect()      {}
func (Restarting) effect()  {}
