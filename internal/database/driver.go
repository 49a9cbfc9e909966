package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// driverConn is what the drivers of MySQL and SQLite both offer. They are used without database/sql, whose pool and
// conversions would only cost time.
type driverConn interface {
	driver.Conn
	driver.ConnPrepareContext
	driver.ExecerContext
}

// driverEngine is what differs between the engines whose sessions are driverSessions.
type driverEngine interface {
	syntax() *syntax
	// column describes one of a result's columns.
	column(rows driver.Rows, index int) Column
	// argument returns a value that is not null as the driver takes it. It is not called for a nested one.
	argument(v *vec.Vector, row int) (driver.Value, error)
}

type driverSession struct {
	conn   driverConn
	engine driverEngine
	// stop ends the context of the last query.
	stop context.CancelFunc
	// opened has the rows and statements to close, in the order of their making.
	opened []io.Closer
	// closed, unless it is nil, is called last.
	closed func()
}

func newDriverSession(ctx context.Context, connector driver.Connector, engine driverEngine) (*driverSession, error) {
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, networkError(err)
	}
	return &driverSession{conn: conn.(driverConn), engine: engine, stop: func() {}}, nil
}

func (s *driverSession) exec(ctx context.Context, statements ...string) error {
	s.release()
	for _, text := range statements {
		if _, err := s.conn.ExecContext(ctx, text, nil); err != nil {
			return networkError(err)
		}
	}
	return nil
}

// release closes all that the last statement has left open.
func (s *driverSession) release() {
	for i := len(s.opened) - 1; i >= 0; i-- {
		_ = s.opened[i].Close() // the next statement meets a broken connection too
	}
	s.opened = nil
	s.stop()
}

// start runs a query as a prepared statement, with which MySQL sends floats whole.
func (s *driverSession) start(ctx context.Context, query statement) (driver.Rows, error) {
	s.release()
	ctx, s.stop = context.WithCancel(ctx)
	args := make([]driver.NamedValue, len(query.args))
	for i, v := range query.args {
		value, err := s.engine.argument(v, 0)
		if err != nil {
			return nil, err
		}
		args[i] = driver.NamedValue{Ordinal: i + 1, Value: value}
	}
	prepared, err := s.conn.PrepareContext(ctx, query.text)
	if err != nil {
		return nil, networkError(err)
	}
	s.opened = append(s.opened, prepared)
	rows, err := prepared.(driver.StmtQueryContext).QueryContext(ctx, args)
	if err != nil {
		return nil, networkError(err)
	}
	s.opened = append(s.opened, rows)
	return rows, nil
}

func (s *driverSession) columns(ctx context.Context, query statement) ([]Column, error) {
	rows, err := s.start(ctx, query)
	if err != nil {
		return nil, err
	}
	var columns []Column
	for i, name := range rows.Columns() {
		c := s.engine.column(rows, i)
		c.Name = name
		columns = append(columns, c)
	}
	return columns, nil
}

func (s *driverSession) query(ctx context.Context, query statement, columns []Column, as []vec.Type) (cursor, error) {
	rows, err := s.start(ctx, query)
	if err != nil {
		return nil, err
	}
	c := &driverCursor{rows: rows, columns: columns, values: make([]driver.Value, len(columns))}
	for place, t := range as {
		if t.Known() {
			c.places = append(c.places, place)
		}
	}
	return c, nil
}

func (s *driverSession) close() {
	s.stop() // or MySQL's driver would first read all rows that are left
	s.release()
	_ = s.conn.Close() // the database rolls back in any case
	if s.closed != nil {
		s.closed()
	}
}

type driverCursor struct {
	rows    driver.Rows
	columns []Column
	values  []driver.Value
	// places has the place in the result of each column that is read.
	places []int
	text   []byte
}

func (c *driverCursor) next(into []*vec.Vector) (size int, err error) {
	if err := c.rows.Next(c.values); isEnd(err) {
		return 0, err
	} else if err != nil {
		return 0, networkError(err)
	}
	for i, v := range into {
		before := len(v.Bytes)
		if err := c.append(v, c.values[c.places[i]], c.columns[c.places[i]]); err != nil {
			return 0, misfit(c.columns[c.places[i]], err)
		}
		size += 8 + len(v.Bytes) - before
	}
	return size, nil
}

// append adds a value as it is if it has the vector's type, and else by way of its text.
func (c *driverCursor) append(into *vec.Vector, value driver.Value, column Column) (err error) {
	switch value := value.(type) {
	case nil:
		into.AppendNull()
		return nil
	case int64:
		if into.Type == vec.Int {
			into.AppendInt(value)
			return nil
		} else if into.Type == vec.Double && int64(float64(value)) != value {
			return fmt.Errorf("a double cannot hold %d", value)
		}
		c.text = strconv.AppendInt(c.text[:0], value, 10)
	case float64:
		return c.appendFloat(into, value, 64)
	case float32:
		return c.appendFloat(into, float64(value), 32)
	case string:
		c.text = append(c.text[:0], value...)
	case []byte:
		if column.Native != mysqlBits || into.Type == vec.Bytes {
			return appendText(into, value)
		}
		var number uint64
		for _, b := range value {
			number = number<<8 | uint64(b)
		}
		c.text = strconv.AppendUint(c.text[:0], number, 10)
	default:
		c.text = fmt.Append(c.text[:0], value)
	}
	return appendText(into, c.text)
}

func (c *driverCursor) appendFloat(into *vec.Vector, value float64, bits int) error {
	if into.Type == vec.Double {
		into.AppendDouble(value)
		return nil
	}
	format := byte('f')
	if magnitude := math.Abs(value); magnitude >= 1e21 || magnitude < 1e-9 {
		format = 'g'
	}
	c.text = strconv.AppendFloat(c.text[:0], value, format, -1, bits)
	return appendText(into, c.text)
}

func appendText(into *vec.Vector, text []byte) error {
	if into.Type != vec.Bytes {
		return into.AppendParsed(text)
	}
	into.AppendBytes(text)
	return nil
}

// nativeType returns the name of a column's type in upper case.
func nativeType(rows driver.Rows, index int) string {
	return strings.ToUpper(rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(index))
}

// plainArgument is the argument for a type that both engines take alike.
func plainArgument(v *vec.Vector, row int) (driver.Value, error) {
	switch v.Type.Kind {
	case vec.KindBoolean:
		return v.Bools[row], nil
	case vec.KindInt:
		return v.Ints[row], nil
	case vec.KindDouble:
		if math.IsNaN(v.Floats[row]) {
			return nil, errors.New("the database has no NaN; make it a null first")
		}
		return v.Floats[row], nil
	case vec.KindText:
		return string(v.At(row)), nil
	case vec.KindBytes:
		return append([]byte{}, v.At(row)...), nil // a nil slice would be a null
	}
	return v.String(row), nil
}
