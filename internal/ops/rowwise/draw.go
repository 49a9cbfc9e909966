package rowwise

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/grouping"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// drawBits is the size of a draw, which a double holds exactly.
const drawBits = 53

// drawer gives each row of an input a seeded draw that does not depend on timing, workers or batches. An ordered row
// is known by its ordinal. Any other is known by its values, and by how many identical rows its section has had.
type drawer struct {
	in   ops.Table
	seed uint64
	// above keeps the draws of unordered rows apart from those that picked the very same rows further up.
	above uint64
}

func newDrawer(b *ops.Binder, seed int64) drawer {
	return drawer{in: b.Inputs[0], seed: vec.Scramble(uint64(seed) + 1), above: uint64(b.Draws)}
}

// step returns the step that calls run. A row's draw depends on the rows before it, so one worker sees them all.
func (d drawer) step(outputs []ops.Output, run func(t *ops.Task) error) ops.Step {
	step := ops.Step{Inputs: ops.In(), Outputs: outputs, MaxWorkers: 1, Draws: true, Flow: ops.Drawing, Start: ops.Sequential(run)}
	if d.in.Ordered {
		step.Uses = passing(d.in.Schema, nil)
	}
	if d.in.Ordered && !outputs[0].Blocking {
		step.Faults = ops.Passes
	}
	return step
}

// read passes the input to take, with a draw below 1<<drawBits for each row.
func (d drawer) read(t *ops.Task, take func(b *vec.Batch, draws []uint64) error) error {
	ordinal, read := uint64(0), t.ReadInOrder
	if t.Revision > 0 {
		// The start of the order has gone to an earlier processor, whose ordinals must not come again.
		ordinal = vec.Scramble(uint64(t.Revision))
		read = t.Read
	}
	var current *section
	drawn := func(b *vec.Batch, identities []uint64) error {
		for i, identity := range identities {
			identities[i] = vec.Scramble(vec.Scramble(identity)^d.seed) >> (64 - drawBits)
		}
		return take(b, identities)
	}
	err := read(func(b *vec.Batch) error {
		if current != nil && (b.Span.Ordered() || b.Span.From.Compare(current.span.From) != 0) {
			if err := current.finish(); err != nil {
				return err
			}
			current = nil
		}
		first := ordinal
		ordinal += uint64(b.Rows)
		if b.Span.Ordered() {
			ordinals := make([]uint64, b.Rows)
			for i := range ordinals {
				ordinals[i] = first + uint64(i)
			}
			return drawn(b, ordinals)
		}
		if current == nil {
			current = &section{task: t, span: b.Span, salt: vec.Scramble(first + vec.Scramble(d.above)), take: drawn}
		}
		return current.add(b)
	})
	if err != nil || current == nil {
		return err
	}
	return current.finish()
}

// section identifies the rows of one unordered section.
type section struct {
	task   *ops.Task
	span   vec.Span
	salt   uint64
	take   func(b *vec.Batch, identities []uint64) error
	keys   []int
	table  *grouping.Table
	hasher vec.Hasher
}

// add groups the rows by their columns. As keys -0 and 0 are equal, but they are not the same row, so a column that may
// hold a double has its ranks put after the rest.
func (s *section) add(b *vec.Batch) error {
	width := len(b.Cols)
	keyed := &vec.Batch{Cols: slices.Clone(b.Cols), Rows: b.Rows}
	s.keys = vec.Resize(s.keys, width)
	for c, col := range b.Cols {
		s.keys[c] = c
		if !col.Type.EqualMeansSame() {
			s.keys[c] = len(keyed.Cols)
			keyed.Cols = append(keyed.Cols, col.Ranks())
		}
	}
	if s.table == nil {
		var schema vec.Schema
		for _, col := range keyed.Cols {
			schema = append(schema, vec.Field{Type: col.Type})
		}
		s.table = grouping.New(s.task.Space, s.task.Pause, schema, s.keys, grouping.Repeats(s.identify))
	}
	return s.table.Add(keyed)
}

func (s *section) identify(keyed *vec.Batch, earlier []uint64) error {
	identities := s.hasher.Hash(keyed.Pick(s.keys), keyed.Rows)
	for i, count := range earlier {
		identities[i] += s.salt + count
	}
	return s.take(&vec.Batch{Cols: keyed.Cols[:len(s.keys)], Rows: keyed.Rows, Span: s.span}, identities)
}

func (s *section) finish() error { return s.table.Finish() }

// byFraction returns the step that sends the rows that are drawn to its first output, and the rest to its second.
func byFraction(b *ops.Binder, fraction float64, seed int64, outputs []ops.Output) ops.Step {
	if fraction < 0 || fraction > 1 {
		b.Errorf(b.Lines["fraction"], "fraction must be from 0 to 1")
	}
	d := newDrawer(b, seed)
	threshold := uint64(fraction * (1 << drawBits))
	return d.step(outputs, func(t *ops.Task) error {
		halves := &divider{host: t, wanted: t.Wanted}
		return d.read(t, func(batch *vec.Batch, draws []uint64) error {
			halves.matches = vec.Resize(halves.matches, batch.Rows)
			for i, draw := range draws {
				halves.matches[i] = draw < threshold
			}
			halves.emit(batch, nil)
			return nil
		})
	})
}
