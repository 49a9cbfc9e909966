package workflow

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
	"github.com/reprise-flow/reprise/internal/ops/rowwise"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/internal/weburl"
)

// This file decides which of a reader's files are read. One in a key=value folder that all filters on the reader rule out is
// only listed: it is never opened, and has no hash.

// chosenFolders is the plan.Port.Part of a reader that skips files.
const chosenFolders = "the folders that its filters can use"

// take adds a pattern's files to a setting, and fingerprints those that are to be read. Unless needed is nil, it has a mark
// for each file of the setting.
func (c *compiler) take(ctx context.Context, d *declared, into *ops.Files, pattern string, found []source.File, needed []bool) (err error) {
	first := len(into.List) + len(into.Skipped)
	var lacking []int
	for i, f := range found {
		if f.Hash == "" && (needed == nil || needed[first+i]) {
			lacking = append(lacking, i)
		}
	}
	if lacking != nil {
		if found, err = c.hash(ctx, d, pattern, lacking); err != nil {
			return err
		}
	}
	for i, f := range found {
		if needed == nil || needed[first+i] {
			into.List = append(into.List, f)
		} else {
			into.Skipped = append(into.Skipped, f)
		}
	}
	return nil
}

// hash fingerprints some of a pattern's files, by their places in its list, and returns the new list.
func (c *compiler) hash(ctx context.Context, d *declared, pattern string, places []int) (_ []source.File, err error) {
	key := c.patternKey(d, pattern)
	table, listed := c.listings[key]
	if !listed { // an earlier compilation found the files
		if table, err = source.Find(ctx, d.in.dir(), pattern); err != nil {
			return nil, err
		}
	}
	found := slices.Clone(c.found[key])
	table.Names = make([]string, len(places))
	for n, i := range places {
		table.Names[n] = found[i].Name
	}
	table.Others = c.options.Others
	hashed, err := table.Fingerprint(ctx, c.options.Memory)
	if err != nil {
		return nil, err
	}
	for n, i := range places {
		found[i] = hashed[n]
	}
	c.found[key] = found
	return found, nil
}

// choose is partition.Choose for the files of a reader that has the setting `partitions`.
func (c *compiler) choose(ctx context.Context, d *declared) (needed []bool, by vec.Schema) {
	q := partition.Question{Dir: d.in.dir()}
	var path ops.Files
	partitioned := false
	for _, f := range fieldsOf(d.settings) {
		switch value := f.value.Interface().(type) {
		case ops.Files:
			path = value
		case []ops.Entry[vec.Type]:
			q.Types = value
		case *bool:
			partitioned = partitioned || f.name == "partitions" && (value == nil || *value)
		}
	}
	if !partitioned || c.options.openAll || slices.ContainsFunc(path.Patterns, weburl.Is) {
		return nil, nil
	}
	for _, pattern := range path.Patterns {
		found, err := c.find(ctx, d, pattern)
		if err != nil {
			return nil, nil // fingerprint reports it
		}
		q.Files = append(q.Files, found...)
	}
	if !slices.ContainsFunc(q.Files, func(f source.File) bool { return strings.Contains(f.Name, "=") }) {
		return nil, nil // which spares most readers the search through all operators
	}
	if q.Filters = c.filtersOn(d); q.Filters == nil {
		return nil, nil
	}
	return partition.Choose(q)
}

// filtersOn returns the conditions of the filters that read an operator, or nil if its rows go anywhere else too.
func (c *compiler) filtersOn(d *declared) (conditions []partition.Filter) {
	filterOf := func(owner *declared, where *expr.Node) partition.Filter {
		return partition.Filter{Where: where, Scope: expr.Scope{Params: c.constantsOf(owner), Now: c.options.Now}}
	}
	if d.where != nil {
		return []partition.Filter{filterOf(d, d.where)}
	}
	if d.common.visible() || slices.Contains(c.options.Until, d.name) {
		return nil
	}
	for _, other := range c.written {
		if other.query != nil && other.query.mayRead(d.name) {
			return nil
		}
		if !slices.ContainsFunc(other.inputs, func(in reference) bool { return in.operator() == d.name }) {
			continue
		}
		if other.broken || other.definition.Type != rowwise.Filter.Type {
			return nil
		}
		conditions = append(conditions, filterOf(other, settingsOfType[ops.Expr](other)[0].Tree))
	}
	return conditions
}
