package rowwise

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/columnmatch"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Union puts its inputs one after another. Columns are matched by name, and are null where an input lacks them.
var Union = ops.Definition{
	Type: "union", Version: 1, Arity: ops.ManyInputs, Outputs: ops.Out,
	Summary: "Puts its inputs one after another. Columns are matched by name, and are null where an input lacks them.",
	New:     func() ops.Settings { return &unionSettings{} },
}

type unionSettings struct{}

// union knows, for each column of each input, the output column that it becomes, and how.
type union struct {
	schema      vec.Schema
	targets     [][]int
	conversions [][]expr.Conversion
}

func (*unionSettings) Bind(b *ops.Binder) []ops.Step {
	u, ordered := &union{}, true
	var inputs []ops.Input
	for i, in := range b.Inputs {
		inputs = append(inputs, ops.Input{Port: "in", From: i})
		ordered = ordered && in.Ordered
		u.add(b, in.Schema)
	}
	b.Properties.Concatenates = true
	for input, targets := range u.targets {
		conversions := make([]expr.Conversion, len(targets))
		copies := slices.Repeat([]int{ops.Made}, len(u.schema))
		for column, target := range targets {
			from := b.Inputs[input].Schema[column]
			conversions[column] = b.Converting(expr.Widening(from.Type, u.schema[target].Type))
			b.Properties.MayFailToConvert(from.Name, conversions[column])
			if from.Type == u.schema[target].Type && from.Singles == u.schema[target].Singles {
				copies[target] = column
			}
		}
		b.Properties.Copies = append(b.Properties.Copies, copies)
		u.conversions = append(u.conversions, conversions)
	}
	return []ops.Step{{
		Inputs: inputs, Outputs: ops.Gives(ops.Table{Schema: u.schema, Ordered: ordered}), Uses: u.uses, Flow: ops.OneToOne,
		Computes: u.cast(b.Inputs), Fallible: u.fallible(), Faults: ops.Passes, Slicing: ops.Concatenating,
		Start: func(env ops.Env) ops.Factory {
			return func(host ops.Host) ops.Processor {
				return ops.Each(func(input int, batch *vec.Batch) error {
					host.Emit(0, u.convert(input, batch, env.Wanted[0]))
					return nil
				})
			}
		},
	}}
}

func (u *union) add(b *ops.Binder, in vec.Schema) {
	targets := columnmatch.Rules{FirstWins: true}.Targets(u.schema.Finder(), in.Names())
	for i, f := range in {
		target := targets[i]
		if target == columnmatch.New {
			targets[i] = len(u.schema)
			u.schema = append(u.schema, f)
			continue
		}
		before := u.schema[target].Type
		common, ok := expr.CommonField(u.schema[target], f)
		if !ok && before.Known() && f.Type.Known() {
			b.Errorf(b.Lines["inputs"], "column %q is %s in input %d and %s before it; cast one of them in a derive", f.Name, f.Type, len(u.targets)+1, before)
		}
		u.schema[target] = common
	}
	u.targets = append(u.targets, targets)
}

// cast returns the columns that have another type in some input.
func (u *union) cast(inputs []ops.Table) vec.Columns {
	cast := u.schema.None()
	for input, targets := range u.targets {
		for column, target := range targets {
			cast[target] = cast[target] || inputs[input].Schema[column].Type != u.schema[target].Type
		}
	}
	return cast
}

// fallible returns the columns whose type may not hold some input's values.
func (u *union) fallible() vec.Columns {
	fallible := u.schema.None()
	for input, targets := range u.targets {
		for column, target := range targets {
			fallible[target] = fallible[target] || u.conversions[input][column].CanFail()
		}
	}
	return fallible
}

func (u *union) uses(wanted []vec.Columns) []vec.Columns {
	used := make([]vec.Columns, len(u.targets))
	for input, targets := range u.targets {
		for _, target := range targets {
			used[input] = append(used[input], wanted[0][target])
		}
	}
	return used
}

func (u *union) convert(input int, batch *vec.Batch, wanted vec.Columns) *vec.Batch {
	out := &vec.Batch{Cols: make([]*vec.Vector, len(u.schema)), Rows: batch.Rows, Span: batch.Span.Within(input, len(u.targets))}
	out.Faults = batch.FaultsMoved(func(column int) int { return u.targets[input][column] })
	for column, target := range u.targets[input] {
		if !wanted[target] {
			continue
		}
		good, err := ops.UpToFailure(batch, func(rows *vec.Batch) (err error) {
			out.Cols[target], err = u.conversions[input][column].Apply(rows.Cols[column])
			return err
		})
		if err != nil {
			out.FailColumn(target, good, fmt.Errorf("column %s: %w", u.schema[target].Name, err))
		}
	}
	for target, f := range u.schema {
		if wanted[target] && out.Cols[target] == nil {
			out.Cols[target] = vec.AllNull(f.Type, batch.Rows)
		}
	}
	return out
}
