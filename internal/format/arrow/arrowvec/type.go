package arrowvec

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

// UUID is the storage type of the extension arrow.uuid. It is told from other values of 16 bytes by its address.
var UUID = &arrow.FixedSizeBinaryType{ByteWidth: 16}

// durationDigits holds any count of 64 bits.
const durationDigits = 19

var plainTypes = map[arrow.Type]vec.Type{
	arrow.NULL: {}, arrow.BOOL: vec.Boolean,
	arrow.INT8: vec.Int, arrow.INT16: vec.Int, arrow.INT32: vec.Int, arrow.INT64: vec.Int,
	arrow.UINT8: vec.Int, arrow.UINT16: vec.Int, arrow.UINT32: vec.Int, arrow.UINT64: lossless.Uint64,
	arrow.FLOAT16: vec.Double, arrow.FLOAT32: vec.Double, arrow.FLOAT64: vec.Double,
	arrow.STRING: vec.Text, arrow.LARGE_STRING: vec.Text, arrow.STRING_VIEW: vec.Text,
	arrow.BINARY: vec.Bytes, arrow.LARGE_BINARY: vec.Bytes, arrow.BINARY_VIEW: vec.Bytes, arrow.FIXED_SIZE_BINARY: vec.Bytes,
	arrow.DATE32: vec.Date, arrow.DATE64: vec.Date, arrow.TIME32: vec.Text, arrow.TIME64: vec.Text,
	arrow.INTERVAL_MONTHS: vec.Text, arrow.INTERVAL_DAY_TIME: vec.Text, arrow.INTERVAL_MONTH_DAY_NANO: vec.Text,
}

// Type returns the type that holds an Arrow type's values. It is unknown wherever Arrow has its null type.
//
// Decimals that no decimal type holds become text, and long then explains that. Both long and an error are the rest of a
// sentence that begins with a column's name.
func Type(from arrow.DataType) (t vec.Type, long string, err error) {
	if t, long, err = typeOf(from); err == nil && t.Depth() > vec.MaxDepth {
		return vec.Type{}, "", fmt.Errorf("is nested more than %d levels deep", vec.MaxDepth)
	}
	return t, long, err
}

func typeOf(from arrow.DataType) (t vec.Type, long string, err error) {
	if from == UUID {
		return vec.Text, "", nil
	} else if t, ok := plainTypes[from.ID()]; ok {
		return t, "", nil
	}
	switch from := from.(type) {
	case *arrow.TimestampType:
		if from.TimeZone != "" {
			return vec.TimestampTZ, "", nil
		}
		return vec.Timestamp, "", nil
	case *arrow.DurationType:
		return Seconds(from), "", nil
	case arrow.DecimalType:
		if precision, scale := from.GetPrecision(), from.GetScale(); lossless.Holds(precision, scale) {
			return vec.Decimal(int(precision), int(scale)), "", nil
		} else if -lossless.LongestDecimal <= scale && scale <= lossless.LongestDecimal {
			return vec.Text, lossless.TooLong(precision, scale), nil
		}
	case *arrow.DictionaryType:
		return typeOf(from.ValueType)
	case *arrow.RunEndEncodedType:
		return typeOf(from.Encoded())
	case arrow.ExtensionType:
		return typeOf(from.StorageType())
	case arrow.ListLikeType:
		t, long, err = typeOf(element(from))
		return vec.List(t), long, err
	case *arrow.StructType:
		return structType(from)
	}
	return t, "", fmt.Errorf("has the Arrow type %s, which is not supported", from.Name())
}

// TimeTyped returns the Type t of an Arrow type, with time and interval in place of the text and seconds that stand for them.
func TimeTyped(from arrow.DataType, t vec.Type) vec.Type {
	switch from := from.(type) {
	case *arrow.Time32Type, *arrow.Time64Type:
		return vec.Time
	case *arrow.DurationType, *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		return vec.Interval
	case *arrow.DictionaryType:
		return TimeTyped(from.ValueType, t)
	case *arrow.RunEndEncodedType:
		return TimeTyped(from.Encoded(), t)
	case arrow.ListLikeType:
		return vec.List(TimeTyped(element(from), t.Element()))
	case *arrow.StructType:
		fields := t.Fields()
		for i, f := range from.Fields() {
			fields[i].Type = TimeTyped(f.Type, fields[i].Type)
		}
		return vec.Struct(fields)
	}
	return t
}

// Seconds returns the type whose unscaled values are a duration's counts.
func Seconds(from *arrow.DurationType) vec.Type { return vec.Decimal(durationDigits, 3*int(from.Unit)) }

// element returns the type of a list's elements, or of a map's entries with the same names whoever wrote them.
func element(list arrow.ListLikeType) arrow.DataType {
	if m, ok := list.(*arrow.MapType); ok {
		return arrow.StructOf(arrow.Field{Name: "key", Type: m.KeyType()}, arrow.Field{Name: "value", Type: m.ItemType()})
	}
	return list.Elem()
}

func structType(from *arrow.StructType) (_ vec.Type, long string, err error) {
	var fields vec.Schema
	for _, f := range from.Fields() {
		t, why, err := typeOf(f.Type)
		if err != nil {
			return t, "", err
		}
		fields = append(fields, vec.Field{Name: f.Name, Type: t})
		long = cmp.Or(long, why)
	}
	return vec.Struct(fields), long, lossless.Fields(fields)
}
