package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/controller/lookup"
	"github.com/reprise-flow/reprise/internal/suggest"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
	"github.com/reprise-flow/reprise/workflow"
)

// Reading is a result that stays pinned until it is closed.
type Reading struct {
	*warehouse.Result
	release func()
}

// Close releases the files and the pin.
func (r *Reading) Close() {
	r.Result.Close()
	r.release()
}

// Read opens a port's result in one of a workflow's runs. The caller closes it.
func (s *Service) Read(ctx context.Context, request *pb.ReadRequest) (info *pb.ResultInfo, r *Reading, err error) {
	if l, out := s.hold(request); l != nil {
		return s.readLingering(l, out, request)
	}
	ledger := s.Catalog.Ledger(request.Workflow)
	if request.Run == "" {
		// Only here does the project matter, which takes parsing the workflow.
		ledger, err = s.keeper().Ledger(ctx, request.Workflow, lookup.OriginOf(request.Document, workflow.IsNamed(request.Document)))
		if err != nil {
			return nil, nil, err
		}
	}
	// The latest run's result may be evicted just as another run becomes the latest, so try again while the latest changes.
	for tried := ""; ; {
		run, unread := ledger.Run(ctx, request.Run)
		if unread != nil || run != nil && run.Report.Run == tried {
			return nil, nil, cmp.Or(unread, err)
		}
		info, r, err = s.read(ctx, ledger, run, request)
		if request.Run == "" && isUnstored(err) && isPartial(run.Report) {
			return s.readEarlier(ctx, ledger, run, request, err)
		}
		if !errors.Is(err, warehouse.ErrDamaged) {
			return info, r, err
		}
		tried = run.Report.Run
	}
}

// isPartial reports whether a run was only for the rows of some queries or CTEs, as are those that `show` starts.
func isPartial(report *pb.Report) bool {
	return len(report.Until) > 0 && !slices.ContainsFunc(report.Until, func(name string) bool { return !slices.Contains(report.Queries, name) })
}

// agree reports whether the whole ports that two runs both have mean the same in each. They do not once a source has changed.
func agree(a, b *pb.Report) bool {
	keys := map[string]string{}
	for _, step := range slices.Concat(a.Steps, b.Steps) {
		for _, port := range step.Outputs {
			if port.Alias == "" || port.Part != "" {
				continue
			}
			if key, seen := keys[port.Alias]; seen && key != port.Key {
				return false
			}
			keys[port.Alias] = port.Key
		}
	}
	return true
}

// readEarlier opens a result that the latest run, a partial one, has not stored. Such runs do not hide the one before them, if
// that had the same text, parameters and sources. It returns the error missing if there is no such result.
func (s *Service) readEarlier(ctx context.Context, ledger catalog.Ledger, latest *catalog.Run, request *pb.ReadRequest, missing error) (*pb.ResultInfo, *Reading, error) {
	runs, err := ledger.Runs(ctx, catalog.KeptRuns)
	if err != nil {
		return nil, nil, err
	}
	for _, run := range runs {
		if run.Digest != latest.Digest || !maps.Equal(run.Report.Set, latest.Report.Set) || !agree(run.Report, latest.Report) {
			break
		}
		if info, r, err := s.read(ctx, ledger, &run, request); !isUnstored(err) {
			return info, r, err
		}
		if !isPartial(run.Report) {
			break
		}
	}
	return nil, nil, missing
}

// readLingering opens an output that its run's lease still pins, and so needs no catalog. The caller holds that lease.
func (s *Service) readLingering(l *lingering, out output, request *pb.ReadRequest) (*pb.ResultInfo, *Reading, error) {
	r := &Reading{release: func() {
		if released, err := s.letGo(context.Background(), l); released && err == nil {
			_ = s.keeper().Tidy(context.Background()) // what fails here is left to the next run
		}
	}}
	var err error
	if r.Result, err = s.Warehouse.OpenPinned(out.port.Location); err != nil {
		r.release()
		return nil, nil, out.unopened(err)
	}
	return out.opened(r, l.run, l.digest, request)
}

// open pins the result at a location, and opens it.
func (s *Service) open(ctx context.Context, ledger catalog.Ledger, location string) (*Reading, error) {
	lease := ledger.Lease(warehouse.NewID(time.Now()))
	r := &Reading{release: func() {
		if lease.Release(context.Background()) == nil {
			_ = s.keeper().Tidy(context.Background()) // what fails here is left to the next run
		}
	}}
	// A catalog that cannot be written, as on a full disk, is no reason to withhold a result.
	err := lease.Pin(ctx, location)
	if !errors.Is(err, warehouse.ErrDamaged) {
		r.Result, err = s.Warehouse.Open(location)
	}
	if err != nil {
		r.release()
	}
	return r, err
}

