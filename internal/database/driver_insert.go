package database

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/reprise-flow/reprise/internal/format/json"
	"github.com/reprise-flow/reprise/internal/vec"
)

// An INSERT ends at either of these. The bytes are well below the largest packet that a MySQL server takes by default.
const (
	insertValues = 4096
	insertBytes  = 1 << 20
)

// inserter loads rows with prepared INSERTs of many rows each. MySQL's LOAD DATA is no choice: servers refuse it by
// default, and it turns errors into warnings.
type inserter struct {
	ctx     context.Context
	session *driverSession
	schema  vec.Schema
	// head is the statement up to its values, and row the placeholders of one row.
	head, row string
	// asJSON has a formatter for each nested column.
	asJSON []formatter
	// full is the statement for mostRows rows, once it is prepared.
	full     driver.Stmt
	mostRows int
	args     []driver.NamedValue
	bytes    int
}

func (s *driverSession) load(ctx context.Context, table string, columns []Column, schema vec.Schema) (loader, error) {
	s.release()
	names := mapped(columns, func(c Column) string { return s.engine.syntax().quote(c.Name) })
	in := &inserter{
		ctx: ctx, session: s, schema: schema, asJSON: make([]formatter, len(schema)), mostRows: max(insertValues/len(schema), 1),
		head: fmt.Sprintf("INSERT INTO %s (%s) VALUES ", table, strings.Join(names, ", ")), row: "(?" + strings.Repeat(",?", len(schema)-1) + ")",
	}
	for i, f := range schema {
		if f.Type.Nested() {
			in.asJSON[i] = json.ValueFormatter(f.Type)
		}
	}
	return in, nil
}

func (in *inserter) add(b *vec.Batch) error {
	weights := b.Weights()
	for row := range b.Rows {
		for i, v := range b.Cols {
			value, err := in.value(i, v, row)
			if err != nil {
				return fmt.Errorf("column %s: %w", in.schema[i].Name, err)
			}
			in.args = append(in.args, driver.NamedValue{Ordinal: len(in.args) + 1, Value: value})
		}
		in.bytes += weights[row]
		if len(in.args) == in.mostRows*len(in.schema) || in.bytes >= insertBytes {
			if err := in.finish(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *inserter) value(column int, v *vec.Vector, row int) (driver.Value, error) {
	if v.IsNull(row) {
		return nil, nil
	} else if format := in.asJSON[column]; format != nil {
		return string(format(nil, v, row)), nil
	}
	return in.session.engine.argument(v, row)
}

// finish inserts the rows that have gathered.
func (in *inserter) finish() (err error) {
	rows := len(in.args) / len(in.schema)
	if rows == 0 {
		return nil
	}
	prepared := in.full
	if rows < in.mostRows || prepared == nil {
		if prepared, err = in.session.conn.PrepareContext(in.ctx, in.head+in.row+strings.Repeat(","+in.row, rows-1)); err != nil {
			return networkError(err)
		}
		if rows < in.mostRows {
			defer prepared.Close()
		} else {
			in.full = prepared
			in.session.opened = append(in.session.opened, prepared)
		}
	}
	_, err = prepared.(driver.StmtExecContext).ExecContext(in.ctx, in.args)
	in.args, in.bytes = in.args[:0], 0
	return networkError(err)
}
