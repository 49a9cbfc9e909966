package order

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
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
		Inputs: ops.In(), Outputs: ops.Blocks(ops.Table{Schema: in.Schema, Ordered: true}), Together: true,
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

// start is the Start of a sort. Its workers share the rows, and each sorts whole ranges of keys. If first is positive, it
// gives just so many rows, and its workers drop others as they come.
func start(in ops.Table, by []expr.SortKey, keysOf keyer, first int64) func(ops.Env) ops.Factory {
	return func(env ops.Env) ops.Factory {
		team := rowsort.NewTeam(env.Workers, rowsort.Output{BatchRows: env.BatchRows, Columns: env.Wanted[0]})
		best := newTop(by, first, env)
		turn := ops.Share{}.Turns()
		return ops.Sequential(func(t *ops.Task) error {
			sorter := rowsort.New(t.Space, t.Pause)
			if first > 0 {
				sorter.Keep = first
				sorter.Threshold = best.threshold
			}
			if err := t.ReadInPieces(func(batch *vec.Batch) error {
				batch, keys, err := keysOf(batch)
				if err != nil {
					return err
				}
				if in.Ordered {
					batch = batch.Keep(t.Wanted[0])
				}
				defer best.publishOnceSet()
				return sorter.Add(batch, keys)
			}); err != nil {
				return err
			}
			if err := team.Finish(t.Index(), sorter, t.Meet); err != nil {
				return err
			}
			if first == 0 {
				return t.SendParts(in.Schema, team.Ranges(), turn, team.Range)
			}
			if t.Index() == 0 {
				return t.SendInOrder(in.Schema, vec.Whole(), team.First(first))
			}
			return nil
		})(env)
	}
}
