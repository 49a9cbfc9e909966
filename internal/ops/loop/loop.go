package loop

import (
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/aggregate"
	"github.com/reprise-flow/reprise/internal/vec"
)

// The operator types.
var (
	Start = ops.Definition{
		Type: "loop_start", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
		Summary: "Gives its input in a loop's first round, and after that the same columns of what reached its loop_end in the round before.",
		New:     func() ops.Settings { return &startSettings{} },
	}
	End = ops.Definition{
		Type: "loop_end", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
		Summary: "Repeats the operators between a loop_start and itself, and gives the last round's rows.",
		New:     func() ops.Settings { return &EndSettings{Keep: "last"} },
	}
)

// These name the two steps of a loop_end whose ports the controller reads. Round has the round's rows, and Until has a
// row if the loop is over.
const (
	Until = "until"
	Round = "round"
)

type startSettings struct{}

func (*startSettings) Bind(b *ops.Binder) []ops.Step {
	return []ops.Step{passOn("", 0, ops.Gives(b.Inputs[0]))}
}

// EndSettings are those of a loop_end.
type EndSettings struct {
	Start         string    `setting:"start,required" doc:"The name of its loop_start."`
	Iterations    *int64    `setting:"iterations" doc:"How many rounds to run."`
	Until         *ops.Expr `setting:"until" doc:"In place of a number, a condition over aggregates of a round's rows. The first round for which it is true is the last."`
	MaxIterations *int64    `setting:"max_iterations" doc:"Goes with until. The run fails if so many rounds pass without it."`
	Keep          string    `setting:"keep,added" oneof:"last,all" doc:"Whether it gives the rows of the last round, or of all rounds one after another."`
}

// Bind implements ops.Settings.
func (s *EndSettings) Bind(b *ops.Binder) (steps []ops.Step) {
	if (s.Iterations == nil) == (s.Until == nil) || (s.Until == nil) != (s.MaxIterations == nil) {
		b.Errorf(0, "loop_end needs either `iterations`, or `until` with `max_iterations`")
	}
	for name, rounds := range map[string]*int64{"iterations": s.Iterations, "max_iterations": s.MaxIterations} {
		if rounds != nil && *rounds < 1 {
			b.Errorf(b.Lines[name], "%s must be at least 1", name)
		}
	}
	last := passOn("last", ops.PreviousStep, ops.Gives(b.Inputs[0]))
	if s.Until != nil {
		steps = aggregate.Test(b, *s.Until, Until)
		// The last step ignores the test's row, and takes it as an input only so that it runs after the test.
		last.Inputs = append(last.Inputs, ops.Input{Port: Until, From: ops.PreviousStep - 1})
		last.Uses = func(wanted []vec.Columns) []vec.Columns { return []vec.Columns{wanted[0], {true}} }
	}
	return append(steps, passOn(Round, 0, ops.Blocks(b.Inputs[0])), last)
}

// passOn returns a step that passes on the rows of its first input. It drops their spans if its output is unordered.
func passOn(phase string, from int, outputs []ops.Output) ops.Step {
	return ops.Step{
		Phase: phase, Inputs: []ops.Input{{Port: "in", From: from}}, Outputs: outputs, Flow: ops.OneToOne,
		Uses: func(wanted []vec.Columns) []vec.Columns { return wanted },
		Start: func(ops.Env) ops.Factory {
			return func(host ops.Host) ops.Processor {
				return ops.Each(func(input int, batch *vec.Batch) error {
					if !outputs[0].Ordered {
						batch = &vec.Batch{Cols: batch.Cols, Rows: batch.Rows}
					}
					if input == 0 {
						host.Emit(0, batch)
					}
					return nil
				})
			}
		},
	}
}
