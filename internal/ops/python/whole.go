package python

import (
	"context"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/remember"
	"github.com/reprise-flow/reprise/internal/vec"
)

// whole is the one worker of a source or a table function, which is called once.
func (c *call) whole(t *ops.Task) error {
	tables, err := c.readTables(t)
	if err != nil {
		return err
	}
	var p *process
	var replies chan reply
	defer func() {
		if p != nil {
			p.close()
		}
	}()
	give := func(rows *vec.Batch, last bool) error {
		return t.Beside(func(ctx context.Context) (err error) {
			if p == nil {
				if _, err := remember.Admit(ctx, t.Env, 1); err != nil {
					return err
				}
				if p, err = c.launch(t.Env, manner{tables: tables}); err != nil {
					return err
				}
			}
			if err := p.load(ctx); err != nil {
				return err
			}
			replies, err = p.give(ctx, rows, last)
			return err
		})
	}
	if c.input != nil {
		err = readInOrder(t, c.input.Ordered, func(rows *vec.Batch) error {
			if rows.Rows == 0 {
				return nil
			}
			return give(rows, false)
		})
	}
	if err == nil {
		err = give(nil, true)
	}
	if err != nil {
		return t.Fail(c.output, vec.Whole(), err)
	}
	var r reply
	for part := 0; !r.last; part++ {
		err = t.Beside(func(ctx context.Context) (err error) {
			r, err = p.receive(ctx, replies)
			return err
		})
		if err != nil {
			return t.Fail(c.output, vec.Whole().Rest(part), err)
		}
		r.rows.Span = vec.Whole().Part(part, r.last)
		if err := t.Send(0, r.rows); err != nil {
			return err
		}
	}
	return t.Beside(p.finish)
}

// readInOrder passes the rows of the input whose turn it is to take. It sorts unordered rows by their values, so that
// the function always sees the same order.
func readInOrder(t *ops.Task, ordered bool, take func(*vec.Batch) error) error {
	if ordered {
		return t.ReadInOrder(raising(take))
	}
	sorter := rowsort.New(t.Space, t.Pause)
	defer sorter.Close()
	if err := t.Read(raising(func(rows *vec.Batch) error { return sorter.Add(rows, nil) })); err != nil {
		return err
	}
	next, err := sorter.Sorted(t.BatchRows)
	if err != nil {
		return err
	}
	return t.Drain(next, take)
}

// raising returns a take that fails for a batch with a fault. A pool passes on those of its rows, but no call can do without a table.
func raising(take func(*vec.Batch) error) func(*vec.Batch) error {
	return func(rows *vec.Batch) error {
		if len(rows.Faults) > 0 {
			return rows.Faults[0].Err
		}
		return take(rows)
	}
}
