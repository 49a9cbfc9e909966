package rowwise

import (
	"github.com/reprise-flow/reprise/internal/expr"
	"github.com/reprise-flow/reprise/internal/hashtable"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// Split sends each row to one of two ports, by a condition or by a seeded draw.
var Split = operator.Definition{
	Type: "split", Version: 1, Arity: operator.OneInput, Outputs: []string{"match", "rest"},
	New: func() operator.Settings { return &splitSettings{} },
}

type splitSettings struct {
	Where    *operator.Expr `setting:"where"`
	Fraction *float64       `setting:"fraction"`
	Seed     int64          `setting:"seed"`
}

func (s *splitSettings) Bind(b *operator.Binder) []operator.Step {
	in := b.Inputs[0]
	step := operator.Step{Inputs: operator.In(), Outputs: []operator.Output{{Port: "match", Table: in}, {Port: "rest", Table: in}}}
	switch {
	case (s.Where == nil) == (s.Fraction == nil):
		b.Errorf(0, "split needs either `where` or `fraction`")
	case s.Where != nil:
		if line, set := b.Lines["seed"]; set {
			b.Errorf(line, "`seed` goes with `fraction`, not with `where`")
		}
		where := b.Condition(in.Schema, *s.Where)
		step.Uses = passing(in.Schema, where)
		step.Start = func(env operator.Env) operator.Factory { return splitWhere(env, where) }
	case *s.Fraction < 0 || *s.Fraction > 1:
		b.Errorf(b.Lines["fraction"], "fraction must be from 0 to 1")
	default:
		// A row's draw depends on the rows before it, so one worker sees them all.
		step.MaxWorkers = 1
		if in.Ordered {
			step.Uses = passing(in.Schema, nil)
		}
		step.Start = func(env operator.Env) operator.Factory { return s.splitDrawn(env, in) }
	}
	return []operator.Step{step}
}

// divider emits the two halves of a batch.
type divider struct {
	host    operator.Host
	wanted  []vec.Columns
	matches []bool
	rows    []int32
}

func (d *divider) emit(batch *vec.Batch) {
	for port, wanted := range d.wanted {
		d.rows = vec.Where(d.rows, d.matches, port == 0)
		d.host.Emit(port, narrow(batch, d.rows, wanted))
	}
}

func splitWhere(env operator.Env, where *expr.Bound) operator.Factory {
	return func(host operator.Host) operator.Processor {
		d := &divider{host: host, wanted: env.Wanted}
		return operator.Each(func(_ int, batch *vec.Batch) (err error) {
			if d.rows, err = where.Select(batch, d.rows); err != nil {
				return err
			}
			d.matches = vec.Resize(d.matches, batch.Rows)
			clear(d.matches)
			for _, row := range d.rows {
				d.matches[row] = true
			}
			d.emit(batch)
			return nil
		})
	}
}

func (s *splitSettings) splitDrawn(env operator.Env, in operator.Table) operator.Factory {
	const drawBits = 53
	seed, threshold := vec.Scramble(uint64(s.Seed)+1), uint64(*s.Fraction*(1<<drawBits))
	return func(host operator.Host) operator.Processor {
		d, identify := &divider{host: host, wanted: env.Wanted}, byOrdinal()
		if !in.Ordered {
			identify = byValues(in.Schema)
		}
		return operator.InOrder(env, func(batch *vec.Batch) (bool, error) {
			identities, err := identify(batch)
			if err != nil {
				return false, err
			}
			d.matches = vec.Resize(d.matches, batch.Rows)
			for i, identity := range identities {
				d.matches[i] = vec.Scramble(vec.Scramble(identity)^seed)>>(64-drawBits) < threshold
			}
			d.emit(batch)
			return false, nil
		}, nil)
	}
}

// identifier gives each row a number that does not depend on timing, workers or batches.
type identifier func(*vec.Batch) ([]uint64, error)

func byOrdinal() identifier {
	var next uint64
	var ordinals []uint64
	return func(batch *vec.Batch) ([]uint64, error) {
		ordinals = vec.Resize(ordinals, batch.Rows)
		for i := range ordinals {
			ordinals[i], next = next, next+1
		}
		return ordinals, nil
	}
}

// byValues identifies a row by its values and by how many identical rows came before it.
func byValues(schema vec.Schema) identifier {
	types := make([]vec.Type, len(schema))
	for i, f := range schema {
		if types[i] = f.Type; f.Type == vec.Double {
			types[i] = vec.Int
		}
	}
	groups := hashtable.NewGroups(types)
	var hasher vec.Hasher
	var seen []uint64
	return func(batch *vec.Batch) ([]uint64, error) {
		cols := make([]*vec.Vector, len(schema))
		for i, col := range batch.Cols {
			// As keys -0 and 0 are equal, but they are not the same row.
			if cols[i] = col; col.Type == vec.Double {
				cols[i] = col.Ranks()
			}
		}
		ids, err := groups.Assign(cols, batch.Rows)
		if err != nil {
			return nil, err
		}
		seen = append(seen, make([]uint64, groups.Len-len(seen))...)
		identities := hasher.Hash(cols, batch.Rows)
		for i, id := range ids {
			identities[i] += seen[id]
			seen[id]++
		}
		return identities, nil
	}
}
