package storage

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// CatalogName is the default catalog's file in the warehouse.
const CatalogName = "catalog.db"

// Catalog is the SQL tables that describe one warehouse. Several processes may have it open.
type Catalog struct {
	db        *sql.DB
	dialect   dialect
	warehouse string
}

// OpenCatalog opens a catalog and brings its tables up to date. The address is a PostgreSQL URL, or a SQLite file,
// which is made if there is none.
func OpenCatalog(ctx context.Context, address, warehouseID string) (*Catalog, error) {
	c, name := &Catalog{warehouse: warehouseID}, address
	var err error
	switch scheme, _, isURL := strings.Cut(address, "://"); {
	case IsPostgres(address):
		c.dialect = postgresDialect{}
		c.db, name, err = openPostgres(address)
	case !isURL && (strings.Contains(address, "password=") || strings.HasPrefix(address, "postgres:") || strings.HasPrefix(address, "postgresql:")):
		err = errors.New("write a PostgreSQL address as postgres://USER@HOST/DATABASE")
	case isURL:
		err = fmt.Errorf("it must be a local file or a postgres:// URL, not %s://", scheme)
	default:
		c.dialect = sqliteDialect{}
		c.db, err = openSQLite(address)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the catalog: %w", err)
	}
	if err := migrate(ctx, c.db, c.dialect); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the catalog %s: %w", name, err), c.Close())
	}
	return c, nil
}

// Close releases the database.
func (c *Catalog) Close() error { return c.db.Close() }

// factName is short enough for an index, however long the key is.
func factName(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}

// Recall returns a remembered fact about a source.
func (c *Catalog) Recall(ctx context.Context, key string) (value []byte, ok bool) {
	err := c.db.QueryRowContext(ctx, "SELECT value FROM source_facts WHERE name = $1", factName(key)).Scan(&value)
	return value, err == nil
}

// Remember keeps a fact about a source. If that fails, the fact is only worked out again next time.
func (c *Catalog) Remember(ctx context.Context, key string, value []byte) {
	_, _ = c.db.ExecContext(ctx,
		"INSERT INTO source_facts VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value", factName(key), value)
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
	rows, err := c.db.QueryContext(ctx, statement, c.dialect.bind(args)...)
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
	d := l.catalog.dialect
	err := transact(ctx, l.catalog.db, d, l.catalog.warehouse+"/"+l.workflow, func(tx *sql.Tx) error {
		prepared := map[string]*sql.Stmt{} // the transaction closes them
		for _, c := range changes {
			if prepared[c.statement] == nil {
				statement, err := tx.PrepareContext(ctx, c.statement)
				if err != nil {
					return err
				}
				prepared[c.statement] = statement
			}
			if _, err := prepared[c.statement].ExecContext(ctx, d.bind(l.args(c.args...))...); err != nil {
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
