package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// CatalogName is the default catalog's file in the warehouse.
const CatalogName = "catalog.db"

// Catalog is the SQL tables that describe one warehouse. Several processes may have it open.
type Catalog struct {
	db        *sql.DB
	dialect   dialect
	warehouse string
	gate      Gate
	// address is the absolute path of a SQLite file, or "".
	address string
}

// OpenCatalog opens a catalog and brings its tables up to date. The address is a PostgreSQL URL, or a SQLite file,
// which is made if there is none.
func OpenCatalog(ctx context.Context, address, warehouseID string) (*Catalog, error) {
	return Gate(nil).OpenCatalog(ctx, address, warehouseID)
}

// OpenCatalog opens a catalog behind the gate.
func (g Gate) OpenCatalog(ctx context.Context, address, warehouseID string) (*Catalog, error) {
	c, name := &Catalog{warehouse: warehouseID, gate: g}, address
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
		if c.address, err = filepath.Abs(address); err == nil {
			c.db, err = openSQLite(c.address)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the catalog: %w", err)
	}
	if err := g.pass("migrate", func() error { return migrate(ctx, c.db, c.dialect) }); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the catalog %s: %w", name, err), c.Close())
	}
	return c, nil
}

// Close releases the database.
func (c *Catalog) Close() error { return c.db.Close() }

// exec runs a statement that needs no transaction.
func (c *Catalog) exec(ctx context.Context, text string, args ...any) error {
	return c.gate.pass("statement", func() error {
		_, err := c.db.ExecContext(ctx, text, c.dialect.bind(args)...)
		return err
	})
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

const (
	inLedger   = "warehouse_id = $1 AND workflow = $2"
	atLocation = inLedger + " AND location = $3"
)

// listing is the condition that a row is the ledger's, and that a column has one of the values in the list $3.
func (c *Catalog) listing(column string) string {
	return inLedger + " AND " + column + " IN (" + c.dialect.listedKeys() + ")"
}
