package lookup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
	"github.com/reprise-flow/reprise/workflow"
)

// Request is what is to be planned.
type Request struct {
	*pb.RunRequest
	// Run is the run's id, or "" for a plan alone.
	Run     string
	Started time.Time
	// Term is above 0 if the run has had other controllers, and differs from theirs.
	Term int64
	// DefaultWorkers is the count for steps that ask for none.
	DefaultWorkers int
	// Stash is the run's, and nil for a plan alone.
	Stash *spill.Stash
}

// folder returns what the names of the run's locations begin with. Each controller has its own, since the workers of an earlier
// one may still be writing.
func (r Request) folder() string {
	if r.Term == 0 {
		return r.Run
	}
	return fmt.Sprintf("%s.t%d", r.Run, r.Term)
}

// Planner plans one run, once or several times. While Plan or Revise works, no other method may be called.
type Planner struct {
	Config
	request Request

	// The rest is set by the first call of Plan.
	plan   *plan.Plan
	ledger catalog.Ledger
	turn   time.Time
	lease  *catalog.Lease
	locate func(key string) string
	// onlyForReuse is the Blueprint's.
	onlyForReuse map[int]bool
	// evidence collects what explains why steps run.
	evidence evidence
	// recalled marks the ports whose last recipes have been read. Once the run has noted its own, those would hide what has changed.
	recalled map[string]bool
	// sizes holds the bytes of ports in earlier runs, by name.
	sizes map[string]int64
	// unreadable marks the locations of the results that were found damaged. A plan alone leaves those in the catalog.
	unreadable map[string]bool
	// small returns smallSteps, which it works out once.
	small func() []bool
	// outdated holds the keys under which --force replaces what other runs have saved.
	outdated map[string]bool
	// matchedKeys holds the key of each result that the latest planning matched. It is one of its port's Keys, or one that
	// has such an alias.
	matchedKeys map[region.Port]string
	// releasedAliases has the results of the first release serve their ports' present keys.
	releasedAliases []catalog.Change
	// carried holds the executions that each of those results comes from.
	carried map[region.Port]blueprint.Executions
	// locations holds those that it has given to ports.
	locations map[region.Port]string
	cutOff    cutOff
	// continuesNone says that the run has failed to continue an execution.
	continuesNone bool
	learning      learning
}

// NewPlanner returns a planner that has done nothing yet.
func NewPlanner(config Config, request Request) *Planner {
	return &Planner{Config: config, request: request}
}

// Request returns what the planner was made for.
func (p *Planner) Request() Request { return p.request }

// Compiled returns the run's newest compiled plan.
func (p *Planner) Compiled() *plan.Plan { return p.plan }

// Ledger returns the workflow's part of the catalog.
func (p *Planner) Ledger() catalog.Ledger { return p.ledger }

// Turn returns the run's place in the workflow's history.
func (p *Planner) Turn() time.Time { return p.turn }

// Lease returns the run's lease, which the caller must release even if planning failed. It is nil for a plan alone, and if
// planning failed before it was taken.
func (p *Planner) Lease() *catalog.Lease { return p.lease }

// Unmatched says why the saved result with a key was left out, or returns "".
func (p *Planner) Unmatched(key string) string { return p.evidence.unmatched[key] }

// Plan returns a blueprint: the first or, after damage, another one. For a run, it also claims the blueprint's locations.
func (p *Planner) Plan(ctx context.Context, damaged *blueprint.Damage) (_ *blueprint.Blueprint, err error) {
	if p.plan == nil {
		if err := p.prepare(ctx); err != nil {
			return nil, err
		}
	}
	if damaged != nil && damaged.Uncontinued {
		p.continuesNone = true
		damaged = nil
	}
	defer func(before *plan.Plan, found evidence, keys map[region.Port]string) {
		if err != nil { // the end of the run is recorded with its last blueprint
			p.plan, p.evidence, p.matchedKeys = before, found, keys
		}
	}(p.plan, p.evidence, p.matchedKeys)
	b, skeleton, err := p.outline(ctx, damaged)
	if err != nil {
		return nil, err
	}
	b.Plan = p.plan // which may have gained columns
	var before []time.Duration
	if b.Timings, before, err = p.timings(ctx); err != nil {
		return nil, err
	}
	p.locations = map[region.Port]string{}
	if err := p.schedule(ctx, b, skeleton, before, damaged); err != nil {
		return nil, err
	}
	if err := p.findProspects(ctx, b, damaged); err != nil {
		return nil, err
	}
	if blockAwaited(b) {
		if err := p.schedule(ctx, b, skeleton, before, damaged); err != nil {
			return nil, err
		}
		above := portsAboveSlices(b) // a port that must now be whole may have found slices to replay
		maps.DeleteFunc(p.cutOff.prospects, func(port region.Port, _ []*prospect) bool { return above[port] })
	}
	b.CutOff.Sparable = p.cutOff.prospects.sparable(b)
	if p.request.Run == "" {
		return b, nil
	}
	return b, p.ledger.Apply(ctx, p.beginning(b)...)
}

