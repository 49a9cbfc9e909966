package parquet

import (
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

// reading says which of our types a leaf's values have, and how to decode them.
type reading struct {
	// typ is unknown for Parquet's null type.
	typ    vec.Type
	decode decoder
	order  order
	// timeTyped is time or interval, if decode gives that in place of typ when it is the goal.
	timeTyped vec.Type
	// unit is what a date or timestamp counts. Those get their decoder once the leaf is known.
	unit time.Duration
	// undeclared is the leaf's columnar.Field.Undeclared.
	undeclared string
}

// order is how a leaf's statistics were compared, where that is also the order of our type.
type order uint8

const (
	noOrder order = iota
	signedOrder
	// typeOrder is any other order that the type defines, such as unsigned. Only min_value and max_value follow it, and
	// not the deprecated min and max.
	typeOrder
)

func readAs(t vec.Type, decode decoder, o order) reading {
	return reading{typ: t, decode: decode, order: o}
}

func counting(t vec.Type, unit time.Duration, o order) reading {
	return reading{typ: t, unit: unit, order: o}
}

// temporal reports whether the values are dates or timestamps.
func (r reading) temporal() bool { return r.unit != 0 }

// interpret returns the reading of a leaf. If that is unsupported, the error is the rest of a sentence that begins with
// its column's name.
func interpret(e *format.SchemaElement) (reading, error) {
	var r reading
	switch l := logicalType(e).(type) {
	case nil:
		r = unannotated[e.Type.V]
	case *format.NullType:
		r = readAs(vec.Type{}, decodeNulls, noOrder)
	case *format.DecimalType:
		r = decimalReading(e.Type.V, l)
	default:
		switch e.Type.V {
		case format.Int32, format.Int64:
			r = integerReading(e.Type.V == format.Int64, l)
		case format.ByteArray, format.FixedLenByteArray:
			r = bytesReading(e, l)
		}
	}
	if r.decode == nil && !r.temporal() {
		return r, fmt.Errorf("has the Parquet type %s %v, which is not supported", e.Type.V, logicalType(e))
	}
	return r, nil
}

var unannotated = map[format.Type]reading{
	format.Boolean:           readAs(vec.Boolean, decodeBooleans, signedOrder),
	format.Int32:             readAs(vec.Int, signed(vec.Int), signedOrder),
	format.Int64:             readAs(vec.Int, signed(vec.Int), signedOrder),
	format.Int96:             counting(vec.Timestamp, time.Nanosecond, noOrder),
	format.Float:             readAs(vec.Double, decodeFloats, signedOrder),
	format.Double:            readAs(vec.Double, decodeDoubles, signedOrder),
	format.ByteArray:         readAs(vec.Bytes, decodeBytes, typeOrder),
	format.FixedLenByteArray: readAs(vec.Bytes, decodeBytes, typeOrder),
}

func integerReading(long bool, logical any) reading {
	switch l := logical.(type) {
	case *format.IntType:
		switch {
		case (l.BitWidth == 64) != long:
		case l.IsSigned:
			return readAs(vec.Int, signed(vec.Int), signedOrder)
		case long:
			return readAs(lossless.Uint64, decodeUint64s, typeOrder)
		default:
			return readAs(vec.Int, decodeUint32s, typeOrder)
		}
	case *format.DateType:
		if !long {
			return counting(vec.Date, day, signedOrder)
		}
	case *format.TimeType:
		if l.Unit.Value != nil {
			return reading{typ: vec.Text, timeTyped: vec.Time, decode: times(l.Unit.Value.Duration(), l.IsAdjustedToUTC)}
		}
	case *format.TimestampType:
		t := vec.Timestamp
		if l.IsAdjustedToUTC {
			t = vec.TimestampTZ
		}
		if long && l.Unit.Value != nil {
			return counting(t, l.Unit.Value.Duration(), signedOrder)
		}
	}
	return reading{}
}

func bytesReading(e *format.SchemaElement, logical any) reading {
	fixed := func(size int32, r reading) reading {
		if e.Type.V != format.FixedLenByteArray || e.TypeLength.V != size {
			return reading{}
		}
		return r
	}
	switch logical.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return readAs(vec.Text, decodeText, typeOrder)
	case *format.BsonType, *format.GeometryType, *format.GeographyType:
		return readAs(vec.Bytes, decodeBytes, noOrder)
	case *format.UUIDType:
		return fixed(16, readAs(vec.Text, decodeUUIDs, noOrder))
	case *format.Float16Type:
		return fixed(2, readAs(vec.Double, decodeHalves, typeOrder))
	case interval:
		return fixed(intervalBytes, reading{typ: vec.Text, timeTyped: vec.Interval, decode: decodeIntervals})
	}
	return reading{}
}

func decimalReading(physical format.Type, l *format.DecimalType) reading {
	o, stored := map[format.Type]order{
		format.Int32: signedOrder, format.Int64: signedOrder, format.FixedLenByteArray: typeOrder, format.ByteArray: noOrder,
	}[physical]
	switch {
	case stored && lossless.Holds(l.Precision, l.Scale):
		t := vec.Decimal(int(l.Precision), int(l.Scale))
		return readAs(t, decimals(t), o)
	case stored && o != signedOrder && 0 <= l.Scale && l.Scale <= l.Precision && l.Precision <= lossless.LongestDecimal:
		return reading{typ: vec.Text, decode: longDecimals(int(l.Scale)), undeclared: lossless.TooLong(l.Precision, l.Scale)}
	}
	return reading{}
}

// interval is the annotation that has only a converted type.
type interval struct{}

func (interval) String() string { return "INTERVAL" }

// logicalType returns a column's annotation as one of format's logical types, also where the file has only the older
// converted type. An unknown converted type is returned as a name, and no annotation as nil.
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
	case deprecated.TimestampMillis: // without a zone, as DuckDB reads it
		return &format.TimestampType{Unit: format.TimeUnit{Value: &format.MilliSeconds{}}}
	case deprecated.TimestampMicros:
		return &format.TimestampType{Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: format.TimeUnit{Value: &format.MilliSeconds{}}}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}
	case deprecated.Interval:
		return interval{}
	default:
		return fmt.Sprintf("with converted type %d", converted)
	}
}
