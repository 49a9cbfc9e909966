package database

import (
	"context"
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/reprise-flow/reprise/internal/vec"
)

// mysqlEngine is the engine of MySQL and MariaDB.
type mysqlEngine struct{ config *mysql.Config }

var mysqlSyntax = syntax{
	quoteMark: "`", dropsInnerOrder: true,
	token: tokens(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`+"`[^`]*`", `(?:--[ \t]|#)[^\n]*`),
	placeholder: func(_ int, t vec.Type) string {
		if t.Kind == vec.KindDecimal { // it is sent as text, which would be compared as a double
			return fmt.Sprintf("CAST(? AS DECIMAL(%d,%d))", t.Precision, t.Scale)
		}
		return "?"
	},
}

const mysqlBits = "BIT"

// mysqlTypes has the types that are not read as text, by the driver's names. Decimals depend on the column.
var mysqlTypes = map[string]vec.Type{
	"BOOLEAN": vec.Boolean, "TINYINT": vec.Int, "SMALLINT": vec.Int, "MEDIUMINT": vec.Int, "INT": vec.Int, "BIGINT": vec.Int, "YEAR": vec.Int,
	"UNSIGNED TINYINT": vec.Int, "UNSIGNED SMALLINT": vec.Int, "UNSIGNED MEDIUMINT": vec.Int, "UNSIGNED INT": vec.Int, mysqlBits: vec.Int,
	"UNSIGNED BIGINT": vec.Decimal(20, 0), "FLOAT": vec.Double, "DOUBLE": vec.Double,
	"DATE": vec.Date, "DATETIME": vec.Timestamp, "TIMESTAMP": vec.TimestampTZ, "TIME": vec.Time,
	"BINARY": vec.Bytes, "VARBINARY": vec.Bytes, "TINYBLOB": vec.Bytes, "BLOB": vec.Bytes, "MEDIUMBLOB": vec.Bytes, "LONGBLOB": vec.Bytes,
	"GEOMETRY": vec.Bytes, "VECTOR": vec.Bytes,
}

func (mysqlEngine) syntax() *syntax { return &mysqlSyntax }

func (m mysqlEngine) connect(ctx context.Context, p purpose) (session, error) {
	config := m.config.Clone()
	// Only with this option does the driver tell a BOOLEAN from a TINYINT. It would also read a 2 there as true.
	if err := config.Apply(mysql.TinyInt1IsBool(p == describing)); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	s, err := newDriverSession(ctx, connector, m)
	if err != nil {
		return nil, err
	}
	begin := []string{"SET time_zone = '+00:00'", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION READ ONLY"}
	if p == writing {
		// Outside strict mode, a value that does not fit is cut short. Without autocommit, a transaction also follows CREATE.
		begin = []string{"SET time_zone = '+00:00', sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES'), autocommit = 0"}
	}
	if err := s.exec(ctx, begin...); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (mysqlEngine) column(rows driver.Rows, index int) Column {
	c := Column{Native: nativeType(rows, index), Type: vec.Text}
	if t, listed := mysqlTypes[c.Native]; listed {
		c.Type = t
	}
	switch c.Native {
	case "DECIMAL":
		precision, scale, _ := rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(index)
		c.Type = decimalFor(int(precision), int(scale))
		c.Native += fmt.Sprint(precision, scale)
	case "BOOLEAN":
		c.Native = "TINYINT" // as the session that reads it has it
	case "FLOAT":
		c.Single = true
	}
	return c
}

func (mysqlEngine) selected(name string, _ Column, _ vec.Type) string { return name }

func (mysqlEngine) survey(string) (string, func(string) (vec.Type, error)) {
	panic("MySQL states the type of every column")
}

func (mysqlEngine) argument(v *vec.Vector, row int) (driver.Value, error) {
	if v.Type == vec.TimestampTZ {
		return strings.TrimSuffix(v.String(row), "+00"), nil
	} else if v.Type == vec.Double && math.IsInf(v.Floats[row], 0) {
		return nil, errors.New("MySQL has no infinity; make it a null first")
	}
	return plainArgument(v, row)
}

func (mysqlEngine) declare(t vec.Type, isKey bool) string {
	switch {
	case t.Kind == vec.KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case t.Nested():
		return "JSON"
	case t == vec.Text && isKey: // an index takes no text of any length
		return "VARCHAR(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
	case t == vec.Bytes && isKey:
		return "VARBINARY(255)"
	}
	return map[vec.Type]string{
		vec.Boolean: "BOOLEAN", vec.Int: "BIGINT", vec.Double: "DOUBLE", vec.Text: "LONGTEXT CHARACTER SET utf8mb4", vec.Bytes: "LONGBLOB",
		vec.Date: "DATE", vec.Time: "TIME(6)", vec.Interval: "VARCHAR(100)",
		vec.Timestamp: "DATETIME(6)", vec.TimestampTZ: "DATETIME(6)", // a TIMESTAMP ends in 2038
	}[t]
}

// about returns a query of information_schema, in which the condition %s picks a table by two columns with a prefix.
func about(table name, prefix, query string, args ...string) statement {
	condition := prefix + "table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND " + prefix + "table_name = ?"
	return withTexts(fmt.Sprintf(query, condition), append([]string{table.schema, table.table}, args...)...)
}

func (mysqlEngine) inspect(ctx context.Context, s session, table name) (string, bool, error) {
	row, err := firstRow(ctx, s, 3, about(table, "", `SELECT table_comment, engine,
		(SELECT transactions FROM information_schema.engines AS e WHERE e.engine = t.engine) FROM information_schema.tables AS t WHERE %s`))
	if row == nil {
		return "", false, err
	} else if row[1] == "" {
		return "", true, errors.New("it is a view")
	} else if row[2] != "YES" {
		return "", true, fmt.Errorf("its storage engine %s has no transactions, so a failure would leave it half written", row[1])
	}
	return row[0], true, nil
}

// create makes the table under another name, since MySQL cannot roll a CREATE or a DROP back. RENAME then swaps it in.
func (m mysqlEngine) create(ctx context.Context, s session, table name, definition, comment string, exists bool) (staging, error) {
	id := strings.ToLower(rand.Text())
	made, old := mysqlSyntax.name(table.schema, "reprise_new_"+id).quoted, mysqlSyntax.name(table.schema, "reprise_old_"+id).quoted
	st := staging{table: made, publish: []string{"RENAME TABLE " + made + " TO " + table.quoted}, discard: []string{"DROP TABLE IF EXISTS " + made + ", " + old}}
	if exists {
		st.publish = []string{fmt.Sprintf("RENAME TABLE %s TO %s, %s TO %[1]s", table.quoted, old, made), "DROP TABLE " + old}
		if err := m.checkUnreferred(ctx, s, table); err != nil {
			return staging{}, err
		}
	}
	return st, s.exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s) ENGINE = InnoDB COMMENT = '%s'", made, definition, comment))
}

func (mysqlEngine) checkUnreferred(ctx context.Context, s session, table name) error {
	by, err := firstRow(ctx, s, 1, about(table, "referenced_", `SELECT table_name FROM information_schema.key_column_usage
		WHERE %s AND NOT (table_name = referenced_table_name AND table_schema = referenced_table_schema)`))
	if by != nil {
		return errReferred(by[0])
	}
	return err
}

func (m mysqlEngine) empty(ctx context.Context, s session, table name) error {
	if err := m.checkUnreferred(ctx, s, table); err != nil {
		return err
	}
	return s.exec(ctx, "DELETE FROM "+table.quoted) // TRUNCATE would commit
}

// merge does without ON DUPLICATE KEY, which goes by any unique index of the table.
func (mysqlEngine) merge(ctx context.Context, s session, table name, stage string, columns, keys []string) error {
	count := strconv.Itoa(len(keys))
	index, err := firstRow(ctx, s, 1, about(table, "", `SELECT index_name FROM information_schema.statistics WHERE %s AND non_unique = 0
		GROUP BY index_name HAVING count(*) = `+count+" AND sum(CONCAT('`', REPLACE(column_name, '`', '``'), '`') IN (?"+
		strings.Repeat(", ?", len(keys)-1)+")) = "+count, keys...))
	if err != nil {
		return err
	} else if index == nil {
		return errNoUniqueIndex
	}
	equal := list(keys, "t.%[1]s = s.%[1]s", " AND ")
	var statements []string
	if others := without(columns, keys); len(others) > 0 {
		statements = append(statements, fmt.Sprintf("UPDATE %s AS s STRAIGHT_JOIN %s AS t ON %s SET %s", stage, table.quoted, equal, list(others, "t.%[1]s = s.%[1]s", ", ")))
	}
	return s.exec(ctx, append(statements, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s AS s LEFT JOIN %[1]s AS t ON %[5]s WHERE t.%s IS NULL",
		table.quoted, strings.Join(columns, ", "), list(columns, "s.%s", ", "), stage, equal, keys[0]))...)
}