// outline settles the plan, and returns the beginning of its blueprint with its skeleton.
func (p *Planner) outline(ctx context.Context, damaged *blueprint.Damage) (*blueprint.Blueprint, *region.Skeleton, error) {
	for b := (&blueprint.Blueprint{Locate: p.locate}); ; {
		if err := p.learn(ctx); err != nil {
			return nil, nil, err
		}
		b.Plan = p.plan
		b.OnlyForReuse = p.onlyForReuse
		for _, warning := range p.plan.Warnings {
			b.Warnf("%s", warning)
		}
		skeleton, err := p.lookUp(ctx, b, damaged)
		if err != nil {
			return nil, nil, err
		}
		if again, err := p.unlearn(ctx, skeleton); !again {
			return b, skeleton, nil
		} else if err != nil {
			return nil, nil, err
		}
	}
}

// schedule gives a blueprint its regions, reasons, copies and slices. before has each step's time when it last ran.
func (p *Planner) schedule(ctx context.Context, b *blueprint.Blueprint, skeleton *region.Skeleton, before []time.Duration, damaged *blueprint.Damage) error {
	b.Schedule = region.NewSchedule(skeleton, region.Options{Workers: p.request.DefaultWorkers, Locate: p.locationOf})
	b.Reasons = p.evidence.explain(p.plan, skeleton)
	p.addAges(b, func(step int) bool { return !skeleton.Retained[step] })
	p.chooseCopies(b, before)
	return p.chooseSlices(ctx, b, before, damaged)
}

// locationOf returns where the latest planning has a port stored, if it is.
func (p *Planner) locationOf(port region.Port) string {
	if p.locations[port] == "" {
		p.locations[port] = p.locate(p.SavedKey(port))
	}
	return p.locations[port]
}

// Revise makes an updated plan the run's own. It returns what the catalog must know before the results of the rekeyed steps
// are saved.
func (p *Planner) Revise(updated *plan.Plan, rekeyed []int) (changes []catalog.Change) {
	p.plan = updated
	for _, step := range rekeyed {
		changes = append(changes, p.notes(step, true)...)
	}
	return changes
}

// home returns the folder for this run's results with a key.
func (p *Planner) home(key string) string {
	if p.request.NoCache {
		key = ""
	}
	return warehouse.Home(p.plan.Name, key)
}

// prepare does what is needed only once for a run: it compiles the workflow and takes the lease.
func (p *Planner) prepare(ctx context.Context) error {
	options := p.CompileOptions()
	options.Set = p.request.Set
	options.Until = p.request.Until
	options.Force = p.request.Force
	options.NoCache = p.request.NoCache
	options.Now = p.request.Started
	options.Stash = p.request.Stash
	compiled, err := workflow.Compile(ctx, p.request.Document, options)
	if err == nil {
		err = p.checkMembers(ctx, compiled)
	}
	if err != nil {
		return err
	}
	findLedger := p.Keeper().Enrol
	if p.request.Run == "" {
		findLedger = p.Keeper().Ledger
	}
	if p.ledger, err = findLedger(ctx, compiled.Name, OriginOf(p.request.Document, compiled.Named)); err != nil {
		return err
	}
	p.recalled = map[string]bool{}
	p.unreadable = map[string]bool{}
	p.learning = learning{columns: map[string]vec.Schema{}, handovers: map[string]blueprint.Handover{}, distrusted: map[string]bool{}}
	p.locate = blueprint.NewLocator(p.request.folder(), p.home)
	p.evidence = evidence{recipes: map[string]plan.Recipe{}, unmatched: map[string]string{}}
	if p.request.Run != "" {
		p.lease = p.ledger.Lease(p.request.Run)
	}
	if p.turn, err = p.ledger.Turn(ctx, p.request.Started); err != nil {
		return err
	}
	return p.take(ctx, compiled)
}

