package database

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise-flow/reprise/internal/database/pgurl"
	"github.com/reprise-flow/reprise/internal/vec"
)

// postgres is the engine of PostgreSQL. It uses the driver's lowest layer, which gives rows as the server sends them.
// It keeps nothing in a session beyond the transaction, so it works through a pooler.
type postgres struct{ config *pgconn.Config }

var postgresSyntax = syntax{
	quoteMark: `"`, longestName: 63, dollarQuotes: true,
	token:           tokens(`[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"`, `--[^\n]*`),
	placeholder:     func(n int, _ vec.Type) string { return "$" + strconv.Itoa(n) },
	temporaryOption: " ON COMMIT DROP",
}

func newPostgres(address string) (*Database, error) {
	config, err := pgurl.Parse(address)
	if err != nil {
		return nil, err
	}
	options := url.Values{}
	for option, value := range config.RuntimeParams {
		if option != "application_name" {
			options.Set(option, value)
		}
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "reprise"
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	name := serverName("postgres", config.User, net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))), config.Database)
	if len(options) > 0 {
		name += "?" + options.Encode()
	}
	return &Database{Name: name, engine: postgres{&config.Config}}, nil
}

func serverName(scheme, user, host, database string) string {
	return scheme + "://" + user + "@" + host + "/" + database
}

func (postgres) syntax() *syntax { return &postgresSyntax }

func (p postgres) connect(ctx context.Context, purpose purpose) (session, error) {
	conn, err := pgconn.ConnectConfig(ctx, p.config)
	if err != nil {
		return nil, postgresError(err)
	}
	// One statement has one snapshot at any level. This level takes it after waiting for locks, and so never finds a table
	// empty that was being replaced meanwhile.
	begin := "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY; SET LOCAL extra_float_digits = 3; SET LOCAL DateStyle = ISO"
	if purpose == writing {
		begin = "BEGIN; SET LOCAL TimeZone = UTC"
	}
	s := &postgresSession{conn: conn}
	if err := s.exec(ctx, begin+"; SET LOCAL IntervalStyle = postgres"); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (postgres) inspect(ctx context.Context, s session, table name) (string, bool, error) {
	row, err := firstRow(ctx, s, 1, withTexts("SELECT obj_description(t, 'pg_class') FROM to_regclass($1) AS t WHERE t IS NOT NULL", table.quoted))
	return strings.Join(row, ""), row != nil, err
}

func (postgres) create(ctx context.Context, s session, table name, definition, comment string, exists bool) (staging, error) {
	var statements []string
	if exists {
		statements = append(statements, "DROP TABLE "+table.quoted)
	}
	statements = append(statements, "CREATE TABLE "+table.quoted+" ("+definition+")", "COMMENT ON TABLE "+table.quoted+" IS '"+comment+"'")
	return staging{table: table.quoted}, s.exec(ctx, statements...)
}

func (postgres) empty(ctx context.Context, s session, table name) error {
	by, err := firstRow(ctx, s, 1, withTexts("SELECT conrelid::regclass FROM pg_constraint WHERE confrelid = to_regclass($1) AND conrelid <> confrelid", table.quoted))
	if err != nil {
		return err
	} else if by != nil {
		return errReferred(by[0])
	}
	return s.exec(ctx, "TRUNCATE TABLE "+table.quoted)
}

func (postgres) merge(ctx context.Context, s session, table name, stage string, columns, keys []string) error {
	const invalidColumnReference = "42P10"
	err := s.exec(ctx, upsertOnConflict(table, stage, columns, keys))
	if refusal, ok := errors.AsType[postgresRefusal](err); ok && refusal.Code == invalidColumnReference {
		return errNoUniqueIndex
	}
	return err
}

type postgresSession struct {
	conn *pgconn.PgConn
	// copying is nil unless a COPY has begun.
	copying *postgresCopy
}

func (s *postgresSession) exec(ctx context.Context, statements ...string) error {
	return postgresError(s.conn.Exec(ctx, strings.Join(statements, "; ")).Close())
}

func (s *postgresSession) columns(ctx context.Context, query statement) ([]Column, error) {
	_, oids := postgresArguments(query.args)
	described, err := s.conn.Prepare(ctx, "", query.text, oids)
	if err != nil {
		return nil, postgresError(err)
	}
	return mapped(described.Fields, postgresColumn), nil
}

func (s *postgresSession) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if s.copying != nil {
		s.copying.abandon()
	}
	_ = s.conn.Close(ctx) // the server rolls back in any case
	// After a cancellation the driver asks the server to stop the statement, which the process must not cut short by ending.
	select {
	case <-s.conn.CleanupDone():
	case <-ctx.Done():
	}
}

// postgresRefusal is the server's own error, in one line with all that it says.
type postgresRefusal struct{ *pgconn.PgError }

func (r postgresRefusal) Error() string {
	text := r.Message
	for _, more := range []string{r.Detail, r.Hint, r.Where} {
		if more != "" {
			text += fmt.Sprintf(" (%.300s)", strings.Join(strings.Fields(more), " "))
		}
	}
	return text
}

// postgresError leaves out what the driver adds to an error.
func postgresError(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return postgresRefusal{refusal}
	}
	return networkError(err)
}
