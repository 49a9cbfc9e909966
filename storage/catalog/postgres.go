package catalog

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/database/pgurl"
	"github.com/reprise-flow/reprise/internal/lazy"
)

const (
	poolSize     = 4
	poolIdleTime = 30 * time.Second
	// idleTransactionTimeout is how long the server lets a process that has frozen inside a transaction hold up the
	// others.
	idleTransactionTimeout = 10 * time.Second
)

// IsPostgres reports whether a catalog is named by a PostgreSQL URL.
func IsPostgres(catalog string) bool {
	return strings.HasPrefix(catalog, "postgres://") || strings.HasPrefix(catalog, "postgresql://")
}

// openPostgres returns a pool of connections, and a name for the database in messages, which has no password.
func openPostgres(url string) (db *sql.DB, name string, err error) {
	config, err := pgurl.Parse(url)
	if err != nil {
		return nil, "", err
	}
	if config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		// A pooler such as PgBouncer may give each transaction another session, so nothing is kept in one.
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	db = stdlib.OpenDB(*config)
	db.SetMaxOpenConns(poolSize)
	db.SetMaxIdleConns(poolSize)
	db.SetConnMaxIdleTime(poolIdleTime)
	return db, "postgres://" + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + config.Database, nil
}

// postgresDialect keeps text as bytea. PostgreSQL's text refuses NUL and invalid UTF-8, and sorts by the locale.
type postgresDialect struct{}

var bytesType = lazy.Regexp(`\b(TEXT|BLOB)\b`)

func (d postgresDialect) migrate(ctx context.Context, db *sql.DB, scripts []string) error {
	return transact(ctx, db, d, "", func(tx *sql.Tx) error {
		// CREATE TABLE IF NOT EXISTS would need the right to create tables on every opening.
		var exists bool
		err := tx.QueryRowContext(ctx,
			"SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'catalog_version')").Scan(&exists)
		if err == nil && !exists {
			_, err = tx.ExecContext(ctx, "CREATE TABLE catalog_version AS SELECT 0 AS version")
		}
		if err != nil {
			return err
		}
		version, err := readVersion(tx.QueryRowContext(ctx, "SELECT version FROM catalog_version"), len(scripts))
		if err != nil || version == len(scripts) {
			return err
		}
		for ; version < len(scripts); version++ {
			if _, err := tx.ExecContext(ctx, bytesType().ReplaceAllString(scripts[version], "BYTEA")); err != nil {
				return fmt.Errorf("migration %d: %w", version+1, err)
			}
		}
		_, err = tx.ExecContext(ctx, "UPDATE catalog_version SET version = $1", version)
		return err
	})
}

// begin takes an advisory lock. At this isolation level, later statements see what its last holder wrote.
func (postgresDialect) begin(ctx context.Context, db *sql.DB, scope string) (*sql.Tx, error) {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return nil, err
	}
	_, err = tx.ExecContext(ctx, fmt.Sprintf(
		"SET LOCAL lock_timeout = %d; SET LOCAL idle_in_transaction_session_timeout = %d; SELECT pg_advisory_xact_lock(%d)",
		lockWait.Milliseconds(), idleTransactionTimeout.Milliseconds(), xxh3.HashString("reprise "+scope)>>1))
	if err != nil {
		_ = tx.Rollback()
		return nil, err
	}
	return tx, nil
}

// prepare does not prepare the statement on the server, since a named one would stay behind in a pooler's session.
func (postgresDialect) prepare(_ context.Context, tx *sql.Tx, text string) (execute, error) {
	return func(ctx context.Context, args ...any) (sql.Result, error) { return tx.ExecContext(ctx, text, args...) }, nil
}

func (postgresDialect) bind(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			args[i] = []byte(arg)
		case []string:
			keys := make([][]byte, len(arg))
			for k, key := range arg {
				keys[k] = []byte(key)
			}
			args[i] = keys
		}
	}
	return args
}

func (postgresDialect) listedKeys() string { return "SELECT unnest($3::bytea[])" }

func (postgresDialect) now() string { return "extract(epoch FROM clock_timestamp())::bigint" }