// take makes a compiled plan the run's own, and reads the history of its ports.
func (p *Planner) take(ctx context.Context, compiled *plan.Plan) (err error) {
	if p.plan, err = p.pinSaved(ctx, compiled); err != nil {
		return err
	}
	p.onlyForReuse = onlyForReuse(p.plan, compiled)
	p.sizes = map[string]int64{}
	p.small = sync.OnceValue(p.smallSteps)
	p.evidence = evidence{
		noCache: p.request.NoCache, verify: p.request.Verify, recipes: p.evidence.recipes, unmatched: p.evidence.unmatched, stale: map[int]string{},
	}
	pasts, err := p.ledger.Pasts(ctx, p.PortNames())
	if err != nil {
		return err
	}
	for _, past := range pasts {
		if recipe, ok := plan.ParseRecipe(past.Recipe); ok && !p.recalled[past.Port] {
			p.evidence.recipes[past.Port] = recipe
		}
		p.sizes[past.Port] = past.Bytes
	}
	for _, name := range p.PortNames() {
		p.recalled[name] = true
	}
	if err := p.recallEvictions(ctx); err != nil {
		return err
	}
	return p.force(ctx)
}

// Key returns the key by which later runs match this run's result of a port, or "".
func (p *Planner) Key(port region.Port) string {
	if p.request.NoCache || p.request.Verify {
		return ""
	}
	return p.plan.Steps[port.Step].Ports[port.Output].Key
}

// PortNames returns the names of all of the plan's ports.
func (p *Planner) PortNames() (names []string) {
	for _, step := range p.plan.Steps {
		for _, port := range step.Ports {
			names = append(names, port.Name)
		}
	}
	return names
}

// timings returns how long each step took when it last ran. Same counts only runs with the step's present key. Before falls
// back on the key of its last recipe, and so has a time for a step that was just edited too.
func (p *Planner) timings(ctx context.Context) (same, before []time.Duration, err error) {
	keys := make([]string, 2*len(p.plan.Steps)) // each step's present key, and its last
	for i, step := range p.plan.Steps {
		if len(step.Ports) == 0 {
			continue
		}
		port := step.Ports[0]
		keys[2*i] = port.Key
		if p.evidence.recipes[port.Name] != nil && !slices.Equal(p.evidence.recipes[port.Name], port.Recipe) {
			keys[2*i+1] = p.evidence.recipes[port.Name].Key()
		}
	}
	known, err := p.ledger.Timings(ctx, keys)
	byKey := map[string]time.Duration{}
	for _, t := range known {
		byKey[t.Key] = t.Busy
	}
	for i := range p.plan.Steps {
		same = append(same, byKey[keys[2*i]])
		before = append(before, cmp.Or(byKey[keys[2*i]], byKey[keys[2*i+1]]))
	}
	return same, before, err
}

// beginning returns what the catalog must know before the run saves anything.
func (p *Planner) beginning(b *blueprint.Blueprint) []catalog.Change {
	var locations []string
	for _, store := range b.Schedule.Stores {
		locations = append(locations, store.Location)
	}
	changes := append([]catalog.Change{p.lease.Claim(locations)}, p.releasedAliases...)
	for i, step := range p.plan.Steps {
		changes = append(changes, p.notes(i, b.Schedule.Retained[i])...)
		for output, port := range step.Ports {
			if at := (region.Port{Step: i, Output: output}); b.Schedule.Saved(at) {
				changes = append(changes, catalog.Touch(p.matchedKeys[at], port.Name, p.request.Started))
			} else if key := b.ReplayOf(at).Key; key != "" {
				changes = append(changes, catalog.Touch(key, port.Name, p.request.Started))
			}
		}
	}
	return changes
}

// notes returns the changes that record the recipes of a step's ports and, if it runs, the keys that they are made from.
func (p *Planner) notes(index int, runs bool) (changes []catalog.Change) {
	step := p.plan.Steps[index]
	for output, port := range step.Ports {
		if !slices.Equal(port.Recipe, p.evidence.recipes[port.Name]) {
			changes = append(changes, catalog.NoteRecipe(port.Name, port.Recipe.Text()))
		}
		if !runs || p.Key(region.Port{Step: index, Output: output}) == "" {
			continue
		}
		for _, link := range step.Links {
			for _, key := range p.plan.Origin(link).Keys() {
				changes = append(changes, catalog.NoteLineage(key, port.Key, p.turn))
			}
		}
	}
	return changes
}
