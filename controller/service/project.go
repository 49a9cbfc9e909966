package service

import (
	"context"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/controller/lookup"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/workflow"
)

// This file holds how workflows that have one name only because their files do are told apart. See catalog.Origin.

// ledgerOf returns a workflow's name, and its project's part of the catalog.
func (s *Service) ledgerOf(ctx context.Context, document *pb.Document) (string, catalog.Ledger, error) {
	name, err := workflow.Name(document)
	if err != nil {
		return "", catalog.Ledger{}, err
	}
	ledger, err := s.keeper().Ledger(ctx, name, lookup.OriginOf(document, workflow.IsNamed(document)))
	return name, ledger, err
}

// entries returns a project's saved results: those that it has written or matched, and those that it could match with
// the given parameters.
func (s *Service) entries(ctx context.Context, ledger catalog.Ledger, document *pb.Document, set map[string]string) ([]catalog.Entry, error) {
	entries, err := ledger.Entries(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := ledger.OthersKeys(ctx)
	if err != nil || keys == nil {
		return entries, err
	}
	others := map[string]bool{}
	for _, key := range keys {
		others[key] = true
	}
	options := s.Lookup().CompileOptions()
	options.Set = set
	options.Now = time.Now()
	plan, err := workflow.Compile(ctx, document, options)
	if err == nil { // a workflow that cannot be compiled could match nothing
		for _, step := range plan.Steps {
			for _, port := range step.Ports {
				for _, key := range port.Keys() {
					delete(others, key)
				}
			}
		}
	}
	return slices.DeleteFunc(entries, func(e catalog.Entry) bool { return others[e.Key] && (!e.IsVariant() || others[e.Serves()]) }), ctx.Err()
}
