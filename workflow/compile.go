package workflow

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/loop"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/internal/weburl"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// Options are what compiling depends on besides the workflow and its files.
type Options struct {
	Registry *ops.Registry
	Memory   source.Memory
	// Stash is the ops.Binder.Stash of every operator.
	Stash *spill.Stash
	// Set replaces the defaults of parameters.
	Set map[string]string
	// Until keeps only these operators and their ancestors.
	Until []string
	// Force names the operators that ask their servers again, whatever `refresh` says. With NoCache all do, and nothing is
	// remembered of URLs.
	Force   []string
	NoCache bool
	// Now is the value of now().
	Now time.Time
	// Rewrites are applied in order. Without any, the workflow runs as it is written.
	Rewrites []plan.Rewrite
	// Node names the node that looks for the sources, if that is not the user's own process.
	Node string
	// Others are the cluster's other nodes, which share the work of hashing and surveying the sources.
	Others []errand.Node

	// remote says that another node has compiled the workflow, and this one only runs workers.
	remote bool
	// files, if it is not nil, gives each pattern's files in place of the file system.
	files map[string][]source.File
	// order, if it is not nil, takes the place of the operators' order in the file.
	order []string
	// pinned is the plan.Plan.Pinned that the plan is to have.
	pinned []string
	// unordered names the loop_starts whose later rounds have no order, so that their first has none either.
	unordered []string
	// learned holds the columns that runs have told, by operator. restriction is nil unless some are known to be missing.
	learned     map[string]vec.Schema
	restriction *restriction
	// openAll says that no reader may skip the folders that a filter rules out.
	openAll bool
	// afresh is the ops.Binder.Afresh of every operator.
	afresh bool
	// warnings are those of an earlier compilation, which found the files.
	warnings []string
}

// run returns the ops.Binder.Run. A run has one instant however often it is compiled.
func (o Options) run() string {
	if o.Now.IsZero() {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, o.Now.UnixNano())))
}

// Compile checks a workflow, fingerprints its sources, and returns its steps and keys. If only a run can tell some
// operator's columns, those are the steps of a plan.Learning.
func Compile(ctx context.Context, document *pb.Document, o Options) (*plan.Plan, error) {
	p := newParser(document)
	p.set, p.now = o.Set, o.Now
	top := p.top()
	if top == nil {
		return nil, p.problems.err()
	}
	c := &compiler{parser: p, options: o, plan: &plan.Plan{Name: p.name(top)}, last: map[*declared]int{}, nodes: map[*declared]int{}, found: map[string][]source.File{}, twins: map[string]int{}}
	c.releasedTwins = map[string]int{}
	c.unfetched = map[string]error{}
	c.listings = map[string]source.Found{}
	c.skipping = map[*declared]bool{}
	c.facts = &facts{behind: o.Memory, known: map[string][]byte{}}
	maps.Copy(c.found, o.files)
	c.attached = map[string][]byte{}
	for _, a := range document.GetAttachments() {
		c.attached[string(a.Path)] = a.Content
	}
	p.readParams(top, o.Set)
	c.constants = map[*parser]map[string]expr.Constant{}
	c.plan.Warnings = slices.Clone(o.warnings)
	written := p.operators(top, o.Registry)
	c.written = written
	taken := p.readQueries(written)
	for _, d := range written {
		c.noteForced(d)
	}
	all := c.expand(ctx, written, taken)
	if err := cmp.Or(ctx.Err(), c.changed); err != nil {
		return nil, err
	}
	inOrder(all, o.order)
	c.plan.Operators = namesOf(all)
	c.plan.Queries = queryNames(written)
	c.plan.Set = c.concealedSet(written)
	_, c.plan.Named = top.get("name")
	if o.files == nil {
		p.checkTargets(all)
	}

	ordered := p.resolve(all)
	p.findLoops(ordered)
	ordered = p.until(ordered, slices.Concat(o.Until, c.alsoKept))
	if o.restriction != nil {
		ordered = c.restrict(ordered, o.restriction)
	}
	c.numberLoops(ordered)
	c.listAhead(ctx, ordered)
	for _, d := range ordered {
		c.bind(ctx, d)
		if err := cmp.Or(ctx.Err(), c.changed); err != nil {
			return nil, err
		}
	}
	if o.files == nil {
		p.checkFolderTargets(ordered)
		c.checkTables(ordered)
	}
	if err := p.problems.err(); err != nil && len(c.skipping) > 0 {
		// The skipped files may have a column that the others lack, or skipping may have assumed too much.
		o.openAll = true
		return Compile(ctx, document, o)
	} else if err != nil && c.recalled {
		// A table may have gained the column that is missed. If not, its server may be out of reach, which is not the problem.
		o.afresh = true
		if again, failure := Compile(ctx, document, o); failure == nil {
			return again, nil
		}
		return nil, err
	} else if err != nil {
		return nil, err
	}
	if len(c.disordered) > 0 {
		o.files = c.found
		o.unordered = slices.Concat(o.unordered, c.disordered)
		return Compile(ctx, document, o)
	}
	if len(c.unlearned) > 0 && o.restriction == nil {
		o.files = c.found
		o.warnings = c.plan.Warnings
		o.restriction = c.restriction(ordered)
		return Compile(ctx, document, o)
	}
	for _, d := range all {
		if !slices.ContainsFunc(c.plan.Types, func(u plan.Use) bool { return u.Type == d.definition.Type }) {
			c.plan.Types = append(c.plan.Types, plan.Use{Definition: d.definition, Where: c.where(d)})
		}
	}
	c.plan.Found = c.found
	c.plan.Job = c.job()
	if err := c.rewrite(ordered); err != nil {
		return nil, err
	}
	addDecisions(c.plan.Job, c.plan)
	return c.plan, nil
}

