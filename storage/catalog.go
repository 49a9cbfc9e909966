package storage

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// CatalogName is the default catalog's file in the warehouse.
const CatalogName = "catalog.db"

// lockWait is how long a statement waits for another process's transaction.
const lockWait = 30 * time.Second

// Migration n, counted from 1 in name order, takes a catalog from version n-1 to n. A released one is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Catalog is the SQL tables that describe one warehouse. Several processes may have it open.
type Catalog struct {
	db        *sql.DB
	warehouse string
}

// OpenCatalog opens or creates a SQLite catalog, and brings its tables up to date.
func OpenCatalog(ctx context.Context, file, warehouseID string) (*Catalog, error) {
	abs, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: url.Values{
		"_txlock": {"immediate"},
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()), "synchronous(NORMAL)"},
	}.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	c := &Catalog{db: db, warehouse: warehouseID}
	if err := c.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the catalog %s: %w", file, err), db.Close())
	}
	return c, nil
}

// Close releases the database.
func (c *Catalog) Close() error { return c.db.Close() }

func (c *Catalog) migrate(ctx context.Context) error {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if version, err := readVersion(c.db.QueryRowContext(ctx, "PRAGMA user_version"), len(names)); err != nil || version == len(names) {
		return err
	}
	if err := c.useWriteAheadLog(ctx); err != nil {
		return err
	}
	return c.transact(ctx, func(tx *sql.Tx) error {
		version, err := readVersion(tx.QueryRowContext(ctx, "PRAGMA user_version"), len(names))
		if err != nil {
			return err
		}
		for _, name := range names[version:] {
			script, err := migrations.ReadFile(name)
			if err == nil {
				_, err = tx.ExecContext(ctx, string(script))
			}
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		_, err = tx.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", len(names)))
		return err
	})
}

func readVersion(row *sql.Row, newest int) (version int, err error) {
	if err = row.Scan(&version); err == nil && version > newest {
		err = fmt.Errorf("it was written by a newer version (format %d)", version)
	}
	return version, err
}

// useWriteAheadLog waits by itself: SQLite does not apply the busy time-out when two processes switch at once.
func (c *Catalog) useWriteAheadLog(ctx context.Context) error {
	for deadline := time.Now().Add(lockWait); ; time.Sleep(5 * time.Millisecond) {
		_, err := c.db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		failure, ok := errors.AsType[*sqlite.Error](err)
		if !ok || failure.Code()&0xff != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

func (c *Catalog) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := c.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// Recall returns a remembered fact about a source.
func (c *Catalog) Recall(ctx context.Context, key string) (value []byte, ok bool) {
	err := c.db.QueryRowContext(ctx, "SELECT value FROM source_facts WHERE name = $1", []byte(key)).Scan(&value)
	return value, err == nil
}

// Remember keeps a fact about a source. If that fails, the fact is only worked out again next time.
func (c *Catalog) Remember(ctx context.Context, key string, value []byte) {
	_, _ = c.db.ExecContext(ctx,
		"INSERT INTO source_facts VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value", []byte(key), value)
}

// Ledger is the part of a catalog that belongs to one workflow.
type Ledger struct {
	catalog  *Catalog
	workflow string
}

// Ledger returns a workflow's part of the catalog.
func (c *Catalog) Ledger(workflow string) Ledger { return Ledger{c, workflow} }

// args puts the warehouse and the workflow before a statement's own arguments, as $1 and $2.
func (l Ledger) args(own ...any) []any { return append([]any{l.catalog.warehouse, l.workflow}, own...) }

const inLedger = "warehouse_id = $1 AND workflow = $2"

// query returns what scan makes of each row.
func query[T any](ctx context.Context, c *Catalog, scan func(*sql.Rows, *T) error, statement string, args []any) ([]T, error) {
	rows, err := c.db.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, fmt.Errorf("reading the catalog: %w", err)
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var one T
		if err := scan(rows, &one); err != nil {
			return nil, fmt.Errorf("reading the catalog: %w", err)
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// Change is a statement that Ledger.Apply runs.
type Change struct {
	statement string
	args      []any
}

// Apply makes all of the changes, or none.
func (l Ledger) Apply(ctx context.Context, changes ...Change) error {
	err := l.catalog.transact(ctx, func(tx *sql.Tx) error {
		prepared := map[string]*sql.Stmt{} // the transaction closes them
		for _, c := range changes {
			if prepared[c.statement] == nil {
				statement, err := tx.PrepareContext(ctx, c.statement)
				if err != nil {
					return err
				}
				prepared[c.statement] = statement
			}
			if _, err := prepared[c.statement].ExecContext(ctx, l.args(c.args...)...); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("writing the catalog: %w", err)
	}
	return nil
}
