package agree

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/reprise-flow/reprise/internal/vec"
)

// A value of either engine is held as nil, a bool, a float64, a *big.Rat for an int or a decimal, a string for text or
// bytes, a time.Time, a vec.Period, or a []any for a list or a struct. A failure to compute one is an error.

func fromVector(v *vec.Vector, row int) any {
	if v.IsNull(row) {
		return nil
	}
	switch v.Type.Kind {
	case vec.KindBoolean:
		return v.Bools[row]
	case vec.KindDouble:
		return v.Floats[row]
	case vec.KindInt, vec.KindDecimal:
		return exactly(string(v.Format(nil, row)))
	case vec.KindText, vec.KindBytes:
		return string(v.At(row))
	case vec.KindDate:
		return time.Unix(v.Ints[row]*24*60*60, 0).UTC()
	case vec.KindTime:
		return time.Time{}.Add(time.Duration(v.Ints[row]) * time.Microsecond)
	case vec.KindInterval:
		return v.Period(row)
	case vec.KindList:
		elements := []any{}
		for e := v.Offsets[row]; e < v.Offsets[row+1]; e++ {
			elements = append(elements, fromVector(v.Children[0], e))
		}
		return elements
	case vec.KindStruct:
		return each(v.Children, func(field *vec.Vector) any { return fromVector(field, row) })
	}
	return time.UnixMicro(v.Ints[row]).UTC()
}

func fromDuckDB(value any, t vec.Type) any {
	switch value := value.(type) {
	case int8, int16, int32, int64, uint8, uint16, uint32, uint64, *big.Int, duckdb.Decimal:
		return exactly(fmt.Sprint(value))
	case duckdb.Interval:
		return vec.Period{Months: int64(value.Months), Days: int64(value.Days), Micros: value.Micros}
	case []byte:
		return string(value)
	case time.Time:
		return value.UTC()
	case []any:
		return each(value, func(element any) any { return fromDuckDB(element, t.Element()) })
	case map[string]any:
		return each(t.Fields(), func(f vec.Field) any { return fromDuckDB(value[f.Name], f.Type) })
	}
	return value
}

func exactly(number string) *big.Rat {
	r, ok := new(big.Rat).SetString(number)
	if !ok {
		panic("not a number: " + number)
	}
	return r
}

// spell gives text that differs for any two values of a type, -0 and 0 included.
func spell(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case *big.Rat:
		digits, _ := value.FloatPrec()
		return value.FloatString(digits)
	case string:
		return strconv.Quote(value)
	case time.Time:
		return value.Format("2006-01-02 15:04:05.999999")
	case []any:
		return "[" + commas(value, spell) + "]"
	}
	return fmt.Sprint(value)
}

func failed(value any) bool {
	_, is := value.(error)
	return is
}

func isValue(value any) bool { return value != nil && !failed(value) }

// holds reports whether a value, or any inside it, is a T that passes a test.
func holds[T any](value any, test func(T) bool) bool {
	if inner, ok := value.([]any); ok && slices.ContainsFunc(inner, func(v any) bool { return holds(v, test) }) {
		return true
	}
	t, ok := value.(T)
	return ok && test(t)
}
