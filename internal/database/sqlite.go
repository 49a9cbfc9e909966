package database

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/reprise-flow/reprise/internal/database/sqliteurl"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/vec"
)

// sqliteEngine is the engine of a SQLite file, whose path is absolute.
type sqliteEngine struct{ path string }

var sqliteSyntax = syntax{
	quoteMark: `"`, token: tokens(`'[^']*'|"[^"]*"|\[[^\]]*\]|`+"`[^`]*`", `--[^\n]*`),
	placeholder: func(int, vec.Type) string { return "?" },
}

// sqliteLockWait is how long another program may keep a file locked.
const sqliteLockWait = 30 * time.Second

var errNoFile = errors.New("there is no such file")

func newSQLite(path, dir string) (*Database, error) {
	if path == "" || strings.HasPrefix(path, "//") { // tools disagree on how many slashes make such a path absolute
		return nil, errors.New("write sqlite:PATH, as in sqlite:shop.db or sqlite:/data/shop.db")
	}
	path = source.Absolute(dir, path)
	return &Database{Name: "sqlite:" + path, engine: sqliteEngine{path}}, nil
}

func (sqliteEngine) syntax() *syntax { return &sqliteSyntax }

func (e sqliteEngine) connect(ctx context.Context, p purpose) (session, error) {
	// Both take their lock at once, so that no later statement finds the file busy.
	mode, begin := "ro", "BEGIN; SELECT 1 FROM sqlite_schema"
	if p == writing {
		mode, begin = "rwc", "BEGIN EXCLUSIVE"
		if err := os.MkdirAll(filepath.Dir(e.path), 0o777); err != nil {
			return nil, err
		}
	} else if _, err := os.Stat(e.path); errors.Is(err, fs.ErrNotExist) {
		return nil, errNoFile
	}
	options := url.Values{"mode": {mode}, "_pragma": {"busy_timeout(100)", "foreign_keys(1)"}}
	connector, err := sqlite.NewConnector(sqliteurl.Of(e.path, options))
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(sqliteLockWait); ctx.Err() == nil; {
		s, err := e.tryToLock(ctx, connector, begin)
		if failure, ok := errors.AsType[*sqlite.Error](err); !ok || failure.Code()&0xff != sqlite3.SQLITE_BUSY {
			return s, err
		} else if sqliteLocks.count(e.path, 0) > 0 {
			deadline = time.Now().Add(sqliteLockWait)
		} else if time.Now().After(deadline) {
			return nil, fmt.Errorf("another program has kept it locked for %s", sqliteLockWait)
		}
	}
	return nil, ctx.Err()
}

func (e sqliteEngine) tryToLock(ctx context.Context, connector driver.Connector, begin string) (session, error) {
	s, err := newDriverSession(ctx, connector, e)
	if err != nil {
		return nil, err
	}
	if err := s.exec(ctx, begin); err != nil {
		s.close()
		return nil, err
	}
	sqliteLocks.count(e.path, 1)
	s.closed = func() { sqliteLocks.count(e.path, -1) }
	return s, nil
}

// sqliteLocks counts this process's sessions by their files. Those are waited for however long they take.
var sqliteLocks = lockCounts{byPath: map[string]int{}}

type lockCounts struct {
	mutex  sync.Mutex
	byPath map[string]int
}

// count adds to a file's count, and returns it.
func (l *lockCounts) count(path string, change int) int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.byPath[path] += change
	if l.byPath[path] == 0 {
		delete(l.byPath, path)
	}
	return l.byPath[path]
}

// schemaOf returns the quoted name of the table that lists a table.
func schemaOf(table name) string {
	return sqliteSyntax.name(cmp.Or(table.schema, "main"), "sqlite_schema").quoted
}

// inspect gives the statement that made the table, which SQLite keeps with its comments.
func (sqliteEngine) inspect(ctx context.Context, s session, table name) (string, bool, error) {
	row, err := firstRow(ctx, s, 1, withTexts("SELECT sql FROM "+schemaOf(table)+" WHERE type IN ('table', 'view') AND name = ? COLLATE NOCASE", table.table))
	return strings.Join(row, ""), row != nil, err
}

func (sqliteEngine) create(ctx context.Context, s session, table name, d design) (staging, error) {
	return staging{table: table.quoted}, s.exec(ctx, fmt.Sprintf("CREATE TABLE %s (/* %s */ %s)", table.quoted, d.comment, d.definition()))
}

// alter makes the table again with its indexes and triggers, since SQLite cannot change a column's type.
func (e sqliteEngine) alter(ctx context.Context, s session, table name, _ *existing, d design) (st staging, err error) {
	if err := e.checkUnreferred(ctx, s, table); err != nil {
		return st, err
	}
	attached, err := firstRow(ctx, s, 1, withTexts("SELECT group_concat(sql, char(10) || ';') FROM "+schemaOf(table)+
		" WHERE type IN ('index', 'trigger') AND tbl_name = ? COLLATE NOCASE", table.table))
	if err == nil {
		err = s.exec(ctx, "DROP TABLE "+table.quoted)
	}
	if err == nil {
		st, err = e.create(ctx, s, table, d)
	}
	if err == nil && attached[0] != "" {
		err = s.exec(ctx, attached[0])
	}
	return st, err
}

func (sqliteEngine) loaded(context.Context, session, name) error { return nil }

func (sqliteEngine) checkUnreferred(ctx context.Context, s session, table name) error {
	by, err := firstRow(ctx, s, 1, withTexts("SELECT t.name FROM "+schemaOf(table)+` AS t, pragma_foreign_key_list(t.name) AS k
		WHERE t.type = 'table' AND k."table" = ? COLLATE NOCASE AND t.name <> k."table" COLLATE NOCASE`, table.table))
	if by != nil {
		return errReferred(by[0])
	}
	return err
}

func (e sqliteEngine) empty(ctx context.Context, s session, table name) error {
	if err := e.checkUnreferred(ctx, s, table); err != nil {
		return err
	}
	return s.exec(ctx, "DELETE FROM "+table.quoted)
}

func (sqliteEngine) merge(ctx context.Context, s session, table name, stage string, columns, keys []string) error {
	err := s.exec(ctx, upsert(table, stage, columns, keys, "")...)
	if err != nil && strings.Contains(err.Error(), "ON CONFLICT clause does not match") { // it has no code of its own
		return errNoUniqueIndex
	}
	return err
}
