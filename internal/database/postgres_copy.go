package database

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/reprise-flow/reprise/internal/format/json"
	"github.com/reprise-flow/reprise/internal/vec"
)

// copyChunk is how many bytes of rows gather before they are sent.
const copyChunk = 64 << 10

// formatter appends a value that is not null.
type formatter func(dst []byte, v *vec.Vector, row int) []byte

// postgresCopy sends rows in the text format of COPY, which the server converts to whatever types the table has.
type postgresCopy struct {
	formatters []formatter
	pipe       *io.PipeWriter
	buffer     []byte
	cancel     context.CancelFunc
	// outcome waits for the end of the COPY.
	outcome func() error
}

func (s *postgresSession) load(ctx context.Context, table string, columns []Column, schema vec.Schema) (loader, error) {
	ctx, cancel := context.WithCancel(ctx)
	rows, pipe := io.Pipe()
	done := make(chan error, 1)
	c := &postgresCopy{pipe: pipe, cancel: cancel, outcome: sync.OnceValue(func() error { return postgresError(<-done) })}
	var names []string
	for i, column := range columns {
		names = append(names, postgresSyntax.quote(column.Name))
		c.formatters = append(c.formatters, copyFormatter(schema[i].Type, column))
	}
	go func() {
		_, err := s.conn.CopyFrom(ctx, rows, fmt.Sprintf("COPY %s (%s) FROM STDIN", table, list(names, "%s", ", ")))
		done <- err
		_ = rows.Close()
	}()
	s.copying = c
	return c, nil
}

func (c *postgresCopy) add(b *vec.Batch) error {
	for row := range b.Rows {
		for i, v := range b.Cols {
			if v.IsNull(row) {
				c.buffer = append(c.buffer, `\N`...)
			} else {
				c.buffer = c.formatters[i](c.buffer, v, row)
			}
			c.buffer = append(c.buffer, '\t')
		}
		c.buffer[len(c.buffer)-1] = '\n'
		if len(c.buffer) >= copyChunk {
			if err := c.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *postgresCopy) flush() error {
	if _, err := c.pipe.Write(c.buffer); err != nil {
		return c.outcome() // which is why the pipe was closed
	}
	c.buffer = c.buffer[:0]
	return nil
}

func (c *postgresCopy) finish() error {
	if err := c.flush(); err != nil {
		return err
	}
	_ = c.pipe.Close()
	return c.outcome()
}

// abandon ends the COPY, if it is still under way.
func (c *postgresCopy) abandon() {
	c.cancel()
	_ = c.pipe.CloseWithError(errors.New("the writer was stopped"))
	_ = c.outcome()
}

// copyFormatter returns how values of a type are written for a column.
func copyFormatter(t vec.Type, column Column) formatter {
	var spell formatter
	switch {
	case t == vec.Text:
		return func(dst []byte, v *vec.Vector, row int) []byte { return appendCopyEscaped(dst, v.At(row)) }
	case t.Numeric() && t != vec.Int && column.Type == vec.Int: // which takes no 2.0. The writer has checked that they are whole.
		return func(dst []byte, v *vec.Vector, row int) []byte {
			whole, _, _ := vec.ParseDecimal(v.Format(nil, row), vec.Decimal(vec.MaxDigits, 0))
			return whole.BigInt().Append(dst, 10)
		}
	case t == vec.Bytes:
		spell = appendPostgresScalar
	case t.Kind == vec.KindList && t.Depth() == 1 && !isPostgresJSON(column):
		spell = appendPostgresArray
	case t.Nested():
		spell = json.ValueFormatter(t)
	default:
		return func(dst []byte, v *vec.Vector, row int) []byte { return v.Format(dst, row) }
	}
	var spelled []byte
	return func(dst []byte, v *vec.Vector, row int) []byte {
		spelled = spell(spelled[:0], v, row)
		return appendCopyEscaped(dst, spelled)
	}
}

// copyEscapes has the letter that follows a backslash in place of a byte, or 0.
var copyEscapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func appendCopyEscaped(dst, text []byte) []byte {
	from := 0
	for i, c := range text {
		if letter := copyEscapes[c]; letter != 0 {
			dst = append(append(dst, text[from:i]...), '\\', letter)
			from = i + 1
		}
	}
	return append(dst, text[from:]...)
}

func appendPostgresScalar(dst []byte, v *vec.Vector, row int) []byte {
	if v.Type == vec.Bytes {
		return hex.AppendEncode(append(dst, `\x`...), v.At(row))
	}
	return v.Format(dst, row)
}

func appendPostgresArray(dst []byte, v *vec.Vector, row int) []byte {
	dst = append(dst, '{')
	var element []byte
	for at := v.Offsets[row]; at < v.Offsets[row+1]; at++ {
		if at > v.Offsets[row] {
			dst = append(dst, ',')
		}
		if v.Children[0].IsNull(at) {
			dst = append(dst, "NULL"...)
			continue
		}
		element = appendPostgresScalar(element[:0], v.Children[0], at)
		dst = append(dst, '"')
		for _, c := range element {
			if c == '"' || c == '\\' {
				dst = append(dst, '\\')
			}
			dst = append(dst, c)
		}
		dst = append(dst, '"')
	}
	return append(dst, '}')
}
