package catalog

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// Catalog is the SQL tables that describe one warehouse. Several processes may have it open.
type Catalog struct {
	db        *sql.DB
	dialect   dialect
	warehouse string
	gate      storage.Gate
	// address is the absolute path of a SQLite file, or "" for PostgreSQL.
	address string
	// readOnly, unless it is nil, says why the file cannot be changed. Then db is a copy of it in memory.
	readOnly error
	// relief makes room when a transaction finds the disk full. Only With sets it.
	relief disk.Relief
	// freeing is held by whoever is making room on a full disk.
	freeing *sync.Mutex
	// tenure, unless it is nil, must hold for a transaction to go ahead. Only Tenure.Catalog sets it.
	tenure *Tenure
}

// Open opens a warehouse's catalog and brings its tables up to date. The address is a PostgreSQL URL, or a SQLite file,
// which is made if there is none. One that is read-only can be read as it was at this moment. If the disk is too full
// for a migration, unneeded results are evicted. The gate may be nil.
func Open(ctx context.Context, address string, w *warehouse.Warehouse, gate storage.Gate) (*Catalog, error) {
	return open(ctx, address, w.ID(), gate, func(c *Catalog) disk.Relief { return Keeper{w, c}.Relief(nil) })
}

// open is Open that knows the warehouse only by its id. reliefOf returns what makes room for a migration.
func open(ctx context.Context, address, warehouseID string, gate storage.Gate, reliefOf func(*Catalog) disk.Relief) (*Catalog, error) {
	c := &Catalog{warehouse: warehouseID, gate: gate, freeing: new(sync.Mutex)}
	name := address
	var err error
	scheme, _, isURL := strings.Cut(address, "://")
	switch {
	case IsPostgres(address):
		c.dialect = postgresDialect{}
		c.db, name, err = openPostgres(address)
	case !isURL && (strings.Contains(address, "password=") || strings.HasPrefix(address, "postgres:") || strings.HasPrefix(address, "postgresql:")):
		err = errors.New("write a PostgreSQL address as postgres://USER@HOST/DATABASE")
	case isURL:
		err = fmt.Errorf("it must be a local file or a postgres:// URL, not %s://", scheme)
	default:
		err = c.openFile(ctx, address)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the catalog: %w", err)
	}
	err = reliefOf(c).Retry(c.address, func() error {
		return markFull(gate.Pass("migrate", func() error { return migrate(ctx, c.db, c.dialect) }))
	})
	if disk.IsFull(err) && c.address != "" {
		err = c.readWithoutRoom(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the catalog %s: %w", name, err), c.Close())
	}
	return c, nil
}

func (c *Catalog) openFile(ctx context.Context, name string) (err error) {
	c.dialect = sqliteDialect{}
	if c.address, err = filepath.Abs(name); err != nil {
		return err
	}
	if isReadOnly(c.address) {
		c.readOnly = errReadOnly
		c.db, err = openSnapshot(ctx, c.address)
	} else {
		c.db, err = openSQLite(c.address)
	}
	return err
}

// Close releases the database.
func (c *Catalog) Close() error { return c.db.Close() }

// exec runs a statement that needs no transaction.
func (c *Catalog) exec(ctx context.Context, text string, args ...any) error {
	if c.readOnly != nil {
		return c.readOnly
	}
	return c.gate.Pass("statement", func() error {
		_, err := c.db.ExecContext(ctx, text, c.dialect.bind(args)...)
		return err
	})
}

// ID returns the catalog's random id, which it gets when it is first asked.
func (c *Catalog) ID(ctx context.Context) (string, error) {
	if err := c.exec(ctx, "INSERT INTO catalog_identity VALUES (1, $1) ON CONFLICT DO NOTHING", []byte(rand.Text())); err != nil {
		return "", fmt.Errorf("writing the catalog: %w", err)
	}
	ids, err := query(ctx, c, scanValue[string], "SELECT id FROM catalog_identity", nil)
	return strings.Join(ids, ""), err
}