func (s *Service) read(ctx context.Context, ledger catalog.Ledger, run *catalog.Run, request *pb.ReadRequest) (*pb.ResultInfo, *Reading, error) {
	switch name := request.Workflow; {
	case run == nil && request.Run != "":
		return nil, nil, pb.Invalidf("workflow %s has no run %q in this warehouse", name, request.Run)
	case run == nil:
		return nil, nil, fmt.Errorf("workflow %s has not run in this warehouse yet", name)
	}
	step, port, err := findPort(run.Report, request)
	if err != nil {
		return nil, nil, err
	}

	location := port.Location
	if location == "" && run.Report.State != pb.RunState_RUN_STATE_COMPLETED {
		// The record of a live, killed or orphaned run is from its start, and the catalog knows what it finished since.
		// Another run's result under the same key may come from code that has changed.
		entries, err := ledger.Lookup(ctx, []string{port.Key})
		if err != nil {
			return nil, nil, err
		}
		if len(entries) > 0 && entries[0].Run == run.Report.Run {
			location = entries[0].Location
		}
	}
	if location == "" {
		report, err := s.failIfOrphaned(ctx, *run, s.prober(ctx))
		if err == nil {
			err = notStored(report, step, port)
		}
		return nil, nil, err
	}
	result, err := s.open(ctx, ledger, location)
	if err != nil {
		return nil, nil, output{step, port}.unopened(err)
	}
	return output{step, port}.opened(result, run.Report.Run, run.Digest, request)
}

// unopened words the error from opening the output's result.
func (o output) unopened(err error) error {
	if errors.Is(err, warehouse.ErrDamaged) && isOfQuery(o.step) {
		return unstored(o.step.Operator, true, fmt.Sprintf("the result of %s was evicted or is %v", o.step.Operator, err))
	}
	if errors.Is(err, warehouse.ErrDamaged) {
		return fmt.Errorf("the result of %s was evicted or is %w; run the workflow again", o.port.Alias, err)
	}
	return err
}

// opened describes the output's result in a run of the workflow with a digest. It closes and refuses one that is not whole.
func (o output) opened(result *Reading, run, digest string, request *pb.ReadRequest) (*pb.ResultInfo, *Reading, error) {
	if result.Part != "" {
		result.Close()
		return nil, nil, unstored(o.step.Operator, isOfQuery(o.step), fmt.Sprintf("%s was stored with only %s, which is all that was needed below it", o.port.Alias, result.Part))
	}
	info := &pb.ResultInfo{Run: run, Port: o.port.Alias, Rows: result.Rows}
	if request.Document != nil && digest != workflow.Digest(request.Document) {
		info.Warnings = append(info.Warnings, "the workflow file has changed since run "+info.Run)
	}
	if o.step.Mixed {
		info.Warnings = append(info.Warnings, "an update changed settings at or above "+o.step.Operator+" during that run, so its rows may come from the old and the new")
	}
	return info, result, nil
}

func findPort(report *pb.Report, request *pb.ReadRequest) (*pb.StepReport, *pb.PortReport, error) {
	name, _, _ := strings.Cut(request.Port, ".")
	var step *pb.StepReport
	var operators []string
	for _, s := range report.Steps {
		if !slices.Contains(report.Queries, s.Owner) {
			operators = append(operators, s.Operator)
		}
		inner := len(s.Outputs) > 0 && s.Outputs[0].Alias == ""
		if s.Operator == name && !inner {
			step = s
		}
	}
	switch {
	case step == nil && (slices.Contains(report.Queries, name) || slices.Contains(workflow.Operators(request.Document), name)):
		if slices.Contains(report.Queries, name) {
			return nil, nil, unstored(name, true, fmt.Sprintf("%s was not stored in run %s", name, report.Run))
		}
		return nil, nil, unstored(name, workflow.IsScript(request.Document), fmt.Sprintf("%s was not part of run %s", name, report.Run))
	case step == nil:
		return nil, nil, pb.Invalidf("%v", suggest.Unknown("operator", name, append(slices.Compact(operators), report.Queries...)))
	case len(step.Outputs) == 0:
		return nil, nil, pb.Invalidf("%s has no output port; it writes %s", name, strings.Join(step.Writes, ", "))
	}
	var aliases []string
	for _, port := range step.Outputs {
		if port.Alias == request.Port || port.Alias == request.Port+".out" || request.Port == name && len(step.Outputs) == 1 {
			return step, port, nil
		}
		aliases = append(aliases, port.Alias)
	}
	if request.Port == name {
		return nil, nil, pb.Invalidf("%s has several ports; name %s", name, strings.Join(aliases, " or "))
	}
	return nil, nil, pb.Invalidf("%v", suggest.Unknown("port", request.Port, aliases))
}

func notStored(report *pb.Report, step *pb.StepReport, port *pb.PortReport) error {
	if !port.Required {
		return unstored(step.Operator, isOfQuery(step), fmt.Sprintf("%s was not stored in run %s", port.Alias, report.Run))
	}
	outcome := map[pb.RunState]string{pb.RunState_RUN_STATE_FAILED: "failed", pb.RunState_RUN_STATE_CANCELLED: "was cancelled"}
	return fmt.Errorf("%s has no result: run %s %s", port.Alias, report.Run, cmp.Or(outcome[report.State], "has not finished"))
}

// isOfQuery reports whether a step is a part of a SQL query or CTE.
func isOfQuery(step *pb.StepReport) bool { return step.Type != "" }

// unstored returns the error for a result that a run does not have, with its cure. SQL has no place for `view: true`.
func unstored(operator string, isSQL bool, what string) error {
	cure := "run with --until " + operator
	if !isSQL {
		cure = fmt.Sprintf("set `view: true` on %s and run again, or %s", operator, cure)
	}
	return &pb.Failure{Kind: pb.FailureKind_FAILURE_KIND_NOT_STORED, Step: operator, Message: what + "; " + cure}
}

func isUnstored(err error) bool {
	failure, ok := errors.AsType[*pb.Failure](err)
	return ok && failure.Kind == pb.FailureKind_FAILURE_KIND_NOT_STORED
}
