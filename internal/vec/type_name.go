package vec

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/suggest"
)

var kindNames = []string{
	"unknown", "boolean", "int", "double", "decimal", "text", "bytes", "date", "timestamp", "timestamptz", "list<…>", "struct(…)",
	"time", "interval",
}

// String returns the type's name, which ParseType reads back.
func (t Type) String() string {
	switch t.Kind {
	case KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case KindList:
		return "list<" + t.Element().String() + ">"
	case KindStruct:
		var fields []string
		for _, f := range t.Fields() {
			if !plainName().MatchString(f.Name) {
				f.Name = `"` + strings.ReplaceAll(f.Name, `"`, `""`) + `"`
			}
			fields = append(fields, f.Name+" "+f.Type.String())
		}
		return "struct(" + strings.Join(fields, ", ") + ")"
	}
	return kindNames[t.Kind]
}

var spellings = map[string]Type{
	"boolean": Boolean, "bool": Boolean, "logical": Boolean,
	"int": Int, "integer": Int, "bigint": Int, "smallint": Int, "tinyint": Int,
	"int2": Int, "int4": Int, "int8": Int, "int32": Int, "int64": Int, "long": Int,
	"int1": Int, "int16": Int, "short": Int, "signed": Int, "integral": Int,
	"double": Double, "double precision": Double, "float": Double, "real": Double,
	"float4": Double, "float8": Double, "float64": Double,
	"text": Text, "varchar": Text, "string": Text, "char": Text, "character varying": Text,
	"char varying": Text, "character": Text, "bpchar": Text, "nchar": Text, "nvarchar": Text,
	"bytes": Bytes, "blob": Bytes, "bytea": Bytes, "binary": Bytes, "varbinary": Bytes,
	"date":      Date,
	"timestamp": Timestamp, "datetime": Timestamp, "timestamp_us": Timestamp, "timestamp without time zone": Timestamp,
	"timestamptz": TimestampTZ, "timestamp with time zone": TimestampTZ,
	"time": Time, "time without time zone": Time,
	"interval": Interval,
	"decimal":  Decimal(18, 3), "numeric": Decimal(18, 3), "dec": Decimal(18, 3),
}

var typeWithArguments = lazy.Regexp(`^([a-z ]+?) ?\( ?(\d{1,9}) ?(?:, ?(\d{1,9}) ?)?\)$`)

// ParseType reads a type's name, in this product's spelling or one of SQL's usual ones.
func ParseType(text string) (Type, error) {
	t, err := parseType(text, 0)
	if err == nil && t.Depth() > MaxDepth {
		return Type{}, ErrTooDeep
	}
	return t, err
}

var (
	nestedType = lazy.Regexp(`(?is)^(list|struct)\s*(?:<(.*)>|\((.*)\))$`)
	namedType  = lazy.Regexp(`(?s)^\s*(?:"((?:[^"]|"")*)"|([^\s:"]+))\s*[\s:](.*)$`)
	plainName  = lazy.Regexp(`^[a-z_][a-z0-9_]*$`)
)

func parseType(text string, depth int) (Type, error) {
	text = strings.TrimSpace(text)
	if depth > MaxDepth {
		return Type{}, ErrTooDeep
	}
	element, isList := strings.CutSuffix(text, "[]")
	if !isList {
		m := nestedType().FindStringSubmatch(text)
		if m == nil {
			return parseScalarType(text)
		}
		element = m[2] + m[3]
		if strings.EqualFold(m[1], "struct") {
			return parseStructType(element, depth)
		}
	}
	t, err := parseType(element, depth+1)
	if err != nil {
		return Type{}, err
	}
	return List(t), nil
}

func parseStructType(text string, depth int) (Type, error) {
	var fields Schema
	taken := map[string]bool{}
	for _, part := range splitFields(text) {
		m := namedType().FindStringSubmatch(part)
		if m == nil {
			return Type{}, fmt.Errorf("a struct's field needs a name and a type, as in struct(id int, tag text), not %.80q", part)
		}
		t, err := parseType(m[3], depth+1)
		name := strings.ReplaceAll(m[1], `""`, `"`) + m[2]
		if err != nil {
			return Type{}, err
		} else if taken[name] {
			return Type{}, fmt.Errorf("a struct has two fields named %q", name)
		}
		taken[name] = true
		fields = append(fields, Field{Name: name, Type: t})
	}
	return Struct(fields), nil
}

// splitFields cuts text at the commas that are outside quotes and brackets.
func splitFields(text string) (parts []string) {
	start := 0
	depth := 0
	quoted := false
	for i, c := range text {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(' || c == '<':
			depth++
		case c == ')' || c == '>':
			depth--
		case c == ',' && depth == 0:
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}

func parseScalarType(text string) (Type, error) {
	name := strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if t, ok := spellings[name]; ok {
		return t, nil
	}
	if name == "time with time zone" {
		text = "timetz"
	}
	if err := UnsupportedType(text); err != nil {
		return Type{}, err
	}
	if m := typeWithArguments().FindStringSubmatch(name); m != nil {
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
		if base.Known() {
			return Type{}, fmt.Errorf("a size for %s is not supported; write it without one", m[1])
		}
	}
	if strings.Count(name, "(")+strings.Count(name, "<") > strings.Count(name, ")")+strings.Count(name, ">") {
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
