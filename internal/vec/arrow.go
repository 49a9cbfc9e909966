package vec

import (
	"fmt"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

var arrowTypes = map[Type]arrow.DataType{
	Boolean:     arrow.FixedWidthTypes.Boolean,
	Int:         arrow.PrimitiveTypes.Int64,
	Double:      arrow.PrimitiveTypes.Float64,
	Text:        arrow.BinaryTypes.String,
	Bytes:       arrow.BinaryTypes.Binary,
	Date:        arrow.FixedWidthTypes.Date32,
	Timestamp:   &arrow.TimestampType{Unit: arrow.Microsecond},
	TimestampTZ: &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	Time:        arrow.FixedWidthTypes.Time64us,
	Interval:    arrow.FixedWidthTypes.MonthDayNanoInterval,
}

// Arrow returns the type that this one has in saved results and in the client's records.
func (t Type) Arrow() arrow.DataType {
	switch t.Kind {
	case KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case KindList:
		return arrow.ListOf(t.Element().Arrow())
	case KindStruct:
		return arrow.StructOf(t.Fields().Arrow().Fields()...)
	}
	return arrowTypes[t]
}

// Arrow returns the schema in Arrow's terms. Every column is nullable.
func (s Schema) Arrow() *arrow.Schema {
	fields := make([]arrow.Field, len(s))
	for i, f := range s {
		fields[i] = arrow.Field{Name: f.Name, Type: f.Type.Arrow(), Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

// SchemaFromArrow is the inverse of Schema.Arrow.
func SchemaFromArrow(schema *arrow.Schema) (Schema, error) { return fieldsFromArrow(schema.Fields()) }

func fieldsFromArrow(fields []arrow.Field) (Schema, error) {
	out := make(Schema, len(fields))
	for i, f := range fields {
		out[i] = Field{Name: f.Name, Type: typeFromArrow(f.Type)}
		if !out[i].Type.Known() {
			return nil, fmt.Errorf("column %q has the unsupported Arrow type %s", f.Name, f.Type)
		}
	}
	return out, nil
}

func typeFromArrow(t arrow.DataType) Type {
	switch t := t.(type) {
	case *arrow.Decimal128Type:
		return Decimal(int(t.Precision), int(t.Scale))
	case *arrow.ListType:
		if element := typeFromArrow(t.Elem()); element.Known() {
			return List(element)
		}
	case *arrow.StructType:
		if fields, err := fieldsFromArrow(t.Fields()); err == nil && len(fields) > 0 {
			return Struct(fields)
		}
	}
	for ours, candidate := range arrowTypes {
		if arrow.TypeEqual(candidate, t) {
			return ours
		}
	}
	return Type{}
}

// ToArrow converts a batch, which must have all of its columns, to a record. The two may share memory.
func ToArrow(schema *arrow.Schema, b *Batch) (arrow.Record, error) {
	cols := make([]arrow.Array, len(b.Cols))
	for i, v := range b.Cols {
		data, err := v.arrowData(schema.Field(i).Type)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", schema.Field(i).Name, err)
		}
		cols[i] = array.MakeFromData(data)
	}
	return array.NewRecord(schema, cols, int64(b.Rows)), nil
}

func (v *Vector) arrowData(t arrow.DataType) (arrow.ArrayData, error) {
	buffers, err := v.Plain().arrowBuffers()
	if err != nil {
		return nil, err
	}
	validity, nulls := v.arrowValidity()
	all := []*memory.Buffer{validity}
	for _, buffer := range buffers {
		all = append(all, memory.NewBufferBytes(buffer))
	}
	children := make([]arrow.ArrayData, len(v.Children))
	if nested, ok := t.(arrow.NestedType); ok {
		for i, f := range nested.Fields() {
			if children[i], err = v.child(i).arrowData(f.Type); err != nil {
				return nil, err
			}
		}
	}
	return array.NewData(t, v.Len, all, children, nulls, 0), nil
}

func (v *Vector) arrowValidity() (*memory.Buffer, int) {
	if v.Nulls == nil {
		return nil, 0
	}
	bits := packBits(v.Nulls, false)
	return memory.NewBufferBytes(bits), v.Len - bitutil.CountSetBits(bits, 0, v.Len)
}

func packBits(values []bool, set bool) []byte {
	bits := make([]byte, (len(values)+7)/8)
	for i, value := range values {
		if value == set {
			bits[i>>3] |= 1 << (i & 7)
		}
	}
	return bits
}

func (v *Vector) arrowBuffers() ([][]byte, error) {
	switch v.Type.Kind {
	case KindBoolean:
		return [][]byte{packBits(v.Bools, true)}, nil
	case KindDouble:
		return [][]byte{arrow.GetBytes(v.Floats)}, nil
	case KindDate:
		return [][]byte{arrow.GetBytes(convert[int32](v.Ints, 0))}, nil
	case KindInterval:
		values := make([]arrow.MonthDayNanoInterval, v.Len)
		for i := range values {
			p := v.Period(i)
			values[i] = arrow.MonthDayNanoInterval{Months: int32(p.Months), Days: int32(p.Days), Nanoseconds: p.Micros * 1000}
		}
		return [][]byte{arrow.GetBytes(values)}, nil
	case KindDecimal:
		wides := v.Wides
		if v.Type.Layout() == LayoutInts {
			wides = make([]Wide, v.Len)
			for i, value := range v.Ints {
				wides[i] = decimal128.FromI64(value)
			}
		}
		return [][]byte{arrow.GetBytes(wides)}, nil
	case KindText, KindBytes:
		first, last := v.Offsets[0], v.Offsets[v.Len]
		if last-first > math.MaxInt32 {
			return nil, fmt.Errorf("%d rows hold more than the 2 GiB that one batch can", v.Len)
		}
		return [][]byte{arrow.GetBytes(convert[int32](v.Offsets, first)), v.Bytes[first:last]}, nil
	case KindList:
		if v.Offsets[v.Len]-v.Offsets[0] > math.MaxInt32 {
			return nil, fmt.Errorf("%d rows hold more than the %d elements that one batch can", v.Len, math.MaxInt32)
		}
		return [][]byte{arrow.GetBytes(convert[int32](v.Offsets, v.Offsets[0]))}, nil
	case KindStruct:
		return nil, nil
	default:
		return [][]byte{arrow.GetBytes(v.Ints)}, nil
	}
}

func convert[To, From ~int | ~int32 | ~int64](values []From, less From) []To {
	out := make([]To, len(values))
	for i, value := range values {
		out[i] = To(value - less)
	}
	return out
}

// FromArrow returns the wanted columns of a record whose schema is schema.Arrow(). The two may share memory, so the
// record must come from the Go allocator.
func FromArrow(schema Schema, record arrow.Record, wanted Columns) *Batch {
	b := &Batch{Cols: make([]*Vector, len(schema)), Rows: int(record.NumRows())}
	for i, f := range schema {
		if wanted[i] {
			b.Cols[i] = FromArray(f.Type, record.Column(i))
		}
	}
	return b
}

// SharesWithArrow reports whether FromArray may give a vector of the type that shares the array's memory.
func (t Type) SharesWithArrow() bool {
	return t.Kind != KindBoolean && t.Kind != KindDate && t.Kind != KindInterval && (t.Kind != KindDecimal || t.Layout() == LayoutWides)
}

// FromArray is FromArrow for one column.
func FromArray(t Type, a arrow.Array) *Vector {
	if a.Len() == 0 {
		return New(t, 0)
	}
	v := &Vector{Type: t, Len: a.Len()}
	if a.NullN() > 0 {
		v.Nulls = unpackBits(a.NullBitmapBytes(), a.Data().Offset(), v.Len, false)
	}
	switch t.Kind {
	case KindBoolean:
		v.Bools = unpackBits(a.Data().Buffers()[1].Bytes(), a.Data().Offset(), v.Len, true)
	case KindDouble:
		v.Floats = arrow.GetValues[float64](a.Data(), 1)
	case KindDate:
		v.Ints = convert[int64](arrow.GetValues[int32](a.Data(), 1), 0)
	case KindInterval:
		v.Wides = make([]Wide, v.Len)
		for i, value := range arrow.GetValues[arrow.MonthDayNanoInterval](a.Data(), 1) {
			v.Wides[i], _ = Period{int64(value.Months), int64(value.Days), value.Nanoseconds / 1000}.Pack()
		}
	case KindDecimal:
		wides := arrow.GetValues[Wide](a.Data(), 1)
		if t.Layout() == LayoutWides {
			v.Wides = wides
			break
		}
		v.Ints = make([]int64, v.Len)
		for i, value := range wides {
			v.Ints[i] = int64(value.LowBits())
		}
	case KindText, KindBytes:
		v.Offsets = convert[int](arrow.GetOffsets[int32](a.Data(), 1), 0)
		if data := a.Data().Buffers()[2]; data != nil {
			v.Bytes = data.Bytes()
		}
	case KindList:
		v.Offsets = convert[int](arrow.GetOffsets[int32](a.Data(), 1), 0)
		v.Children = []*Vector{FromArray(t.Element(), a.(*array.List).ListValues())}
	case KindStruct:
		for i, f := range t.Fields() {
			v.Children = append(v.Children, FromArray(f.Type, a.(*array.Struct).Field(i)))
		}
	default:
		v.Ints = arrow.GetValues[int64](a.Data(), 1)
	}
	return v
}

func unpackBits(bits []byte, offset, n int, set bool) []bool {
	out := make([]bool, n)
	for i := range out {
		out[i] = bitutil.BitIsSet(bits, offset+i) == set
	}
	return out
}
