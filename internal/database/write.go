package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

// stage is the temporary table that the rows of an upsert go to first.
const stage = "reprise_upsert"

// cleanUpTime is how long a writer that has failed tries to remove what it made.
const cleanUpTime = 5 * time.Second

// Target is a table to write.
type Target struct {
	db     *Database
	table  name
	schema vec.Schema
	// keys are the columns that an upsert goes by. Without any, the table's rows are replaced.
	keys []int
}

// Target returns the table that rows of a schema are written to. With keys, they update the rows that have equal ones
// and are added otherwise. Without, they replace all rows.
func (d *Database) Target(table string, schema vec.Schema, keys []int) (*Target, error) {
	n, err := d.engine.syntax().parseName(table)
	for _, f := range schema {
		err = errors.Join(err, d.engine.syntax().checkName(f.Name))
	}
	return &Target{db: d, table: n, schema: schema, keys: keys}, err
}

// Check returns an error if the database cannot be reached, or its table cannot take the rows' columns. It changes nothing.
func (t *Target) Check(ctx context.Context) error {
	session, err := t.db.connect(ctx, describing)
	if errors.Is(err, errNoFile) {
		return nil
	} else if err != nil {
		return err
	}
	defer session.close()
	old, err := t.find(ctx, session)
	if old != nil && !t.alters(old) {
		_, err = t.matchColumns(old.columns)
	}
	return t.failure(err)
}

// find returns nil if the table does not exist.
func (t *Target) find(ctx context.Context, s session) (*existing, error) {
	comment, exists, err := t.db.engine.inspect(ctx, s, t.table)
	if err != nil || !exists {
		return nil, err
	}
	columns, err := columnsOf(ctx, s, t.table.quoted)
	if err != nil {
		return nil, err
	}
	return &existing{comment, columns}, nil
}

func columnsOf(ctx context.Context, s session, table string) ([]Column, error) {
	return s.columns(ctx, statement{text: "SELECT * FROM " + table + " LIMIT 0"})
}

// alters reports whether a table gets other columns. Only one that a writer made does, when its rows are replaced.
func (t *Target) alters(old *existing) bool { return t.keys == nil && old.isOutdated(t.design()) }

// Writer is one transaction. Nobody sees its rows before Commit.
type Writer struct {
	*Target
	ctx     context.Context
	session session
	staging staging
	// columns are the table's, in the order of the schema.
	columns []Column
	rows    loader
}

// Begin makes the table ready. The context must last until the writer is closed.
func (t *Target) Begin(ctx context.Context) (*Writer, error) {
	session, err := t.db.connect(ctx, writing)
	if err != nil {
		return nil, err
	}
	w := &Writer{Target: t, ctx: ctx, session: session}
	if err := w.begin(); err != nil {
		w.Close()
		return nil, w.failure(err)
	}
	return w, nil
}

func (w *Writer) begin() error {
	if err := w.prepareTable(); err != nil {
		return err
	}
	into := w.staging.table
	all, err := columnsOf(w.ctx, w.session, into)
	if err == nil {
		w.columns, err = w.matchColumns(all)
	}
	if err == nil && w.keys != nil {
		into = stage
		err = w.session.exec(w.ctx, w.db.engine.syntax().temporaryTable(stage, w.quoted(w.columns), w.staging.table))
	}
	if err == nil {
		w.rows, err = w.session.load(w.ctx, into, w.columns, w.schema)
	}
	return err
}

// prepareTable makes sure that there is a table, and that it is empty if its rows are replaced.
func (w *Writer) prepareTable() error {
	engine := w.db.engine
	old, err := w.find(w.ctx, w.session)
	w.staging = staging{table: w.table.quoted}
	switch {
	case err != nil:
	case old == nil:
		w.staging, err = engine.create(w.ctx, w.session, w.table, w.design())
	case w.alters(old):
		w.staging, err = engine.alter(w.ctx, w.session, w.table, old, w.design())
	case w.keys == nil:
		err = engine.empty(w.ctx, w.session, w.table)
	}
	return err
}

// matchColumns returns the table's column for each of the schema's. Case counts only where it must.
func (t *Target) matchColumns(all []Column) ([]Column, error) {
	var fields vec.Schema
	for _, c := range all {
		fields = append(fields, vec.Field{Name: c.Name})
	}
	var matched []Column
	finder := fields.Finder()
	for _, f := range t.schema {
		i, err := finder.Find(f.Name)
		if err != nil {
			return nil, fmt.Errorf("it lacks a column of the rows, so add that there or leave it out with a select: %w", err)
		} else if slices.Contains(matched, all[i]) {
			return nil, fmt.Errorf("two columns of the rows would go to its column %s", all[i].Name)
		}
		matched = append(matched, all[i])
	}
	return matched, nil
}