type compiler struct {
	*parser
	options Options
	plan    *plan.Plan
	// constants holds the answers of constantsOf, by file.
	constants map[*parser]map[string]expr.Constant
	// last gives the last step of each operator whose schema is known, and nodes its place in the logical plan.
	last, nodes map[*declared]int
	// written has the operators before any query is taken apart.
	written []*declared
	// listings has what this compilation saw of each pattern, and skipping marks the readers that leave files out.
	listings map[string]source.Found
	skipping map[*declared]bool
	// listedAhead has what listAhead found, by the same keys.
	listedAhead map[string]*listed
	// found holds the files of each pattern, and facts what readers know of them.
	found    map[string][]source.File
	facts    *facts
	attached map[string][]byte
	// unfetched has the failures of URLs, by their keys in found. forced lists the paths that --force applies to.
	unfetched map[string]error
	forced    []string
	// samples has, for each step, the ops.Binder.Draws that it passes down.
	samples []int
	// twins counts the observed steps that have each recipe, and releasedTwins each released one.
	twins, releasedTwins map[string]int
	// disordered names the loop_starts that were bound with an order that their loops lose.
	disordered []string
	// unlearned names the operators whose columns only a run can tell, and has not.
	unlearned []string
	// alsoKept names operators that --until must not leave out, since a query has stopped at their problems.
	alsoKept []string
	// recalled says that some operator has gone by what a server answered in an earlier run.
	recalled bool
	// changed is set when a source changes while it is looked at, which is no fault of the workflow.
	changed error
}

func (c *compiler) report(d *declared, at ops.Line, problem error) {
	if errors.Is(problem, source.ErrChanged) {
		c.changed = fmt.Errorf("%s: %w", c.where(d), problem)
	}
	c.problems.add(cmp.Or(int(at), d.line), d.name, problem)
}

func (c *compiler) where(d *declared) string {
	file, line := c.problems.locate(d.line)
	if file == "" {
		return "operator " + d.name
	}
	return fmt.Sprintf("%s:%d: operator %s", file, line, d.name)
}

// constantsOf returns the parameters that an operator's expressions can use: those of its file.
func (c *compiler) constantsOf(d *declared) map[string]expr.Constant {
	if c.constants[d.in] == nil {
		c.constants[d.in] = d.in.constants()
	}
	return c.constants[d.in]
}

