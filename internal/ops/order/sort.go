package order

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/redistribute"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Sort orders rows by expressions.
var Sort = ops.Definition{
	Type: "sort", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Puts rows in order. Rows that tie keep the order of the input.",
	New:     func() ops.Settings { return &sortSettings{} },
}

type sortSettings struct {
	By []ops.SortKey `setting:"by,required" doc:"The keys, the one that counts most first. Nulls are last by default, in both directions."`
}

func (s *sortSettings) Bind(b *ops.Binder) []ops.Step {
	in := b.Inputs[0]
	if len(s.By) == 0 {
		b.Errorf(b.Lines["by"], "by is empty")
	}
	by := b.SortKeys(in.Schema, s.By)
	b.Properties = ops.Properties{Sorts: true, Copies: [][]int{ops.Unmoved(in.Schema)}, CanKeepFirst: true}
	b.Properties.MayFailToSort(s.By, by)
	step := ops.Step{
		Inputs: ops.In(), Outputs: ops.Blocks(ops.Table{Schema: in.Schema, Ordered: true}),
		Start: start(in, by, keysBy(by), b.Hints.KeepFirst),
	}
	if b.Hints.KeepFirst > 0 {
		step.RuntimeFilters = topFilters(by)
		step.OneSided = true
	}
	// In an input without order, the values of all columns break ties.
	if in.Ordered {
		step.Uses = func(wanted []vec.Columns) []vec.Columns {
			used := slices.Clone(wanted[0])
			for _, key := range by {
				key.Value.Mark(used)
			}
			return []vec.Columns{used}
		}
	}
	if b.Hints.InSlices {
		return inSlices(step, in, by, b.Hints.KeepFirst)
	}
	return []ops.Step{step}
}

// keyer returns the rows of a batch that are to be sorted, and their keys.
type keyer func(*vec.Batch) (*vec.Batch, []rowsort.Key, error)

func keysBy(by []expr.SortKey) keyer {
	return func(batch *vec.Batch) (*vec.Batch, []rowsort.Key, error) {
		keys, err := rowsort.Keys(by, batch)
		return batch, keys, err
	}
}

// sorting is what a sort's workers on one node share. They pool their rows, and each sorts whole ranges of keys.
type sorting struct {
	in     ops.Table
	by     []expr.SortKey
	keysOf keyer
	// first, if it is positive, is how many rows it gives. Its workers then drop others as they come.
	first int64
	best  *top
	team  *rowsort.Team
	turn  func() int
	// On several nodes, ranges gives each its rows. With first, ofNode finds this node's candidates instead.
	ranges redistribute.Ranges
	ofNode *rowsort.Team
}

// start is the Start of a sort.
func start(in ops.Table, by []expr.SortKey, keysOf keyer, first int64) func(ops.Env) ops.Factory {
	return func(env ops.Env) ops.Factory {
		s := &sorting{in: in, by: by, keysOf: keysOf, first: first, best: newTop(by, first, env), turn: ops.Share{}.Turns()}
		s.team = rowsort.NewTeam(env.Workers, rowsort.Output{BatchRows: env.BatchRows, Columns: env.Wanted[0]})
		if env.Peers != nil && first > 0 {
			s.ofNode = rowsort.NewTeam(env.Workers, rowsort.Output{BatchRows: env.BatchRows})
			return ops.Sequential(s.firstOnNodes)(env)
		}
		return ops.Sequential(s.run)(env)
	}
}

func (s *sorting) run(t *ops.Task) (err error) {
	sorter := s.newSorter(t)
	if t.Peers == nil {
		err = s.read(t, sorter.Add)
	} else {
		err = s.ranges.Deal(t, rowsort.Directions(s.by), func(add redistribute.Take) error { return s.read(t, add) }, sorter.Add)
	}
	if err != nil {
		return err
	}
	return s.finish(t, sorter)
}

func (s *sorting) newSorter(t *ops.Task) *rowsort.Sorter {
	sorter := rowsort.New(t.Space, t.Pause)
	if s.first > 0 {
		sorter.Keep = s.first
		sorter.Threshold = s.best.threshold
	}
	return sorter
}

// read passes the worker's input to add, with its keys.
func (s *sorting) read(t *ops.Task, add redistribute.Take) error {
	return t.ReadInPieces(func(batch *vec.Batch) error {
		batch, keys, err := s.keysOf(batch)
		if err != nil {
			return err
		}
		if s.in.Ordered {
			batch = batch.Keep(t.Wanted[0])
		}
		defer s.best.publishOnceSet()
		return add(batch, keys)
	})
}

// finish sorts the rows of the node's workers, and gives them.
func (s *sorting) finish(t *ops.Task, sorter *rowsort.Sorter) error {
	if err := s.team.Finish(t.Index(), sorter, t.Meet); err != nil {
		return err
	}
	if s.first == 0 {
		return t.SendParts(s.in.Schema, s.team.Ranges(), s.turn, s.team.Range)
	}
	if t.Index() == 0 {
		return t.SendInOrder(s.in.Schema, vec.Whole(), s.team.First(s.first))
	}
	return nil
}
