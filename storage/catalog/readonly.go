package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"runtime"

	"modernc.org/sqlite"

	"github.com/reprise-flow/reprise/internal/database/sqliteurl"
	"github.com/reprise-flow/reprise/internal/files/disk"
)

// The reasons why a catalog can be read but not changed.
var (
	errReadOnly = errors.New("it is read-only; to run or evict, name a warehouse that you may write with --warehouse")
	errNoRoom   = errors.New("the disk is too full to bring it up to date; free a megabyte there, or more for a large catalog")
)

// isReadOnly reports whether a SQLite file exists and cannot be changed. Its folder counts too, since writing needs a
// log there.
func isReadOnly(abs string) bool {
	return exists(abs) && (disk.ReadOnly(abs) || disk.ReadOnly(filepath.Dir(abs)))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// openSnapshot copies a SQLite file into memory, without making any file beside it. The copy can be migrated, so a
// read-only catalog of any earlier version opens.
func openSnapshot(ctx context.Context, abs string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would have its own database in memory
	if err := restore(ctx, db, sqliteurl.Of(abs, readingOptions(abs))); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// readWithoutRoom switches to a read-only copy in memory, for a catalog whose disk has no room for its migration.
func (c *Catalog) readWithoutRoom(ctx context.Context) error {
	if err := c.db.Close(); err != nil {
		return err
	}
	snapshot, err := openSnapshot(ctx, c.address)
	if err != nil {
		return errors.Join(errNoRoom, err)
	}
	c.db = snapshot
	c.readOnly = errNoRoom
	return migrate(ctx, c.db, c.dialect)
}

// readingOptions returns how SQLite can read a file without making its log, or the log's index.
func readingOptions(abs string) url.Values {
	switch {
	case !exists(abs + "-wal"):
		return url.Values{"mode": {"ro"}, "immutable": {"1"}}
	case !exists(abs + "-shm"):
		// Without locks a reader can count as the only one, and then keeps the index in its own memory.
		return url.Values{"mode": {"ro"}, "vfs": {unlockedVFS()}, "_pragma": {"locking_mode(EXCLUSIVE)"}}
	}
	return url.Values{"mode": {"ro"}, "_pragma": {busyTimeout}}
}

func unlockedVFS() string {
	if runtime.GOOS == "windows" {
		return "win32-none"
	}
	return "unix-none"
}

// restore fills a database with the content of another.
func restore(ctx context.Context, db *sql.DB, sourceURI string) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(driverConn any) error {
		backup, err := driverConn.(interface {
			NewRestore(string) (*sqlite.Backup, error)
		}).NewRestore(sourceURI)
		if err != nil {
			return err
		}
		_, err = backup.Step(-1)
		return cmp.Or(err, backup.Finish())
	})
}