// bind adds an operator's steps to the plan. After a problem above it, an operator is passed over in silence.
func (c *compiler) bind(ctx context.Context, d *declared) {
	if d.broken {
		return
	}
	// Code is in forms without its comments and layout, and in texts with them.
	var depended, forms, texts plan.Recipe
	binder := c.newBinder(ctx, d)
	binder.Depend = func(name string, content []byte) {
		depended = append(depended, fileIngredient(name, content))
	}
	binder.DependOnForm = func(f ops.Form) {
		if f.Setting != "" {
			forms = append(forms, plan.Ingredient{Kind: plan.KindSetting, Name: f.Setting, Value: quoteOdd(f.Text)})
			return
		}
		forms = append(forms, fileIngredient(f.File, []byte(f.Text)))
		texts = append(texts, fileIngredient(f.File, f.Content))
	}
	binder.DependOnFolders = func(column string, values []byte) {
		depended = append(depended, plan.Ingredient{Kind: plan.KindFolders, Name: column, Value: fmt.Sprintf("%x", sha256.Sum256(values))})
	}
	binder.Revise = func(revision string) {
		if revised := (plan.Ingredient{Kind: plan.KindRevision, Value: revision}); !slices.Contains(depended, revised) {
			depended = append(depended, revised)
		}
	}
	for _, ref := range d.inputs {
		last, known := c.last[ref.from]
		if !known {
			return
		}
		if ref.output >= len(c.plan.Steps[last].Outputs) {
			binder.Errorf(ops.Line(ref.line), "input %s: %s has that port only with `on_error: set_aside`", ref.text, ref.from.name)
			return
		}
		binder.Inputs = append(binder.Inputs, c.plan.Steps[last].Outputs[ref.output].Table)
		binder.Draws = max(binder.Draws, c.samples[last])
	}
	params := c.constantsOf(d)
	if d.loop != nil {
		params = withIteration(params, 1)
	}
	binder.SetScope(params, c.options.Now)
	if slices.Contains(c.options.unordered, d.name) {
		binder.Inputs[0].Ordered = false
	}
	sources, ok := c.fingerprint(ctx, d)
	if !ok {
		return
	}
	unbound, steps := *binder, c.boundSteps(d, binder)
	identity, err := d.definition.Identity()
	binder.Check(0, err)
	settings := describeSettings(d, identity, params)
	if d.iterates {
		c.markIterating(d, identity, settings)
	}
	settings.recipe = slices.Concat(settings.recipe, forms, depended)
	stated, released := describeUnkeyed(d, identity, params, append(texts, depended...))
	for i, bound := range steps {
		step := c.newStep(d, bound, settings.volatile)
		binder.Draws += vec.Bit(bound.Draws)
		step.Sources = sources
		step.Patterns = c.patterns(d)
		c.samples = append(c.samples, binder.Draws)
		if d.loop != nil && (d.iterates || slices.Contains(settings.used, iterationName)) {
			// Another round may read other columns and rows than the first.
			if step.Needs == nil {
				step.Needs = step.Uses
			}
			step.Rebind = c.rebinder(d, unbound)
			step.Uses = nil
			step.PushPredicate = nil
		}
		step.Settings, step.Stated, step.Released = settings.recipe, stated, released
		if slices.ContainsFunc(steps[:i], learns) {
			step.Settings = append(slices.Clip(step.Settings), learnedIngredient(binder.Learned))
		}
		c.last[d] = len(c.plan.Steps)
		c.connect(d, step, i < len(steps)-1)
		step.Loop = c.loopOf(d, step, i == len(steps)-1)
	}
	if len(steps) > 0 {
		c.addNode(d, unbound, binder.Properties, len(steps))
	}
	if len(steps) > 0 && learns(steps[len(steps)-1]) {
		c.checkLearnable(d)
		c.unlearned = append(c.unlearned, d.name)
		delete(c.last, d)
	}
	if end, ok := d.settings.(*loop.EndSettings); ok && len(steps) > 0 {
		c.closeLoop(d, end, binder.Inputs[0])
	}
}

// newBinder returns an operator's binder, without its inputs and what adds to its key.
func (c *compiler) newBinder(ctx context.Context, d *declared) *ops.Binder {
	return &ops.Binder{
		Dir: d.in.dir(), Attached: c.attached, Learned: c.options.learned[d.name],
		Name: d.name, Run: c.options.run(), Recalled: func() { c.recalled = true },
		Afresh:  c.options.afresh || c.options.NoCache || slices.Contains(c.options.Force, d.name),
		Context: ctx, Remote: c.options.remote, Memory: c.facts, Others: c.options.Others, Stash: c.options.Stash, Lines: d.lines,
		Warn:   func(message string) { c.plan.Warnings = append(c.plan.Warnings, c.where(d)+": "+message) },
		Report: func(at ops.Line, problem error) { c.report(d, at, problem) },
	}
}

// boundSteps returns no step after a problem that the operators below could not be checked with.
func (c *compiler) boundSteps(d *declared, binder *ops.Binder) (steps []ops.Step) {
	binder.Check(0, ops.Guard(func() error {
		steps = d.settings.Bind(binder)
		return nil
	}))
	if len(steps) == 0 {
		if c.problems.count == 0 {
			binder.Errorf(0, "its type gave no step to run")
		}
		return nil
	}
	for _, out := range steps[len(steps)-1].Outputs {
		if err := out.Schema.CheckLimits(); err != nil {
			binder.Report(0, err)
			return nil
		}
	}
	return steps
}

