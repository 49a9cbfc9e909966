package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/reprise-flow/reprise/internal/database/sqliteurl"
)

// creating keeps this process from connecting to a catalog's file while openSQLite, which is making it, still has it
// open.
var creating sync.Mutex

func openSQLite(abs string) (*sql.DB, error) {
	// The file is made here because SQLite would let everyone read it. An existing file must not be opened: closing it
	// would drop the POSIX locks of this process's other connections.
	creating.Lock()
	if file, err := os.OpenFile(abs, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	creating.Unlock()
	pragmas := []string{busyTimeout, "synchronous(NORMAL)"}
	connector := func(more ...string) (driver.Connector, error) {
		return sqlite.NewConnector(sqliteurl.Of(abs, url.Values{"_txlock": {"immediate"}, "_pragma": slices.Concat(more, pragmas)}))
	}
	shared, sharedErr := connector()
	exclusive, exclusiveErr := connector("locking_mode(EXCLUSIVE)")
	if err := cmp.Or(sharedErr, exclusiveErr); err != nil {
		return nil, err
	}
	c := &sqliteConnector{Connector: shared, exclusive: exclusive}
	c.db = sql.OpenDB(c)
	c.db.SetMaxOpenConns(1)
	return c.db, nil
}

var busyTimeout = fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds())

// sqliteConnector connects even when the disk has no room for the write-ahead log's index, which connections share in a
// file. It then falls back to an exclusive connection, which keeps the index in memory. That locks other processes out,
// and so is closed after each use.
type sqliteConnector struct {
	driver.Connector
	exclusive driver.Connector
	db        *sql.DB
}

func (c *sqliteConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx) // setting synchronous reads the file, and so opens the index
	if hasCode(err, sqlite3.SQLITE_IOERR_SHMSIZE) {
		c.db.SetMaxIdleConns(0)
		return c.exclusive.Connect(ctx)
	}
	c.db.SetMaxIdleConns(1)
	return conn, err
}

func hasCode(err error, codes ...int) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(codes, failure.Code())
}

// markFull turns SQLite's errors for a full disk into ENOSPC, so that disk.IsFull knows them.
func markFull(err error) error {
	if hasCode(err, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE) {
		return syscall.ENOSPC
	}
	return err
}

type sqliteDialect struct{}

func (d sqliteDialect) migrate(ctx context.Context, db *sql.DB, scripts []string) error {
	if version, err := readVersion(db.QueryRowContext(ctx, "PRAGMA user_version"), len(scripts)); err != nil || version == len(scripts) {
		return err
	}
	if err := refuseForeign(ctx, db); err != nil {
		return err
	}
	if err := useWriteAheadLog(ctx, db); err != nil {
		return err
	}
	return transact(ctx, db, d, "", func(tx *sql.Tx) error {
		version, err := readVersion(tx.QueryRowContext(ctx, "PRAGMA user_version"), len(scripts))
		if err != nil {
			return err
		}
		for ; version < len(scripts); version++ {
			if _, err := tx.ExecContext(ctx, scripts[version]); err != nil {
				return fmt.Errorf("migration %d: %w", version+1, err)
			}
		}
		_, err = tx.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", version))
		return err
	})
}

// refuseForeign fails for a database that has tables but no version, and so is another program's.
func refuseForeign(ctx context.Context, db *sql.DB) error {
	var foreign bool
	err := db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM sqlite_schema, pragma_user_version WHERE user_version = 0)").Scan(&foreign)
	if foreign {
		return errors.New("it is another program's database; name another file with --catalog")
	}
	return err
}

// useWriteAheadLog switches a database to write-ahead logging. It retries by itself, because SQLite does not apply the
// busy time-out when two processes switch at once.
func useWriteAheadLog(ctx context.Context, db *sql.DB) error {
	for deadline := time.Now().Add(lockWait); ; time.Sleep(5 * time.Millisecond) {
		_, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		failure, ok := errors.AsType[*sqlite.Error](err)
		if !ok || failure.Code()&0xff != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

// begin locks the whole file, whatever the scope.
func (sqliteDialect) begin(ctx context.Context, db *sql.DB, _ string) (*sql.Tx, error) {
	return db.BeginTx(ctx, nil)
}

func (sqliteDialect) bind(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		if keys, ok := arg.([]string); ok {
			list := make([]string, len(keys))
			for k, key := range keys {
				list[k] = hex.EncodeToString([]byte(key)) // JSON cannot hold every byte
			}
			text, _ := json.Marshal(list)
			args[i] = string(text)
		}
	}
	return args
}

func (sqliteDialect) prepare(ctx context.Context, tx *sql.Tx, text string) (execute, error) {
	statement, err := tx.PrepareContext(ctx, text) // tx closes it
	return statement.ExecContext, err
}

func (sqliteDialect) listedKeys() string {
	return "SELECT CAST(unhex(value) AS TEXT) FROM json_each($3)"
}

func (sqliteDialect) now() string { return "unixepoch()" }
