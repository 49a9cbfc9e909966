package database

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Database is the address of a database. Making one contacts nothing.
type Database struct {
	// Name holds all of the address that decides what a query gives, and no password.
	Name   string
	engine engine
}

// New reads a URL. A relative path in it starts from dir.
func New(url, dir string) (*Database, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(url), ":")
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+") // SQLAlchemy names its driver there
	switch scheme {
	case "postgres", "postgresql":
		return newPostgres("postgres:" + rest)
	case "mysql", "mariadb":
		return newMySQL("mysql:" + rest)
	case "sqlite":
		return newSQLite(rest, dir)
	}
	return nil, errors.New("a database's URL is postgres://USER:PASSWORD@HOST/DATABASE, mysql://USER:PASSWORD@HOST/DATABASE or sqlite:PATH")
}

// Column is a column of a query's result.
type Column struct {
	Name string
	// Native is the database's type, in a form that only its engine reads.
	Native string
	// Type holds all of its values. It is unknown if only they can tell it.
	Type vec.Type `json:",omitzero"`
	// Single says that its doubles are 32-bit floats in the database.
	Single bool
}

// statement is SQL with the values of its placeholders, each in a vector of one row.
type statement struct {
	text string
	args []*vec.Vector
}

// purpose is what a session is for. Only one for writing can change the database.
type purpose uint8

const (
	describing purpose = iota
	reading
	writing
)

// engine is one kind of database, at one address.
type engine interface {
	// connect returns a session whose transaction has begun.
	connect(ctx context.Context, p purpose) (session, error)
	syntax() *syntax

	// selected returns what to select for a column, given its quoted name and the type that it is read as.
	selected(name string, c Column, as vec.Type) string
	// survey returns an aggregate over a column of unknown type, and a function that finds the type from its text.
	survey(name string) (aggregate string, typeOf func(found string) (vec.Type, error))

	// declare returns the SQL type of a new table's column.
	declare(t vec.Type, isKey bool) string
	// inspect tells whether a table exists and, if so, gives a text that holds its comment.
	inspect(ctx context.Context, s session, table name) (comment string, exists bool, err error)
	// create makes a table.
	create(ctx context.Context, s session, table name, d design) (staging, error)
	// alter empties a table and gives it other columns. It keeps all that it can of what others have added.
	alter(ctx context.Context, s session, table name, old *existing, d design) (staging, error)
	// empty removes a table's rows. It refuses a table that others refer to.
	empty(ctx context.Context, s session, table name) error
	// merge updates the rows of a table that have the keys of rows in stage, and inserts the other rows.
	merge(ctx context.Context, s session, table name, stage string, columns, keys []string) error
	// loaded does what is left to do once a table's rows have been written.
	loaded(ctx context.Context, s session, table name) error
}

// staging says where a new table's rows go, and how it comes to be in its place.
type staging struct {
	table string
	// publish follows the commit, and discard a failure. Both are empty where transactions cover the making of tables.
	publish, discard []string
}

// session is a connection. Closing it rolls back what was not committed.
type session interface {
	exec(ctx context.Context, statements ...string) error
	columns(ctx context.Context, s statement) ([]Column, error)
	// query reads the result's columns as some types, of which an unknown one passes its column over. The context must
	// last as long as the cursor is used.
	query(ctx context.Context, s statement, columns []Column, as []vec.Type) (cursor, error)
	// load begins to insert rows of a schema into some columns of a table, with a context that lasts as long.
	load(ctx context.Context, table string, columns []Column, schema vec.Schema) (loader, error)
	close()
}

// cursor gives the rows of a query.
type cursor interface {
	// next appends a row to a vector for each column that is read, and returns about how many bytes it has.
	// After the last row it returns io.EOF.
	next(into []*vec.Vector) (size int, err error)
}

// loader takes the rows for a table.
type loader interface {
	add(b *vec.Batch) error
	// finish returns once the database has accepted all rows.
	finish() error
}

// firstRow returns the first row of a query of so many columns as text, with "" for a null. It is nil if there is none.
func firstRow(ctx context.Context, s session, width int, query statement) ([]string, error) {
	types := make([]vec.Type, width)
	vectors := make([]*vec.Vector, width)
	for i := range types {
		types[i], vectors[i] = vec.Text, vec.New(vec.Text, 0)
	}
	rows, err := s.query(ctx, query, make([]Column, width), types)
	for err == nil {
		_, err = rows.next(vectors)
	}
	if !isEnd(err) {
		return nil, err
	}
	var row []string
	for _, v := range vectors {
		if v.Len > 0 {
			row = append(row, string(v.At(0)))
		}
	}
	return row, nil
}

// withTexts returns a statement whose arguments are text.
func withTexts(text string, args ...string) statement {
	s := statement{text: text}
	for _, arg := range args {
		v := vec.New(vec.Text, 0)
		v.AppendBytes([]byte(arg))
		s.args = append(s.args, v)
	}
	return s
}

func (d *Database) connect(ctx context.Context, p purpose) (session, error) {
	s, err := d.engine.connect(ctx, p)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", d.Name, err)
	}
	return s, nil
}
