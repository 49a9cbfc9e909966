package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// query is the stem, such as q01, that a workflow and its SQL share in the folder tpch.
type query string

func (q query) workflow() string { return filepath.Join("tpch", string(q)+".yaml") }
func (q query) sql() string      { return filepath.Join("tpch", string(q)+".sql") }

// among returns those of some queries that -queries picks.
func (b bench) among(queries []query) []query {
	return slices.DeleteFunc(slices.Clone(queries), func(q query) bool { return !slices.Contains(b.queries, q) })
}

// findQueries lists the queries that match a glob, in name order.
func findQueries(glob string) ([]query, error) {
	pattern := query(glob).workflow()
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no workflow matches %s; the current folder must be benchmarks", pattern)
	}
	queries := make([]query, len(paths))
	for i, path := range paths {
		queries[i] = query(strings.TrimSuffix(filepath.Base(path), ".yaml"))
	}
	return queries, nil
}
