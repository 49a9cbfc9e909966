package vec

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/suggest"
)

// Kind is a logical type without its parameters.
type Kind uint8

// The kinds. KindUnknown marks a column whose type could not be worked out; it never reaches a running step.
const (
	KindUnknown Kind = iota
	KindBoolean
	KindInt
	KindDouble
	KindDecimal
	KindText
	KindBytes
	KindDate        // days since 1970-01-01
	KindTimestamp   // microseconds since 1970-01-01 00:00, with no zone
	KindTimestampTZ // microseconds since 1970-01-01 00:00 UTC
)

// Decimals of up to NarrowDigits are held in 64 bits, and the rest, up to MaxDigits, in 128.
const (
	NarrowDigits = 18
	MaxDigits    = 38
)

// Type is a column's logical type. Types are comparable with ==.
type Type struct {
	Kind             Kind
	Precision, Scale uint8
}

// The types that have no parameters.
var (
	Boolean     = Type{Kind: KindBoolean}
	Int         = Type{Kind: KindInt}
	Double      = Type{Kind: KindDouble}
	Text        = Type{Kind: KindText}
	Bytes       = Type{Kind: KindBytes}
	Date        = Type{Kind: KindDate}
	Timestamp   = Type{Kind: KindTimestamp}
	TimestampTZ = Type{Kind: KindTimestampTZ}
)

// Decimal returns decimal(precision, scale), for 0 <= scale <= precision <= MaxDigits.
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: uint8(precision), Scale: uint8(scale)}
}

// Layout says which of a Vector's slices holds its values.
type Layout uint8

// The layouts.
const (
	LayoutBools Layout = iota
	LayoutInts
	LayoutFloats
	LayoutWides
	LayoutBytes
)

// Layout returns where vectors of this type keep their values.
func (t Type) Layout() Layout {
	switch t.Kind {
	case KindBoolean:
		return LayoutBools
	case KindDouble:
		return LayoutFloats
	case KindText, KindBytes:
		return LayoutBytes
	case KindDecimal:
		if t.Precision > NarrowDigits {
			return LayoutWides
		}
		return LayoutInts
	default:
		return LayoutInts
	}
}

// Known reports whether the type has been worked out.
func (t Type) Known() bool { return t.Kind != KindUnknown }

// Numeric reports whether the type is int, double or a decimal.
func (t Type) Numeric() bool {
	return t.Kind == KindInt || t.Kind == KindDouble || t.Kind == KindDecimal
}

var kindNames = []string{"unknown", "boolean", "int", "double", "decimal", "text", "bytes", "date", "timestamp", "timestamptz"}

func (t Type) String() string {
	if t.Kind == KindDecimal {
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	}
	return kindNames[t.Kind]
}

var spellings = map[string]Type{
	"boolean": Boolean, "bool": Boolean,
	"int": Int, "integer": Int, "bigint": Int, "smallint": Int, "tinyint": Int,
	"int2": Int, "int4": Int, "int8": Int, "int32": Int, "int64": Int, "long": Int,
	"double": Double, "double precision": Double, "float": Double, "real": Double,
	"float4": Double, "float8": Double, "float64": Double,
	"text": Text, "varchar": Text, "string": Text, "char": Text, "character varying": Text,
	"bytes": Bytes, "blob": Bytes, "bytea": Bytes, "binary": Bytes, "varbinary": Bytes,
	"date":      Date,
	"timestamp": Timestamp, "datetime": Timestamp, "timestamp without time zone": Timestamp,
	"timestamptz": TimestampTZ, "timestamp with time zone": TimestampTZ,
	"decimal": Decimal(18, 3), "numeric": Decimal(18, 3),
}

var typeWithArguments = regexp.MustCompile(`^([a-z ]+?) ?\( ?(\d{1,9}) ?(?:, ?(\d{1,9}) ?)?\)$`)

// ParseType reads a type's name, in this product's spelling or one of SQL's usual ones.
func ParseType(text string) (Type, error) {
	name := strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if t, ok := spellings[name]; ok {
		return t, nil
	}
	if m := typeWithArguments.FindStringSubmatch(name); m != nil {
		base := spellings[m[1]]
		if base == Text && m[3] == "" {
			return Text, nil
		}
		if base.Kind == KindDecimal {
			precision, _ := strconv.Atoi(m[2])
			scale, _ := strconv.Atoi("0" + m[3])
			if precision < 1 || precision > MaxDigits || scale > precision {
				return Type{}, fmt.Errorf("type %s needs a precision from 1 to %d and a scale no larger than it", text, MaxDigits)
			}
			return Decimal(precision, scale), nil
		}
	}
	if strings.Contains(name, "(") && !strings.Contains(name, ")") {
		return Type{}, fmt.Errorf(`type %q is cut off; inside {…} or […], YAML needs quotes around it, as in "decimal(10,2)"`, text)
	}
	return Type{}, suggest.Unknown("type", text, kindNames[1:])
}

// MarshalText implements encoding.TextMarshaler.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Type) UnmarshalText(text []byte) (err error) {
	*t, err = ParseType(string(text))
	return err
}
