package catalog

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/reprise-flow/reprise/storage"
)

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, text string, args ...any) (*sql.Rows, error)
}

func scanAll[T any](ctx context.Context, q querier, scan func(*sql.Rows, *T) error, text string, args []any) ([]T, error) {
	rows, err := q.QueryContext(ctx, text, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var one T
		if err := scan(rows, &one); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

func scanValue[T any](rows *sql.Rows, value *T) error { return rows.Scan(value) }

// query returns what scan makes of each row.
func query[T any](ctx context.Context, c *Catalog, scan func(*sql.Rows, *T) error, text string, args []any) ([]T, error) {
	all, err := storage.PassFor(c.gate, "query", func() ([]T, error) { return scanAll(ctx, c.db, scan, text, c.dialect.bind(args)) })
	if err != nil {
		return nil, fmt.Errorf("reading the catalog: %w", err)
	}
	return all, nil
}

// transaction is an open transaction, which excludes all others on its warehouse. Its methods return no errors: the
// first is kept in err, after which they do nothing and the transaction is rolled back.
type transaction struct {
	*Catalog
	context  context.Context
	tx       *sql.Tx
	prepared map[string]execute
	err      error
}

// update runs work in a transaction, and commits unless that has failed.
func (c *Catalog) update(ctx context.Context, work func(*transaction)) error {
	if c.readOnly != nil {
		return fmt.Errorf("cannot change the catalog %s: %w", c.address, c.readOnly)
	}
	err := c.gate.Pass("transaction", func() error {
		return transact(ctx, c.db, c.dialect, c.warehouse, func(tx *sql.Tx) error {
			t := &transaction{Catalog: c, context: ctx, tx: tx, prepared: map[string]execute{}}
			if c.tenure != nil {
				c.tenure.fence(t)
			}
			work(t)
			return t.err
		})
	})
	if err != nil {
		return fmt.Errorf("writing the catalog: %w", markFull(err))
	}
	return nil
}

// exec runs a statement, and returns the number of rows that it changed.
func (t *transaction) exec(text string, args ...any) (changed int64) {
	if t.err == nil && t.prepared[text] == nil {
		t.prepared[text], t.err = t.dialect.prepare(t.context, t.tx, text)
	}
	var result sql.Result
	if t.err == nil {
		result, t.err = t.prepared[text](t.context, t.dialect.bind(args)...)
	}
	if t.err == nil {
		changed, t.err = result.RowsAffected()
	}
	return changed
}

// execFor runs a statement once for each workflow that some results belong to. $1 and $2 are the warehouse and the
// workflow, and $3 lists one field of that workflow's results.
func (t *transaction) execFor(results []Held, field func(Held) string, text string) {
	lists := map[string][]string{}
	for _, h := range results {
		lists[h.Workflow] = append(lists[h.Workflow], field(h))
	}
	for workflow, list := range lists {
		t.exec(text, t.Ledger(workflow).args(list)...)
	}
}

// within is query in a transaction.
func queryIn[T any](t *transaction, scan func(*sql.Rows, *T) error, text string, args ...any) (all []T) {
	if t.err == nil {
		all, t.err = scanAll(t.context, t.tx, scan, text, t.dialect.bind(args))
	}
	return all
}

// transact commits what work does, unless it fails.
func transact(ctx context.Context, db *sql.DB, d dialect, scope string, work func(*sql.Tx) error) error {
	tx, err := d.begin(ctx, db, scope)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// number returns the one integer that a query gives, or 0 if it gives none or the transaction has failed.
func (t *transaction) number(text string, args ...any) int64 {
	return append(queryIn(t, scanValue[int64], text, args...), 0)[0]
}
