package database

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/reprise-flow/reprise/internal/vec"
)

// postgresType is a type of PostgreSQL that has a counterpart here. Any other is read as its text.
type postgresType struct {
	oid, arrayOID uint32
	as            vec.Type
	// name is set for the one type that values of `as` are written as.
	name string
	// decode reads a value's binary form. It is nil where its text is read.
	decode decoder
}

const moneyOID = 790

var postgresTypes = []postgresType{
	{pgtype.BoolOID, pgtype.BoolArrayOID, vec.Boolean, "boolean", decodeBoolean},
	{pgtype.Int8OID, pgtype.Int8ArrayOID, vec.Int, "bigint", decodeInt},
	{pgtype.Int4OID, pgtype.Int4ArrayOID, vec.Int, "", decodeInt},
	{pgtype.Int2OID, pgtype.Int2ArrayOID, vec.Int, "", decodeInt},
	{pgtype.OIDOID, pgtype.OIDArrayOID, vec.Int, "", nil},
	{pgtype.Float8OID, pgtype.Float8ArrayOID, vec.Double, "double precision", decodeDouble},
	{pgtype.Float4OID, pgtype.Float4ArrayOID, vec.Double, "", decodeDouble},
	{pgtype.TextOID, pgtype.TextArrayOID, vec.Text, "text", decodeBytes},
	{pgtype.VarcharOID, pgtype.VarcharArrayOID, vec.Text, "", decodeBytes},
	{pgtype.BPCharOID, pgtype.BPCharArrayOID, vec.Text, "", nil},
	{pgtype.NameOID, pgtype.NameArrayOID, vec.Text, "", decodeBytes},
	{pgtype.UUIDOID, pgtype.UUIDArrayOID, vec.Text, "", nil},
	{pgtype.JSONOID, pgtype.JSONArrayOID, vec.Text, "", nil},
	{pgtype.JSONBOID, pgtype.JSONBArrayOID, vec.Text, "", nil},
	{pgtype.ByteaOID, pgtype.ByteaArrayOID, vec.Bytes, "bytea", decodeBytes},
	{pgtype.DateOID, pgtype.DateArrayOID, vec.Date, "date", decodeDate},
	{pgtype.TimestampOID, pgtype.TimestampArrayOID, vec.Timestamp, "timestamp", decodeTimestamp},
	{pgtype.TimestamptzOID, pgtype.TimestamptzArrayOID, vec.TimestampTZ, "timestamptz", decodeTimestamp},
	{pgtype.TimeOID, pgtype.TimeArrayOID, vec.Time, "time", decodeInt},
	{pgtype.IntervalOID, pgtype.IntervalArrayOID, vec.Interval, "interval", decodeInterval},
	// The types of these two depend on the column.
	{pgtype.NumericOID, pgtype.NumericArrayOID, vec.Type{}, "", nil},
	{moneyOID, 0, vec.Type{}, "", nil},
}

// postgresTypeOf returns the type that a column has, or that its elements have.
func postgresTypeOf(c Column) postgresType {
	var oid uint32
	_, _ = fmt.Sscan(c.Native, &oid) // postgresColumn wrote it, or else it is "" for text
	for _, t := range postgresTypes {
		if oid != 0 && (oid == t.oid || oid == t.arrayOID) {
			return t
		}
	}
	return postgresType{oid: oid, as: vec.Text}
}

func postgresColumn(f pgconn.FieldDescription) Column {
	c := Column{Name: f.Name, Native: fmt.Sprint(f.DataTypeOID, f.TypeModifier)}
	t := postgresTypeOf(c)
	c.Type, c.Single = t.as, t.oid == pgtype.Float4OID
	if modifier := int(f.TypeModifier) - 4; t.oid == pgtype.NumericOID && modifier >= 0 {
		// The low 11 bits are a signed scale, which may also be above the precision.
		precision, scale := modifier>>16, (modifier&0x7ff^0x400)-0x400
		c.Type = decimalFor(max(precision, precision-scale), max(scale, 0))
	}
	switch {
	case f.DataTypeOID == t.oid:
	case c.Type.Known():
		c.Type = vec.List(c.Type)
	default:
		c.Type = vec.List(vec.Text) // numbers of any scale
	}
	return c
}

// decimalFor returns the type for a database's decimal. If that has too many digits, a value that does too is an error.
func decimalFor(precision, scale int) vec.Type {
	scale = min(scale, vec.MaxDigits)
	return vec.Decimal(min(max(precision, scale, 1), vec.MaxDigits), scale)
}

func (postgres) selected(name string, c Column, as vec.Type) string {
	switch t := postgresTypeOf(c); {
	case t.oid == moneyOID:
		return name + "::numeric"
	case as.Kind == vec.KindList && t.decode == nil:
		return name + "::text[]"
	case t.oid == pgtype.BPCharOID && c.Type == vec.Text:
		return name + "::text" // without the padding, which the database ignores too
	case t.oid == pgtype.BoolOID && as.Numeric():
		return name + "::int"
	case t.oid == pgtype.BoolOID && as == vec.Text:
		return name + "::text" // true, and not t
	}
	return name
}

// survey finds the scale of a numeric that has none of its own, such as a sum.
func (postgres) survey(name string) (string, func(string) (vec.Type, error)) {
	return "max(scale(" + name + "::numeric))", func(found string) (vec.Type, error) {
		scale, _ := strconv.Atoi(found) // 0 if there is no number
		if scale > vec.MaxDigits {
			return vec.Type{}, errors.New("it has more than 38 digits after the point")
		}
		return vec.Decimal(vec.MaxDigits, scale), nil
	}
}

func (p postgres) declare(t vec.Type, _ bool) string {
	switch {
	case t.Kind == vec.KindDecimal:
		return fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale)
	case t.Kind == vec.KindList && t.Depth() == 1:
		return p.declare(t.Element(), false) + "[]"
	case t.Nested():
		return "jsonb"
	}
	return postgresTypeFor(t).name
}

// postgresTypeFor returns the type that values of a scalar type other than a decimal are written as.
func postgresTypeFor(t vec.Type) postgresType {
	for _, found := range postgresTypes {
		if found.as == t {
			return found
		}
	}
	panic("no type of PostgreSQL holds " + t.String())
}

// postgresArguments returns the text and the type of each argument. Those are the types that literals would have.
func postgresArguments(args []*vec.Vector) (texts [][]byte, oids []uint32) {
	for _, v := range args {
		var oid uint32 // text takes the type of what it is compared with
		switch {
		case v.Type == vec.Int && math.MinInt32 <= v.Ints[0] && v.Ints[0] <= math.MaxInt32:
			oid = pgtype.Int4OID
		case v.Type.Kind == vec.KindDecimal:
			oid = pgtype.NumericOID
		case v.Type != vec.Text:
			oid = postgresTypeFor(v.Type).oid
		}
		texts = append(texts, v.Format([]byte{}, 0))
		oids = append(oids, oid)
	}
	return texts, oids
}

// isPostgresJSON reports whether a column holds JSON, and not an array of that.
func isPostgresJSON(c Column) bool {
	oid := postgresTypeOf(c).oid
	return c.Type == vec.Text && (oid == pgtype.JSONOID || oid == pgtype.JSONBOID)
}