func (w *Writer) quoted(columns []Column) []string {
	return mapped(columns, func(c Column) string { return w.db.engine.syntax().quote(c.Name) })
}

// Add sends some rows.
func (w *Writer) Add(b *vec.Batch) error {
	for i, column := range w.columns {
		if err := checkExact(b.Cols[i], column); err != nil {
			return w.failure(err)
		}
	}
	return w.failure(w.rows.add(b))
}

// Finish does all that is left but the commit.
func (w *Writer) Finish() error {
	err := w.rows.finish()
	if err == nil && w.keys != nil {
		err = w.merge()
	}
	if err == nil {
		err = w.db.engine.loaded(w.ctx, w.session, w.table)
	}
	return w.failure(err)
}

func (w *Writer) merge() error {
	columns := w.quoted(w.columns)
	keys := mapped(w.keys, func(i int) string { return columns[i] })
	// The database decides which keys are equal, since a collation may ignore case.
	all := strings.Join(keys, ", ")
	odd, err := firstRow(w.ctx, w.session, len(keys)+1, statement{text: fmt.Sprintf(
		"SELECT count(*), %s FROM %s GROUP BY %[1]s HAVING count(*) > 1 OR %[3]s LIMIT 1", all, stage, list(keys, "%s IS NULL", " OR "))})
	switch {
	case err != nil:
		return err
	case odd != nil && odd[0] == "1":
		return errors.New("a row has a null in its keys")
	case odd != nil:
		return fmt.Errorf("%s rows have the keys %.200q; keep one of them, as with distinct", odd[0], odd[1:])
	case w.staging.table != w.table.quoted: // a new table, which is not in its place yet
		return w.session.exec(w.ctx, fmt.Sprintf("INSERT INTO %s SELECT * FROM %s", w.staging.table, stage))
	}
	return w.db.engine.merge(w.ctx, w.session, w.table, stage, columns, keys)
}

// Commit makes the rows visible, all at once.
func (w *Writer) Commit() error {
	err := w.session.exec(w.ctx, append([]string{"COMMIT"}, w.staging.publish...)...)
	if err == nil {
		w.staging.discard = nil
	}
	return w.failure(err)
}

// Close ends the connection, and undoes all that was not committed.
func (w *Writer) Close() {
	w.session.close()
	if w.staging.discard == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.ctx), cleanUpTime)
	defer cancel()
	// If this fails too, what is left is a table that nothing reads.
	if session, err := w.db.engine.connect(ctx, writing); err == nil {
		_ = session.exec(ctx, w.staging.discard...)
		session.close()
	}
}

func (t *Target) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write table %s of %s: %w", t.table.table, t.db.Name, err)
}

// upsert returns the statements of merge for PostgreSQL and SQLite. option stands before the SELECT of the new rows.
//
// Rows that exist are not inserted at all, since the table may demand columns that they lack. ON CONFLICT is for those that another
// transaction adds meanwhile, and has the database check for a unique index.
func upsert(table name, stage string, columns, keys []string, option string) (statements []string) {
	equal, action := list(keys, "t.%[1]s = s.%[1]s", " AND "), "NOTHING"
	if others := without(columns, keys); len(others) > 0 {
		statements = append(statements, fmt.Sprintf("UPDATE %s AS t SET %s FROM %s AS s WHERE %s", table.quoted, list(others, "%[1]s = s.%[1]s", ", "), stage, equal))
		action = "UPDATE SET " + list(others, "%[1]s = excluded.%[1]s", ", ")
	}
	return append(statements, fmt.Sprintf(
		"INSERT INTO %s (%s) %s SELECT %[2]s FROM %[4]s AS s WHERE NOT EXISTS (SELECT 1 FROM %[1]s AS t WHERE %[5]s) ON CONFLICT (%s) DO %s",
		table.quoted, strings.Join(columns, ", "), option, stage, equal, strings.Join(keys, ", "), action))
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(some, name) })
}

var errNoUniqueIndex = errors.New("an upsert needs a primary key or a unique index on just the columns in `keys`; " +
	"add one, or drop the table to have it made with one")

func errReferred(by string) error {
	return fmt.Errorf("table %s refers to its rows, so they cannot be replaced; use `mode: upsert`", by)
}
