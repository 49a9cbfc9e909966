package controller

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/internal/suggest"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/workflow"
)

// Saved lists a workflow's saved results.
func (s *Service) Saved(ctx context.Context, document *pb.Document) (*pb.SavedList, error) {
	name, err := workflow.Name(document)
	if err != nil {
		return nil, err
	}
	entries, err := s.Catalog.Ledger(name).Entries(ctx)
	return s.describe(entries), err
}

func (s *Service) describe(entries []storage.Entry) *pb.SavedList {
	results := make([]*pb.SavedResult, len(entries))
	for i, e := range entries {
		results[i] = &pb.SavedResult{
			Port: e.Port, Key: e.Key, Rows: e.Rows, Bytes: e.Bytes, Run: e.Run, ComputeNanos: int64(e.Compute),
			WrittenUnixNanos: e.Written.UnixNano(), UsedUnixNanos: e.Used.UnixNano(),
		}
		if manifest, err := s.Warehouse.Manifest(e.Location); err == nil {
			for _, f := range manifest.Files {
				results[i].Files = append(results[i].Files, []byte(s.Warehouse.Path(e.Location, f.Name)))
			}
		}
	}
	return &pb.SavedList{Results: results}
}

// Evict removes saved results, and returns them.
func (s *Service) Evict(ctx context.Context, request *pb.EvictRequest) (*pb.SavedList, error) {
	name, err := workflow.Name(request.Document)
	if err != nil {
		return nil, err
	}
	entries, err := s.Catalog.Ledger(name).Entries(ctx)
	if err == nil && len(request.Operators) > 0 {
		entries, err = s.belonging(ctx, request, entries)
	}
	if err != nil {
		return nil, err
	}
	evicted := s.describe(entries)
	if err = s.evict(ctx, name, entries); err == nil && len(request.Operators) == 0 {
		err = s.Warehouse.RemoveComplete(storage.Home(name, ""))
	}
	return evicted, err
}

// belonging keeps the results of the request's operators: those last used under their names and, since an operator
// may have been renamed since, those that have their present keys.
func (s *Service) belonging(ctx context.Context, request *pb.EvictRequest, entries []storage.Entry) ([]storage.Entry, error) {
	operatorOf := func(e storage.Entry) string { return e.Port[:max(strings.IndexAny(e.Port, "./"), 0)] }
	known, keys := workflow.Operators(request.Document), map[string]bool{}
	for _, name := range request.Operators {
		if !slices.Contains(known, name) && !slices.ContainsFunc(entries, func(e storage.Entry) bool { return operatorOf(e) == name }) {
			return nil, pb.Invalidf("%v", suggest.Unknown("operator", name, known))
		}
	}
	until := slices.DeleteFunc(known, func(name string) bool { return !slices.Contains(request.Operators, name) })
	options := workflow.Options{Registry: s.Registry, Memory: s.Catalog, Until: until, Now: time.Now()}
	if plan, err := workflow.Compile(ctx, request.Document, options); err == nil {
		for _, step := range plan.Steps {
			for _, port := range step.Ports {
				keys[port.Key] = keys[port.Key] || slices.Contains(request.Operators, step.Operator)
			}
		}
	}
	return slices.DeleteFunc(entries, func(e storage.Entry) bool {
		return !keys[e.Key] && !slices.Contains(request.Operators, operatorOf(e))
	}), ctx.Err()
}

// evict removes results: their rows first, and then their files, with any older copies under the same keys.
func (c Config) evict(ctx context.Context, workflowName string, entries []storage.Entry) error {
	var changes []storage.Change
	for _, e := range entries {
		changes = append(changes, storage.Forget(e.Key, e.Location))
	}
	err := c.Catalog.Ledger(workflowName).Apply(ctx, changes...)
	if err != nil {
		return err
	}
	for _, e := range entries {
		// The row's own location is removed even without a manifest, but only if it is this workflow's.
		home := storage.Home(workflowName, e.Key)
		if path.Dir(e.Location) == home {
			err = errors.Join(err, c.Warehouse.Remove(e.Location))
		}
		err = errors.Join(err, c.Warehouse.RemoveComplete(home))
	}
	return err
}
