package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/controller/calldesk"
	"github.com/reprise-flow/reprise/controller/lookup"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
	"github.com/reprise-flow/reprise/workflow"
)

// Saved lists a workflow's saved results, and tells of each whether the request could use it.
func (s *Service) Saved(ctx context.Context, request *pb.RunRequest) (*pb.SavedList, error) {
	_, ledger, err := s.ledgerOf(ctx, request.Document)
	if err != nil {
		return nil, err
	}
	entries, err := s.entries(ctx, ledger, request.Document, request.Set)
	if err != nil {
		return nil, err
	}
	accepted, err := s.accept(request)
	if err != nil {
		return nil, err
	}
	planner := lookup.NewPlanner(s.Lookup(), accepted)
	list := s.describe(entries, request.Document)
	volatile := map[string]bool{}
	usable := map[string]bool{}
	otherwise := "it is of another version of the workflow or its sources, or of other parameters"
	if b, err := planner.Plan(ctx, nil); err == nil {
		for _, r := range b.Schedule.Usable {
			usable[r.Location] = true
		}
		for _, step := range b.Plan.Steps {
			for _, e := range entries {
				usable[e.Location] = usable[e.Location] || e.HoldsCalls() && b.Plan.MayRecall(step, e.Key, e.Port)
			}
		}
		for _, step := range b.Plan.Steps {
			for _, port := range step.Ports {
				volatile[port.SavedKey()] = port.Key == ""
			}
		}
	} else {
		otherwise = "the workflow cannot be planned"
		list.Warnings = []string{pb.Clean(err.Error())}
	}
	for i, r := range list.Results {
		if r.Unusable == "" && volatile[r.Key] {
			r.Unusable = "it is at or below a volatile step, and is kept to tell whether the next run gives the same rows"
		} else if r.Unusable == "" && !usable[entries[i].Location] {
			r.Unusable = pb.Clean(cmp.Or(planner.Unmatched(r.Key), otherwise))
		}
	}
	return list, ctx.Err()
}

func (s *Service) describe(entries []catalog.Entry, document *pb.Document) *pb.SavedList {
	known := workflow.Operators(document)
	results := make([]*pb.SavedResult, len(entries))
	for i, e := range entries {
		results[i] = &pb.SavedResult{
			Port: e.Port, Key: e.Key, Rows: e.Rows, Bytes: e.Bytes, Run: e.Run, ComputeNanos: int64(e.Compute),
			WrittenUnixNanos: e.Written.UnixNano(), UsedUnixNanos: e.Used.UnixNano(), About: pb.Clean(e.About),
		}
		if owner := ownerOf(e, known); owner != operatorOf(e) {
			results[i].Owner = owner
		}
		if e.HoldsCalls() {
			continue
		}
		manifest, err := s.Warehouse.Manifest(e.Location)
		if err != nil {
			results[i].Unusable = pb.Clean(err.Error())
			continue
		}
		if manifest.Part != "" {
			results[i].About = "(only " + manifest.Part + ") " + results[i].About
		}
		for _, f := range manifest.Files {
			results[i].Files = append(results[i].Files, []byte(s.Warehouse.Path(e.Location, f.Name)))
		}
	}
	return &pb.SavedList{Results: results}
}

// Verify checks every byte of a workflow's saved results, and drops those that are damaged.
func (s *Service) Verify(ctx context.Context, document *pb.Document) (*pb.SavedList, error) {
	_, ledger, err := s.ledgerOf(ctx, document)
	if err != nil {
		return nil, err
	}
	entries, err := s.entries(ctx, ledger, document, nil)
	if err != nil {
		return nil, err
	}
	described := s.describe(entries, document)
	list := &pb.SavedList{}
	for i, e := range entries {
		r := described.Results[i]
		r.Unusable = ""
		if e.HoldsCalls() {
			damage, err := calldesk.Verify(ctx, s.Warehouse, ledger, e.Location)
			if err != nil {
				return nil, fmt.Errorf("checking %s: %w", e.Port, err)
			} else if damage != nil {
				r.Unusable = pb.Clean(damage.Error() + "; those calls are dropped")
			}
			list.Results = append(list.Results, r)
			continue
		}
		fault := s.Lookup().CheckWithPacks(ctx, e.Location)
		switch {
		case errors.Is(fault, warehouse.ErrDamaged):
			// A row goes before its files do, so one that is gone by now was only evicted.
			now, err := ledger.Lookup(ctx, []string{e.Key})
			if err == nil && !slices.ContainsFunc(now, func(n catalog.Entry) bool { return n.Location == e.Location }) {
				continue
			}
			if err = cmp.Or(err, ledger.Apply(ctx, catalog.Forget(e))); err != nil {
				return nil, err
			}
			r.Unusable = pb.Clean(fault.Error() + "; it is dropped")
		case errors.Is(fault, storage.ErrNewer):
			r.Unusable = fault.Error() + "; it is left as it is"
		case fault != nil:
			return nil, fmt.Errorf("checking %s: %w", e.Port, fault)
		}
		list.Results = append(list.Results, r)
	}
	return list, s.keeper().Tidy(ctx)
}
