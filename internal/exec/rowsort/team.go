package rowsort

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Output says what the batches of a result hold.
type Output struct {
	// BatchRows is the most rows in one.
	BatchRows int
	// Columns, unless it is nil, marks the columns that they must have. Others may be nil.
	Columns vec.Columns
	// Marks adds a column for each of its numbers, which ascend. It is true for the first row, and where a row differs from the
	// one before in the first so many keys. The first number also defines the groups of Team.Sections.
	Marks []int
	// Places adds a last column with each row's place in the input, which must be ordered. If Team.Input has the rows, it
	// holds ints for Origin. Otherwise it holds bytes that compare as the places do.
	Places bool
}

func (o Output) groupKeys() int {
	if o.Marks == nil {
		return noGroups
	}
	return o.Marks[0]
}

// Meet is a barrier: it waits for the other workers, and has the last to arrive call between, unless that is nil.
type Meet = func(between func()) error

// Alone is the Meet of a team with one worker.
func Alone(between func()) error {
	if between != nil {
		between()
	}
	return nil
}

// Team divides the rows of several workers' sorters into ranges of keys, each of which any one worker then sorts.
type Team struct {
	sorters []*Sorter
	output  Output

	// memory sorts the rows if no sorter has spilled, and they are gathered from stack. Otherwise it is nil, all rows are in
	// runs, and splitters divide their keys into ranges.
	memory    *sampleSort
	stack     *vec.Stack
	runs      []run
	splitters [][]byte
}

// NewTeam returns a team for the given number of workers.
func NewTeam(workers int, output Output) *Team {
	return &Team{sorters: make([]*Sorter, workers), output: output}
}

// Finish is called by each worker once it has added its rows.
func (t *Team) Finish(worker int, s *Sorter, meet Meet) error {
	t.sorters[worker] = s
	if err := meet(t.planInMemory); err != nil {
		return err
	}
	if t.memory == nil {
		return t.settle(s, meet)
	}
	if err := t.memory.scatter(s.pause); err != nil {
		return err
	}
	return meet(nil)
}

// Spill frees the memory of rows that were sorted there, and divides them anew. Each worker calls it after Finish.
func (t *Team) Spill(worker int, meet Meet) error {
	if err := meet(func() { t.memory, t.stack = nil, nil }); err != nil {
		return err
	}
	return t.settle(t.sorters[worker], meet)
}

func (t *Team) settle(s *Sorter, meet Meet) error {
	if err := s.settle(); err != nil {
		return err
	}
	return meet(t.planMerge)
}

func (t *Team) planInMemory() {
	var all []*held
	for _, s := range t.sorters {
		if len(s.runs) > 0 {
			return
		}
		all = append(all, &s.held)
	}
	t.memory = newSampleSort(newTable(all...), t.output.groupKeys())
	t.stack = t.memory.stack(func(p part) *vec.Batch {
		if t.output.Columns == nil {
			return p.Batch
		}
		return p.Keep(t.output.Columns)
	})
}

// planMerge makes one range for each worker. Merging a range takes a block of every run, so it makes fewer if those
// blocks would not fit in half of the budget.
func (t *Team) planMerge() {
	for _, s := range t.sorters {
		t.runs = append(t.runs, s.runs...)
	}
	first := t.sorters[0]
	workers := len(t.sorters)
	memory := mergeMemory(t.runs)
	ranges := min(max(first.space.Room()*workers/2/memory, 1), workers)
	first.claim.Fit(ranges * memory)
	t.splitters = splitRuns(t.runs, ranges)
	if keys := t.output.groupKeys(); keys != noGroups {
		for i, key := range t.splitters {
			t.splitters[i] = key[:encodedLength(key, t.runs[0].orders[:keys])]
		}
	}
}

// InMemory reports whether no rows are on disk.
func (t *Team) InMemory() bool { return t.memory != nil }

// Input returns the batches that were added, in the input's order, if the rows are in memory.
func (t *Team) Input() (batches []*vec.Batch) {
	for _, p := range t.memory.parts {
		batches = append(batches, p.Batch)
	}
	return batches
}

// Size returns about how many bytes the batches of all ranges take, if the rows are in memory.
func (t *Team) Size() int {
	return t.stack.Size + t.stack.Rows*(len(t.output.Marks)+wordBytes*vec.Bit(t.output.Places))
}

// Ranges returns the number of ranges.
func (t *Team) Ranges() int {
	if t.memory != nil {
		return t.memory.ranges()
	}
	return len(t.splitters) + 1
}

// Section is the ranges [From, To).
type Section struct{ From, To int }

// Sections divides the ranges into the shortest sections that hold whole groups. In one of several ranges, nearly all
// rows are of one group.
func (t *Team) Sections() (sections []Section) {
	from := 0
	for r := range t.Ranges() {
		if t.memory == nil || r == t.Ranges()-1 || t.memory.list[r].endsGroup {
			sections = append(sections, Section{from, r + 1})
			from = r + 1
		}
	}
	return sections
}

// Range returns the rows of one range. Any goroutine may call it.
func (t *Team) Range(r int) Stream {
	most := bound{t.output.BatchRows, vec.BatchBytes}
	if t.memory != nil {
		return t.memory.sorted(r, t.stack, most, func(rows sortedRows) *vec.Batch { return t.output.annotate(t.memory.table, rows) })
	}
	bounds := slices.Concat([][]byte{nil}, t.splitters, [][]byte{nil})
	return t.output.annotateMerged(t.runs[0].orders, merge(t.runs, bounds[r], bounds[r+1], most))
}

// Section returns the rows of some ranges.
func (t *Team) Section(s Section) Stream { return s.each(t.Range) }

// First returns up to so many of the first rows of all ranges.
func (t *Team) First(rows int64) Stream {
	next := t.Section(Section{0, t.Ranges()})
	return func() (*vec.Batch, error) {
		if rows == 0 {
			return nil, nil
		}
		b, err := next()
		if b != nil {
			b = b.Slice(0, int(min(int64(b.Rows), rows)))
			rows -= int64(b.Rows)
		}
		return b, err
	}
}
