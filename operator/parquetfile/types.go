package parquetfile

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reprise-flow/reprise/internal/vec"
)

// interpret returns a top-level column's type and decoder. It returns neither for Parquet's null type. An error says
// why the column is unsupported, in words that follow its name.
func interpret(e *format.SchemaElement) (vec.Type, decoder, error) {
	if !e.Type.Valid || e.RepetitionType.V == format.Repeated {
		return vec.Type{}, nil, errors.New("is nested (a list, map or struct), which is not supported")
	}
	physical, logical := e.Type.V, logicalType(e)
	integer := physical == format.Int32 || physical == format.Int64
	fixed := func(size int32) bool { return physical == format.FixedLenByteArray && e.TypeLength.V == size }

	switch l := logical.(type) {
	case nil:
		if plain, ok := unannotated[physical]; ok {
			return plain.typ, plain.decode, nil
		}
	case *format.NullType:
		return vec.Type{}, nil, nil
	case *format.StringType, *format.EnumType, *format.JsonType:
		if physical == format.ByteArray {
			return vec.Text, decodeText, nil
		}
	case *format.BsonType, *format.GeometryType, *format.GeographyType:
		if physical == format.ByteArray {
			return vec.Bytes, decodeBytes, nil
		}
	case *format.UUIDType:
		if fixed(16) {
			return vec.Text, decodeUUIDs, nil
		}
	case *format.Float16Type:
		if fixed(2) {
			return vec.Double, decodeHalves, nil
		}
	case *format.IntType:
		switch {
		case !integer || (l.BitWidth == 64) != (physical == format.Int64):
		case l.IsSigned:
			return vec.Int, signed(vec.Int), nil
		case physical == format.Int32:
			return vec.Int, decodeUint32s, nil
		default:
			return uint64Type, decodeUint64s, nil
		}
	case *format.DecimalType:
		stored := integer || physical == format.ByteArray || physical == format.FixedLenByteArray
		if stored && l.Precision >= max(1, l.Scale) && l.Precision <= vec.MaxDigits && l.Scale >= 0 {
			t := vec.Decimal(int(l.Precision), int(l.Scale))
			return t, decimals(t), nil
		}
	case *format.DateType:
		if physical == format.Int32 {
			return vec.Date, signed(vec.Date), nil
		}
	case *format.TimestampType:
		if physical == format.Int64 && l.Unit.Value != nil {
			t := vec.Timestamp
			if l.IsAdjustedToUTC {
				t = vec.TimestampTZ
			}
			return t, timestamps(t, l.Unit.Value.Duration()), nil
		}
	}
	return vec.Type{}, nil, fmt.Errorf("has the Parquet type %s %v, which is not supported", physical, logical)
}

var unannotated = map[format.Type]struct {
	typ    vec.Type
	decode decoder
}{
	format.Boolean:           {vec.Boolean, decodeBooleans},
	format.Int32:             {vec.Int, signed(vec.Int)},
	format.Int64:             {vec.Int, signed(vec.Int)},
	format.Int96:             {vec.Timestamp, decodeInt96s},
	format.Float:             {vec.Double, decodeFloats},
	format.Double:            {vec.Double, decodeDoubles},
	format.ByteArray:         {vec.Bytes, decodeBytes},
	format.FixedLenByteArray: {vec.Bytes, decodeBytes},
}

// logicalType returns a column's annotation as one of format's logical types, also where the file has only the older
// converted type. A converted type that has no such form is returned as a name, and no annotation as nil.
func logicalType(e *format.SchemaElement) any {
	if e.LogicalType.Value != nil {
		return e.LogicalType.Value
	}
	if !e.ConvertedType.Valid {
		return nil
	}
	switch converted := e.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Bson:
		return &format.BsonType{}
	case deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimestampMillis: // without a zone, as DuckDB and pyarrow read it
		return &format.TimestampType{Unit: format.TimeUnit{Value: &format.MilliSeconds{}}}
	case deprecated.TimestampMicros:
		return &format.TimestampType{Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.TimeMillis, deprecated.TimeMicros:
		return "TIME"
	case deprecated.Interval:
		return "INTERVAL"
	default:
		return fmt.Sprintf("with converted type %d", converted)
	}
}
