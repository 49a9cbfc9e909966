package arrowvec

import (
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/decimal256"

	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

// scalars converts values that have no members. The caller sets the nulls.
func scalars(r rows) (*vec.Vector, error) {
	t, _, _ := typeOf(r.typ)
	ints := func(t vec.Type) *vec.Vector { return &vec.Vector{Type: t, Len: r.n, Nulls: r.nulls, Ints: integers(r)} }
	switch typ := r.typ.(type) {
	case *arrow.BooleanType:
		return &vec.Vector{Type: t, Len: r.n, Bools: r.bits(1, true)}, nil
	case *arrow.Uint64Type:
		return lossless.Uint64s(slots[uint64](r, 1, 0)), nil
	case *arrow.Float16Type:
		return lossless.Halves(slots[uint16](r, 1, 0)), nil
	case *arrow.Float32Type:
		return &vec.Vector{Type: t, Len: r.n, Floats: lossless.Numbers[float64](slots[float32](r, 1, 0))}, nil
	case *arrow.Float64Type:
		return &vec.Vector{Type: t, Len: r.n, Floats: slots[float64](r, 1, 0)}, nil
	case arrow.BinaryDataType, *arrow.FixedSizeBinaryType:
		return byteStrings(r, t)
	case arrow.DecimalType:
		return decimals(r, t, int(typ.GetScale()))
	case *arrow.DurationType:
		if r.goal.Type == vec.Interval {
			return lossless.Durations(ints(vec.Int), typ.Unit.Multiplier(), r.goal)
		}
		counts := integers(r)
		return lossless.Decimals(t, r.n, func(row int) (vec.Wide, bool) { return decimal128.FromI64(counts[row]), true })
	case *arrow.TimestampType:
		return timestamps(ints(t), typ.Unit.Multiplier(), r.goal)
	case *arrow.Date32Type:
		v := ints(t)
		return lossless.WithInfinities(v, lossless.InfiniteDate, r.goal, func() (*vec.Vector, error) { return v, nil })
	case *arrow.Date64Type:
		return dates(ints(vec.Timestamp), r.goal)
	case arrow.TemporalWithUnit:
		return lossless.Times(ints(vec.Int), typ.TimeUnit().Multiplier(), "", r.goal)
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		return intervals(r)
	}
	return ints(t), nil
}

// integers copies values that are stored as integers, with 0 in null rows.
func integers(r rows) (values []int64) {
	switch bits := r.typ.(arrow.FixedWidthDataType).BitWidth(); {
	case r.typ.ID() == arrow.UINT8:
		values = lossless.Numbers[int64](slots[uint8](r, 1, 0))
	case r.typ.ID() == arrow.UINT16:
		values = lossless.Numbers[int64](slots[uint16](r, 1, 0))
	case r.typ.ID() == arrow.UINT32:
		values = lossless.Numbers[int64](slots[uint32](r, 1, 0))
	case bits == 8:
		values = lossless.Numbers[int64](slots[int8](r, 1, 0))
	case bits == 16:
		values = lossless.Numbers[int64](slots[int16](r, 1, 0))
	case bits == 32:
		values = lossless.Numbers[int64](slots[int32](r, 1, 0))
	default:
		values = slices.Clip(slices.Clone(slots[int64](r, 1, 0)))
	}
	for i, null := range r.nulls {
		if null {
			values[i] = 0
		}
	}
	return values
}

func timestamps(v *vec.Vector, unit time.Duration, goal lossless.Goal) (*vec.Vector, error) {
	finite := func() (*vec.Vector, error) { return lossless.Timestamps(v, unit, goal) }
	if unit == time.Nanosecond { // in pandas, the largest count of nanoseconds is an ordinary timestamp
		return finite()
	}
	return lossless.WithInfinities(v, lossless.InfiniteTimestamp, goal, finite)
}

// dates converts Date64 values, which count milliseconds. They must be whole days, unless the goal is a timestamp.
func dates(v *vec.Vector, goal lossless.Goal) (*vec.Vector, error) {
	v, err := lossless.Timestamps(v, time.Millisecond, goal)
	if err != nil || goal.Type == vec.Timestamp || goal.Type == vec.TimestampTZ {
		return v, err
	}
	return lossless.Convert(v, vec.Date)
}

func intervals(r rows) (*vec.Vector, error) {
	var parts func(row int) (months, days int32, nanos int64)
	switch r.typ.ID() {
	case arrow.INTERVAL_MONTHS:
		values := slots[int32](r, 1, 0)
		parts = func(row int) (int32, int32, int64) { return values[row], 0, 0 }
	case arrow.INTERVAL_DAY_TIME:
		values := slots[arrow.DayTimeInterval](r, 1, 0)
		parts = func(row int) (int32, int32, int64) {
			return 0, values[row].Days, int64(values[row].Milliseconds) * int64(time.Millisecond)
		}
	default:
		values := slots[arrow.MonthDayNanoInterval](r, 1, 0)
		parts = func(row int) (int32, int32, int64) {
			return values[row].Months, values[row].Days, values[row].Nanoseconds
		}
	}
	return lossless.Intervals(&vec.Vector{Len: r.n, Nulls: r.nulls}, r.goal, func(row int) (int64, int64, int64) {
		months, days, nanos := parts(row)
		return int64(months), int64(days), nanos
	})
}

func decimals(r rows, t vec.Type, scale int) (*vec.Vector, error) {
	var unscaled func(row int) decimal256.Num
	if r.typ.ID() == arrow.DECIMAL128 {
		values := slots[decimal128.Num](r, 1, 0)
		unscaled = func(row int) decimal256.Num { return decimal256.FromDecimal128(values[row]) }
	} else {
		values := slots[decimal256.Num](r, 1, 0)
		unscaled = func(row int) decimal256.Num { return values[row] }
	}
	if t == vec.Text {
		return lossless.Spell(&vec.Vector{Len: r.n, Nulls: r.nulls}, func(dst []byte, row int) []byte {
			return lossless.AppendDecimal(dst, unscaled(row).BigInt(), scale)
		}), nil
	}
	return lossless.Decimals(r.goal.Room(t), r.n, func(row int) (vec.Wide, bool) {
		if r.isNull(row) {
			return vec.Wide{}, true
		}
		words := unscaled(row).Array()
		sign := uint64(int64(words[1]) >> 63)
		return decimal128.New(int64(words[1]), words[0]), words[2] == sign && words[3] == sign
	})
}

// byteStrings converts text or bytes of any layout.
func byteStrings(r rows, t vec.Type) (*vec.Vector, error) {
	v := &vec.Vector{Type: vec.Bytes, Len: r.n, Nulls: r.nulls}
	switch typ := r.typ.(type) {
	case *arrow.FixedSizeBinaryType:
		first := r.data.Offset() + r.from
		v.Bytes = r.buffer(1)[first*typ.ByteWidth : (first+r.n)*typ.ByteWidth]
		v.Offsets = make([]int, r.n+1)
		for i := range v.Offsets {
			v.Offsets[i] = i * typ.ByteWidth
		}
	case arrow.BinaryViewDataType:
		v.Offsets, v.Bytes = followViews(r)
	default:
		v.Offsets = r.offsets(1, 1)
		if v.Offsets[0] < 0 || v.Offsets[r.n] > len(r.buffer(2)) || !slices.IsSorted(v.Offsets) {
			return nil, fmt.Errorf("%w: a value lies outside its buffer", ErrMalformed)
		}
		v.Bytes = r.buffer(2)
	}
	switch {
	case r.typ == UUID:
		return lossless.UUIDs(v), nil
	case t == vec.Text && r.goal.Type != vec.Bytes:
		return lossless.Text(v)
	}
	return v, nil
}

func followViews(r rows) (offsets []int, data []byte) {
	views := slots[arrow.ViewHeader](r, 1, 0)
	offsets = make([]int, r.n+1)
	for i := range views {
		switch view := &views[i]; {
		case r.isNull(i):
		case view.IsInline():
			data = append(data, view.InlineBytes()...)
		default:
			data = append(data, r.buffer(2 + int(uint32(view.BufferIndex())))[view.BufferOffset():][:view.Len()]...)
		}
		offsets[i+1] = len(data)
	}
	return offsets, data
}
