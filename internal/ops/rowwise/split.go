package rowwise

import (
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Split sends each row to one of two ports, by a condition or by a seeded draw.
var Split = ops.Definition{
	Type: "split", Version: 2, Arity: ops.OneInput, Outputs: []string{"match", "rest"},
	Summary: "Sends each row to one of two ports, by a condition or at random.",
	New:     func() ops.Settings { return &splitSettings{} },
}

type splitSettings struct {
	Where    *ops.Expr `setting:"where" doc:"The rows for which it is true go to match, and all others to rest."`
	Fraction *float64  `setting:"fraction" doc:"In place of a condition, each row's chance of going to match, from 0 to 1."`
	Seed     int64     `setting:"seed" doc:"Another seed gives other rows. The same input and seed always give the same."`
}

func (s *splitSettings) Bind(b *ops.Binder) []ops.Step {
	in := b.Inputs[0]
	step := ops.Step{Inputs: ops.In(), Outputs: []ops.Output{{Port: "match", Table: in}, {Port: "rest", Table: in}}}
	switch {
	case (s.Where == nil) == (s.Fraction == nil):
		b.Errorf(0, "split needs either `where` or `fraction`")
	case s.Where != nil:
		if line, set := b.Lines["seed"]; set {
			b.Errorf(line, "`seed` goes with `fraction`, not with `where`")
		}
		b.Properties.RowWise = true
		where := b.Condition(in.Schema, *s.Where)
		step.Uses = passing(in.Schema, where)
		step.Flow = ops.OneToOne
		step.FallibleRows = where.CanFail()
		step.Faults = ops.Passes
		step.Slicing = ops.RowByRow
		step.Start = func(env ops.Env) ops.Factory { return splitWhere(env, where) }
	default:
		step = byFraction(b, *s.Fraction, s.Seed, step.Outputs)
	}
	step.Update = ops.Replaced
	return []ops.Step{step}
}

// divider emits the two halves of a batch.
type divider struct {
	host    ops.Host
	wanted  []vec.Columns
	matches []bool
	rows    []int32
}

// emit takes the error of the row after the batch, or nil.
func (d *divider) emit(batch *vec.Batch, cause error) {
	for port, wanted := range d.wanted {
		d.rows = vec.Where(d.rows, d.matches, port == 0)
		d.host.Emit(port, narrow(batch, d.rows, wanted).FailRows(cause))
	}
}

func splitWhere(env ops.Env, where *expr.Bound) ops.Factory {
	return func(host ops.Host) ops.Processor {
		d := &divider{host: host, wanted: env.Wanted}
		return ops.Each(func(_ int, batch *vec.Batch) error {
			var cause error
			batch, d.rows, cause = selectUpToFailure(where, batch, d.rows)
			d.matches = marks(d.matches, d.rows, batch.Rows)
			d.emit(batch, cause)
			return nil
		})
	}
}

// marks returns which of n rows are in a list, in scratch if they fit.
func marks(scratch []bool, rows []int32, n int) []bool {
	scratch = vec.Resize(scratch, n)
	clear(scratch)
	for _, row := range rows {
		scratch[row] = true
	}
	return scratch
}
