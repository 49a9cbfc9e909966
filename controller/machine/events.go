package machine

import (
	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// Event is something that has happened to a run. Only the types in this file are events.
type Event interface{ event() }

// Events from the run's own node.
type (
	// MembersChanged lists the cluster's nodes, with or without the controller's own. It affects only the regions that
	// start later; the loss of a running fragment comes as FragmentLost.
	MembersChanged struct{ Members []*pb.Member }
	// Admitted says that the run's turn in the node's queue has come. No region starts before it.
	Admitted struct{}
	// Hold says that the run is to be handed over. No region starts from the moment that that would repeat no work. See Held.
	Hold struct{}
	// Planned answers MakePlan with a blueprint, which is the machine's from then on, or with an error.
	Planned struct {
		Blueprint *blueprint.Blueprint
		Err       error
	}
	// CutOffDone answers CutOff with the blueprint to go on with, which is the same one if nothing is spared.
	CutOffDone struct {
		Blueprint *blueprint.Blueprint
		Warnings  []string
	}
	// Committed answers Commit.
	Committed struct {
		Port region.Port
		Rows int64
		// Err says why there is no result. Lapsed says that the cause is the end of the run's lease.
		Err    error
		Lapsed bool
		// Listed says that the catalog was asked to save the result, so its files must stay. Warning is the error from
		// that, after which it may or may not be saved.
		Listed  bool
		Warning error
		// Verdict is set if the result was compared with a saved one.
		Verdict *Verdict
	}
	// RevisionUnrecorded says that the catalog failed to take a Revise, and must be the next event after that effect. The
	// results of the rekeyed steps are then not saved, since --force could not find them without their lineage.
	RevisionUnrecorded struct{ Rekeyed []int }
	// Cancel ends the run: as cancelled or, given a failure, as failed.
	Cancel struct{ Failure *pb.Failure }
)

// RequestID pairs a request with its Answer. The caller chooses it.
type RequestID int64

// Requests from users. Each gets exactly one Answer, unless the run had finished before it came. None may come before the
// run's first blueprint.
type (
	// Pause is answered once no row moves.
	Pause struct{ ID RequestID }
	// Resume undoes Pause.
	Resume struct{ ID RequestID }
	// Update gives the run the settings of another plan with the same steps.
	Update struct {
		ID   RequestID
		Plan *plan.Plan
		// UnixNanos is when it was asked for.
		UnixNanos int64
	}
)

// Events from fragments. Those about an earlier start of a region are ignored.
type (
	// Progress is what a worker has done since it last reported.
	Progress struct{ *pb.StepProgress }
	// Printed holds lines that a step's code printed.
	Printed struct{ *pb.Printed }
	// PortWritten says that a worker's share of a stored port has ended.
	PortWritten struct{ *pb.PortWritten }
	// Steered says that a fragment has obeyed the SteerRegion orders up to a number.
	Steered struct{ *pb.Steered }
	// Changed says that a fragment no longer uses the settings from before the latest change.
	Changed struct{ *pb.Changed }
	// FragmentFailed says that a fragment cannot finish. It still ends with FragmentEnded.
	FragmentFailed struct{ *pb.RegionFailed }
	// FragmentEnded says that all of a fragment's workers have stopped.
	FragmentEnded struct{ *pb.RegionEnded }
	// FragmentLost takes the place of FragmentEnded for a node that has been given up.
	FragmentLost struct {
		Ref    *pb.RegionRef
		Member *pb.Member
		Cause  string
	}
)

// fragmentEvent is an event about one start of a region.
type fragmentEvent interface{ GetRef() *pb.RegionRef }

// GetRef returns the start of a region that has lost the fragment.
func (e FragmentLost) GetRef() *pb.RegionRef { return e.Ref }

func (MembersChanged) event()     {}
func (Hold) event()               {}
func (Admitted) event()           {}
func (Planned) event()            {}
func (CutOffDone) event()         {}
func (Committed) event()          {}
func (RevisionUnrecorded) event() {}
func (Cancel) event()             {}
func (Pause) event()              {}
func (Resume) event()             {}
func (Update) event()             {}
func (Progress) event()           {}
func (Printed) event()            {}
func (PortWritten) event()        {}
func (Steered) event()            {}
func (Changed) event()            {}
func (FragmentFailed) event()     {}
func (FragmentEnded) event()      {}
func (FragmentLost) event()       {}
