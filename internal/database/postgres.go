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

func (postgres) create(ctx context.Context, s session, table name, d design) (staging, error) {
	return staging{table: table.quoted}, s.exec(ctx, "CREATE TABLE "+table.quoted+" ("+d.definition()+")", commentOn(table, d))
}

func commentOn(table name, d design) string {
	return "COMMENT ON TABLE " + table.quoted + " IS '" + d.comment + "'"
}

func (p postgres) alter(ctx context.Context, s session, table name, old *existing, d design) (staging, error) {
	if err := p.empty(ctx, s, table); err != nil {
		return staging{}, err
	}
	statements := mapped(old.alterations(d, p, "ALTER COLUMN %s TYPE %s USING NULL"), func(clause string) string { return "ALTER TABLE " + table.quoted + " " + clause })
	err := s.exec(ctx, append(statements, commentOn(table, d))...)
	if refusal, ok := errors.AsType[postgresRefusal](err); ok {
		refusal.Hint = "" // it advises SQL that the user has not written
		err = fmt.Errorf("the rows have other columns or types than last time, and the table cannot follow: %w", refusal)
	}
	return staging{table: table.quoted}, err
}

// loaded moves the sequences of serial and identity columns past the values that were written, which they would give again.
func (postgres) loaded(ctx context.Context, s session, table name) error {
	const sequences = `SELECT string_agg(format('SELECT setval(%1$L, m) FROM (SELECT max(%2$I) AS m FROM %3$s) AS t, %1$s AS s WHERE m >= s.last_value',
		q, attname, attrelid::regclass), '; ') FROM pg_attribute, pg_get_serial_sequence(attrelid::regclass::text, attname) AS q
		WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped AND has_sequence_privilege(q, 'UPDATE') AND has_sequence_privilege(q, 'SELECT')`
	found, err := firstRow(ctx, s, 1, withTexts(sequences, table.quoted))
	if err != nil || found[0] == "" {
		return err
	}
	return s.exec(ctx, found[0])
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
	err := s.exec(ctx, upsert(table, stage, columns, keys, "OVERRIDING SYSTEM VALUE")...)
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
