package blueprint

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// The reason of a step that planning skips begins with one of these.
const (
	ReusedReason   = "saved result is reused"
	UnneededReason = "nothing that runs needs it"
)

// Blueprint is the outcome of planning a run once. A run that finds a stored input damaged plans again, and gets another.
type Blueprint struct {
	Plan     *plan.Plan
	Schedule *region.Schedule
	// Reasons says, for each step, why it runs or is skipped.
	Reasons []string
	// Timings says, for each step, how long it took when it last ran with the same key.
	Timings []time.Duration
	// OnlyForReuse marks the steps that a run on an empty warehouse would not have, or would have for other columns. They are
	// in the plan because a result below them is saved.
	OnlyForReuse map[int]bool
	Warnings     []string
	// Reused holds the executions that the run's saved inputs come from.
	Reused Executions
	// Continued holds, for a retained step, the earlier execution that saved slices at or below it come from. The step's remembered
	// calls make the new one agree with that on every row.
	Continued Executions
	// Compared holds, in a run with --verify, the saved results that the new ones are compared with.
	Compared map[region.Port]region.Result
	// Copies holds the pipelined ports that are saved because measurements say that it pays.
	Copies map[region.Port]Copy
	// Slices holds the retained steps at which the run tells slices apart.
	Slices map[int]*Slices
	CutOff CutOff
	// Locate gives a new location for a result with a key. It does no I/O; see NewLocator.
	Locate func(key string) string
}

// Executions holds one execution for each of some observed steps, by the step's index.
//
// An observed step runs users' code, which may give other rows each time. So a saved result carries an execution for each
// such step at or above its port, with all that the code was seen to depend on and the files that it wrote.
type Executions map[int]*pb.Execution

// Copy is a pipelined port that is saved although nothing asks for it.
type Copy struct {
	Why string
	// Price is the work, in nanoseconds, that each byte must spare. Workers give up a copy that spares less. With 0, they
	// keep it.
	Price int64
	// Partial says that it holds partial results for runs with other files. Carried is the size that it may have for
	// nothing, such as that of the saved ones that it follows.
	Partial bool
	Carried int64
}

// Damage is why a run plans again: a stored input that a region could not read. Location is empty if the run's lease had
// lapsed, so that any of its files may be gone.
type Damage struct {
	Location string
	// Uncontinued says that nothing is damaged, but an execution could not be continued.
	Uncontinued bool
}

// NewLocator returns a function that gives out a run's locations, each in the folder that home names for a key. It never
// gives one twice, so two ports with one key, or two attempts, never share files.
func NewLocator(run string, home func(key string) string) func(key string) string {
	taken := map[string]int{}
	return func(key string) string {
		folder := home(key)
		taken[folder]++
		if taken[folder] > 1 {
			return fmt.Sprintf("%s/%s.%d", folder, run, taken[folder])
		}
		return folder + "/" + run
	}
}

// PlanPort returns the plan's description of a port.
func (b *Blueprint) PlanPort(p region.Port) plan.Port { return b.Plan.Steps[p.Step].Ports[p.Output] }

// TimeSaved returns how much sooner the run ends for skipping a step than one on an empty warehouse, as far as that is known.
func (b *Blueprint) TimeSaved(step int) time.Duration {
	if b.OnlyForReuse[step] {
		return 0
	}
	return b.Timings[step]
}

// Optional reports whether the run can go on without a stored result of a port.
func (b *Blueprint) Optional(p region.Port) bool {
	return b.Schedule.Stores[p].Purpose < region.ForRegion
}

// Matches reports whether a location holds the usable result of some port.
func (b *Blueprint) Matches(location string) bool {
	for _, r := range b.Schedule.Usable {
		if r.Location == location {
			return true
		}
	}
	return false
}

// Warnf adds a warning for the run's reports.
func (b *Blueprint) Warnf(format string, args ...any) {
	if warning := pb.Clean(fmt.Sprintf(format, args...)); !slices.Contains(b.Warnings, warning) {
		b.Warnings = append(b.Warnings, warning)
	}
}

// AtOrAbove returns the set of a step and all of its ancestors. It looks at no other step.
func (b *Blueprint) AtOrAbove(step int) map[int]bool {
	found := map[int]bool{step: true}
	for todo := []int{step}; len(todo) > 0; todo = todo[1:] {
		for _, link := range b.Plan.Steps[todo[0]].Links {
			if from := b.Plan.Links[link].From; !found[from] {
				found[from] = true
				todo = append(todo, from)
			}
		}
	}
	return found
}

// SavedInputs returns the locations of the saved results that a step's rows are made from in this run.
func (b *Blueprint) SavedInputs(step int) (locations []string) {
	for _, i := range slices.Sorted(maps.Keys(b.AtOrAbove(step))) {
		if !b.Schedule.Retained[i] {
			continue
		}
		for _, port := range b.Schedule.Plan.Ports(i) {
			if location := b.ReplayOf(port).Location; location != "" {
				locations = append(locations, location)
			}
		}
		for _, link := range b.Plan.Steps[i].Links {
			if location := b.Schedule.Reads[link]; location != "" {
				locations = append(locations, location)
			}
		}
	}
	return locations
}
