package workflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
)

// written is a file that an operator writes.
type written struct {
	*ops.Target
	operator string
	place    source.Place
}

// checkTargets refuses to write over a file that the workflow reads or writes elsewhere, or over the workflow itself. It asks
// the system about each path once.
func (p *parser) checkTargets(all []*declared) {
	targets := targetsOf(all)
	if targets == nil {
		return
	}
	inputs := inputsOf(all)
	itself := source.Locate(p.file)
	included := includedPlaces(all)
	for i, target := range targets {
		p.operator = target.operator
		for _, other := range targets[:i] {
			if other.place.Is(target.place) {
				p.errorf(int(target.Line), "%s is also written by %s", target.Name, other.operator)
			}
		}
		if p.file != "" && itself.Is(target.place) {
			p.errorf(int(target.Line), "%s is the workflow file itself", target.Name)
		}
		if slices.ContainsFunc(included, target.place.Is) {
			p.errorf(int(target.Line), "%s is a file that the workflow includes", target.Name)
		}
		for _, in := range inputs {
			if slices.ContainsFunc(in.patterns, func(covers func(source.Place) bool) bool { return covers(target.place) }) {
				p.errorf(int(target.Line), "%s is an input of %s, so writing it would change the workflow's own source", target.Name, in.operator)
			}
		}
	}
	p.operator = ""
}

// checkFolderTargets refuses to write partitions into a folder whose partitions the workflow reads. Their names depend on the
// rows, so it goes by the files that binding has found, and not by patterns.
func (p *parser) checkFolderTargets(all []*declared) {
	for _, target := range targetsOf(all) {
		p.operator = target.operator
		inPartition := func(file source.File) bool { return strings.Contains(target.place.FolderToward(file.Path), "=") }
		for _, d := range all {
			for _, files := range settingsOfType[ops.Files](d) {
				listed := slices.Concat(files.List, files.Skipped)
				if i := slices.IndexFunc(listed, inPartition); i >= 0 {
					p.errorf(int(target.Line), "%s holds %s, an input of %s, so writing it would change the workflow's own source", target.Name, listed[i].Name, d.name)
				}
			}
		}
	}
	p.operator = ""
}

// checkTables refuses to replace a database's table that the workflow also writes elsewhere.
func (c *compiler) checkTables(all []*declared) {
	var earlier []*plan.Step
	for _, d := range all {
		last, bound := c.last[d]
		if !bound || c.plan.Steps[last].Table == nil {
			continue
		}
		table := c.plan.Steps[last].Table
		for _, other := range earlier {
			if other.Table.Database == table.Database && other.Table.Name == table.Name && (other.Table.Replaced || table.Replaced) {
				c.report(d, d.lines["table"], fmt.Errorf("table %s is also written by %s", table.Name, other.Operator))
			}
		}
		earlier = append(earlier, c.plan.Steps[last])
	}
}

// includedPlaces returns those of the included files that state some operators.
func includedPlaces(all []*declared) (places []source.Place) {
	seen := map[string]bool{}
	for _, d := range all {
		if d.in.includer != nil && !seen[d.in.file] {
			seen[d.in.file] = true
			places = append(places, source.Locate(d.in.file))
		}
	}
	return places
}

func targetsOf(all []*declared) (targets []written) {
	for _, d := range all {
		for _, target := range settingsOfType[ops.Target](d) {
			if target.Name != "" {
				targets = append(targets, written{target, d.name, source.Locate(target.Path)})
			}
		}
	}
	return targets
}

// readFiles is a setting that names files to read, with a test for each of its patterns.
type readFiles struct {
	operator string
	patterns []func(source.Place) bool
}

func inputsOf(all []*declared) (inputs []readFiles) {
	for _, d := range all {
		for _, files := range settingsOfType[ops.Files](d) {
			in := readFiles{operator: d.name}
			for _, pattern := range files.Patterns {
				in.patterns = append(in.patterns, source.Covering(d.in.dir(), pattern))
			}
			inputs = append(inputs, in)
		}
	}
	return inputs
}
