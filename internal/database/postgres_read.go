package database

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/reprise-flow/reprise/internal/vec"
)

// decoder appends a value that is not null.
type decoder func(into *vec.Vector, value []byte) error

// postgresEpoch is 2000-01-01, in days since 1970.
const postgresEpoch = 10_957

var (
	errInfinite  = errors.New("a value is infinite, or too far off for a date or a timestamp")
	errMalformed = errors.New("the server sent a malformed value")
)

func (s *postgresSession) query(ctx context.Context, query statement, columns []Column, as []vec.Type) (cursor, error) {
	c := &postgresCursor{columns: columns}
	formats := make([]int16, len(columns))
	for i, column := range columns {
		decode := postgresTypeOf(column).decode
		switch {
		case as[i].Kind == vec.KindList:
			formats[i], decode = pgtype.BinaryFormatCode, arrayDecoder(decode)
		case as[i] == column.Type && decode != nil:
			formats[i] = pgtype.BinaryFormatCode
		default:
			decode = (*vec.Vector).AppendParsed
		}
		c.decoders = append(c.decoders, decode)
	}
	texts, oids := postgresArguments(query.args)
	c.rows = s.conn.ExecParams(ctx, query.text, texts, oids, nil, formats)
	return c, nil
}

type postgresCursor struct {
	rows     *pgconn.ResultReader
	columns  []Column
	decoders []decoder
}

func (c *postgresCursor) next(into []*vec.Vector) (size int, err error) {
	if !c.rows.NextRow() {
		if _, err := c.rows.Close(); err != nil {
			return 0, postgresError(err)
		}
		return 0, io.EOF
	}
	values := c.rows.Values()
	for i, v := range into {
		if values[i] == nil {
			v.AppendNull()
		} else if err := c.decoders[i](v, values[i]); err != nil {
			return 0, misfit(c.columns[i], err)
		}
		size += 8 + len(values[i])
	}
	return size, nil
}

func decodeBytes(into *vec.Vector, value []byte) error {
	into.AppendBytes(value) // the server has checked that text is UTF-8
	return nil
}

func decodeBoolean(into *vec.Vector, value []byte) error {
	into.AppendBool(value[0] != 0)
	return nil
}

func signed(value []byte) int64 {
	switch len(value) {
	case 2:
		return int64(int16(binary.BigEndian.Uint16(value)))
	case 4:
		return int64(int32(binary.BigEndian.Uint32(value)))
	}
	return int64(binary.BigEndian.Uint64(value))
}

func decodeInt(into *vec.Vector, value []byte) error {
	into.AppendInt(signed(value))
	return nil
}

func decodeDouble(into *vec.Vector, value []byte) error {
	if len(value) == 4 {
		into.AppendDouble(float64(math.Float32frombits(binary.BigEndian.Uint32(value))))
	} else {
		into.AppendDouble(math.Float64frombits(binary.BigEndian.Uint64(value)))
	}
	return nil
}

func decodeDate(into *vec.Vector, value []byte) error {
	days := signed(value)
	if days == math.MinInt32 || days >= math.MaxInt32-postgresEpoch {
		return errInfinite
	}
	into.AppendInt(days + postgresEpoch)
	return nil
}

func decodeTimestamp(into *vec.Vector, value []byte) error {
	const epoch = postgresEpoch * vec.MicrosPerDay
	micros := signed(value)
	if micros == math.MinInt64 || micros >= math.MaxInt64-epoch {
		return errInfinite
	}
	into.AppendInt(micros + epoch)
	return nil
}

func decodeInterval(into *vec.Vector, value []byte) error {
	packed, fits := vec.Period{Micros: signed(value[:8]), Days: signed(value[8:12]), Months: signed(value[12:])}.Pack()
	if !fits {
		return errors.New("an interval is infinite, or has more than 292 years of hours")
	}
	into.AppendWide(packed)
	return nil
}

// arrayDecoder reads arrays of one dimension. Without a decoder for the elements, those are text to be parsed.
func arrayDecoder(element decoder) decoder {
	if element == nil {
		element = (*vec.Vector).AppendParsed
	}
	return func(into *vec.Vector, value []byte) error {
		// Three numbers come first, and two for each dimension. Each element then has its length before it.
		dimensions := signed(value[:4])
		if dimensions > 1 {
			return errors.New("an array has several dimensions")
		}
		elements := into.Children[0]
		for rest := value[12+8*dimensions:]; len(rest) > 0; {
			length := signed(rest[:4])
			rest = rest[4:]
			if length < 0 {
				elements.AppendNull()
				continue
			} else if length > int64(len(rest)) {
				return errMalformed
			}
			if err := element(elements, rest[:length]); err != nil {
				return err
			}
			rest = rest[length:]
		}
		into.EndRow()
		return nil
	}
}
