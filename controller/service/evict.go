package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/workflow"
)

// Evict drops saved results, and returns them. The files of one that a live run has pinned go when that ends.
func (s *Service) Evict(ctx context.Context, request *pb.EvictRequest) (*pb.SavedList, error) {
	if request.Upstream && len(request.Operators) == 0 {
		return nil, pb.Invalidf("--upstream needs the name of an operator")
	}
	name, ledger, err := s.ledgerOf(ctx, request.Document)
	if err != nil {
		return nil, err
	}
	entries, err := s.entries(ctx, ledger, request.Document, nil)
	if err == nil && len(request.Operators) > 0 {
		entries, err = s.belonging(ctx, ledger, request, entries)
	}
	if err != nil {
		return nil, err
	}
	evicted := s.describe(entries, request.Document)
	changes := []catalog.Change{catalog.Evict(entries...)}
	if len(request.Operators) == 0 {
		changes = append(changes, catalog.ForgetOutputs())
	}
	if err := s.keeper().Free(ctx, ledger, changes...); err != nil {
		return nil, err
	}
	_, err = s.endLingering(ctx, func(l *lingering) bool { return l.workflow == name })
	return evicted, errors.Join(err, s.keeper().Tidy(ctx))
}

// operatorOf returns the operator under whose name a result was last used.
func operatorOf(e catalog.Entry) string { return e.Port[:max(strings.IndexAny(e.Port, "./"), 0)] }

// ownerOf is operatorOf, but gives the query or CTE in place of a part of one. known is from workflow.Operators.
func ownerOf(e catalog.Entry, known []string) string { return blueprint.OwnerOf(operatorOf(e), known) }

// belonging keeps the results of the request's operators: those last used under their names and, since an operator
// may have been renamed since, those that have or serve their present keys.
func (s *Service) belonging(ctx context.Context, ledger catalog.Ledger, request *pb.EvictRequest, entries []catalog.Entry) ([]catalog.Entry, error) {
	known := workflow.Operators(request.Document)
	var keys []string
	names := map[string]bool{}
	for _, name := range request.Operators {
		past := !request.Upstream && slices.ContainsFunc(entries, func(e catalog.Entry) bool { return operatorOf(e) == name || ownerOf(e, known) == name })
		names[name] = true
		if !past && !slices.Contains(known, name) {
			return nil, pb.Invalidf("%v", suggest.Unknown("operator", name, known))
		}
	}
	until := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !names[name] })
	options := s.Lookup().CompileOptions()
	options.Until = until
	options.Now = time.Now()
	compiled, err := workflow.Compile(ctx, request.Document, options)
	if err != nil && request.Upstream {
		return nil, err
	}
	for _, step := range cmp.Or(compiled, &plan.Plan{}).Steps {
		names[step.Owner] = names[step.Owner] || request.Upstream
		names[step.Operator] = names[step.Operator] || names[step.Owner]
		if step.Remembers() && names[step.Operator] {
			keys = append(keys, compiled.CallsKey(step))
		}
		for _, port := range step.Ports {
			if names[step.Operator] {
				keys = append(keys, port.Keys()...)
			}
		}
	}
	if request.Upstream && compiled.Learning != nil {
		for _, later := range compiled.Learning.Later {
			names[later.Name] = true
		}
	}
	serving, err := ledger.Lookup(ctx, keys)
	matching := map[string]bool{}
	for _, e := range serving {
		matching[e.Key] = true
	}
	isOthers := func(e catalog.Entry) bool {
		return !matching[e.Key] && !slices.Contains(keys, e.Serves()) && !names[operatorOf(e)] && !names[ownerOf(e, known)]
	}
	return slices.DeleteFunc(entries, isOthers), cmp.Or(err, ctx.Err())
}

// Trim applies the warehouse's size limit, and removes leftovers.
func (s *Service) Trim(ctx context.Context, request *pb.TrimRequest) (*pb.Trimmed, error) {
	if request.GetMaxBytes() < 0 {
		return nil, pb.Invalidf("--max-size must not be negative")
	}
	t, err := s.keeper().Trim(ctx, catalog.TrimOptions{Limit: request.MaxBytes, DryRun: request.DryRun})
	trimmed := &pb.Trimmed{MaxBytes: t.Limit, Bytes: t.Total, SparedBytes: t.Spared, PinnedBytes: t.Pinned}
	for _, h := range t.Evicted {
		trimmed.Evicted = append(trimmed.Evicted, &pb.Evicted{Workflow: h.Workflow, Port: h.Port, Key: h.Key, Bytes: h.Space, UsersCode: h.UsersCode})
	}
	for _, path := range t.Swept {
		trimmed.Swept = append(trimmed.Swept, []byte(path))
	}
	return trimmed, err
}
