package display

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/reprise-flow/reprise/internal/vec"
)

const rowGroupRows = 128 << 10

// inOrder is a group whose fields keep their order. The library's own sorts them by name.
type inOrder struct {
	parquet.Group
	schema vec.Schema
}

func (g inOrder) Fields() []parquet.Field {
	fields := g.Group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int { return g.schema.Index(a.Name()) - g.schema.Index(b.Name()) })
	return fields
}

type parquetFile struct{ writer *parquet.GenericWriter[any] }

func newParquet(w io.Writer, schema vec.Schema) (vec.Writer, error) {
	group := inOrder{parquet.Group{}, schema}
	for _, f := range schema {
		group.Group[f.Name] = parquet.Optional(parquetType(f.Type))
	}
	return parquetFile{parquet.NewGenericWriter[any](w, parquet.NewSchema("result", group),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowGroupRows))}, nil
}

func parquetType(t vec.Type) parquet.Node {
	switch t.Kind {
	case vec.KindBoolean:
		return parquet.Leaf(parquet.BooleanType)
	case vec.KindDouble:
		return parquet.Leaf(parquet.DoubleType)
	case vec.KindText:
		return parquet.String()
	case vec.KindBytes:
		return parquet.Leaf(parquet.ByteArrayType)
	case vec.KindDate:
		return parquet.Date()
	case vec.KindTimestamp, vec.KindTimestampTZ:
		return parquet.TimestampAdjusted(parquet.Microsecond, t == vec.TimestampTZ)
	case vec.KindDecimal:
		return parquet.Decimal(int(t.Scale), int(t.Precision), parquet.FixedLenByteArrayType(16))
	default:
		return parquet.Int(64)
	}
}

func parquetValue(v *vec.Vector, row int) parquet.Value {
	switch v.Type.Kind {
	case vec.KindBoolean:
		return parquet.BooleanValue(v.Bools[row])
	case vec.KindDouble:
		return parquet.DoubleValue(v.Floats[row])
	case vec.KindText, vec.KindBytes:
		return parquet.ByteArrayValue(v.At(row))
	case vec.KindDate:
		return parquet.Int32Value(int32(v.Ints[row]))
	case vec.KindDecimal:
		value := v.Unscaled(row)
		high := binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(value.HighBits()))
		return parquet.FixedLenByteArrayValue(binary.BigEndian.AppendUint64(high, value.LowBits()))
	default:
		return parquet.Int64Value(v.Ints[row])
	}
}

func (p parquetFile) Write(b *vec.Batch) error {
	rows := make([]parquet.Row, b.Rows)
	for row := range rows {
		rows[row] = make(parquet.Row, len(b.Cols))
		for i, col := range b.Cols {
			if rows[row][i] = parquet.NullValue().Level(0, 0, i); !col.IsNull(row) {
				rows[row][i] = parquetValue(col, row).Level(0, 1, i)
			}
		}
	}
	_, err := p.writer.WriteRows(rows)
	return err
}

func (p parquetFile) Close() error { return p.writer.Close() }
