package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/vec"
)

// madeHere begins the comment of a table that a writer made. A hash of the table's definition follows.
const madeHere = "Made by Reprise, definition "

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

func (w *Writer) begin() (err error) {
	made, err := w.ensureTable()
	if err != nil {
		return err
	}
	into := w.staging.table
	if w.columns, err = w.matchColumns(into); err != nil {
		return err
	}
	if w.keys != nil {
		into = stage
		err = w.session.exec(w.ctx, w.db.engine.syntax().temporaryTable(stage, w.quoted(w.columns), w.staging.table))
	} else if !made {
		err = w.db.engine.empty(w.ctx, w.session, w.table)
	}
	if err == nil {
		w.rows, err = w.session.load(w.ctx, into, w.columns, w.schema)
	}
	return err
}

// ensureTable makes the table if it is missing, or if it is to be replaced and a writer made it for other columns. Any
// other table keeps its definition, with its indexes and grants.
func (w *Writer) ensureTable() (made bool, err error) {
	engine := w.db.engine
	var parts []string
	for i, f := range w.schema {
		parts = append(parts, engine.syntax().quote(f.Name)+" "+engine.declare(f.Type, slices.Contains(w.keys, i)))
	}
	if w.keys != nil {
		parts = append(parts, "PRIMARY KEY ("+strings.Join(engine.syntax().quoteAll(w.schema.Pick(w.keys).Names()), ", ")+")")
	}
	definition := strings.Join(parts, ", ")
	comment := fmt.Sprintf("%s%016x", madeHere, xxh3.HashString(definition))
	found, exists, err := engine.inspect(w.ctx, w.session, w.table)
	if err != nil {
		return false, err
	}
	if exists && (w.keys != nil || !strings.Contains(found, madeHere) || strings.Contains(found, comment)) {
		w.staging = staging{table: w.table.quoted}
		return false, nil
	}
	w.staging, err = engine.create(w.ctx, w.session, w.table, definition, comment, exists)
	return true, err
}

// matchColumns returns the table's column for each of the schema's. Case counts only where it must.
func (w *Writer) matchColumns(table string) ([]Column, error) {
	all, err := w.session.columns(w.ctx, statement{text: "SELECT * FROM " + table + " LIMIT 0"})
	if err != nil {
		return nil, err
	}
	var fields vec.Schema
	for _, c := range all {
		fields = append(fields, vec.Field{Name: c.Name})
	}
	var matched []Column
	finder := fields.Finder()
	for _, f := range w.schema {
		i, err := finder.Find(f.Name)
		if err != nil {
			return nil, fmt.Errorf("the table lacks a column of the rows: %w; add it there, or leave it out with a select", err)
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
func (w *Writer) Add(b *vec.Batch) error { return w.failure(w.rows.add(b)) }

// Finish does all that is left but the commit.
func (w *Writer) Finish() error {
	err := w.rows.finish()
	if err == nil && w.keys != nil {
		err = w.merge()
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

func (w *Writer) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write table %s of %s: %w", w.table.table, w.db.Name, err)
}

// upsertOnConflict is the statement of merge for PostgreSQL and SQLite.
func upsertOnConflict(table name, stage string, columns, keys []string) string {
	action := "NOTHING"
	if others := without(columns, keys); len(others) > 0 {
		action = "UPDATE SET " + list(others, "%[1]s = excluded.%[1]s", ", ")
	}
	// Without a WHERE, SQLite would take the ON for that of a join.
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM %s WHERE true ON CONFLICT (%s) DO %s",
		table.quoted, strings.Join(columns, ", "), stage, strings.Join(keys, ", "), action)
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(some, name) })
}

var errNoUniqueIndex = errors.New("an upsert needs a primary key or a unique index on just the columns in `keys`; " +
	"add one, or drop the table to have it made with one")

func errReferred(by string) error {
	return fmt.Errorf("table %s refers to its rows, so they cannot be replaced; use `mode: upsert`", by)
}
