package controller

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/controller/machine"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// This file holds what a controller leaves in the catalog for the node that may take over its run, and what it makes of what
// an earlier one has left.

// ErrMoved answers a request to a controller whose run has passed to another node. Asking again finds that node.
var ErrMoved = pb.Unavailablef("the run is passing to another node")

// termShift puts a controller's term in the high bits of its reports' versions, which so rise over all of a run's controllers.
const termShift = 32

// SameTerm reports whether two versions of a run's report are from one controller.
func SameTerm(a, b int64) bool { return a>>termShift == b>>termShift }

// Succession ties a controller to its run's other controllers. The zero value is for a run that no other node can take over.
type Succession struct {
	Tenure *catalog.Tenure
	// Before is the report that the run was taken over with, or nil for its first controller.
	Before *pb.Report
}

// FirstVersion returns the version of the report with which a run is taken over.
func FirstVersion(tenure *catalog.Tenure) int64 { return tenure.Term()<<termShift + 1 }

// Sealer encrypts with the cluster's secret.
type Sealer interface {
	Seal(plain []byte, label string) []byte
	Unseal(sealed []byte, label string) ([]byte, error)
}

// SealRequest returns a run's request as the catalog may have it. Its text and its parameters can hold passwords.
func (c Config) SealRequest(run string, request *pb.RunRequest) ([]byte, error) {
	plain, err := proto.Marshal(request)
	return c.Sealer.Seal(plain, run), err
}

// UnsealRequest undoes SealRequest.
func (c Config) UnsealRequest(run string, sealed []byte) (*pb.RunRequest, error) {
	plain, err := c.Sealer.Unseal(sealed, run)
	if err != nil {
		return nil, err
	}
	request := &pb.RunRequest{}
	return request, proto.Unmarshal(plain, request)
}

// note records a report with some more changes. If the run has been updated, its next controller gets the newest settings.
func (c *controller) note(report *pb.Report, changes ...catalog.Change) error {
	if c.run.Tenure != nil && len(report.Updates) > 0 {
		job := c.run.NewestPlan().Job
		request := proto.CloneOf(c.planner.Request().RunRequest)
		request.Document = job.Document
		request.Set = job.Set
		sealed, err := c.SealRequest(c.run.id, request)
		if err != nil {
			return err
		}
		changes = append(changes, c.run.Tenure.ReplaceRequest(sealed))
	}
	return c.recorder.Note(report, changes...)
}

// answerDurably answers a request to pause, resume or update once the run's next controller would know of it.
func (c *controller) answerDurably(e machine.Answer) {
	report := c.report()
	var err error
	c.await(func() { err = c.note(report) }, func() {
		if err != nil {
			e.Err = fmt.Errorf("the run has obeyed, but a node that takes it over would not know: %w", err)
		}
		c.answer(e)
	})
}

// startRegion sends an order. If another node could not safely start the run again after that, the catalog is told first.
func (c *controller) startRegion(e machine.StartRegion) {
	why := ""
	if c.run.Tenure != nil && !c.unrepeatable {
		why = c.machine.Unrepeatable(e.Order, c.planner.Request().MaxCalls != nil)
	}
	if why == "" {
		c.tracker.Start(e.Order, e.Job)
		return
	}
	var err error
	c.await(func() { err = c.run.Tenure.NoteUnrepeatable(context.Background(), why) }, func() {
		c.unrepeatable = true
		c.tracker.Start(e.Order, e.Job)
		if err != nil {
			c.feed(machine.Cancel{Failure: pb.FailureOf(err)})
		}
	})
}

// tellIfHeld tells the owner, once, that the run can be handed over.
func (c *controller) tellIfHeld() {
	if !c.held && !c.unrepeatable && c.machine.Held() {
		c.held = true
		c.owner.RunHeld(c.run)
	}
}

// addTo adds to a report what the run's earlier controllers have done.
func (s Succession) addTo(report *pb.Report) {
	if s.Before == nil {
		return
	}
	report.Workflow = s.Before.Workflow
	report.Takeovers = s.Before.Takeovers
	report.Restarts += s.Before.Restarts
	report.Updates = slices.Concat(s.Before.Updates, report.Updates)
	isOld := func(warning string) bool { return slices.Contains(s.Before.Warnings, warning) }
	report.Warnings = slices.Concat(s.Before.Warnings, slices.DeleteFunc(report.Warnings, isOld))
}
