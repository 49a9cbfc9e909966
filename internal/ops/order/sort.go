package order

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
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
	b.Properties.CanKeepFirst = true
	step := Step(in.Schema, b.Hints.KeepFirst, func(batch *vec.Batch, wanted vec.Columns) (*vec.Batch, []rowsort.Key, error) {
		keys, err := rowsort.Keys(by, batch)
		if in.Ordered {
			batch = batch.Keep(wanted)
		}
		return batch, keys, err
	})
	step.Inputs = ops.In()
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
	return []ops.Step{step}
}

// Prepare returns the rows of an input batch as they are to be sorted, and their keys.
type Prepare func(batch *vec.Batch, wanted vec.Columns) (*vec.Batch, []rowsort.Key, error)

// Step returns a step, as yet without its input, that sorts the rows of a schema. Its workers share the rows, and each
// sorts whole ranges of keys. If first is positive, it gives just so many rows, and its workers drop others as they come.
func Step(schema vec.Schema, first int64, prepare Prepare) ops.Step {
	return ops.Step{
		Outputs: ops.Blocks(ops.Table{Schema: schema, Ordered: true}), Together: true,
		Start: func(env ops.Env) ops.Factory {
			team := rowsort.NewTeam(env.Workers, rowsort.Output{BatchRows: env.BatchRows})
			best := &top{threshold: rowsort.NewThreshold(int(first)), publish: env.Publish}
			turn := ops.Share{}.Turns()
			return ops.Sequential(func(t *ops.Task) error {
				sorter := rowsort.New(t.Space, t.Pause)
				if first > 0 {
					sorter.Keep = first
				}
				if err := t.ReadInPieces(func(batch *vec.Batch) error {
					rows, keys, err := prepare(batch, t.Wanted[0])
					if err != nil {
						return err
					}
					if first > 0 {
						rows, keys = best.admit(rows, keys)
					}
					return sorter.Add(rows, keys)
				}); err != nil {
					return err
				}
				err := team.Finish(t.Index(), sorter, t.Meet)
				ranges := team.Ranges()
				if err == nil && first > 0 && t.Index() == 0 {
					return t.SendInOrder(schema, vec.Whole(), team.First(first))
				}
				for r := turn(); r < ranges && err == nil && first == 0; r = turn() {
					err = t.SendInOrder(schema, vec.Whole().Part(r, r == ranges-1), team.Range(r))
				}
				return err
			})(env)
		},
	}
}
