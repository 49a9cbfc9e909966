package parquet

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// The names of the two fields below a list.
	listName, elementName = "list", "element"
	// int32Digits is the most that a decimal of 32 bits has, and wideBytes the length of one of 128.
	int32Digits, wideBytes = 9, 16
)

// describe appends a field and all below it. Every value is optional.
func describe(schema []format.SchemaElement, f vec.Field) []format.SchemaElement {
	e := format.SchemaElement{Name: f.Name, RepetitionType: thrift.New(format.Optional)}
	annotate(&e, f.Type)
	if !f.Type.Nested() {
		e.Type.Set(physicalType(f.Type))
		return append(schema, e)
	}
	members := f.Type.Fields()
	e.NumChildren.Set(int32(len(members)))
	schema = append(schema, e)
	if f.Type.Kind == vec.KindList {
		schema = append(schema, format.SchemaElement{Name: listName, RepetitionType: thrift.New(format.Repeated), NumChildren: e.NumChildren})
		members[0].Name = elementName
	}
	for _, member := range members {
		schema = describe(schema, member)
	}
	return schema
}

// annotate sets the logical type, and the converted one for older readers.
func annotate(e *format.SchemaElement, t vec.Type) {
	set := func(logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
		e.LogicalType.Value = logical
		e.ConvertedType = thrift.New(converted)
	}
	switch t.Kind {
	case vec.KindText:
		set(&format.StringType{}, deprecated.UTF8)
	case vec.KindDate:
		set(&format.DateType{}, deprecated.Date)
	case vec.KindList:
		set(&format.ListType{}, deprecated.List)
	case vec.KindTimestamp, vec.KindTimestampTZ:
		unit := format.TimeUnit{Value: &format.MicroSeconds{}}
		set(&format.TimestampType{IsAdjustedToUTC: t == vec.TimestampTZ, Unit: unit}, deprecated.TimestampMicros)
	case vec.KindTime:
		set(&format.TimeType{Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}, deprecated.TimeMicros)
	case vec.KindInterval:
		set(nil, deprecated.Interval)
		e.TypeLength.Set(intervalBytes)
	case vec.KindDecimal:
		e.Precision, e.Scale = thrift.New(int32(t.Precision)), thrift.New(int32(t.Scale))
		set(&format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}, deprecated.Decimal)
		if t.Layout() == vec.LayoutWides {
			e.TypeLength.Set(wideBytes)
		}
	}
}

func physicalType(t vec.Type) format.Type {
	if t == vec.Date || t.Kind == vec.KindDecimal && t.Precision <= int32Digits {
		return format.Int32
	}
	return [...]format.Type{
		vec.LayoutBools: format.Boolean, vec.LayoutInts: format.Int64, vec.LayoutFloats: format.Double,
		vec.LayoutWides: format.FixedLenByteArray, vec.LayoutBytes: format.ByteArray,
	}[t.Layout()]
}
