package rowwise

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/exec/grouping"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Assert passes rows on, or fails the run.
var Assert = ops.Definition{
	Type: "assert", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Passes its input on, or fails the run and shows rows that break a rule. It checks every row, even above a limit.",
	New:     func() ops.Settings { return &assertSettings{} },
}

type assertSettings struct {
	Where  *ops.Expr    `setting:"where" doc:"Must be true for every row. Null is not true."`
	Unique []ops.Column `setting:"unique" doc:"No two rows may have the same values in all of these columns. Nulls are equal."`
}

// What a failure shows.
const (
	shownRows    = 5
	shownColumns = 20
	shownRunes   = 60
)

type assertion struct {
	schema vec.Schema
	text   string
	where  *expr.Bound
	// shown marks the columns of an offending row that a failure shows: the first few, and those of the condition.
	shown  vec.Columns
	unique []int
}

func (s *assertSettings) Bind(b *ops.Binder) []ops.Step {
	in := b.Inputs[0]
	if s.Where == nil && len(s.Unique) == 0 {
		b.Errorf(0, "assert needs `where` or `unique`")
	}
	a := &assertion{schema: in.Schema, shown: in.Schema.None()}
	if s.Where != nil {
		a.text = s.Where.Tree.String()
		a.where = b.Condition(in.Schema, *s.Where)
		if a.where != nil {
			a.where.Mark(a.shown)
		}
		copy(a.shown, in.Schema.All()[:min(len(in.Schema), shownColumns)])
	}
	a.unique, _ = b.Columns(in.Schema, s.Unique)
	needs := func(wanted []vec.Columns) []vec.Columns {
		needed := passing(in.Schema, a.where)(wanted)
		needed[0].Add(in.Schema.Marked(a.unique))
		return needed
	}
	slicing := ops.RowByRow
	if len(a.unique) > 0 {
		slicing = ops.Unsliced
	}
	return []ops.Step{{
		Inputs: ops.In(), Outputs: ops.Gives(in), ReadsAll: true, Checks: true, MaxWorkers: vec.Bit(len(a.unique) > 0),
		Flow: ops.OneToOne, Update: ops.Replaced, Needs: needs, Slicing: slicing,
		Uses: func(wanted []vec.Columns) []vec.Columns {
			used := needs(wanted)
			used[0].Add(a.shown)
			return used
		},
		Start: ops.Sequential(a.run),
	}}
}

// uniqueness holds the keys that have passed. It outlasts updates for as long as they leave `unique` alone.
type uniqueness struct {
	columns []int
	task    *ops.Task
	seen    *grouping.Table
}

func (a *assertion) newUniqueness(t *ops.Task) *uniqueness {
	u := &uniqueness{columns: a.unique, task: t}
	keys := a.schema.Pick(a.unique)
	all := make([]int, len(a.unique))
	for i := range all {
		all[i] = i
	}
	u.seen = grouping.New(t.Space, func() error { return u.task.Pause() }, keys, all, grouping.Repeats(func(b *vec.Batch, earlier []uint64) error {
		var rows []int32
		for row, count := range earlier {
			if count == 1 {
				rows = append(rows, int32(row))
			}
		}
		return offence(strings.Join(keys.Names(), ", ")+" must be unique, but there is more than one row with", keys, b, rows)
	}))
	return u
}

// takeOver returns nil if no columns must be unique.
func (a *assertion) takeOver(t *ops.Task) (*uniqueness, error) {
	if u, kept := (*t.Kept).(*uniqueness); kept {
		u.task = t
		*t.Kept = nil
		if slices.Equal(u.columns, a.unique) {
			return u, nil
		}
		if err := u.seen.Finish(); err != nil {
			return nil, err
		}
	}
	if len(a.unique) == 0 {
		return nil, nil
	}
	return a.newUniqueness(t), nil
}

func (a *assertion) run(t *ops.Task) error {
	if t.Waived {
		return t.Read(func(b *vec.Batch) error { return t.Send(0, b) })
	}
	u, err := a.takeOver(t)
	if err != nil {
		return err
	}
	var scratch []int32
	err = t.Read(func(b *vec.Batch) (err error) {
		scratch, err = a.checkWhere(b, scratch)
		if err == nil && u != nil {
			err = u.seen.Add(&vec.Batch{Cols: b.Pick(a.unique), Rows: b.Rows})
		}
		if err == nil {
			t.Emit(0, b)
		}
		return err
	})
	switch {
	case err != nil || u == nil:
		return err
	case t.Retiring():
		*t.Kept = u
		return nil
	}
	return u.seen.Finish()
}

func (a *assertion) checkWhere(b *vec.Batch, scratch []int32) ([]int32, error) {
	if a.where == nil {
		return nil, nil
	}
	good, err := a.where.Select(b, scratch)
	if err != nil || len(good) == b.Rows {
		return good, err
	}
	return nil, offence(a.text+" must be true, but is not for", a.schema, b.Keep(a.shown), vec.Where(nil, marks(nil, good, b.Rows), false))
}

// offence returns the error that shows the first of some rows, or nil if there is none.
func offence(rule string, schema vec.Schema, b *vec.Batch, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	lines := []string{"the assertion failed: " + rule}
	for _, row := range rows[:min(len(rows), shownRows)] {
		var cells []string
		for c, col := range b.Cols {
			if col != nil {
				cells = append(cells, schema[c].Name+" = "+cell(col, int(row)))
			}
		}
		lines = append(lines, strings.Join(cells, ", "))
	}
	if len(rows) > shownRows {
		lines = append(lines, fmt.Sprintf("and at least %d more", len(rows)-shownRows))
	}
	return errors.New(strings.Join(lines, "\n  "))
}

func cell(v *vec.Vector, row int) string {
	text := v.String(row)
	if short := fmt.Sprintf("%.*s", shownRunes, text); short != text {
		text = short + "…"
	}
	if v.Type == vec.Text && !v.IsNull(row) {
		return fmt.Sprintf("%q", text)
	}
	return text
}
