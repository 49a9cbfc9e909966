package plan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

// Plan is a compiled workflow. It is immutable.
type Plan struct {
	Name string
	// Named says that the workflow states its name, in place of leaving that to its file.
	Named bool
	// Steps come after the steps that they read.
	Steps []*Step
	Links []Link
	// Logical is what the steps were lowered from.
	Logical Logical
	// Written is the plan before any rewrite. It is nil in that plan itself.
	Written *Plan
	// Pinned names the operators whose ports rewrites were told to leave as they are, because those are saved.
	Pinned []string
	// Learning is nil unless the plan has only the first part of its workflow.
	Learning *Learning
	// Loops are numbered from 1.
	Loops []*Loop
	// Operators names all of the workflow's operators, also those that --until left out.
	Operators []string
	// Queries names its sql operators and their CTEs. Each is the Owner of the steps that do its work.
	Queries []string
	// Set holds the values that were given to parameters, as a report may keep them: without the secrets of URLs.
	Set map[string]string
	// Types lists the types of its operators, each once.
	Types []Use
	// Warnings holds what operators said while they were bound, each after its operator's place.
	Warnings []string
	// Found holds the files of each of the workflow's patterns.
	Found map[string][]source.File
	// Job is what another node needs to compile the same plan.
	Job *pb.Job
}

// Use is an operator type, and where the workflow first has it.
type Use struct {
	ops.Definition
	Where string
}

// Step is a physical operator with its place in the plan.
type Step struct {
	ops.Step
	// ID is the operator's name, or NAME/PHASE.
	ID, Operator string
	// Owner is the query or CTE that the operator is a part of, or else the operator.
	Owner string
	// Where names the operator's file and line, for errors.
	Where string
	// Dir is the folder of that file, from which the paths of its code start. It is the workflow's, unless the file is included.
	Dir string
	// Links holds the link of each of Inputs, and Ports the key of each of Outputs.
	Links []int
	Ports []Port
	// Workers is the operator's `workers`, or 0.
	Workers int
	View    bool
	// Save is the operator's `save`, or nil.
	Save *bool
	// Volatile names the volatile operator that the step is at or below, and Because says what makes it so.
	Volatile, Because string
	// Sources are the files that the step reads, and Targets those that it writes.
	Sources []source.File
	Targets []ops.Target
	// Patterns are the paths and globs by which Sources were found, each with the folder that it starts from.
	Patterns []string
	// ObservedSteps lists the Observed steps at and above this one, in ascending order.
	ObservedSteps []int
	// Loop is the number of the innermost loop that the step is in, or 0.
	Loop int
	// Rebind is set if its operator uses $iteration. It returns that operator's steps for a round of its loop.
	Rebind func(round int64) ([]ops.Step, error)
	// Type is its operator's type, and Settings what that operator's own settings add to a recipe.
	Type     string
	Settings Recipe
	// Stated is Settings with all that the key leaves out, and Released is Settings as the first release had them. Both are
	// nil if the key leaves nothing out.
	Stated, Released Recipe
	// Node is the place of its node in the logical plan, whose Hints and Projected it has.
	Node      int
	Hints     ops.Hints
	Projected bool
	// MarkedVolatile is the operator's `volatile`.
	MarkedVolatile bool
	// Sliced is nil unless the step's rows can be made a slice at a time.
	Sliced *Slices
}

// Port is an output port.
type Port struct {
	// Name is ID.PORT. Alias is NAME.PORT, or "" between an operator's own steps.
	Name, Alias string
	Recipe      Recipe
	// Key is "" at or below a volatile operator.
	Key string
	// slot is what its results are saved under there. See SavedKey.
	slot string
	// Part is "" if the port gives the rows that the workflow states. Otherwise a rewrite has left out what nothing below
	// can see, and this says what is left, as in "its first 1,000 rows".
	Part string
	// Whole, unless it is nil, is the port as the workflow states it, whose saved result serves this one too.
	Whole *Port
	// Released, unless it is nil, is the port as the first release keyed it, whose saved result serves this one too.
	Released *Port
	// columns is nil if the port needs all of its columns. See Step.Columns.
	columns vec.Columns
	// needed is columns without those that the port has only because they come free.
	needed vec.Columns
	// readWhole marks the columns of which something below is certain to read every row. limited says that only limits
	// read the port, so that not even its rows are. See Step.Defers.
	readWhole vec.Columns
	limited   bool
}

// Keys returns the keys under which a result that serves the port may be saved, its own first.
func (p Port) Keys() []string {
	if p.Key == "" {
		return nil
	}
	keys := []string{p.Key}
	for _, other := range [...]*Port{p.Whole, p.Released} {
		if other != nil {
			keys = append(keys, other.Keys()...)
		}
	}
	return keys
}

// Writes reports whether the step writes a file or a database's table.
func (s *Step) Writes() bool { return len(s.Targets) > 0 || s.Table != nil }

// stated returns all that the step's settings say, whether it is in the key or not.
func (s *Step) stated() Recipe {
	if s.Stated != nil {
		return s.Stated
	}
	return s.Settings
}

// SavedKey returns the key that the port's result is saved under, or "". At or below a volatile operator it is one that no run
// looks up. Each result there replaces the last, and only early cut-off can find it.
func (p Port) SavedKey() string { return cmp.Or(p.Key, p.slot) }

// RecipeLink returns the link that stands for an input in the recipes of the step's ports. Those are as the workflow
// states them, so a mirrored join has the two the other way round, and a step whose work has moved may have fewer.
func (s *Step) RecipeLink(input int) int {
	if s.Hints.Mirror && len(s.Links) == 2 {
		input = 1 - input
	}
	return s.Links[min(input, len(s.Links)-1)]
}

// Link joins output port Output of step From to input Input of step To.
type Link struct{ From, Output, To, Input int }

// Origin returns the port that a link comes from.
func (p *Plan) Origin(link int) Port {
	l := p.Links[link]
	return p.Steps[l.From].Ports[l.Output]
}

// Table returns what crosses a link.
func (p *Plan) Table(link int) ops.Table {
	l := p.Links[link]
	return p.Steps[l.From].Outputs[l.Output].Table
}

// CodeFolders returns the Dir of each Observed step, each once.
func (p *Plan) CodeFolders() (dirs []string) {
	for _, s := range p.Steps {
		if s.Observed && !slices.Contains(dirs, s.Dir) {
			dirs = append(dirs, s.Dir)
		}
	}
	return dirs
}

// Digest stands for all that the plan does, and so not for comments, descriptions or spacing.
func (p *Plan) Digest() []byte {
	if p.Written != nil {
		return p.Written.Digest()
	}
	sum := sha256.New()
	fmt.Fprintln(sum, p.Name, p.Links)
	for _, s := range p.Steps {
		fmt.Fprintln(sum, s.ID, s.View, s.Save != nil, s.Save != nil && *s.Save, s.Workers, s.Volatile, s.Settings.Canonical(), s.Stated.Canonical())
	}
	if p.Learning != nil { // nothing but the text stands for the rest
		fmt.Fprintf(sum, "%q", p.Job.Document.Text)
		for _, a := range p.Job.Document.Attachments {
			fmt.Fprintf(sum, "%q", a.Content)
		}
	}
	return sum.Sum(nil)
}
