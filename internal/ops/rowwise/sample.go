package rowwise

import (
	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Sample keeps rows by a seeded draw.
var Sample = ops.Definition{
	Type: "sample", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Keeps rows at random, in their order. The same input and seed always give the same rows.",
	New:     func() ops.Settings { return &sampleSettings{} },
}

type sampleSettings struct {
	Fraction *float64 `setting:"fraction" doc:"Each row's chance of being kept, from 0 to 1."`
	Count    *int64   `setting:"count" doc:"In place of a fraction, exactly how many rows to keep, if there are that many."`
	Seed     int64    `setting:"seed" doc:"Another seed gives other rows."`
}

func (s *sampleSettings) Bind(b *ops.Binder) []ops.Step {
	in := b.Inputs[0]
	switch {
	case (s.Fraction == nil) == (s.Count == nil):
		b.Errorf(0, "sample needs either `fraction` or `count`")
		return []ops.Step{{Inputs: ops.In(), Outputs: ops.Gives(in)}}
	case s.Fraction != nil:
		return []ops.Step{byFraction(b, *s.Fraction, s.Seed, ops.Gives(in))}
	case *s.Count < 0:
		b.Errorf(b.Lines["count"], "count must not be negative")
	}
	d := newDrawer(b, s.Seed)
	return []ops.Step{d.step(ops.Blocks(in), func(t *ops.Task) error { return d.sample(t, *s.Count) })}
}

// sample gives the rows with the least draws. Ordered rows carry their ordinal in one more column, to be put back by it.
func (d drawer) sample(t *ops.Task, count int64) error {
	byDraw := rowsort.New(t.Space, t.Pause)
	width := len(d.in.Schema)
	seen := int64(0)
	byDraw.Keep = count
	if err := d.read(t, func(b *vec.Batch, draws []uint64) error {
		keys := vec.New(vec.Int, b.Rows)
		ordinals := vec.New(vec.Int, b.Rows)
		for i, draw := range draws {
			keys.Ints[i] = int64(draw)
			ordinals.Ints[i] = seen
			seen = seen + 1
		}
		if d.in.Ordered {
			b = &vec.Batch{Cols: append(b.Cols[:width:width], ordinals), Rows: b.Rows, Span: b.Span}
		}
		return byDraw.Add(b, []rowsort.Key{{Values: keys}})
	}); err != nil {
		return err
	}
	drawn, err := byDraw.Sorted(t.BatchRows)
	if err != nil {
		return err
	}
	if !d.in.Ordered {
		return t.Drain(drawn, func(b *vec.Batch) error {
			t.Emit(0, b)
			return nil
		})
	}
	byOrdinal := rowsort.New(t.Space, t.Pause)
	if err := t.Drain(drawn, func(b *vec.Batch) error {
		return byOrdinal.Add(&vec.Batch{Cols: b.Cols[:width], Rows: b.Rows}, []rowsort.Key{{Values: b.Cols[width]}})
	}); err != nil {
		return err
	}
	byDraw.Close()
	inOrder, err := byOrdinal.Sorted(t.BatchRows)
	if err != nil {
		return err
	}
	return t.SendInOrder(d.in.Schema, vec.Whole(), inOrder)
}