// fingerprint fills in the operator's Files settings, and returns all files that it reads.
func (c *compiler) fingerprint(ctx context.Context, d *declared) (all []source.File, ok bool) {
	before := c.problems.count
	for _, files := range settingsOfType[ops.Files](d) {
		files.List = nil
		c.fetchURLs(ctx, d, files.Patterns)
		var needed []bool
		files.Skipped = nil
		if needed, files.SkippedBy = c.choose(ctx, d); needed != nil {
			c.skipping[d] = true
		}
		for _, pattern := range files.Patterns {
			found, err := c.find(ctx, d, pattern)
			if err == nil {
				err = c.take(ctx, d, files, pattern, found, needed)
			}
			if err != nil && c.options.Node != "" {
				err = fmt.Errorf("on node %s: %w", c.options.Node, err)
			}
			if err != nil {
				c.report(d, files.Line, err)
			}
		}
		all = append(all, files.List...)
	}
	return all, c.problems.count == before
}

// patterns returns an operator's plan.Step.Patterns.
func (c *compiler) patterns(d *declared) (all []string) {
	for _, files := range settingsOfType[ops.Files](d) {
		for _, pattern := range files.Patterns {
			all = append(all, fmt.Sprintf("%q in %q", pattern, d.in.dir()))
		}
	}
	return all
}

// patternKey is that of an operator's pattern in found and listings. In an included file's folder it means other files.
func (c *compiler) patternKey(d *declared, pattern string) string {
	if d.in.dir() == c.dir() {
		return pattern
	}
	return d.in.dir() + "\x00" + pattern
}

func (c *compiler) find(ctx context.Context, d *declared, pattern string) ([]source.File, error) {
	if weburl.Is(pattern) {
		return c.found[urlKey(d, pattern)], c.unfetched[urlKey(d, pattern)]
	}
	key, dir := c.patternKey(d, pattern), d.in.dir()
	if found, known := c.found[key]; known {
		return found, nil
	}
	table, err := c.list(ctx, d, pattern)
	if table.Warning != "" {
		c.plan.Warnings = append(c.plan.Warnings, c.where(d)+": "+table.Warning)
	}
	if err != nil {
		return nil, err
	}
	// No file is opened yet, since a filter may rule it out.
	found := make([]source.File, len(table.Names))
	for i, name := range table.Names {
		found[i] = source.File{Path: source.Absolute(dir, name), Name: name}
	}
	c.listings[key] = table
	c.found[key] = found
	return found, nil
}

func (c *compiler) newStep(d *declared, bound ops.Step, volatileCall string) *plan.Step {
	step := &plan.Step{Step: bound, ID: plan.StepID(d.name, bound.Phase), Operator: d.name, Where: c.where(d), View: d.common.View, Save: d.common.Save}
	step.Type = d.definition.Type
	step.Dir = d.in.dir()
	step.Owner = cmp.Or(d.owner, d.name)
	step.Node = len(c.plan.Logical.Nodes)
	step.MarkedVolatile = d.common.Volatile
	if d.common.Workers != nil {
		step.Workers = int(*d.common.Workers)
	}
	if d.common.Volatile {
		step.Volatile, step.Because = d.name, "is marked volatile"
	} else if d.definition.Type == loop.Start.Type {
		step.Volatile, step.Because = d.name, "begins a loop"
	} else if volatileCall != "" {
		step.Volatile, step.Because = d.name, "uses "+volatileCall
	}
	for _, target := range settingsOfType[ops.Target](d) {
		step.Targets = append(step.Targets, *target)
	}
	return step
}

// connect appends a step of an operator to the plan, and gives its ports their keys.
func (c *compiler) connect(d *declared, step *plan.Step, inner bool) {
	var inputs []plan.Output
	for _, ref := range d.inputs {
		inputs = append(inputs, plan.Output{Step: c.last[ref.from], Port: ref.output})
	}
	c.plan.Append(step, inputs)
	recipe := c.plan.RecipeOf(step)
	if step.Observed && len(step.Outputs) > 0 {
		recipe = recipe.ApartFromTwins(c.twins)
	}
	if c.skipping[d] {
		step.SetPorts(append(recipe, plan.Ingredient{Kind: plan.KindRewrite, Value: chosenFolders}), inner)
		step.Ports[0].Part = chosenFolders
		return
	}
	step.SetPorts(recipe, inner)
	c.plan.NoteReleased(step, c.releasedTwins)
}
