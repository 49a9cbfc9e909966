package workflow

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/weburl"
)

// This file holds how a reader's http(s):// URLs become files, as its setting `refresh` and the run's options ask.

// always is the default of a reader's `refresh`.
const always = "always"

// refreshOf returns a reader's setting `refresh`, with the default filled in.
func refreshOf(d *declared) string {
	fields := fieldsOf(d.settings)
	if i := slices.IndexFunc(fields, func(f field) bool { return f.name == "refresh" }); i >= 0 {
		return cmp.Or(fields[i].value.String(), always)
	}
	return always
}

// urlKey is that of a URL in compiler.found. Readers with different settings may have files of different ages.
func urlKey(d *declared, url string) string { return refreshOf(d) + " " + url }

// fetchURLs fingerprints those among a reader's patterns that are URLs, and have not been asked for yet. Each outcome goes to found or
// to unfetched, so a run asks once for a URL however often it is bound.
func (c *compiler) fetchURLs(ctx context.Context, d *declared, patterns []string) {
	refresh, err := observe.NewRefresh(refreshOf(d), true)
	if err != nil {
		c.report(d, d.lines["refresh"], err)
	}
	var fetches []source.Fetch
	for _, url := range slices.Compact(slices.Sorted(slices.Values(patterns))) {
		if weburl.Is(url) && c.found[urlKey(d, url)] == nil && c.unfetched[urlKey(d, url)] == nil {
			holds := func(asked time.Time) bool { return refresh.Holds(asked, time.Now()) }
			fetches = append(fetches, source.Fetch{URL: url, Holds: holds, Forced: slices.Contains(c.forced, url)})
		}
	}
	if fetches == nil {
		return
	}
	memory := c.options.Memory
	if c.options.NoCache {
		memory = &source.Recent{}
	}
	for i, fetched := range source.FetchAll(ctx, memory, fetches) {
		if key := urlKey(d, fetches[i].URL); fetched.Err != nil {
			c.unfetched[key] = fetched.Err
		} else {
			c.found[key] = []source.File{fetched.File}
		}
		if fetched.Warning != "" {
			c.plan.Warnings = append(c.plan.Warnings, c.where(d)+": "+fetched.Warning)
		}
	}
}

// noteForced lists the paths that an operator reads, if --force names it or one of its CTEs.
func (c *compiler) noteForced(d *declared) {
	isNamed := func(name string) bool { return name == d.name || slices.Contains(d.cteNames(), name) }
	if slices.ContainsFunc(c.options.Force, isNamed) {
		for _, read := range d.paths() {
			c.forced = append(c.forced, read.Path)
		}
	}
}

// concealedSet returns the values that were given to parameters, without the passwords and signatures of URLs.
func (c *compiler) concealedSet(all []*declared) map[string]string {
	set := maps.Clone(c.options.Set)
	if len(set) == 0 {
		return set
	}
	var paths []string
	for _, d := range all {
		for _, read := range d.paths() {
			paths = append(paths, read.Path)
		}
	}
	for name, value := range set {
		if set[name] = weburl.Conceal(value, paths); holdsPassword(set[name], all) {
			set[name] = weburl.Hidden
		}
	}
	return set
}

// hasNoRefresh reports whether an operator is a reader with the default `refresh`. All of its other settings are in its key.
func hasNoRefresh(d *declared) bool {
	return settingsOfType[ops.Files](d) != nil && refreshOf(d) == always
}
