package ops

import (
	"context"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Step is a physical operator.
type Step struct {
	// Phase tells an operator's steps apart. It is empty when there is one.
	Phase string
	// KeyPhases, unless it is nil, gives the step's only port the key that it would have at the end of a chain of steps with these
	// phases. So an operator can have fewer steps than it was released with, and keep its saved results.
	KeyPhases []string
	Inputs    []Input
	Outputs   []Output
	// MaxWorkers is the most workers that the step can use, or 0 for any number.
	MaxWorkers int
	// Together keeps the step's workers on one node, so that all of them share one closure of Start.
	Together bool
	// Shuffle is nil unless the step can also run with its table divided among nodes. Together then does not hold.
	Shuffle *Shuffle
	// OnController keeps them on the controller's node.
	OnController bool
	// OnEachNode gives a writer with one worker another on each further node, and divides its input among them by that input's Keys.
	// The first is on the controller's node, and it alone may change any file.
	OnEachNode bool
	// Table is set by a step that writes to a database.
	Table *DatabaseTable
	// Uses returns, per input, the columns needed to give the wanted columns of each output. Nil means all of them.
	Uses func(wanted []vec.Columns) []vec.Columns
	// Needs, unless it is nil, is the part of Uses that the step cannot do without. An update must make do with the
	// columns that reach a running step.
	Needs func(wanted []vec.Columns) []vec.Columns
	// PushPredicate returns the statistics predicate for the rows of the step's only input, given that of its only output. Nil means that
	// every row matters.
	PushPredicate func(below vec.StatsPredicate) vec.StatsPredicate
	// Origins has, for each column of the step's only output, the column of its first input that it is a copy of, or
	// Made. It is nil unless leaving out an input row would only leave out the rows that are made from it.
	Origins []int
	// RuntimeFilters holds the columns of the first input for each test that the step gives to Env.Publish.
	RuntimeFilters [][]int
	// OneSided is the RuntimeFilter.OneSided of all of them.
	OneSided bool
	// Computes marks the columns of its output that take work only if they are wanted.
	Computes vec.Columns
	// Formulas is set by a step that does nothing but copy and compute columns. It returns the assignments that the wanted
	// columns depend on, so that early cut-off can ignore the others. The copies are in Properties.Copies.
	Formulas func(wanted vec.Columns) []Entry[Expr]
	// OnlyStores says that the step gives its input's rows as they are, whatever its operator's settings.
	OnlyStores bool
	// Fallible marks the columns of its first output that may fail on some row, if they are wanted. FallibleRows says that
	// the step may do so whatever is wanted. No statistics predicate or runtime filter passes a step that CanFail, so a
	// step without PushPredicate and Origins need not set FallibleRows.
	Fallible     vec.Columns
	FallibleRows bool
	// Faults says what the step does where a step above has failed on a row.
	Faults FaultHandling
	// ReadsAll says that the step must see all of its input, even when no step below wants more rows.
	ReadsAll bool
	// Checks says that the step gives its input's rows as they are, or fails for a rule that they break. See Env.Waived.
	Checks bool
	// Draws says that the step picks rows at random. See Binder.Draws.
	Draws bool
	// Observed says that the step runs code which may read more than its key holds, and may give other rows each time.
	// It notes what it reads in Env.Recorder, and a run never combines results of two of its executions.
	Observed bool
	// Narrows says that such a step is a source whose work depends on the columns that are wanted. Its result then holds
	// only those that are needed, however small it is.
	Narrows bool
	// CallsPerRow says that such code is called for each row, and so is slow beside storing its input.
	CallsPerRow bool
	// Refresh says how long what the network and the clock answered an observed step holds.
	Refresh observe.Refresh
	// Code is what an observed step's executions are checked with.
	Code observe.Code
	// Calls is nil unless that code is called for each row or batch of the first input.
	Calls *Calls
	// Learn is set if only a run can tell the columns of the operator's later steps. While Binder.Learned is nil, Bind returns none of
	// those. Next gives the last column of each batch of the step's first port, in any order, and then nil.
	Learn func(next func() (*vec.Vector, error)) (vec.Schema, error)
	// Slices cuts the rows of a source that reads files, in order. MayGrow says that its files may get more at their ends.
	Slices  []Slice
	MayGrow bool
	// Slicing is for a step with inputs.
	Slicing Slicing
	// Renumber is set by a Condensing step whose results depend on the order of its input. It changes a saved batch for a run in
	// which its slices have other numbers, given the new number of each. It is called only if the input is ordered.
	Renumber func(saved *vec.Batch, numbers []int32)
	// Flow tells an update of the steps below how far it must be coordinated.
	Flow Flow
	// Update says whether the step's own settings can change while it runs, and how.
	Update Update
	// Try, unless it is nil, is called before an update is accepted, to find what would fail the run at once. Its Env has
	// a Context, BatchRows, a Recorder and Log.
	Try func(env Env) error
	// Tuning is what Env.Tuning gives, for a step whose Update is Tuned.
	Tuning float64
	// Start is called once on each node that runs the step. What its closure holds is shared by the workers there.
	Start func(env Env) Factory
}

// DatabaseTable is a table that a step writes.
type DatabaseTable struct {
	// Database is known only on the controller's node.
	Database, Name string
	// Replaced says that none of its rows stay.
	Replaced bool
}

// NoColumns returns, for each output, a set without any of its columns.
func (s *Step) NoColumns() (none []vec.Columns) {
	for _, out := range s.Outputs {
		none = append(none, out.Schema.None())
	}
	return none
}

// PreviousStep is the From of an input that reads an output of the operator's step before. Lower values count
// further back.
const PreviousStep = -1

// Input is one link into a step.
type Input struct {
	// Port is the input port's name. Several links may share one.
	Port string
	// From is an index into Binder.Inputs, or PreviousStep. Output is the port of such a step.
	From, Output int
	Need         Need
	// Keys are the columns of NeedKeys, or of Step.OnEachNode.
	Keys []int
	// Pooled says that the step's workers on a node share their rows, so NeedKeys need only bring equal keys to one node.
	Pooled bool
	// First says that this link is read to its end before any other. It is always materialized.
	First bool
}

// In is the Inputs of a step that takes the operator's one input, divided among workers in any way.
func In() []Input { return []Input{{Port: "in"}} }

// Need says how a link's rows must be divided among a step's workers.
type Need uint8

// The needs.
const (
	NeedAny    Need = iota
	NeedKeys        // rows with equal Keys meet at one worker; spans still tell their order, but no longer tile
	NeedAll         // every worker sees every row
	NeedSpread      // a row may take long, so every node gets a part of each batch
)

// Output is an output port.
type Output struct {
	Port string
	Table
	// Blocking says that the port is silent until the step has read everything.
	Blocking bool
	// Costly says that the rows cost enough to make that they are saved by default.
	Costly bool
}

// Gives is the Outputs of a step with one pipelined port.
func Gives(t Table) []Output { return []Output{{Port: "out", Table: t}} }

// Blocks is the Outputs of a step with one blocking port.
func Blocks(t Table) []Output { return []Output{{Port: "out", Table: t, Blocking: true}} }

// Env is what the workers of a running step on one node are told.
type Env struct {
	// Context ends when the step's workers have stopped, or are being stopped.
	Context context.Context
	// Workers counts those on this node that get a processor.
	Workers int
	Share   Share
	// Peers is nil unless the step has workers on several nodes.
	Peers *Peers
	// BatchRows is the most rows that a batch should have.
	BatchRows int
	// Wanted marks, per output, the columns that batches must have. Others may be nil.
	Wanted []vec.Columns
	// Slices marks those that the step is to give. It is nil unless the run tells slices apart here.
	Slices []bool
	// StoredRows has, for each input, the rows of the stored result that it reads, or 0 if it streams.
	StoredRows []int64
	// StatsPredicates has an element for each output. A source may leave out rows that one does not pass.
	StatsPredicates []vec.StatsPredicate
	// RuntimeFilters are for a source. It calls Thinned if it leaves rows out by them.
	RuntimeFilters []*RuntimeFilter
	Thinned        func()
	// Publish is nil unless a source could use the step's runtime filters.
	Publish func(runtimeFilter int, test Test)
	// Waived has a step that Checks pass all rows on. The run has failed by then, and only looks for other rules that they break.
	Waived bool
	// Deferred is behind Defers, and may be nil.
	Deferred func(column int) bool
	// Space is the step's memory budget and temporary files. What is left of them is freed after its last worker.
	Space *spill.Space
	// Recorder is nil unless the step is Observed.
	Recorder *observe.Recorder
	// Desk and Tally are set for such a step too. Any goroutine may call them.
	Desk  Desk
	Tally func(Tally)
	// Spares is nil unless the step is Observed, and the node keeps spares.
	Spares Spares
	// Log adds lines to the run's log. Any goroutine may call it.
	Log func(lines ...string)
	// Untouched is called by a writer that leaves its file as it is, since that already holds the right bytes.
	Untouched func()
	// Revision counts the processors that each worker has had before, through updates.
	Revision int
	// Kept is the same for every Revision, so a step with one worker can hand something to its next processor.
	Kept *any
	// Tuning returns the step's newest Tuning. Workers are woken when it may have changed.
	Tuning func() float64
}

// Share is one node's part of some numbered work: the units whose number, modulo Of, is in Places. The zero value is all.
type Share struct {
	Places []int
	Of     int
}

// Count returns how many of so many units are the share's.
func (s Share) Count(units int) (count int) {
	for next := s.Turns(); next() < units; {
		count++
	}
	return count
}

// Turns returns a function that gives the share's next unit, in ascending order, to whichever goroutine calls it.
func (s Share) Turns() func() int {
	var taken atomic.Int64
	return func() int {
		turn := int(taken.Add(1) - 1)
		if s.Of == 0 {
			return turn
		}
		return turn/len(s.Places)*s.Of + s.Places[turn%len(s.Places)]
	}
}
